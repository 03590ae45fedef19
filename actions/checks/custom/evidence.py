"""A custom action's verdict: from its exit code, and the report that it names."""

from dataclasses import replace

from stillgreen.actions.checks.adapter import Finished
from stillgreen.actions.checks.formats import junit, sarif
from stillgreen.actions.model import NAMED_REPORT
from stillgreen.actions.verdict import Case, Verdict, not_run, of_cases, of_exit_code, of_findings

MISSING = "missing-program"  # the launcher leaves a file of this name among the reports


def missing_program(name: str) -> Verdict:
    where = "" if "/" in name else " in .venv/bin, in node_modules/.bin or on PATH"
    reason = f"{name} was not found{where}. Install it, or correct `command` in stillgreen.toml."
    return not_run("unavailable", "missing-tool", reason)


def verdict(finished: Finished) -> Verdict:
    action, code = finished.action, finished.exit_code
    if MISSING in finished.reports:
        return missing_program(action.data["program"])
    if action.report is None:
        return of_exit_code(code)
    data = finished.reports.get(NAMED_REPORT)
    if data is None:
        reason = (
            f"The command exited with {code} and did not write {action.report}; one from an "
            "earlier run, or of over 64 MiB, does not count. See its output, and check `report`."
        )
        return not_run("inconclusive", "report-missing", reason)
    try:
        judge = _of_sarif if action.data["format"] == "sarif" else _of_tests
        found, doubts, shows_failure = judge(finished, data)
    except ValueError as error:
        reason = f"{action.report} cannot be used: {error}. Run the command by hand."
        return not_run("inconclusive", "unreadable-report", reason)
    if found.status == "failed" and (not code or not shows_failure):
        reason = (
            f"{action.report} shows {'a' if shows_failure else 'no'} failure, but the command "
            f"exited with {code}. See its output, and have it pass on its tool's exit code."
        )
        return found.instead("inconclusive", "report-disagrees", reason)
    if doubts and found.status == "passed":
        reason = f"{action.report} cannot be trusted: {doubts[0]}. Run the command by hand."
        return found.instead("inconclusive", "unreadable-report", reason)
    return found


def _of_tests(finished: Finished, data: bytes) -> tuple[Verdict, list[str], bool]:
    cases: list[Case]
    doubts: list[str] = []
    if finished.action.data["format"] == "tap":
        from stillgreen.actions.checks.formats import tap

        cases, is_complete = tap.parse(data.decode(errors="replace"))
    else:
        report = junit.parse(data)
        cases, doubts, is_complete = report.cases, report.doubts, True
    cases = [case._replace(file=case.file and finished.relative(case.file)) for case in cases]
    found = of_cases(cases, finished.exit_code, is_complete=is_complete)
    return found, doubts, any(case.status == "failed" for case in cases)


def _of_sarif(finished: Finished, data: bytes) -> tuple[Verdict, list[str], bool]:
    report = sarif.parse(data)
    findings = [f._replace(file=f.file and finished.relative(f.file)) for f in report.findings]
    # Whether a warning fails is the tool's to say; an error always does.
    fails = finished.exit_code or any(finding.level == "error" for finding in findings)
    # Most linters keep the codes above 1 for a breakdown, whose findings no baseline may waive.
    has_ended = finished.exit_code in (0, 1) or all(report.finished)
    found = of_findings(findings, int(fails), is_complete=has_ended and not report.doubts)
    return replace(found, tools=tuple(report.tools)), report.doubts, bool(findings)
