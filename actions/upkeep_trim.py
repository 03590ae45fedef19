"""Trim the store by last use. Results stay or go whole, and an index goes before its blobs."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from stillgreen.actions.catalog import CHECKS, KEYS, Catalog
from stillgreen.actions.history import HISTORY
from stillgreen.actions.upkeep import LAST_TRIM, UPKEEP, Limits
from stillgreen.actions.upkeep_survey import OF_CHECKOUTS, Item, Survey, records_in
from stillgreen.actions.warm import folders
from stillgreen.actions.workspace import CHECKOUTS
from stillgreen.cas.leases import upkeep_turn
from stillgreen.cas.removal import remove
from stillgreen.cas.sealing import REPLAYS, RUNS
from stillgreen.cas.store import BLOBS, Store

NEVER = float("inf")
ABANDONED_SECONDS = 600  # commands other than runs write without a lease, but briefly


class Trimmed(NamedTuple):
    removed_files: int
    removed_bytes: int
    size: int
    in_use: bool  # a live run kept some of it from being trimmed


class _Unit(NamedTuple):
    """Files that are of use only together."""

    used: float
    items: frozenset[Item]
    is_spare: bool = False  # no check lists it, as with a mutant's result: it gets what is left


def trim(
    store: Store,
    limits: Limits,
    *,
    fill: float = 1,
    keep_since: float = NEVER,
    now: float | None = None,
) -> Trimmed:
    """Raises OSError."""
    now = time.time() if now is None else now
    if not os.path.isdir(store.base):
        return Trimmed(0, 0, 0, False)
    with upkeep_turn(store) as horizon:
        store.reset_growth()
        remove(f"{store.base}/{REPLAYS}")  # the next run prepares its own again
        survey = Survey(store.folder)
        kept: set[Item] = set()
        room = limits.size * fill
        pinned = min(horizon, keep_since)
        ranked = sorted(_units(survey), key=lambda u: (u.is_spare and u.used < pinned, -u.used))
        for used, items, _ in ranked:
            cost = sum(survey.files[item].st_size for item in items - kept)
            if used >= pinned or (cost <= room and used > now - limits.age):
                kept |= items
                room -= cost
        for name in survey.names(CHECKS):
            if any(Item(KEYS, key) in kept for key in survey.document(CHECKS, name) or ()):
                kept.add(Item(CHECKS, name))
        _remove_all_but(kept, survey, horizon)
        # A result saves far more time for its size, so these get only the room that is left.
        folders.trim(survey.warm, room, now - limits.age, pinned)
        for path, status in survey.temporary.items():
            if status.st_mtime < min(horizon, now - ABANDONED_SECONDS):
                remove(path)
        after = Survey(store.folder)
        with suppress(OSError):
            store.save(UPKEEP, LAST_TRIM, {"at": now, "size": after.size, "limit": limits.size})
    gone = len(survey.files.keys() - after.files) + len(survey.temporary.keys() - after.temporary)
    gone += max(len(survey.warm) - len(after.warm), 0)
    return Trimmed(gone, max(survey.size - after.size, 0), after.size, horizon != NEVER)


def _units(survey: Survey) -> list[_Unit]:
    """Of those that were last used at the same time, the most useful come first."""
    runs, records, roots = [], dict[str, float](), dict[str, float]()
    for name in survey.names(RUNS):
        if run := survey.document(RUNS, name):
            ended = run["startedAt"] + (run["durationMs"] + 1) / 1000
            items = {Item(RUNS, name)}
            roots[run["root"]] = max(roots.get(run["root"], 0), ended)
            for digest in records_in(run["results"]):
                records[digest] = max(records.get(digest, 0), ended)
                items |= survey.needs(digest) or set()
            runs.append(_Unit(ended, frozenset(items)))
    return [*_checkouts(survey, roots), *_results(survey, records), *runs]


def _results(survey: Survey, last_run: dict[str, float]) -> Iterator[_Unit]:
    """A pass keeps its key's failures, since any of them may be what shows it to be flaky."""
    listed = {key for name in survey.names(CHECKS) for key in survey.document(CHECKS, name) or ()}
    for key in survey.names(KEYS):
        entries = survey.entries(key)
        failures = [survey.needs(entry.record) for entry in entries if entry.status == "failed"]
        for entry in entries:
            own = survey.needs(entry.record)
            if own is None or (entry.status == "passed" and None in failures):
                continue
            others = filter(None, failures if entry.status == "passed" else ())
            # A look-up touches records that it then rejects, but not all that is below them.
            touched = min(survey.files[item].st_mtime for item in own)
            used = max(touched, last_run.get(entry.record, 0))
            yield _Unit(used, own.union([Item(KEYS, key)], *others), key not in listed)


def _checkouts(survey: Survey, last_run: dict[str, float]) -> Iterator[_Unit]:
    for name in {item.name for item in survey.files if item.shelf in OF_CHECKOUTS}:
        root = survey.document(CHECKOUTS, name)
        if root and not os.path.isdir(root):
            continue
        own = _present(survey, (Item(shelf, name) for shelf in OF_CHECKOUTS))
        used = max(last_run.get(root, 0), *(survey.files[item].st_mtime for item in own))
        # The lists of its outputs tell a user's edit from what a build made.
        history = survey.document(HISTORY, name) or {}
        lists = _present(survey, (Item(BLOBS, past["outputs"]) for past in history.values()))
        yield _Unit(used, own | lists)


def _present(survey: Survey, items: Iterable[Item]) -> frozenset[Item]:
    return frozenset(item for item in items if item in survey.files)


def _remove_all_but(kept: set[Item], survey: Survey, horizon: float) -> None:
    store = survey.store

    def is_in_use(item: Item) -> bool:
        try:
            return os.lstat(store.path(*item)).st_mtime >= horizon
        except OSError:
            return False

    for key in survey.names(KEYS):
        records = (Item(BLOBS, entry.record) for entry in survey.entries(key))
        for item in filter(is_in_use, records):
            kept |= {Item(KEYS, key), *(survey.needs(item.name) or ())}
    for key in survey.names(KEYS):
        records = (Item(BLOBS, entry.record) for entry in survey.entries(key))
        doomed = {item.name for item in records if item not in kept}
        if doomed and (Item(KEYS, key) in kept or is_in_use(Item(KEYS, key))):
            try:
                Catalog(store).drop(key, doomed)
            except OSError:  # no room for a shorter index; having none is always safe
                remove(store.path(KEYS, key))
    for item in sorted(survey.files.keys() - kept, key=lambda item: item.shelf == BLOBS):
        if not is_in_use(item):
            remove(store.path(*item))
