"""Actions that stillgreen.toml defines, and the reports that they name."""

import json
import shlex
import sys

import pytest

import stillgreen
from stillgreen.actions.checks.formats import junit, sarif
from stillgreen.cas.errors import InputError
from support.tools import need

PASS = '<testsuite tests="1"><testcase name="a"/></testsuite>'
FAIL = '<testsuite><testcase name="a"><failure message="no"/></testcase></testsuite>'


def action(shell, script, more="", name="gen", project="schemas"):
    shell.write(f"{project}/{name}.sh", script)
    table = f'[actions.{name}]\nproject = "{project}"\ncommand = ["sh", "{name}.sh"]\n{more}\n'
    with (shell.root / "stillgreen.toml").open("a") as file:
        file.write(table)


def reporting(kind):
    return f'report = {{ format = "{kind}", path = "out/report" }}'


def plan(shell, **options):
    found = stillgreen.plan(shell.root, cache_dir=shell.cache, env=shell.env, **options)
    return found.to_json(detailed=True)


def needs(shell):
    return {check["address"]: check["needs"] for check in plan(shell)["checks"]}


def scan(*results, **more):
    run = {"tool": {"driver": {"name": "scan"}}, "results": results, **more}
    return json.dumps({"version": "2.1.0", "runs": [run]})


def finding(level, **more):
    place = {"artifactLocation": {"uri": "a%20b.sql"}, "region": {"startLine": 3}}
    where = [{"physicalLocation": place}]
    return {"ruleId": "R1", "level": level, "message": {"text": "no"}, "locations": where, **more}


def test_a_build_comes_before_its_own_project_and_those_that_depend_on_it(shell):
    action(shell, "", '[projects.a]\ndepends-on = ["schemas"]')
    action(shell, "", name="own", project="b")
    action(shell, "", 'needs = ["build"]', name="lint", project="b")
    shell.script("true")
    shell.script("true", project="b", task="build")
    assert needs(shell) == {
        "schemas#gen": [],
        "a#script.test": ["schemas#gen"],
        "b#own": [],
        "b#script.build": ["b#own"],
        "b#lint": ["b#own", "b#script.build"],
    }


def test_a_written_order_outranks_an_inferred_one(shell):
    action(shell, "", 'needs = ["b#test"]\n[checks."b#test"]\nneeds = ["c#test"]', project="a")
    shell.script("true", task="build")
    shell.script("true", project="b", needs=["a"])
    shell.script("true", project="c")
    found = needs(shell)
    assert found["b#script.test"] == ["a#script.build", "c#script.test"]
    assert (found["a#gen"], found["a#script.build"]) == (["b#script.test"], [])


def test_a_named_folder_still_reaches_the_project_around_it(shell):
    shell.script("true")
    shell.script("true", project="b")
    shell.write("stillgreen.toml", '[projects."a/data"]')
    data = shell.write("a/data/x", "1")
    shell.commit()
    data.write_text("2")
    found = plan(shell, base="HEAD")
    assert [check["decision"] for check in found["checks"]] == ["run", "unaffected"]
    assert found["unchecked"] == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[actions.x]", ":1: `x` has no `command`"),
        ('[actions.x]\ncommand = "make all"', ":2: `command` must be a list of words"),
        ("[actions.x]\ncommand = []", ":2: `command` must start with a program"),
        ('[actions."a#b"]\ncommand = ["x"]', "cannot be an action's name"),
        ('[actions.x]\ncommand = ["x"]\nproject = "aa"', ":3: no project is at `aa`. Did you"),
        ('[actions.x]\ncommand = ["x"]\nproject = ".."', ":3: no project is at `..`"),
        ('[actions.x]\ncommand = ["x"]\nneeds = ["a#tset"]', ":3: .* Did you mean `a#test`"),
        ('[actions.x]\ncommand = ["x"]\noutputs = ["../y"]', ":3: `../y` is no place"),
        ('[actions.x]\ncommand = ["x"]\nreport = {format = "tap"}', ":3: `report` must have"),
        ('[actions."script.test"]\ncommand = ["x"]\nproject = "a"', "is already a check"),
    ],
    ids=range(10),
)
def test_mistakes_name_their_line(shell, text, message):
    shell.script("true")
    shell.write("stillgreen.toml", text)
    with pytest.raises(InputError, match=message):
        plan(shell)


