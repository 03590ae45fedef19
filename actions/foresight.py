"""Forecast checks against the outputs that their builds would restore, not those on disk."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from stillgreen.actions import outputs
from stillgreen.actions.agenda import Agenda
from stillgreen.actions.lookup import Lookup
from stillgreen.actions.model import Action
from stillgreen.actions.overlay import Overlay
from stillgreen.actions.session import Session
from stillgreen.cas import facts as f
from stillgreen.cas.atomic import DamagedError
from stillgreen.graph.analysis import in_order

if TYPE_CHECKING:
    from stillgreen.actions.forecast import Forecast


def forecasts(
    session: Session, agenda: Agenda, alone: Callable[[Session, Agenda, Action], "Forecast"]
) -> tuple["Forecast", ...]:
    """`alone` forecasts one action from the session's look-up."""
    actions = {action.address: action for action in agenda.actions}
    order = in_order({address: action.needs for address, action in actions.items()})
    tree, real = Overlay(session.workspace.tree), session.lookup
    session.lookup = Lookup(session.catalog, tree)
    found: dict[str, Forecast] = {}
    stuck: set[str] = set()  # those that cannot run, and are not switched off
    building: set[str] = set()
    builds_first = sorted(filter(actions.get, order), key=lambda one: _turn(actions[one]))
    try:
        for address in builds_first:
            action = actions[address]
            one = alone(session, agenda, action)
            if one.decision == "cached" and action.builds:
                one = _after_restoring(session, tree, one)
            if address in agenda.required:
                one = _behind(one, session.history.of(address).after, stuck, building)
            if action.late and address in agenda.required:
                one = _after_the_rest(one, found)
            if one.decision in ("unavailable", "skipped") and action.skip is None:
                stuck.add(address)
            elif one.decision == "run" and action.builds:
                building.add(address)
            found[address] = one
    finally:
        session.lookup = real
    return tuple(found[address] for address in actions)


def _turn(action: Action) -> tuple[bool, bool]:
    return not action.builds, action.late


def _after_the_rest(one: "Forecast", found: dict[str, "Forecast"]) -> "Forecast":
    before = filter(found.__contains__, one.action.needs) if one.action.derived else found
    first = next((address for address in before if found[address].decision == "run"), None)
    if first is None or one.decision not in ("run", "cached"):
        return one
    reason = f"{first} runs first; what this takes from the results decides whether it hits."
    return replace(one, decision="run", reasons=(reason, *one.reasons[one.decision == "cached" :]))


def _after_restoring(session: Session, tree: Overlay, one: "Forecast") -> "Forecast":
    store, hit = session.workspace.store, session.find(one.action)[1].hit
    before = outputs.load_or_none(session.history.of(one.action.address).outputs, store)
    try:
        wanted = outputs.load(hit.record.outputs if hit else None, store)
        outputs.check_stored(wanted, store)
    except DamagedError as error:
        return replace(one, decision="run", reasons=(f"The cache is damaged: {error}.",))
    contents = {output.name: output.content for output in wanted}
    for old in before:
        if old.name not in contents and not session.workspace.sources.is_tracked(old.name):
            contents[old.name] = f.ABSENT
    changes = {n: c for n, c in contents.items() if tree.content(tree.places.path(n)) != c}
    for name, content in changes.items():
        tree.place(tree.places.path(name), content)
    if changes:
        session.lookup.forget()
        return replace(one, reasons=(*one.reasons, "Its outputs will be restored."))
    return one


def _behind(
    one: "Forecast", seen: tuple[str, ...], stuck: set[str], building: set[str]
) -> "Forecast":
    """`seen` are the builds whose outputs it was seen to read."""
    needs = one.action.needs
    if one.decision in ("run", "cached") and stuck and (first := stuck.intersection(needs)):
        reason = f"It needs {min(first)}, which cannot run."
        return replace(one, decision="skipped", reasons=(reason,))
    if one.decision == "cached" and building and (first := building.intersection(needs + seen)):
        reason = f"{min(first)} runs first; if its outputs stay the same, this hits."
        return replace(one, decision="run", reasons=(reason,))
    return one
