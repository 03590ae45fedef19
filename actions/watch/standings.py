"""Which results still stand, and which changes are the user's rather than our own checks'."""

import os
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from stillgreen.actions import outputs
from stillgreen.actions.baseline import expiry
from stillgreen.actions.model import Action
from stillgreen.actions.observer.journal import WROTE
from stillgreen.actions.results import Result
from stillgreen.actions.session import Session
from stillgreen.actions.supervisor.messages import Execution
from stillgreen.actions.watch.ledger import PLAN, Ledger, Owner
from stillgreen.cas import codec
from stillgreen.cas import facts as f
from stillgreen.cas.atomic import DamagedError
from stillgreen.cas.facts import Change
from stillgreen.cas.tree import Tree

# Within one round, for changes that may be a check's own doing, or a service's that it uses.
MOST_CANCELLATIONS, MOST_RESTARTS = 2, 4
MOST_DISTURBANCES = 2  # by what other checks wrote
ECHO_SECONDS = 0.5  # word of a round's own writes may come after its end

Touched = dict[str, list[str]]  # addresses, each with the names that changed; "" is the plan


def is_same(one: Action | None, other: Action) -> bool:
    """A plan that was stored differs from a new one in its lists, tuples and order."""

    def plain(action: Action) -> tuple[Action, bytes]:
        return replace(action, data={}, needs=tuple(sorted(action.needs))), codec.dumps(action.data)

    return one is not None and (one is other or one == other or plain(one) == plain(other))


