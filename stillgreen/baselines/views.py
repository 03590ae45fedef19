"""A comparison as JSON and as text. A summary holds only counts."""

from stillgreen.baselines.comparison import Comparison
from stillgreen.cas.codec import Json
from stillgreen.reports.check_text import finding_row
from stillgreen.reports.document import HEADER
from stillgreen.reports.page import Page, Span, Style
from stillgreen.reports.run_text import OUTCOME_STYLES

_REASONS = {
    "passed": "The report's findings are those of the baseline.",
    "failed": "The findings and the baseline differ, it has grown, or a failure cannot be waived.",
    "incomplete": "The report does not show all findings.",
}
_SECTIONS: dict[str, tuple[str, Style]] = {
    "expired": ("Expired", "red"),
    "changed": ("Changed in number", "red"),
    "stale": ("Stale: no longer found", "red"),
    "unverified": ("Unverified: their check gave no whole list", "yellow"),
}


def comparison_document(found: Comparison, detailed: bool) -> Json:
    summary = HEADER | {
        "provenance": "finding-comparison",
        "outcome": found.outcome,
        "validationOutcome": found.validation_outcome,
        "reason": _REASONS[found.outcome],
        "sourceVerified": found.source_verified,
        "baselineFingerprint": found.fingerprint,
        "counts": found.counts,
        "limitExceeded": found.limit_exceeded,
        "unaccountedFailures": len(found.unaccounted),
    }
    if not detailed:
        return summary
    return summary | {
        "entries": [
            {"id": one.id, "status": one.status, "occurrences": one.occurrences}
            for one in found.entries
        ],
        "newFindingIds": list(dict.fromkeys(one.id for one in found.new)),
    }


def write_comparison(page: Page, found: Comparison) -> None:
    page.section("New", [finding_row(one.finding) for one in found.new], "red")
    for state, (title, style) in _SECTIONS.items():
        rows = [finding_row(one.finding) for one in found.entries if one.status == state]
        page.section(title, rows, style)
    failures: list[list[Span]] = [
        [check.address, (f"  {check.obstacle}", "dim")] for check in found.unaccounted
    ]
    page.section("Failures that cannot be waived", failures, "red")
    doubts: list[list[Span]] = [
        [check.address, (f"  {check.status}", "dim")]
        for check in found.checks.values()
        if check.matters and check.is_in_doubt
    ]
    page.section("Not conclusive", doubts, "yellow")
    page.gap()
    if found.limit_exceeded:
        page.line("The baseline's `limits` are exceeded, or were raised.")
    if not found.source_verified:
        page.line("The sources changed during that run, or could not be read.")
    tally = [f"{n:,} {name}" for name, n in found.counts.items() if n and name != "current"]
    outcome = (f"{found.outcome.capitalize()}: ", OUTCOME_STYLES[found.outcome])
    page.line(outcome, ", ".join(tally) or "no findings, and no entries")
