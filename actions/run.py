"""A whole run: settle the agenda, look once more, and come to an outcome."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING

from stillgreen.actions.agenda import Agenda, agenda_of, project_entry, unselected_entries
from stillgreen.actions.archive import save_run
from stillgreen.actions.model import Action
from stillgreen.actions.policy_check import changed_policy
from stillgreen.actions.request import Request
from stillgreen.actions.results import ONLY_REVIEWS, Result, Run, only_reviews, outcome_of
from stillgreen.actions.scheduler import CANCELLED, Progress, Scheduler
from stillgreen.actions.session import Session
from stillgreen.actions.settle import Settler
from stillgreen.actions.turns import turn
from stillgreen.actions.upkeep import limits_of, trim_if_due
from stillgreen.cas.codec import Json
from stillgreen.cas.leases import lease

if TYPE_CHECKING:
    from stillgreen.actions.shard import Share

MOST_ROUNDS = 3  # of settling again; each edge in a chain of undeclared ones takes one
SLOW_SUITE_MS = 5000
WAITED = "Another run was building in this checkout, so this one waited for it."


def run(session: Session, progress: Progress | None, is_cancelled: Callable[[], bool]) -> Run:
    workspace, started, allowed = session.workspace, time.monotonic(), session.request.run_timeout
    limits = limits_of(workspace.environ)
    gave_up = False

    def gives_up() -> bool:
        nonlocal gave_up
        gave_up = is_cancelled() or bool(allowed and time.monotonic() - started > allowed)
        return gave_up

    if session.shared:
        session.shared.stop_when(is_cancelled)
    with ExitStack() as held:
        held.enter_context(lease(workspace.store))
        agenda = agenda_of(session)
        builds = any(action.builds for action in agenda.actions)
        if builds and held.enter_context(turn(workspace.root, gives_up)):
            workspace.warn(WAITED)
            if allowed:  # the wait counts against the run's time
                left = max(allowed - (time.monotonic() - started), 0.001)
                session.request = replace(session.request, run_timeout=left)
            session.look_again()
            agenda = agenda_of(session)
        finished = _run(session, agenda, progress, lambda: gave_up or is_cancelled(), started)
    trim_if_due(workspace, limits, finished)
    return finished


def _run(
    session: Session,
    agenda: Agenda,
    progress: Progress | None,
    is_cancelled: Callable[[], bool],
    started: float,
) -> Run:
    workspace, request = session.workspace, session.request
    partial = agenda.asked if request.arguments else set()
    actions = actions_of(agenda, request)
    make_settler = session.timeline.settler if session.timeline else Settler
    settler = make_settler(session, agenda.required, partial)
    scheduler = Scheduler(settler, progress, is_cancelled)
    if progress:
        progress.planned([action.address for action in actions])
    try:
        scheduler.run(actions)
        if settler.has_written:
            settle_disturbed(scheduler, actions)
            _suggest_splits(scheduler)
    finally:
        workspace.try_writing(session.history.save)
    session.finish_uploads()
    results = tuple(scheduler.results[action.address] for action in actions)
    return concluded(session, agenda, results, scheduler.halt == CANCELLED, started)


def concluded(
    session: Session,
    agenda: Agenda,
    results: tuple[Result, ...],
    was_cancelled: bool,
    started: float,
) -> Run:
    """Come to an outcome, and store the run."""
    workspace = session.workspace
    if changed := changed_policy(workspace):
        agenda = replace(agenda, gap=f"{changed} changed while the run went on. Run it again.")
    finished = run_of(session, agenda, results, was_cancelled, started)
    if changed:
        finished = replace(finished, source_changed=True)
    known = set(workspace.warnings)
    workspace.try_writing(lambda: save_run(finished, workspace.store))
    new = (warning for warning in workspace.warnings if warning not in known)
    return replace(finished, warnings=(*finished.warnings, *new))


def run_of(
    session: Session,
    agenda: Agenda,
    results: tuple[Result, ...],
    was_cancelled: bool,
    started: float,
) -> Run:
    started_at = time.time() - (time.monotonic() - started)
    workspace, request = session.workspace, session.request
    if is_excused := session.is_excused:
        results = tuple(
            replace(r, action=replace(r.action, advisory=True)) if is_excused(r) else r
            for r in results
        )
    source_changed = any(result.changed_sources for result in results)
    gap = CANCELLED.reason if was_cancelled else agenda.gap
    if source_changed and not gap:
        gap = "A source changed while the run went on. Run it again."
    share = agenda.share
    planned = share.planned if share else agenda.actions
    if not gap and request.base is None and all(a.advisory or a.skip is not None for a in planned):
        gap = "Every check is advisory or switched off, so nothing was shown."
    if not gap and not share and only_reviews(results):
        gap = ONLY_REVIEWS
    prerequisites: tuple[Result, ...] = ()
    if share:
        owned = share.owned
        prerequisites = tuple(result for result in results if result.address not in owned)
        results = tuple(result for result in results if result.address in owned)
    setbacks = (result for result in prerequisites if result.is_setback)
    outcome = outcome_of((*results, *setbacks), has_gap=gap is not None)
    return Run(
        id=session.run_id,
        started_at=started_at,
        duration_ms=round((time.monotonic() - started) * 1000),
        root=workspace.root,
        commit=session.commit,
        policy=workspace.plan.policy,
        outcome=outcome,
        reason=gap,
        results=results,
        source_changed=source_changed,
        selection=agenda.selection,
        unchecked=tuple(map(project_entry, agenda.unchecked)),
        unselected=unselected_entries(workspace.plan),
        problems=tuple(map(project_entry, agenda.problems)),
        excluded=workspace.plan.excluded,
        shard=share.to_json() | _handed_over(session, share) if share else None,
        prerequisites=prerequisites,
        warnings=(*workspace.plan.warnings, *workspace.warnings),
    )


def _handed_over(session: Session, share: "Share") -> Json:
    """What `merge` needs, to judge a late action on the results of every shard."""
    late = [action for action in share.planned if action.late and action.skip is None]
    if not late:
        return {}
    from stillgreen.actions.checks.adapter import load_adapter

    found = ((a, getattr(load_adapter(a.adapter), "handed_over", None)) for a in late)
    return {action.id: hand(action, session, share.owned) for action, hand in found if hand}


def actions_of(agenda: Agenda, request: Request) -> list[Action]:
    if not (arguments := request.arguments):
        return agenda.actions
    from stillgreen.actions.planner import with_arguments

    return [
        with_arguments(a, arguments if a.address in agenda.asked else ()) for a in agenda.actions
    ]


def _suggest_splits(scheduler: Scheduler) -> None:
    for result in scheduler.results.values():
        is_new_pass = result.origin == "executed" and result.status == "passed"
        if is_new_pass and result.record and result.record.duration_ms >= SLOW_SUITE_MS:
            from stillgreen.actions.split_hint import suggest_split

            suggest_split(scheduler.session, result)


def settle_disturbed(scheduler: Scheduler, actions: list[Action]) -> None:
    """A check that read what another action was still making settles once more, after it."""
    from stillgreen.actions.recheck import recheck

    again = recheck(scheduler.session, scheduler.results)
    builds = {action.address for action in actions if action.builds}
    for _ in range(MOST_ROUNDS):
        results = scheduler.results.values()
        if not again or scheduler.halt or any(result.changed_sources for result in results):
            return
        _settle_again(scheduler, actions, again)
        was_built = not builds.isdisjoint(again)
        again = recheck(scheduler.session, scheduler.results)
        if not was_built:  # tests that disturb each other would only do so again
            return


def _settle_again(scheduler: Scheduler, actions: list[Action], again: set[str]) -> None:
    while behind := {a.address for a in actions if again.intersection(a.needs)} - again:
        again |= behind
    again |= {action.address for action in actions if action.late}
    first = dict(scheduler.results)
    scheduler.settler.required |= {
        address: "Another action changed its inputs during this run."
        for address in again
        if first[address].status != "unaffected"
    }
    scheduler.run([action for action in actions if action.address in again])
    for address in again:  # a hit on the record that this very run made was still executed
        record = scheduler.results[address].record
        if record is not None and record == first[address].record:
            scheduler.results[address] = first[address]