class Standings:
    """A result of any status stands while its facts hold."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._workspace = session.workspace
        self.ledger = Ledger(session.workspace.places)
        self._standing: dict[str, Result] = {}
        self._moved: dict[str, set[str]] = {}  # other than sources, while each check ran
        self._restarts: Counter[str] = Counter()
        self._disturbances: Counter[str] = Counter()
        self._writers: dict[str, set[str]] = {}
        self._journal_size = 0
        self._plans = 0
        self._echoes: tuple[float, set[str]] = (0, set())

    def __contains__(self, address: str) -> bool:
        return address in self._standing

    def of(self, action: Action) -> Result | None:
        """Its result, if it still stands. Otherwise that result is given up."""
        result, tree = self._standing.get(action.address), self._workspace.tree
        if result and is_same(result.action, action):
            inputs = self.ledger.changes_of(Owner(action.address, "inputs"), tree)
            made = self.ledger.changes_of(Owner(action.address, "outputs"), tree)
            if not any(inputs) and all(map(self._is_ours, made)):
                return result
        self.give_up(action.address)
        return None

    def give_up_lapsed(self) -> Touched:
        """The results that rest on an exception which has expired since."""
        lapsed = [
            address
            for address, result in self._standing.items()
            if (record := result.record)
            and expiry.last_passed(result.action) is not None
            and self._session.key(result.action, record.basis).digest != record.key
        ]
        for address in lapsed:
            self.give_up(address)
        return {address: [] for address in lapsed}

    def give_up(self, address: str) -> None:
        self._standing.pop(address, None)

    def keep_plan(self) -> None:
        self._plans += 1
        self.ledger.keep(PLAN, {f"plan {self._plans}": dict(self._workspace.plan_facts)})

    def note(self, address: str, ended: Execution) -> None:
        """`address` is the check's, for a part of it too."""
        self._moved.setdefault(address, set()).update(ended.moved)
        # The journal has nothing from declared mode, or from outside the workspace.
        for name in (*ended.written, *ended.written_outside):
            self._writers.setdefault(name, set()).add(address)

    def keep(self, result: Result) -> list[str]:
        """Let a new result stand. Returns the names that have already made it stale, if any."""
        address, record = result.address, result.record
        moved = self._moved.pop(address, None)
        if record is None or self._standing.get(address) is result:
            return []
        try:
            sets = {str(one): self._session.catalog.fact_set(one) for one in record.fact_sets}
        except DamagedError:
            return []
        self.ledger.keep(Owner(address, "inputs"), sets)
        self._keep_outputs(result)
        if moved is not None and (names := self._saved_during(result, moved)):
            return names
        self._standing[address] = result
        return []

    def count_restart(self, address: str) -> None:
        self._restarts[address] += 1

    def may_cancel(self, address: str) -> bool:
        return self._restarts[address] < MOST_CANCELLATIONS

    def not_ours(self, paths: Iterable[str]) -> frozenset[str]:
        writers, name = self._read_writers(), self._workspace.places.name
        return frozenset(path for path in paths if name(path) not in writers)

    def is_no_echo(self, name: str) -> bool:
        until, names = self._echoes
        return name not in names or time.monotonic() > until

    def touched(self, questions: Iterable[str], is_unobserved: bool = False) -> Touched:
        """By the user. While a check runs unobserved, an untracked file may be its own."""
        self._read_writers()
        found: Touched = {}
        for owner, changes in self._changes(questions, self.new_tree()).items():
            names = [n for change in changes for n in self._names(change) if n not in self._writers]
            if is_unobserved:
                names = [name for name in names if self._workspace.sources.is_tracked(name)]
            if names:
                found.setdefault(owner.address, []).extend(names)
        return found

    def touched_at_rest(self, disturbed: Iterable[str]) -> Touched:
        """With nothing running: by anyone. Checks that keep disturbing each other are let be."""
        self._read_writers()
        found: Touched = {}
        for owner, changes in self._changes(self.ledger.questions(), self._workspace.tree).items():
            names = [n for change in changes for n in self._names(change) if n not in self._writers]
            # Of two builds that write one file, neither is to undo the other.
            if names or (owner.part != "outputs" and self._may_settle_again(owner.address)):
                found.setdefault(owner.address, []).extend(names)
            else:
                self.ledger.excuse(owner, {change.question: change.now for change in changes})
        for address in disturbed:
            if address in self and (address in found or self._may_settle_again(address)):
                self.give_up(address)
                found.setdefault(address, [])
        return found

    def end_round(self, results: dict[str, Result]) -> None:
        """From now on these results are old ones, and whatever is written is not our doing."""
        for address, result in results.items():
            if result.origin == "executed":
                results[address] = replace(result, origin="cache", why=(), attempts=())
        kept = (a for a in self._standing if a in results and not results[a].action.live)
        self._standing = {a: results[a] for a in kept}
        self._echoes = (time.monotonic() + ECHO_SECONDS, set(self._read_writers()))
        for state in (self._restarts, self._disturbances, self._writers, self._moved):
            state.clear()
        self._journal_size = 0
        with suppress(OSError):
            os.unlink(self._session.journal.path)
        self._workspace.store.seen.clear()
        known = self._session.catalog.known_sets
        for digest in known.keys() - self.ledger.sets.keys():
            del known[digest]

    def new_tree(self) -> Tree:
        tree = self._workspace.tree
        return Tree(tree.places, tree.stamps, tree.search_path)

    def _changes(self, questions: Iterable[str], tree: Tree) -> dict[Owner, list[Change]]:
        found = self.ledger.changes(questions, tree).items()
        return {o: changes for o, changes in found if o == PLAN or o.address in self._standing}

    def _may_settle_again(self, address: str) -> bool:
        self._disturbances[address] += 1
        return address == PLAN.address or self._disturbances[address] <= MOST_DISTURBANCES

    def _keep_outputs(self, result: Result) -> None:
        """A build whose outputs were removed has to restore them."""
        digest = result.record.outputs if result.record and result.action.builds else None
        sets = {}
        if digest and result.status == "passed":
            made = outputs.load_or_none(digest, self._workspace.store)
            sets[str(digest)] = {f.CONTENT + one.name: one.content for one in made}
        self.ledger.keep(Owner(result.address, "outputs"), sets)

    def _saved_during(self, result: Result, moved: set[str]) -> list[str]:
        """Excuse what the check changed itself. Returns what the user did, unless it never ends."""
        address, writers = result.address, self._read_writers()
        owner = Owner(address, "inputs")
        is_observed = result.record is not None and result.record.basis == "observed"
        seen = (*result.changed_sources, *(moved if is_observed else ()))
        names = [name for name in seen if name not in writers]
        changes = list(self.ledger.changes_of(owner, self.new_tree()))
        for change in changes:
            if all(self._has_written(address, name) for name in self._names(change)):
                self.ledger.excuse(owner, {change.question: change.now})
            else:
                names += [name for name in self._names(change) if name not in writers]
        if not names:
            return []
        if not is_observed or set(names).isdisjoint(result.changed_sources):
            self.count_restart(address)
        if self._restarts[address] <= MOST_RESTARTS:
            return list(dict.fromkeys(names))
        self.ledger.excuse(owner, {change.question: change.now for change in changes})
        return []

    def _names(self, change: Change) -> list[str]:
        """A file near the root can also go by a name that starts with `../`."""
        places = self._workspace.places
        return [places.name(places.path(n)) if n.startswith("..") else n for n in change.names]

    def _has_written(self, address: str, name: str) -> bool:
        """It, or one of its parts."""
        return any(f"{one}[".startswith(f"{address}[") for one in self._writers.get(name, ()))

    def _is_ours(self, change: Change) -> bool:
        return all(name in self._read_writers() for name in self._names(change))

    def _read_writers(self) -> dict[str, set[str]]:
        journal = self._session.journal
        with suppress(OSError):
            if (size := os.stat(journal.path).st_size) != self._journal_size:
                self._journal_size = size
                for name, addresses in journal.read(WROTE).items():
                    self._writers.setdefault(name, set()).update(addresses)
        return self._writers
