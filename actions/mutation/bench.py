"""Settle actions in the copy, as a run does, but keep their records apart from the checkout's.

Each is filed under a key of its own, made from the action's key and the mutant, and is not entered
among its check's records. So no look-up, status, export or upload of the checkout can meet it.
"""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from stillgreen.actions import outputs
from stillgreen.actions.agenda import with_producers
from stillgreen.actions.catalog import Catalog
from stillgreen.actions.history import History
from stillgreen.actions.keys import Key
from stillgreen.actions.lookup import Found, Lookup
from stillgreen.actions.model import Action, Basis, Plan
from stillgreen.actions.mutation.recall import recalled
from stillgreen.actions.mutation.replica import HaltedError, Replica
from stillgreen.actions.records import Record
from stillgreen.actions.request import Request
from stillgreen.actions.results import Result
from stillgreen.actions.run import settle_disturbed
from stillgreen.actions.scheduler import Progress, Scheduler
from stillgreen.actions.session import Session
from stillgreen.actions.settle import Miss, Settler
from stillgreen.actions.supervisor.messages import Job
from stillgreen.actions.workspace import Workspace
from stillgreen.cas import facts as f
from stillgreen.cas.atomic import DamagedError
from stillgreen.cas.digest import ActionKey, Digest, digest_of, digest_of_texts
from stillgreen.cas.stamps import Stamps

UNMUTATED = "unmutated"
Edit = tuple[str, bytes]  # a file's name, and what it is to hold


@dataclass(frozen=True, slots=True)
class Round:
    run_id: str
    duration_ms: int
    results: dict[str, Result]
    in_copy: frozenset[str]  # those that ran in a copy, now or before, and not in a checkout


class Bench:
    def __init__(
        self,
        checkout: Workspace,
        request: Request,
        replica: Replica,
        progress: Progress | None,
        is_halted: Callable[[], bool],
    ) -> None:
        self._checkout, self._request, self._replica = checkout, request, replica
        self._progress, self._is_halted = progress, is_halted
        self._environ = replica.moves.environ(checkout.environ)
        self._stamps = Stamps()
        self._history: History | None = None  # as the baseline left it; it is never saved
        self.catalog = _Catalog(checkout.store)

    def settle(
        self,
        addresses: set[str],
        edit: Edit | None = None,
        *,
        timeouts: Mapping[str, float] | None = None,
        is_control: bool = False,
    ) -> Round:
        """With what they need. A control takes no pass from the checkout. Raises HaltedError."""
        if self._is_halted():
            raise HaltedError
        started, checkout = time.monotonic(), self._checkout
        controls = addresses if is_control else set()
        in_place = _Workspace(checkout.root, checkout.store.folder, checkout.environ)
        in_place.tree.stamps = checkout.tree.stamps
        session = self._session(in_place, checkout.plan, edit, controls)
        with session:
            everything = with_producers(addresses, session)
            actions = [a for a in checkout.plan.actions if a.address in everything]
            results = recalled(session, actions, edit)
        if results is None:
            self._replica.reset()
            if edit:
                self._replica.write(*edit)
            copy = _Workspace(self._replica.root, checkout.store.folder, self._environ)
            copy.tree.stamps = self._stamps
            session = self._session(copy, self._plan, edit, controls)
            with session:
                results = self._run(session, everything, timeouts or {})
        self._history = self._history or session.history
        keys = {address: one.record.key for address, one in results.items() if one.record}
        in_copy = frozenset(address for address, key in keys.items() if key not in session.plain)
        duration_ms = round((time.monotonic() - started) * 1000)
        ordered = {action.address: results[action.address] for action in actions}
        return Round(session.run_id, duration_ms, ordered, in_copy)

    def _run(
        self, session: Session, addresses: set[str], timeouts: Mapping[str, float]
    ) -> dict[str, Result]:
        actions = [
            replace(action, timeout=timeouts.get(action.address, action.timeout), split=False)
            for action in self._plan.actions
            if action.address in addresses
        ]
        self._clear_outputs(actions, session.history)
        settler = _Settler(session, dict.fromkeys(addresses), set())
        scheduler = Scheduler(settler, self._progress, self._is_halted)
        if self._progress:
            self._progress.planned([action.address for action in actions])
        scheduler.run(actions)
        if settler.has_written:
            settle_disturbed(scheduler, actions)
        if scheduler.halt:
            raise HaltedError
        return scheduler.results

    @cached_property
    def _plan(self) -> Plan:
        return self._replica.moves.plan(self._checkout.plan)

    def _session(
        self, workspace: Workspace, plan: Plan, edit: Edit | None, controls: set[str]
    ) -> "_Session":
        checkout = self._checkout
        vars(workspace)["plan"] = plan
        workspace.warnings = checkout.warnings if edit is None else {}
        session = _Session(workspace, self._request)
        session.mutant = digest_of_texts(edit[0], digest_of(edit[1])) if edit else UNMUTATED
        session.controls, session.plain = controls, set()
        session.catalog, session.lookup = self.catalog, Lookup(self.catalog, workspace.tree)
        session.history = History(checkout.store, checkout.id)
        if first := self._history:
            for address in (action.address for action in plan.actions):
                past = first.of(address)
                learned = {"after": past.after, "duration_ms": past.duration_ms}
                made = {"outputs": past.outputs} if workspace.root != checkout.root else {}
                session.history.note(address, **learned, **made)
        return session

    def _clear_outputs(self, actions: list[Action], history: History) -> None:
        """Each is restored or made anew. Left there, a stale one would pass for a user's edit."""
        for action in (action for action in actions if action.builds and action.skip is None):
            made = outputs.load_or_none(history.of(action.address).outputs, self._checkout.store)
            for one in made:
                if f.is_file(one.content) and not self._checkout.sources.is_tracked(one.name):
                    self._replica.drop(one.name)


