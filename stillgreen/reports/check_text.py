"""One check that did not pass, as text: its findings, its output and how to reproduce it."""

from stillgreen.actions.results import Result
from stillgreen.actions.verdict import Finding, plural
from stillgreen.reports.clock import duration
from stillgreen.reports.page import Page, Span, Style, plain_lines
from stillgreen.reports.shell import reproduction

FINDINGS = 50
FIRST_LINES, LAST_LINES = 100, 900
STYLES: dict[str, Style] = {"passed": "green", "failed": "red", "error": "red", "unaffected": "dim"}


def status_style(status: str) -> Style:
    return STYLES.get(status, "yellow")


def remarks(result: Result) -> str:
    """Counts, time and marks."""
    tests, record = result.verdict.tests, result.record
    parts = [f"{n:,} {kind}" for kind, n in tests._asdict().items() if n] if tests else []
    if tally := result.verdict.baseline:
        parts += [f"{tally[kind]:,} {kind}" for kind in ("waived", "fixed") if tally[kind]]
    if record:
        parts.append("cached" if result.origin == "cache" else duration(record.duration_ms))
        if record.split:
            from stillgreen.reports.split_document import split_remark

            parts.append(split_remark(result))
        if record.worker:
            parts.append(f"on {record.worker}")
    marks = {"advisory": result.action.advisory, "flaky": result.flaky}
    return ", ".join([*parts, *(mark for mark, applies in marks.items() if applies)])


def write_check(page: Page, result: Result, here: str) -> None:
    verdict, evidence = result.verdict, result.evidence
    style = status_style(result.status) if result.counts else "yellow"
    page.gap()
    page.line(
        (f"{result.status.upper()} ", style),
        (result.address, "bold"),
        (f"  {remarks(result)}", "dim"),
    )
    page.prose(verdict.reason)
    write_attempts(page, result)
    if evidence is None:
        return
    # A linter's findings are all that its output says, and often in JSON.
    is_told = (verdict.code == "findings" and verdict.findings_complete) or bool(evidence.waived)
    findings = [finding_row(finding) for finding in evidence.findings]
    page.listing(findings, FIRST_LINES + LAST_LINES if is_told else FINDINGS)
    _write_output(page, "" if is_told and not page.detailed else evidence.stdout)
    _write_output(page, "" if evidence.waived and not page.detailed else evidence.stderr)
    if evidence.native:
        command = reproduction(evidence.native, result.action.project, here)
        page.line(("  To reproduce: ", "dim"), (command, "cyan"))


def write_attempts(page: Page, result: Result) -> None:
    for number, earlier in enumerate(result.attempts, 1):
        page.prose(f"Attempt {number}, {earlier.status}: {earlier.verdict.reason}")
        if earlier.evidence:
            page.listing([["  ", *finding_row(one)] for one in earlier.evidence.findings])
        if page.detailed and (evidence := earlier.evidence):
            _write_output(page, evidence.stdout)
            _write_output(page, evidence.stderr)
    if result.attempts:
        page.prose(f"Attempt {len(result.attempts) + 1}, {result.status}.")


def finding_row(finding: Finding) -> list[Span]:
    place = f"{finding.file}:{finding.line}" if finding.line else finding.file
    place = f"{place}-{finding.end_line}" if finding.end_line else place
    level = "" if finding.level == "error" else f"{finding.level}: "
    rule = f"  [{finding.rule}]" if finding.rule not in ("", "test-failed") else ""
    message = " ".join(line.strip() for line in plain_lines(finding.message)[:2] if line)
    return [(f"{place}: " if finding.file else "", "cyan"), level, message, (rule, "dim")]


def _write_output(page: Page, text: str) -> None:
    if not text.strip():
        return
    lines = plain_lines(text.strip("\n"))
    if not page.detailed and len(lines) > FIRST_LINES + LAST_LINES:
        left_out = plural(len(lines) - FIRST_LINES - LAST_LINES, "line")
        lines[FIRST_LINES:-LAST_LINES] = [f"[{left_out} left out; --detailed shows all]"]
    for line in lines:
        page.line((f"  {page.gutter} ", "dim"), line)
