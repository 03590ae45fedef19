"""Each rule of the response, on answers written here. The labels are model-labelled."""

import json

import pytest

from stillgreen.actions.checks.adapter import Finished
from stillgreen.actions.checks.external.evidence import verdict
from stillgreen.actions.model import Action

IDENTITY = {"id": "external.x", "version": "1", "sha256": "a" * 64}
ECHO = {"identity": IDENTITY, "checkId": "external.x.y", "sourceFingerprint": "b" * 64}
A, B = ({"path": path, "status": "checked"} for path in ("a.txt", "sub/b.txt"))
ERROR = {"ruleId": "r", "level": "error", "message": "m", "file": "sub/b.txt", "line": 2}
TOOL = {"name": "t", "version": "1 (beta)"}
WARNING, NOTE = ERROR | {"level": "warning"}, ERROR | {"level": "note"}
UNREADABLE, DISAGREES = ("inconclusive", "unreadable-report"), ("inconclusive", "report-disagrees")
PASSED, FAILED, GAP = ("passed", None), ("failed", "findings"), ("inconclusive", "scope-gap")
FOREIGN = ("inconclusive", "report-foreign")


def answer(**changes):
    usual = {"files": [A, B], "findings": [], "findingsComplete": True, "tools": [TOOL]}
    return json.dumps({"protocolVersion": 1} | ECHO | usual | changes)


def judged(stdout, code=0, truncated=False, **data):
    action = Action(
        id="external.x.y",
        task="lint",
        project="p",
        scope=("p/a.txt", "p/sub/b.txt"),
        external=IDENTITY,
        data={"kind": "analysis", "failOn": "error", "sourceFingerprint": "b" * 64} | data,
    )
    rest = {"basis": "observed", "stderr": "", "reports": {}, "facts": {}, "files": None}
    return verdict(
        Finished(action=action, exit_code=code, stdout=stdout, truncated=truncated, **rest)
    )


def counted(file, passed=0, failed=0, skipped=0, **more):
    counts = {"passed": passed, "failed": failed, "skipped": skipped}
    return file | {"tests": {"total": passed + failed + skipped} | counts | more}


ANSWERS = {
    "clean": (answer(), 0, PASSED),
    "in another order": (answer(files=[B, A]), 0, PASSED),
    "an error": (answer(findings=[ERROR]), 1, FAILED),
    "a warning": (answer(findings=[WARNING]), 0, PASSED),
    "an error, exit 0": (answer(findings=[ERROR]), 0, DISAGREES),
    "a warning, exit 1": (answer(findings=[WARNING]), 1, DISAGREES),
    "exit 2": (answer(), 2, ("error", "tool-crashed")),
    "another version": (answer(identity=IDENTITY | {"version": "2"}), 0, FOREIGN),
    "another check": (answer(checkId="external.x.z"), 0, FOREIGN),
    "another request": (answer(sourceFingerprint="c" * 64), 0, FOREIGN),
    "another protocol": (answer(protocolVersion=2), 0, UNREADABLE),
    "true for 1": (answer(protocolVersion=True), 0, UNREADABLE),
    "an unknown key": (answer(schemaVersion=1), 0, UNREADABLE),
    "a key twice": (answer(findings=[ERROR])[:-1] + ', "findings": []}', 0, UNREADABLE),
    "a file left out": (answer(files=[A]), 0, GAP),
    "a file twice": (answer(files=[A, A, B]), 0, UNREADABLE),
    "an unplanned file": (answer(files=[A, B, A | {"path": "c.txt"}]), 0, UNREADABLE),
    "a skipped file": (answer(files=[A, B | {"status": "skipped"}]), 0, GAP),
    "an unavailable file": (answer(files=[A, B | {"status": "unavailable"}]), 0, GAP),
    "more findings": (answer(findingsComplete=False), 0, ("inconclusive", "report-cut-off")),
    "counts, and no test": (answer(files=[counted(A, 1), B]), 0, UNREADABLE),
    "a path upwards": (answer(findings=[ERROR | {"file": "../p/a.txt"}]), 1, UNREADABLE),
    "an absolute path": (answer(findings=[ERROR | {"file": "/a.txt"}]), 1, UNREADABLE),
    "line 0": (answer(findings=[ERROR | {"line": 0}]), 1, UNREADABLE),
    "2000 findings": (answer(findings=[NOTE] * 2000), 0, PASSED),
    "2001 findings": (answer(findings=[NOTE] * 2001), 0, UNREADABLE),
    "no tool version": (answer(tools=[{"name": "t", "version": None}]), 0, UNREADABLE),
    "a tool twice": (answer(tools=[TOOL, TOOL]), 0, UNREADABLE),
    "a blank message": (answer(findings=[ERROR | {"message": " "}]), 1, FAILED),
    "half a character": (answer(findings=[ERROR | {"message": "\0\ud83d"}]), 1, FAILED),
    "line 2.0": (answer(findings=[ERROR | {"line": 2.0}]), 1, FAILED),
    "nothing": ("", 0, UNREADABLE),
    "a crash": ("", 1, UNREADABLE),
    "cut off": (answer()[:-1], 0, UNREADABLE),
    "a log line first": (f"starting\n{answer()}", 0, UNREADABLE),
    "two answers": (answer() * 2, 0, UNREADABLE),
    "a list": ("[]", 0, UNREADABLE),
    "too deep": ("[" * 100_000, 0, UNREADABLE),
}


@pytest.mark.parametrize("name", ANSWERS)
def test_answers(name):
    stdout, code, expected = ANSWERS[name]
    found = judged(stdout, code)
    assert (found.status, found.code) == expected
    assert found.findings_complete == (expected in (PASSED, FAILED))


@pytest.mark.parametrize(
    ("second", "code", "expected"),
    [
        (counted(B, 1), 0, PASSED),
        (counted(B, failed=1, skipped=1), 1, ("failed", "tests-failed")),
        (counted(B, failed=1), 0, DISAGREES),
        (counted(B, 1), 1, DISAGREES),
        (counted(B, 5, skipped=1), 0, ("inconclusive", "tests-skipped")),
        (counted(B), 0, ("inconclusive", "no-tests")),
        (counted(B, 1, total=2), 0, UNREADABLE),
        (counted(B, 2, failed=-1), 0, UNREADABLE),
        (B, 0, UNREADABLE),
        (B | {"status": "skipped"}, 0, GAP),
    ],
)
def test_each_file_of_a_test_check_is_counted(second, code, expected):
    found = judged(answer(files=[counted(A, 2), second]), code, kind="test")
    assert (found.status, found.code) == expected
    assert found.findings_complete == (expected == PASSED)
    assert expected != PASSED or found.tests == (3, 0, 0)


def test_fail_on_warning():
    assert judged(answer(findings=[WARNING]), 1, failOn="warning").status == "failed"
    assert judged(answer(findings=[WARNING]), 0, failOn="warning").code == "report-disagrees"
    assert judged(answer(findings=[NOTE]), 0, failOn="warning").status == "passed"


def test_a_failure_outranks_a_gap():
    found = judged(answer(findings=[ERROR], files=[A | {"status": "skipped"}, B]), 1)
    assert (found.status, found.findings_complete) == ("failed", False)
    assert found.findings == (("external.x.y/r", "m", "p/sub/b.txt", 2, "error", None),)


def test_only_a_cut_in_stdout_spoils_the_answer():
    assert judged(answer(), truncated=True).status == "passed"
    assert judged(answer()[:50], truncated=True).code == "report-cut-off"
