"""What each action of a run waits for."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

from stillgreen.actions.history import History
from stillgreen.actions.model import Action


def precedence_of(
    actions: Sequence[Action], history: History
) -> tuple[dict[str, set[str]], list[str]]:
    """The addresses that each waits for, and an order that agrees with them."""
    addresses = {action.address for action in actions}
    needs = {a.address: addresses.intersection(a.needs) for a in actions}
    if late := {action.address for action in actions if action.late}:
        behind = set(late)  # what needs a late action cannot come before it
        while more := {address for address in needs if needs[address] & behind} - behind:
            behind |= more
        needs |= {address: needs[address] | (addresses - behind) for address in late}
    learned = {a: needs[a] | addresses.intersection(history.of(a).after) for a in needs}
    try:
        return learned, list(TopologicalSorter(learned).static_order())
    except CycleError:  # what was learned is only a hint
        return needs, list(TopologicalSorter(needs).static_order())
