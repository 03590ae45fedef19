"""An external check's verdict. Its answer, its request and its exit code must all agree."""

from dataclasses import replace

from stillgreen.actions.checks.adapter import Finished
from stillgreen.actions.checks.external.response import hold_to_scope, response_of, scope_of
from stillgreen.actions.model import Action
from stillgreen.actions.verdict import Counts, Finding, Status, Tool, Verdict, not_run, plural
from stillgreen.cas.codec import Json
from stillgreen.cas.places import join
from stillgreen.graph.checktrail.strict_json import FieldError, shown

_FAILING = {"error": ("error",), "warning": ("error", "warning")}
_FIX = "See its output, and fix the adapter."


def verdict(finished: Finished) -> Verdict:
    action, code = finished.action, finished.exit_code
    if code not in (0, 1):
        reason = f"The adapter exited with {code}, and only 0 and 1 are verdicts. {_FIX}"
        return not_run("error", "tool-crashed", reason)
    try:
        response = response_of(finished.stdout)
        if field := _unechoed(response, action):
            reason = f"Its `{field}` is not the request's, so it answers another one. {_FIX}"
            return not_run("inconclusive", "report-foreign", reason)
        hold_to_scope(response, action)
    except FieldError as error:
        # Where only stderr was cut, the answer is whole and has been read.
        if finished.truncated:
            reason = "The adapter printed over 2 MiB, and no whole answer. Have it print less."
            return not_run("inconclusive", "report-cut-off", reason)
        reason = f"The adapter's answer cannot be used: {error.cause}. {_FIX}"
        return not_run("inconclusive", "unreadable-report", reason)
    found = _of_response(response, action)
    if (found.status == "failed") != bool(code):
        shows = "no" if code else "a"
        reason = f"The adapter's answer shows {shows} failure, but it exited with {code}. {_FIX}"
        doubted = replace(found, findings_complete=False)
        return doubted.instead("inconclusive", "report-disagrees", reason)
    return found


def _unechoed(response: Json, action: Action) -> str | None:
    asked = {
        "identity": action.external,
        "checkId": action.id,
        "sourceFingerprint": action.data["sourceFingerprint"],
    }
    return next((field for field, value in asked.items() if response[field] != value), None)


def _of_response(response: Json, action: Action) -> Verdict:
    """A known failure outranks a gap."""
    findings = tuple(_finding(one, action) for one in response["findings"])
    failing = sum(one.level in _FAILING[action.data["failOn"]] for one in findings)
    counted = [file["tests"] for file in response["files"] if "tests" in file]
    tests = Counts(*(sum(one[name] for one in counted) for name in Counts._fields))
    is_test, gap = action.data["kind"] == "test", _gap(response, action)
    passed = f"Passed with {plural(len(findings), 'finding')}." if findings else "No findings."
    found = Verdict(
        status="passed",
        reason=f"{plural(tests.passed, 'test')} passed." if is_test else passed,
        tests=tests if is_test else None,
        tools=tuple(Tool(tool["name"], tool["version"]) for tool in response["tools"]),
        findings=findings,
        findings_complete=not (gap or tests.failed),  # so no baseline can waive a failed test
    )
    if tests.failed:
        reason = f"{plural(tests.failed, 'test')} failed. Fix what the output shows."
        return found.instead("failed", "tests-failed", reason)
    if failing:
        return found.instead("failed", "findings", f"{plural(failing, 'finding')} to fix.")
    return found.instead(*gap) if gap else found


def _finding(found: Json, action: Action) -> Finding:
    file = join(action.project, found["file"]) if "file" in found else None
    rule = f"{action.id}/{found['ruleId']}"
    return Finding(rule, found["message"], file, found.get("line"), found["level"])


def _gap(response: Json, action: Action) -> tuple[Status, str, str] | None:
    """The first thing that the answer leaves unproven."""
    files = {file["path"]: file for file in response["files"]}
    for path in scope_of(action):
        file, name = files.get(path), shown(join(action.project, path))
        if file is None:
            return "inconclusive", "scope-gap", f"The adapter says nothing of {name}. {_FIX}"
        if file["status"] == "unavailable":
            reason = f"The adapter could not check {name}. See its output for what it lacks."
            return "inconclusive", "scope-gap", reason
        if file["status"] == "skipped":
            return "inconclusive", "scope-gap", f"The adapter skipped {name}. Have it checked."
        if (tests := file.get("tests")) and not tests["total"]:
            return "inconclusive", "no-tests", f"No test ran in {name}. Add one, or remove it."
        if tests and tests["skipped"]:
            reason = f"A test in {name} was skipped. Provide what it needs, or remove it."
            return "inconclusive", "tests-skipped", reason
    if not response["findingsComplete"]:
        reason = "The adapter says that its findings are not complete. See its output."
        return "inconclusive", "report-cut-off", reason
    return None
