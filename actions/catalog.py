"""Finds records: by action key, and by check under any key."""

from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from typing import NamedTuple

from stillgreen.actions.model import Action
from stillgreen.actions.records import Record
from stillgreen.cas import facts as f
from stillgreen.cas.atomic import DamagedError
from stillgreen.cas.digest import ActionKey, Digest, digest_of_texts
from stillgreen.cas.store import Store

KEYS, CHECKS = "keys", "checks"
MOST_RECORDS = 16  # of each status, under one key
MOST_KEYS = 16  # for one check


class Entry(NamedTuple):
    record: Digest
    status: str
    facts: str  # names its facts as a whole, so that a rerun on the same ones replaces it


def check_name(action: Action) -> str:
    """Clones and worktrees share it; the project's name keeps other repositories apart."""
    return digest_of_texts(action.address, action.project_name)


def facts_name(record: Record) -> str:
    return digest_of_texts(*record.fact_sets)[:16]


class Catalog:
    """Its methods raise DamagedError."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.known_sets: dict[Digest, f.Facts] = {}
        self.shared: Callable[[Action], Iterator[tuple[Digest, Record]]] | None = None

    def entries(self, key: ActionKey) -> list[Entry]:
        """Newest first."""
        return [Entry(*row) for row in self.store.load(KEYS, key) or ()]

    def record(self, digest: Digest) -> Record:
        return Record.decode(self.store.get(digest))

    def record_or_none(self, digest: Digest | None) -> Record | None:
        try:
            return self.record(digest) if digest else None
        except DamagedError:
            return None

    def fact_set(self, digest: Digest) -> f.Facts:
        if digest not in self.known_sets:
            self.known_sets[digest] = f.decode(self.store.get(digest))
        return self.known_sets[digest]

    def facts(self, record: Record) -> f.Facts:
        return {q: a for digest in record.fact_sets for q, a in self.fact_set(digest).items()}

    def records_of(self, action: Action) -> Iterator[tuple[Digest, Record]]:
        """Every readable record of the check: this machine's, then a shared cache's."""
        yield from self.own_records_of(action)
        if self.shared:
            yield from self.shared(action)

    def own_records_of(self, action: Action) -> Iterator[tuple[Digest, Record]]:
        """Under its newest key first."""
        for key in self.store.load_or_none(CHECKS, check_name(action)) or ():
            with suppress(DamagedError):
                for entry in self.entries(key):
                    if record := self.record_or_none(entry.record):
                        yield entry.record, record

    def add(self, action: Action, digest: Digest, record: Record) -> None:
        """Raises OSError."""
        self.add_under(check_name(action), digest, record)

    def add_under(self, check: str | None, digest: Digest, record: Record) -> None:
        """Without a check's name, it can be found by its key alone."""
        new = Entry(digest, record.verdict.status, facts_name(record))

        def with_record(rows: list[list[str]] | None) -> list[list[str]]:
            kept, count = [list(new)], 1
            crowded_out = set()
            damaged = {
                row[0] for row in rows or () if row[1] == "failed" and self._is_damaged(row[0])
            }
            for row in self._without(rows or [], damaged):
                if row[1] == new.status:
                    if row[2] == new.facts:
                        continue
                    if count == MOST_RECORDS:
                        crowded_out.add(row[0])
                    else:
                        count += 1
                kept.append(row)
            return self._without(kept, crowded_out)

        def with_key(keys: list[str] | None) -> list[str]:
            return list(dict.fromkeys([record.key, *(keys or ())]))[:MOST_KEYS]

        self.store.update(KEYS, record.key, with_record)
        if check and (self.store.load_or_none(CHECKS, check) or [None])[0] != record.key:
            self.store.update(CHECKS, check, with_key)

    def withdraw(self, key: ActionKey, digest: Digest) -> None:
        """Stop offering a record. Raises OSError."""
        self.store.update(KEYS, key, lambda rows: [row for row in rows or () if row[0] != digest])

    def drop(self, key: str, digests: Container[str]) -> None:
        """Forget records without making a flaky pass look sound. Raises OSError."""
        self.store.update(KEYS, key, lambda rows: self._without(rows or [], digests))

    def _without(self, rows: list[list[str]], digests: Container[str]) -> list[list[str]]:
        failures = [row[0] for row in rows if row[0] in digests and row[1] == "failed"]
        return [
            row
            for row in rows
            if row[0] not in digests
            and not (row[1] == "passed" and any(self.may_both_hold(row[0], x) for x in failures))
        ]

    def _is_damaged(self, digest: str) -> bool:
        record = self.record_or_none(Digest(digest))
        return record is None or not all(map(self.store.has, record.fact_sets))

    def may_both_hold(self, *digests: str) -> bool:
        try:
            one, other = (self.facts(self.record(Digest(digest))) for digest in digests)
        except DamagedError:
            return True
        return all(other.get(question, answer) == answer for question, answer in one.items())