class _Workspace(Workspace):
    def save_stamps(self) -> None:
        """The copy does not last, and the checkout saves its own."""


class _Catalog(Catalog):
    def add(self, action: Action, digest: Digest, record: Record) -> None:
        self.add_under(None, digest, record)


class _Session(Session):
    mutant: str
    controls: set[str]
    plain: set[ActionKey]  # the keys that the checkout uses

    def key(self, action: Action, basis: Basis) -> Key:
        return _apart(super().key(action, basis), self.mutant)

    def find(self, action: Action) -> tuple[Key, Found]:
        """What the mutant does not reach still has its unmutated pass."""
        key, own = super().find(action)
        if own.passed or own.failed:
            is_answer = self.mutant != UNMUTATED and not (own.passed or action.builds)
            return key, self._as_hit(own) if is_answer else own
        plain = super().key(action, key.basis)
        self.plain.add(plain.digest)
        others = [] if self.mutant == UNMUTATED else [_apart(plain, UNMUTATED)]
        others += [] if action.address in self.controls else [plain]
        found = (one for one in map(self.lookup.find, others) if one.passed)
        return key, next(found, own)

    def _as_hit(self, found: Found) -> Found:
        """A mutant's failure is the answer that was asked for, so it is reused like a pass."""
        if found.failed:
            with suppress(DamagedError):
                evidence = self.catalog.store.get(found.failed.record.evidence)
                return Found(passed=replace(found.failed, evidence=evidence))
        return found

    def explain(self, action: Action, key: Key, found: Found, most: int | None = None) -> list[str]:
        return []


class _Settler(Settler):
    def job(self, miss: Miss, jobs: int) -> Job:
        """A check that strays into the checkout must not leave bytecode there."""
        job = super().job(miss, jobs)
        return replace(job, env=job.env | {"PYTHONDONTWRITEBYTECODE": "1"})


def _apart(key: Key, mutant: str) -> Key:
    return replace(key, digest=ActionKey(digest_of_texts(key.digest, "mutation", mutant)))
