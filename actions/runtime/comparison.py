"""Two inventories, compared kind by kind. What is not known to be whole proves nothing."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

from stillgreen.actions.runtime.inventory import Collection, Entry, Inventory, Kind
from stillgreen.cas.codec import Json

State = Literal["unchanged", "changed", "unverified"]
Outcome = Literal["passed", "failed", "incomplete"]


class Difference(NamedTuple):
    kind: Kind
    status: State
    reason: str  # holds nothing from either inventory
    added: tuple[Entry, ...] = ()
    removed: tuple[Entry, ...] = ()
    reordered: bool = False  # the entries that both sides have are in another order


def compared(before: Inventory, after: Inventory) -> tuple[Difference, ...]:
    old, new = ({one.kind: one for one in side.collections} for side in (before, after))
    mismatch = _mismatch(before, after)
    return tuple(
        _difference(kind, old.get(kind), new.get(kind), mismatch)
        for kind in sorted(get_args(Kind))
        if kind in old or kind in new
    )


def outcome_of(differences: Sequence[Difference]) -> Outcome:
    """A known change outranks what could not be compared."""
    states = {one.status for one in differences}
    if "changed" in states:
        return "failed"
    return "passed" if states == {"unchanged"} else "incomplete"


def _mismatch(before: Inventory, after: Inventory) -> str | None:
    if (before.assembly, before.environment) != (after.assembly, after.environment):
        return "The two are of different assemblies or environments."
    return "The two have different producers." if before.producer != after.producer else None


def _difference(
    kind: Kind, old: Collection | None, new: Collection | None, mismatch: str | None
) -> Difference:
    if mismatch:
        return Difference(kind, "unverified", mismatch)
    if old is None or new is None:
        side = "earlier" if old is None else "later"
        return Difference(kind, "unverified", f"The {side} inventory does not list them.")
    if not (old.complete and new.complete):
        side = "later" if old.complete else "earlier"
        return Difference(kind, "unverified", f"The {side} inventory lists only some.")
    if old.ordered != new.ordered:
        return Difference(kind, "unverified", "Their order counts in only one of the two.")
    was, now = ([_identity(entry) for entry in side.entries] for side in (old, new))
    kept_before, removed = _parted(old.entries, was, Counter(now))
    kept_after, added = _parted(new.entries, now, Counter(was))
    reordered = old.ordered and kept_before != kept_after
    if not (added or removed or reordered):
        return Difference(kind, "unchanged", f"The same {len(was):,} on both sides.")
    counted = [f"{len(added):,} added", f"{len(removed):,} removed"] if added or removed else []
    reason = ", ".join([*counted, *(["the order differs"] if reordered else [])])
    return Difference(kind, "changed", f"{reason.capitalize()}.", added, removed, reordered)


def _identity(entry: Entry) -> object:
    return entry.key, frozenset(_values(entry.attributes))


def _values(attributes: Json) -> list[tuple[str, bool, object]]:
    """As in JSON, 1 equals 1.0 but not true."""
    return [
        (name, isinstance(value, bool), tuple(value) if isinstance(value, list) else value)
        for name, value in attributes.items()
    ]


def _parted(
    entries: Sequence[Entry], identities: list[object], others: Counter[object]
) -> tuple[list[object], tuple[Entry, ...]]:
    """Those that the other side has as often, and the rest."""
    kept, rest = [], []
    for entry, identity in zip(entries, identities, strict=True):
        others[identity] -= 1
        if others[identity] >= 0:
            kept.append(identity)
        else:
            rest.append(entry)
    return kept, tuple(rest)
