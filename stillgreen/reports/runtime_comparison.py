"""A comparison of two inventories, as JSON and as text. A summary holds no entry."""

from collections import Counter
from collections.abc import Iterator, Sequence

from stillgreen.actions.runtime.comparison import Difference, State, outcome_of
from stillgreen.actions.runtime.inventory import Entry
from stillgreen.cas import codec
from stillgreen.cas.codec import Json
from stillgreen.reports.document import HEADER
from stillgreen.reports.page import Page, Span, Style
from stillgreen.reports.run_text import OUTCOME_STYLES
from stillgreen.reports.runtime_input import Side

_STYLES: dict[State, Style] = {"unchanged": "green", "changed": "red", "unverified": "yellow"}
_REASONS = {
    "passed": "Nothing changed.",
    "failed": "The application registers something else than before.",
    "incomplete": "Not all could be compared.",
}


def reason_of(differences: Sequence[Difference]) -> str:
    return _REASONS[outcome_of(differences)] if differences else "Neither lists a collection."


def comparison_document(
    before: Side, after: Side, differences: Sequence[Difference], detailed: bool
) -> Json:
    states = Counter(one.status for one in differences)
    return HEADER | {
        "provenance": "imported-runtime-comparison",
        "outcome": outcome_of(differences),
        "reason": reason_of(differences),
        "beforeFingerprint": before.fingerprint,
        "afterFingerprint": after.fingerprint,
        "counts": {
            "collections": len(differences),
            "compared": states["changed"] + states["unchanged"],
            "unverified": states["unverified"],
            "changed": states["changed"],
            "added": sum(len(one.added) for one in differences),
            "removed": sum(len(one.removed) for one in differences),
        },
        "collections": [_collection(one, before, after, detailed) for one in differences],
    }


def changed_keys(one: Difference) -> list[str]:
    return sorted({entry.key for entry in (*one.added, *one.removed)})


def _collection(one: Difference, before: Side, after: Side, detailed: bool) -> Json:
    def count(side: Side) -> int:
        return sum(len(c.entries) for c in side.inventory.collections if c.kind == one.kind)

    summary = {
        "kind": one.kind,
        "status": one.status,
        "reason": one.reason,
        "beforeCount": count(before),
        "afterCount": count(after),
        "added": len(one.added),
        "removed": len(one.removed),
        "orderChanged": one.reordered and not (one.added or one.removed),
    }
    if not detailed:
        return summary
    return summary | {
        "changedKeys": changed_keys(one),
        "addedEntries": [entry._asdict() for entry in one.added],
        "removedEntries": [entry._asdict() for entry in one.removed],
    }


def write_comparison(page: Page, differences: Sequence[Difference]) -> None:
    for one in differences:
        page.line((f"{one.status:<12}", _STYLES[one.status]), f"{one.kind:<12}", one.reason)
        page.listing(list(_rows(one)))
    page.gap()
    outcome = outcome_of(differences)
    page.line((f"{outcome.capitalize()}: ", OUTCOME_STYLES[outcome]), reason_of(differences))


def _rows(one: Difference) -> Iterator[list[Span]]:
    """A key that is once on each side is shown as one entry that was edited."""
    gone, come = (Counter(entry.key for entry in side) for side in (one.removed, one.added))
    edited = {e.key: e for e in one.added if gone[e.key] == come[e.key] == 1}
    for entry in one.removed:
        if entry.key in edited:
            yield [("~ ", "yellow"), entry.key, (f"  {_edits(entry, edited[entry.key])}", "dim")]
        else:
            yield [("- ", "red"), entry.key]
    for entry in one.added:
        if entry.key not in edited:
            yield [("+ ", "green"), entry.key]


def _edits(old: Entry, new: Entry) -> str:
    def spelled(entry: Entry, name: str) -> str:
        return codec.dumps(entry.attributes[name]).decode() if name in entry.attributes else "none"

    pairs = ((n, spelled(old, n), spelled(new, n)) for n in old.attributes | new.attributes)
    return "; ".join(f"{name}: {was} -> {now}" for name, was, now in pairs if was != now)
