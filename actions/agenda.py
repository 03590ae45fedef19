"""The checks that a request comes to, once filters, needs and `--base` are applied."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from stillgreen.actions.model import Action, Plan
from stillgreen.actions.request import chosen, projects_in_view, with_needs
from stillgreen.actions.session import Session
from stillgreen.cas.codec import Json
from stillgreen.cas.errors import InputError
from stillgreen.graph.model import Project

if TYPE_CHECKING:
    from stillgreen.actions.shard import Share

NEEDED = "Another check needs its outputs."


@dataclass(frozen=True, slots=True, kw_only=True)
class Agenda:
    actions: list[Action]  # those asked for, and what they need
    asked: set[str]
    required: dict[str, str | None]  # those that may not be left out, with the base's reason
    selection: Json | None
    unchecked: list[Project]
    problems: list[Project]
    gap: str | None  # why the run cannot pass, whatever its checks say
    share: "Share | None" = None  # with --shard; the actions that it does not own are prerequisites


def agenda_of(session: Session) -> Agenda:
    request = session.request
    if request.base is not None:
        from stillgreen.graph.changes import expect_changes

        expect_changes(session.workspace.sources.git, request.base)
    plan = session.workspace.plan
    if plan.is_listed and (unset := session.environment.unset_grants()):
        raise InputError(
            f"--allow-env {unset[0]}: it is not set. Export it, or leave the flag out."
        )
    asked = chosen(plan, request)
    addresses = {action.address for action in asked}
    in_view = projects_in_view(plan, request)
    unchecked = [project for project in plan.unchecked if project.path in in_view]
    problems = [p for p in plan.problems if p.path in in_view or in_view & set(p.members)]
    required: dict[str, str | None] = dict.fromkeys(addresses)
    selection, impact, gap = None, None, None
    only_extras = all(action.is_extra or action.skip is not None for action in asked)
    asks_for_extras = only_extras and bool(request.checks)
    if only_extras and unchecked and not asks_for_extras and request.base is None:
        gap = "No project has a check of its own. `stillgreen adapters` says what switches each on."
    if request.base is not None:
        from stillgreen.actions.selection import select

        selected = select(session, request.base)
        required = {a: reason for a, reason in selected.reasons.items() if a in addresses}
        selection, impact = selected.to_json(plan), selected.impact
        bare = [p.path for p in unchecked if p.path in selected.impact.reached]
        reaches_a_check = any(
            a.skip is None and a.address in selected.reasons and not a.is_extra
            for a in plan.actions
        )
        if bare and not (reaches_a_check or asks_for_extras):
            gap = "The change reaches only projects that have no check. Add one to them."
    if not any(action.skip is None for action in asked):
        gap = "There is no check to run. `stillgreen adapters` says what switches each on."
    if problems:
        gap = "A manifest is broken, so its project was not checked. Correct it."
    for address in sorted(with_producers(required, session) - required.keys()):
        required[address] = NEEDED
    everything = with_producers(addresses, session)
    whole = Agenda(
        actions=[action for action in plan.actions if action.address in everything],
        asked=addresses,
        required=required,
        selection=selection,
        unchecked=unchecked,
        problems=problems,
        gap=gap,
    )
    if request.shard is None:
        return whole
    from stillgreen.actions.shard import share_of

    return _narrowed(whole, share_of(session.workspace, request, addresses, impact), session)


def _narrowed(whole: Agenda, share: "Share", session: Session) -> Agenda:
    owned = share.owned
    everything = with_producers(owned, session)
    required = {address: why for address, why in whole.required.items() if address in owned}
    required |= dict.fromkeys(sorted(with_producers(required, session) - required.keys()), NEEDED)
    return replace(
        whole,
        actions=[share.own_part_of(one) for one in whole.actions if one.address in everything],
        required=required,
        share=share,
    )


def with_producers(addresses: Iterable[str], session: Session) -> set[str]:
    """With what they need, and the builds whose outputs they were seen to read."""
    plan = session.workspace.plan
    builds = {action.address for action in plan.actions if action.builds}
    found = with_needs(addresses, plan)
    while (
        seen := builds.intersection(b for a in found for b in session.history.of(a).after) - found
    ):
        found |= with_needs(seen, plan)
    return found


def unselected_entries(plan: Plan) -> tuple[Json, ...]:
    reason = "checktrail.json lists no check for it."
    return tuple(project_entry(project) | {"reason": reason} for project in plan.unselected)


def project_entry(project: Project) -> Json:
    reason = project.problem or f"It has no {project.ecosystem} check that we can run."
    return {"path": project.path, "adapter": project.ecosystem, "reason": reason}