def test_the_projects_own_programs_come_first_and_a_missing_one_skips_what_is_behind(shell):
    shell.script("true")
    config = '[actions.gen]\nproject = "a"\ncommand = ["{}"]\n[checks."a#gen"]\nargs = ["x y"]'
    for word in ("no-such-tool", "./no-such-tool"):
        shell.write("stillgreen.toml", config.format(word))
        checks = shell.run()
        assert (checks["a#build"]["reasonCode"], checks["a#test"]["status"]) == (
            "missing-tool",
            "skipped",
        )
    shell.write("stillgreen.toml", config.format("false"))
    shell.write(".venv/bin/false", '#!/bin/sh\n[ "$1 $RUFF_NO_CACHE" = "x y true" ]').chmod(0o755)
    assert shell.report().outcome == "passed"


def test_a_tool_that_an_earlier_action_makes(shell):
    action(
        shell,
        "mkdir -p dist; echo 'echo 1 > made.log' > dist/t; chmod +x dist/t",
        '[actions.use]\ncommand = ["schemas/dist/t"]\nneeds = ["schemas#build"]',
    )
    assert {check["origin"] for check in shell.run().values()} == {"executed"}
    for name in ("schemas/dist/t", "made.log"):
        (shell.root / name).unlink()
    assert {check["origin"] for check in shell.run().values()} == {"cache"}
    assert (shell.root / "made.log").exists()


@pytest.mark.parametrize("observe", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_a_report_is_evidence_and_is_restored(shell, observe):
    action(shell, "mkdir -p out; cat result > out/report", reporting("junit"))
    shell.write("schemas/result", PASS)
    shell.warm(observe=observe)
    (shell.root / "schemas/out/report").unlink()
    assert shell.expect("passed", "cache", observe=observe)["tests"]["passed"] == 1
    assert (shell.root / "schemas/out/report").read_text() == PASS


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("kind", "text", "code", "expected"),
    [
        ("junit", FAIL, 1, "tests-failed"),
        ("junit", FAIL, 0, "report-disagrees"),
        slow("junit", PASS, 1, "report-disagrees"),
        slow("junit", PASS[:-4], 0, "unreadable-report"),
        slow("junit", "<testsuites/>", 0, "no-tests"),
        ("tap", "1..1\nok 1\n", 0, None),
        slow("tap", "1..2\nok 1\n", 0, "report-cut-off"),
        slow("sarif", scan(finding("warning")), 0, None),
        ("sarif", scan(finding("error")), 1, "findings"),
        slow("sarif", scan(finding("error")), 0, "report-disagrees"),
        slow("sarif", scan(invocations=[{"executionSuccessful": False}]), 0, "unreadable-report"),
    ],
    ids=range(11),
)
def test_a_report_and_the_exit_code_decide_together(shell, kind, text, code, expected):
    action(shell, f"mkdir out; cp result out/report; exit {code}", reporting(kind))
    shell.write("schemas/result", text)
    check = shell.one()
    assert (check.get("reasonCode"), check["task"]) == (
        expected,
        "lint" if kind == "sarif" else "test",
    )


@pytest.mark.parametrize("script", ["true", "touch out/report"])
def test_a_report_from_an_earlier_run_is_no_evidence(shell, script):
    action(shell, script, reporting("junit"))
    shell.write("schemas/out/report", PASS)
    assert shell.one()["reasonCode"] == "report-missing"


