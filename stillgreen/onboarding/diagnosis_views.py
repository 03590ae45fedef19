"""A diagnosis as JSON and as text. A summary holds codes, and no path, message or variable."""

from collections.abc import Sequence

from stillgreen.cas.codec import Json
from stillgreen.onboarding.issues import Area, Issue
from stillgreen.onboarding.wrapping import wrapped
from stillgreen.reports.document import HEADER, present
from stillgreen.reports.page import Page, column

CLEAR, ATTENTION = "no-static-blockers", "attention-required"
UNVERIFIED = (
    "Whether the checks pass.",
    "Whether each tool starts, and which version it is.",
    "Whether the services that checks use are up.",
)
NAMED = 3


def status_of(areas: Sequence[Area]) -> str:
    return ATTENTION if any(issue.blocks for area in areas for issue in area.issues) else CLEAR


def diagnosis_document(areas: Sequence[Area], detailed: bool) -> Json:
    def entry(issue: Issue) -> Json:
        details = {"project": issue.project, "detail": issue.message} if detailed else {}
        summary = {"code": issue.code, "adapter": issue.adapter, "check": issue.check}
        return present(summary | details)

    issues = [issue for area in areas for issue in area.issues]
    document = HEADER | {
        "status": status_of(areas),
        "validationPerformed": False,
        "projects": sum(area.projects for area in areas),
        "checks": sum(area.checks for area in areas),
        "issues": [entry(issue) for issue in issues if issue.blocks],
        "notices": [entry(issue) for issue in issues if not issue.blocks],
        "unverified": list(UNVERIFIED),
    }
    hint = {"hint": "Pass --detailed for the projects, causes and fixes."}
    return document | (hint if issues and not detailed else {})


def write_diagnosis(page: Page, areas: Sequence[Area], width: int) -> None:
    problems = 0
    for area, name in zip(areas, column([area.name for area in areas]), strict=True):
        if not area.issues:
            page.line(("ok    ", "green"), name, (area.state, "dim"))
            continue
        blocks = any(issue.blocks for issue in area.issues)
        page.line(("fix   ", "red") if blocks else ("note  ", "yellow"), (name.rstrip(), "bold"))
        alike: dict[tuple[bool, str], list[str]] = {}
        for issue in sorted(area.issues, key=lambda issue: not issue.blocks):
            alike.setdefault((issue.blocks, issue.message), []).extend(_subject(issue))
        for (blocks, message), subjects in alike.items():
            problems += blocks
            page.prose(wrapped(message, width - 8), indent=" " * 8)
            if not page.detailed and len(subjects) > NAMED + 1:
                subjects[NAMED:] = [f"and {len(subjects) - NAMED} more; --detailed shows all"]
            for subject in subjects:
                page.line(" " * 10, (subject, "cyan"))
    page.gap()
    if problems:
        count = f"{problems} thing{'s' * (problems > 1)} to fix"
        page.line(("Attention required", "red"), f": {count}. No check was run.")
    else:
        page.line(
            ("No static blockers", "green"), ". No check was run: `stillgreen run` does that."
        )


def _subject(issue: Issue) -> list[str]:
    if issue.check:
        return [f"{issue.project}#{issue.check}"]
    return [f"{issue.project} ({issue.adapter})"] if issue.project else []
