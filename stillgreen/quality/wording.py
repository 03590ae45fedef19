"""A public report in words. It works from that document alone, so it can say nothing private."""

import re

from stillgreen.actions.results import ONLY_REVIEWS
from stillgreen.actions.verdict import plural
from stillgreen.cas.codec import Json

RUN_REASONS = {
    "source-changed": "The sources changed during the run, so its figures are not current.",
    "cancelled": "The run was cancelled. Finished results are kept.",
    "bad-input": "The configuration or an argument is wrong, so no check ran.",
    "internal-error": "The run broke off, so no result was kept.",
    "broken-manifest": "A manifest is broken, so its project was not checked.",
    "only-reviews": ONLY_REVIEWS,
    "nothing-proven": "No required check could run, so nothing was shown.",
    "gap": "Part of the workspace is unproven. The private report says why.",
    "no-check": "A measure that --checks names was not taken here.",
    "nothing-measured": "No quality measure could be taken. Install one of the tools named above.",
}
_LABELS = {"percent": "duplicated", "passPercent": "pass rate"}
_GAPS = {
    "not-offered": "this command does not measure it",
    "not-requested": "it sends the dependency list to a service; ask with --checks audit",
    "no-check": "no check here takes it",
    "projects-without-check": "no check takes it there",
    "not-selected": "left out by --checks or --project",
    "switched-off": "switched off in stillgreen.toml",
    "unaffected": "left out by --base",
    "no-figures": "it ended without whole counts",
    "missing-tool": "its tool is not installed",
    "no-base": "it needs --base",
    "coverage-unmeasured": "no coverage tool or report is set up",
    "coverage-incomplete": "its report leaves out some of the sources",
    "nothing-measured": "its tool found nothing to measure",
    "review-missing": "there is no review file",
    "review-stale": "the sources changed since the review",
    "needs-failed": "a check that it needs did not pass",
}
_INCOMPARABLE = {
    "schema": "the reports' schemas differ",
    "policy": "the configuration or stillgreen's release differs",
    "environment": "the system, its version, the architecture or Python differs",
    "unstable-baseline": "the baseline's sources were not stable",
    "unstable-source": "this run's sources were not stable",
    "audit": "an audit changes with its service, and gets no delta",
    "unmeasured-baseline": "the baseline did not measure it",
    "unmeasured-now": "this run did not measure it",
    "partial-baseline": "the baseline's reading is partial",
    "partial-now": "this reading is partial",
    "tools": "tool versions differ",
    "settings": "its settings differ",
    "selected-inventory": "other files or checks were selected",
    "measured-inventory": "other files or checks were measured",
}


def label(figure: str) -> str:
    words = re.sub("[A-Z]", lambda found: f" {found[0].lower()}", figure.removesuffix("Percent"))
    return _LABELS.get(figure, words)


def number(figure: str, value: float, sign: str = "") -> str:
    digits = f"{value:{sign if value else ''},.2f}".rstrip("0").rstrip(".")
    unit = " points" if sign else "%"
    return digits + (unit if figure.lower().endswith("percent") else "")


def status_of(measure: Json) -> str:
    return str(measure["status"]) + (", advisory" if measure["advisory"] else "")


def work_of(measure: Json) -> str:
    checks = measure["checks"]
    count = plural(checks["total"], "check")
    if not measure["complete"]:
        count = f"figures from {checks['measured']} of {count}"
    parts = [count]
    if checks["cached"]:
        parts.append(
            "cached" if checks["cached"] == checks["total"] else f"{checks['cached']} cached"
        )
    if checks["omitted"]:
        parts.append(f"{checks['omitted']} more left out")
    return ", ".join(parts)


def gap_of(gap: Json) -> str:
    why = _GAPS.get(gap["reasonCode"], gap["reasonCode"].replace("-", " "))
    counted = [plural(gap[f"{noun}s"], noun) for noun in ("check", "project") if f"{noun}s" in gap]
    return ": ".join([*counted, why])


def incomparable(reasons: list[str]) -> str:
    return f"not comparable: {'; '.join(_INCOMPARABLE[reason] for reason in reasons)}"


def baseline_of(comparison: Json) -> str:
    about = comparison["baseline"]
    when = f", of {about['finishedAt']}" if "finishedAt" in about else ""
    return f"historical{when}" + (f", commit {about['commit'][:12]}" if about.get("commit") else "")


def deltas_of(report: Json, measure: str) -> Json:
    compared = report.get("comparison", {}).get("measures", ())
    return next((one["deltas"] for one in compared if one["id"] == measure), {})


def refusals(comparison: Json) -> list[tuple[str, str]]:
    """What holds for the whole is said once, and each measure adds its own reasons."""
    shared = comparison["reasons"]
    rows = [("all", shared)]
    rows += [
        (m["id"], [r for r in m["reasons"] if r not in shared]) for m in comparison["measures"]
    ]
    return [(name, incomparable(reasons)) for name, reasons in rows if reasons]
