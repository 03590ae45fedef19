"""Which findings an entry answers for, and which failures none can."""

import dataclasses

import pytest

from stillgreen.actions.baseline.applying import applied
from stillgreen.actions.baseline.marks import Texts
from stillgreen.actions.model import Action
from stillgreen.actions.verdict import Counts, Finding, of_findings
from stillgreen.baselines.reported import files_in

BODY = "".join(f"value_{n} = {n}\n" for n in range(40))
OLD = f"def f():\n    BAD\n    return 1\n{BODY}"


def lint(files):
    """Every line with BAD in it is a finding, whose message names its place."""
    return [
        Finding("X1", f"Bad in `{path}`, as on line {n - 1} of {path}:{n}:4", path, n)
        for path, text in files.items()
        for n, line in enumerate(text.splitlines(), 1)
        if "BAD" in line
    ]


@pytest.fixture
def judge(tmp_path):
    def lay_out(files, folder):
        (root := tmp_path / folder).mkdir()
        for path, text in files.items():
            (root / path).parent.mkdir(exist_ok=True)
            (root / path).write_text(text)
        return files_in(str(root))

    def call(before, after, tool=lint, change=lambda verdict: verdict, **fields):
        texts = Texts(lay_out(before, "before"))
        part = {
            "entries": [texts.entry("", one)[1:] for one in tool(before) if one.level != "note"],
            "sketches": {path: texts.sketch(path) for path in before},
        }
        action = Action(**{"id": "tool", "task": "lint"} | fields, baseline=part)
        findings = tool(after)
        verdict = change(of_findings(findings, int(bool(findings))))
        return applied(action, verdict, lay_out(after, "after"), 0)

    return call


@pytest.mark.parametrize(
    ("after", "new"),
    [
        ({"a.py": f"\n\n# Note\n{OLD}"}, []),
        ({"a.py": OLD.replace("    ", "\t").replace("\n", "\r\n")}, []),
        ({"a.py": f"{BODY}def g():\n    BAD\n"}, []),
        ({"lib/b.py": OLD}, []),
        ({"b.py": "import x\n" + OLD.replace("value_1", "other_1")}, []),
        ({"a.py": "from b import *\n", "b.py": OLD}, []),
        ({"a.py": f"def e():\n    BAD\n    return 0\n{OLD}"}, [("a.py", 2)]),
        ({"a.py": f"{OLD}def g():\n    BAD\n"}, [("a.py", 45)]),
        ({"a.py": OLD.replace("BAD", "pass") + "BAD = 2\n"}, [("a.py", 44)]),
        ({"a.py": OLD, "b.py": OLD}, [("b.py", 2)]),
        ({"a.py": OLD.replace("BAD", "pass"), "b.py": OLD}, [("b.py", 2)]),
        ({"b.py": OLD, "c.py": OLD}, [("c.py", 2)]),
        ({"b.py": f"{OLD}BAD = 2\n"}, [("b.py", 44)]),
        ({"b.py": "def other():\n    BAD\n    return 2\n"}, [("b.py", 2)]),
    ],
)
def test_what_is_new(judge, after, new):
    verdict = judge({"a.py": OLD}, after)
    assert [(one.file, one.line) for one in verdict.findings] == new
    assert verdict.status == ("failed" if new else "passed")
    assert len(verdict.waived) + len(new) == len(lint(after))


def test_a_fix_never_fails(judge):
    verdict = judge({"a.py": OLD}, {"a.py": BODY})
    assert (verdict.status, verdict.baseline["fixed"]) == ("passed", 1)


def test_a_rename_is_known_by_its_findings_when_the_rest_has_changed(judge):
    kept = "BAD_1\nBAD_2\nBAD_3\n"
    verdict = judge({"a.py": kept + BODY}, {"b.py": kept + BODY.replace("value", "other")})
    assert verdict.status == "passed"


def test_findings_about_a_whole_file(judge):
    def tool(files):
        for path, text in files.items():
            yield Finding("D100", "Missing docstring in public module", path, 1)
            yield Finding("N999", f"Invalid module name: '{path[:-3]}'", path, 1)
            yield Finding("unformatted", "It would change.", path, text.count("\n"))

    verdict = judge({"Old.py": OLD}, {"New.py": f"\n{OLD[4:]}x\n"}, lambda f: list(tool(f)))
    assert (verdict.status, len(verdict.waived)) == ("passed", 3)


def test_another_finding_on_line_one_is_new(judge):
    def tool(files):
        return [Finding("X1", "Function lacks a type", "a.py", 1)]

    assert judge({"a.py": "def f(): ...\n"}, {"a.py": "def g(): ...\n"}, tool).status == "failed"


def test_a_note_of_mypys_goes_with_its_error(judge):
    def tool(files):
        return [f for one in lint(files) for f in (one, one._replace(level="note", rule="mypy"))]

    verdict = judge({"a.py": OLD}, {"a.py": f"{OLD}BAD = 2\n"}, tool, id="python.mypy")
    assert [(one.line, one.level) for one in verdict.findings] == [(44, "error"), (44, "note")]
    assert verdict.reason == "1 new finding to fix. The baseline waives 1 finding."


@pytest.mark.parametrize(
    ("fields", "changes", "why"),
    [
        ({"task": "test"}, {}, "tests cannot be waived"),
        ({"task": "build"}, {}, "a build cannot be waived"),
        ({}, {"tests": Counts(1, 1, 0)}, "tests cannot be waived"),
        ({}, {"code": "exit-code"}, "no finding explains"),
        ({}, {"findings_complete": False}, "may not be whole"),
    ],
)
def test_failures_that_stay(judge, fields, changes, why):
    same = {"a.py": OLD}
    verdict = judge(same, same, change=lambda v: dataclasses.replace(v, **changes), **fields)
    assert (verdict.status, verdict.waived) == ("failed", ())
    assert why in verdict.reason


@pytest.mark.parametrize(
    ("rule", "status"),
    [
        *((rule, "failed") for rule in ("invalid-syntax", "syntax", "TS1005", "compile", "parse")),
        *((rule, "passed") for rule in ("no-restricted-syntax", "TS1484", "TS18048", "TS2322")),
    ],
)
def test_an_error_that_hides_others_is_not_waived_even_with_an_entry(judge, rule, status):
    same = {"a.py": OLD}
    assert judge(same, same, lambda _: [Finding(rule, "Bad", "a.py", 2)]).status == status
