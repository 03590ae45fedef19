"""Apply a mutation in memory, unless it is no valid one."""

import os
import re

from stillgreen.actions.model import Action
from stillgreen.actions.mutation.model import Ruling
from stillgreen.actions.mutation.recipe import Mutation
from stillgreen.actions.workspace import Workspace
from stillgreen.cas.atomic import open_regular
from stillgreen.graph.input_file import MOST_BYTES
from stillgreen.graph.model import Owners

# Elsewhere, a test check's planned files are all the sources that it compiles.
_PLANS_ONLY_TESTS = ("python", "javascript", "go")
_is_named_as_test = re.compile(
    r"\A(tests?|src/test)/|(\A|/)(__tests__/|conftest\.py\Z|test_[^/]*\.(py|c|cc|cpp)\Z)"
    r"|(_test|\.test|\.spec)\.\w+\Z|[a-z\d]Tests?\.(java|kt|cs|php)\Z"
).search


def mutated(mutation: Mutation, workspace: Workspace, is_flat: bool) -> bytes | Ruling:
    name = mutation.file
    path = os.path.join(workspace.root, name)
    if os.path.realpath(path) != path:
        return _invalid("not-a-source", "Its path goes through a link. Name the file itself.")
    try:
        with open_regular(path) as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        reason = f"The file cannot be read ({error.strerror}). Give its path from the root."
        return _invalid("not-a-source", reason)
    if not workspace.sources.is_source(name):
        reason = "The file is ignored by Git, or installed. Mutate the source that it is made from."
        return _invalid("not-a-source", reason)
    if is_flat and not name.endswith((".js", ".cjs", ".mjs")):
        return _invalid("not-a-source", "This profile takes only .js, .cjs and .mjs files.")
    if _is_test(name, workspace, is_flat):
        return _invalid("test-file", "The file belongs to the tests. Mutate the code under test.")
    if len(data) > MOST_BYTES:
        return _invalid("not-text", "The file is larger than 8 MiB.")
    try:
        text = data.decode()
    except UnicodeDecodeError:
        return _invalid("not-text", "The file is not valid UTF-8.")
    return _replaced(text, mutation)


def _replaced(text: str, mutation: Mutation) -> bytes | Ruling:
    expected, start = mutation.expected, text.find(mutation.expected)
    if start < 0:
        hint = " Its lines end in \\r\\n." if expected in text.replace("\r\n", "\n") else ""
        return _invalid("no-match", f"`expected` is not in the file.{hint} Copy it from there.")
    if (again := text.find(expected, start + 1)) >= 0:
        first, second = (text.count("\n", 0, at) + 1 for at in (start, again))
        reason = f"`expected` is on line {first}, and again on line {second}. Make it longer."
        return _invalid("ambiguous", reason)
    if expected == mutation.replacement:
        return _invalid("unchanged", "`replacement` is the same as `expected`. Change it.")
    return (text[:start] + mutation.replacement + text[start + len(expected) :]).encode()


def _is_test(name: str, workspace: Workspace, is_flat: bool) -> bool:
    def plans_it(action: Action) -> bool:
        return action.ecosystem in _PLANS_ONLY_TESTS and name in action.scope

    plan = workspace.plan
    if any(plans_it(a) for a in plan.actions if a.task == "test" and not a.is_custom):
        return True
    project = Owners(plan.projects).nearest(name) or "."
    return not is_flat and bool(_is_named_as_test(os.path.relpath(name, project)))


def _invalid(code: str, reason: str) -> Ruling:
    return Ruling("invalid", code, reason)
