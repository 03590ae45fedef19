"""Every reason code in the source is in the manual."""

import ast
import re
from pathlib import Path
from typing import get_args

from stillgreen.actions.verdict import Status

TOP = Path(__file__).parents[2]


def texts_of(node):
    if isinstance(node, ast.IfExp):
        return texts_of(node.body) | texts_of(node.orelse)
    return {node.value} if isinstance(node, ast.Constant) and isinstance(node.value, str) else set()


def codes_in(source):
    """A code follows its status in a call, or is given as `code=` beside `status=`."""
    statuses = set(get_args(Status))
    for call in ast.walk(ast.parse(source)):
        if isinstance(call, ast.Call) and not ast.unparse(call.func).endswith("one_of"):
            named = {keyword.arg: keyword.value for keyword in call.keywords}
            if "status" in named:
                yield from texts_of(named.get("code"))
            if len(call.args) > 2 and texts_of(call.args[0]) & statuses:
                yield from texts_of(call.args[1])


def used_in(paths):
    return {code for path in paths for code in codes_in(path.read_text())}


MUTATION = set(TOP.glob("actions/mutation/*.py"))


def test_every_reason_code_is_documented():
    used = used_in(set(TOP.glob("actions/**/*.py")) - MUTATION)
    table = (TOP / "docs/reports.md").read_text().split("## Reason codes")[1].split("\n## ")[0]
    documented = set(re.findall(r"(?m)^\|[^|]*\| `([\w-]+)` \|", table))
    assert {"missing-tool", "tests-failed", "not-observed"} <= used
    assert (used | {"timeout", "memory", "output-limit", "cancelled"}) - documented == set()


def test_so_is_every_reason_code_of_a_mutant():
    documented = set(re.findall(r"`([\w-]+)`", (TOP / "docs/mutation.md").read_text()))
    assert "crashed" in used_in(MUTATION)
    assert used_in(MUTATION) - documented == set()
