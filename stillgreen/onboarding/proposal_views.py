"""A proposal as JSON and as text."""

from itertools import groupby

from stillgreen.cas.codec import Json
from stillgreen.graph.model import Project
from stillgreen.graph.root import CHECKTRAIL
from stillgreen.onboarding.proposal import Proposal
from stillgreen.onboarding.selection import checks_of
from stillgreen.onboarding.wrapping import wrapped
from stillgreen.reports.document import HEADER
from stillgreen.reports.page import Page, column

NAMED = 8


def proposal_document(proposal: Proposal) -> Json:
    """The configuration is the answer, so there is no summary without paths."""
    unresolved = [
        {
            "path": project.path,
            "adapter": project.ecosystem,
            "choices": checks_of(project.ecosystem),
            "reason": _step(proposal, project),
        }
        for project in proposal.unresolved
    ]
    return HEADER | {
        "status": proposal.status,
        "file": proposal.file,
        "executionEnabled": False,
        "configuration": proposal.configuration,
        "text": proposal.text,
        "unresolved": unresolved,
        "carriedFrom": list(proposal.carried_from),
        "leftOut": [one._asdict() for one in proposal.left_out],
    }


def _step(proposal: Proposal, project: Project) -> str:
    if not checks_of(project.ecosystem):
        return "Its ecosystem has no adapter. Give it a custom action in stillgreen.toml."
    if proposal.file == CHECKTRAIL:
        return "Choose its check with `--check PATH#ID`; `stillgreen adapters` lists the IDs."
    return "No check was found. `stillgreen adapters` says what switches each on."


def _is_empty(proposal: Proposal) -> bool:
    return proposal.status == "preview" and len(proposal.configuration or ()) == 1


def write_proposal(page: Page, proposal: Proposal, width: int) -> None:
    if proposal.text and not _is_empty(proposal):
        for line in proposal.text.splitlines():
            is_comment = line.startswith("#")
            page.line((line, "dim") if is_comment else (line, "cyan") if line[:1] == "[" else line)
    if proposal.left_out:
        page.gap()
        page.line(("Left out", "bold"))
    for reason, group in groupby(proposal.left_out, lambda one: one.reason):
        omissions = list(group)
        items, files = [o.item for o in omissions], [o.file for o in omissions]
        page.line("  ", _some(items, NAMED, page), (f"  ({_some(files, 2, page)})", "dim"))
        page.prose(wrapped(reason, width - 4), indent="    ")
    names = column([f"{project.path} ({project.ecosystem})" for project in proposal.unresolved])
    steps = [_step(proposal, project) for project in proposal.unresolved]
    page.section("Without a check", list(zip(names, steps, strict=True)), "yellow")
    page.gap()
    _write_outcome(page, proposal)


def _some(names: list[str], most: int, page: Page) -> str:
    names = list(dict.fromkeys(names))
    if page.detailed or len(names) <= most + 1:
        return ", ".join(names)
    return f"{', '.join(names[:most])} and {len(names) - most} more"


def _write_outcome(page: Page, proposal: Proposal) -> None:
    actions, file = proposal.plan.actions, proposal.file
    projects = len({action.project for action in actions})
    plans = f"{len(actions)} check{'s' * (len(actions) != 1)} in {projects} project"
    plans += "s" * (projects != 1)
    if proposal.status == "needs-selection":
        why = "each project needs a check" if file == CHECKTRAIL else "no check was found"
        page.line(("Needs a selection", "yellow"), f": {why}. Nothing was written.")
    elif proposal.status == "preserved":
        page.line(("Preserved", "green"), f": {file} is valid, and plans {plans}.")
    elif proposal.status == "created":
        page.line(("Created", "green"), f" {file}: {plans}. Next, `stillgreen doctor`.")
    elif _is_empty(proposal):
        for name in proposal.carried_from:
            page.line(f"Nothing in {name} has to be carried over.")
        page.line(("No configuration is needed", "green"), f": {plans}. Next, `stillgreen doctor`.")
    else:
        page.line(("Preview", "bold"), f" of {file}: {plans}. Add --write to create it.")
