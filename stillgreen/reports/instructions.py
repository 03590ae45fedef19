"""Checked instructions, as groundtruth's JSON and as text. A summary holds only counts."""

from stillgreen.actions.instructions.assertions import SKIPPED, Result, Status
from stillgreen.actions.instructions.checking import NOTHING_VERIFIED, Checked
from stillgreen.actions.instructions.contradictions import Contradiction
from stillgreen.cas.codec import Json
from stillgreen.reports.document import HEADER
from stillgreen.reports.page import Page, Span, Style, column

HINT = "Pass --json for each assertion's result."
_STYLES: dict[Status, Style] = {"failing": "red", "unverifiable": "yellow", "passing": "green"}


def instructions_document(found: Checked, outcome: str, detailed: bool) -> Json:
    summary = HEADER | {"outcome": outcome, **found.counts}
    summary["warningCount"] = len(found.source_warnings) + len(found.oddities)
    summary["contradictionCount"] = len(found.contradictions)
    if not detailed:
        return summary | {"hint": HINT} if next(found.findings(), None) else summary
    return summary | {
        "contextFiles": found.repository.context_files(),
        "results": [
            {"assertion": one.assertion.to_json(), "status": one.status, "detail": one.detail}
            for one in found.results
        ],
        "contradictions": [one.to_json() for one in found.contradictions],
        "sourceWarnings": [one.to_json() for one in found.source_warnings],
        "warnings": [f"{found.settings.file}:{line}: {note}" for line, note in found.oddities],
    }


def annotations(found: Checked) -> str:
    """For GitHub Actions, whose paths start at the top of the repository."""
    from stillgreen.reports.github import finding_annotations, place_in_repository

    findings = sorted(found.findings(), key=lambda one: one.level != "error")
    prefix = place_in_repository(found.repository.root)
    return "".join(finding_annotations(findings, prefix, "instructions.check"))


def write_instructions(page: Page, found: Checked) -> None:
    page.line(("Context files: ", "dim"), ", ".join(found.repository.context_files()) or "none")
    page.gap()
    results = found.in_print_order
    for result, source in zip(results, column([r.assertion.source for r in results]), strict=True):
        _write_result(page, result, source)
    write_contradictions(page, found.contradictions)
    file = found.settings.file
    warnings = [(one.assertion.line, str(one)) for one in found.source_warnings] + found.oddities
    if warnings:
        page.gap()
        page.line(("Warnings", "yellow"))
    for line, text in warnings:
        page.line("  ", (f"{file}:{line}: ", "cyan"), text)
    page.gap()
    verdict = found.verdict()
    title: Span = ("Failed: ", "red") if verdict.status == "failed" else ("Passed: ", "green")
    if verdict.code == NOTHING_VERIFIED:
        title = ("Unverified: ", "yellow")
    page.line(title, verdict.reason)


def write_contradictions(page: Page, found: list[Contradiction]) -> None:
    for needs, forbids, reason in found:
        page.gap()
        page.line(("Contradiction: ", "red"), reason)
        for one in (needs, forbids):
            page.line("  ", (one.source, "cyan"), "  ", " ".join(one.claim.split()))


def _write_result(page: Page, result: Result, source: str) -> None:
    assertion, status, detail = result
    detail = detail if page.detailed else result.brief
    claim = " ".join(assertion.claim.split())
    page.line((f"{status:<14}", _STYLES[status]), (source, "cyan"), claim)
    # A pass says what it skipped.
    if status != "passing" or page.detailed or SKIPPED in detail:
        page.line(" " * 14, (detail, "dim") if status == "passing" else detail)
