"""What a run would do with each check, and why. Nothing of the project's is executed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from stillgreen.actions.agenda import Agenda, agenda_of
from stillgreen.actions.model import Action, Plan
from stillgreen.actions.session import Session
from stillgreen.actions.settle import UNAFFECTED, UNOBSERVED
from stillgreen.actions.shard_sources import sources_digest
from stillgreen.actions.verdict import Verdict
from stillgreen.actions.workspace import Workspace

Decision = Literal["run", "cached", "unaffected", "unavailable", "skipped"]


@dataclass(frozen=True, slots=True)
class Forecast:
    action: Action
    decision: Decision
    reasons: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Outlook:
    root: str
    plan: Plan
    agenda: Agenda
    forecasts: tuple[Forecast, ...]
    warnings: tuple[str, ...]
    files: Callable[[], dict[tuple[str, str], list[str]]]  # by project and ecosystem
    fingerprint: Callable[[], str]  # of the sources


def outlook_of(session: Session) -> Outlook:
    from stillgreen.actions.foresight import forecasts

    session.only_looks = True
    workspace, agenda = session.workspace, agenda_of(session)
    found = forecasts(session, agenda, _forecast)
    if agenda.share:
        owned = agenda.share.owned
        found = tuple(one for one in found if one.action.address in owned)
    return Outlook(
        root=workspace.root,
        plan=workspace.plan,
        agenda=agenda,
        forecasts=found,
        warnings=(*workspace.plan.warnings, *workspace.warnings),
        files=partial(_files_in, workspace),
        fingerprint=partial(sources_digest, workspace),
    )


def _files_in(workspace: Workspace) -> dict[tuple[str, str], list[str]]:
    """A stored plan does not hold them, so that it outlives a new file."""
    from stillgreen.graph.discover import with_files

    projects = with_files(workspace.plan.projects, workspace.sources)
    return {(project.path, project.ecosystem): list(project.files) for project in projects}


def _forecast(session: Session, agenda: Agenda, action: Action) -> Forecast:
    obstacle = session.obstacle(action)
    is_required = action.address in agenda.required
    if obstacle and (is_required or action.skip is not None):
        decision: Decision = "unavailable" if action.skip is None else "skipped"
        return Forecast(action, decision, (obstacle.reason,))
    if not obstacle and (answer := action.derived and session.bound(action).blocked):
        return _answered(action, answer, is_required)
    key, found = session.find(action)
    if found.hit and session.request.use_cache and not obstacle:
        return Forecast(action, "cached", ("Nothing that its last pass relied on has changed.",))
    if not is_required:
        return Forecast(action, "unaffected", (UNAFFECTED.reason,))
    if session.request.require_observed and key.basis == "declared":
        return Forecast(action, "unavailable", (UNOBSERVED.reason,))
    why = (
        session.explain(action, key, found) if session.request.use_cache else ["--no-cache is set."]
    )
    forecast = Forecast(action, "run", tuple(filter(None, (agenda.required[action.address], *why))))
    if action.split:
        from stillgreen.actions.split.outlook import refined

        return refined(session, forecast, found)
    return forecast


def _answered(action: Action, answer: Verdict, is_required: bool) -> Forecast:
    """A late action whose adapter has no need to run it, as things stand."""
    if not is_required:
        return Forecast(action, "unaffected", (UNAFFECTED.reason,))
    decisions: dict[str, Decision] = {one: one for one in ("skipped", "unaffected", "unavailable")}
    is_waiting = answer.code == "needs-failed"
    reason = "It takes its figures from what it needs." if is_waiting else answer.reason
    return Forecast(action, decisions.get(answer.status, "run"), (reason,))