def test_junit_cases_are_the_leaves():
    skipped = '<testcase classname="c" name="b" time="nan"><skipped>why</skipped></testcase>'
    report = junit.parse(f'<testsuites tests="3">{PASS}{FAIL}{skipped}</testsuites>'.encode())
    found = [(case.name, case.status, case.message) for case in report.cases]
    assert found == [("a", "passed", ""), ("a", "failed", "no"), ("c.b", "skipped", "why")]
    assert report.doubts == []


@pytest.mark.parametrize(
    ("old", "new", "doubt"),
    [
        ('tests="1"', 'tests="2"', "counters"),
        ('tests="1"', 'errors="1"', "counters"),
        ('tests="1">', '><testcase name="a"/>', "twice"),
        ("/>", "><crash/></testcase>", "unknown <crash>"),
    ],
)
def test_junit_that_contradicts_itself_is_doubted(old, new, doubt):
    assert doubt in junit.parse(PASS.replace(old, new).encode()).doubts[0]


@pytest.mark.parametrize(
    "data",
    [
        f'<!DOCTYPE a [<!ENTITY x "y">]>{PASS}'.encode(),
        f"<!DOCTYPE a>{PASS}".encode("utf-16"),
        b"<testsuite>&x;</testsuite>",
        b"<testsuite>" * 33 + b"</testsuite>" * 33,
        b"<html/>",
        b"",
    ],
    ids=range(6),
)
def test_junit_that_is_refused(data):
    with pytest.raises(ValueError, match=r"^it "):
        junit.parse(data)


def test_sarif_findings_leave_out_what_is_suppressed():
    text = scan(finding("error"), finding("error", suppressions=[{"kind": "inSource"}]))
    assert sarif.parse(text.encode()).findings == [("R1", "no", "a b.sql", 3, "error", None)]


@pytest.mark.parametrize("text", ["[]", scan()[:-2], scan(1), scan(finding("fatal"))], ids=range(4))
def test_sarif_that_is_refused(text):
    with pytest.raises(ValueError, match=r"^it "):
        sarif.parse(text.encode())


REAL = {
    "pytest": (
        "junit",
        f"{shlex.quote(sys.executable)} -m pytest -q --junitxml out/report",
        ("test_a.py", "import pytest\ndef test_a(): assert 1 == {}\ndef test_b(): pytest.skip()\n"),
    ),
    "node": (
        "junit",
        "mkdir -p out; node --test --test-reporter junit --test-reporter-destination out/report",
        (
            "a.test.js",
            'const t = require("node:test"); t.describe("s", () => {{ t.it.skip("b"); t.it("a", '
            '() => require("assert").equal(1, {})); t.describe("in", () => t.it.skip("c")) }})',
        ),
    ),
    "ruff": (
        "sarif",
        f"{shlex.quote(sys.executable)} -m ruff check --output-format sarif -o out/report",
        ("a.py", "x1 = 0\nprint(x{})\n"),
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("tool", REAL)
def test_the_report_of_a_real_tool(shell, tool):
    kind, script, (name, text) = REAL[tool]
    if tool == "node":
        need("node")
    action(shell, script, reporting(kind))
    shell.write(f"schemas/{name}", text.format(2))
    assert len(shell.expect("failed", "executed")["findings"]) == 1
    shell.write(f"schemas/{name}", text.format(1))
    shell.warm()


def test_workflows_at_the_root_do_not_hide_its_members_from_the_base(shell):
    shell.script("true", project="a")
    shell.write(".github/workflows/ci.yml", "on: push\n")
    shell.write(".github/actionlint.yaml")
    shell.write("stillgreen.toml", '[actions.whole]\ntask = "test"\ncommand = ["true"]\n')
    shell.commit()
    shell.write("a/new.txt")
    where = {"cache_dir": shell.cache, "env": shell.env}
    planned = stillgreen.plan(shell.root, base="HEAD", checks=["whole"], **where)
    assert [check.decision for check in planned.checks] == ["run"]
