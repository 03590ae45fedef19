"""A scheduler that takes on more actions while it runs, and starts stale ones again."""

import threading
from collections.abc import Callable, Iterable, Sequence
from heapq import heappop
from queue import SimpleQueue
from typing import cast

from stillgreen.actions.model import Action
from stillgreen.actions.results import Result
from stillgreen.actions.scheduler import TICK_SECONDS, Priority, Progress, Scheduler
from stillgreen.actions.session import Session
from stillgreen.actions.settle import Miss, Settler
from stillgreen.actions.supervisor.messages import Doubt, Execution, Stop
from stillgreen.actions.supervisor.pool import Pool
from stillgreen.actions.verdict import Verdict
from stillgreen.actions.watch.standings import Standings, is_same
from stillgreen.cas.places import is_under

LOOKS_AT_ONCE = 16  # between two glances at what was saved
OUTDATED = Stop("cancelled", "Its plan, or something that it needs, changed while it ran.")

Ending = tuple[str, Execution | Verdict]


def _check_of(step: Result | Miss) -> str:
    return step.action.part_of or step.action.address


class _Endings(SimpleQueue[Ending]):
    wake: threading.Event

    def put(self, item: Ending, block: bool = True, timeout: float | None = None) -> None:
        super().put(item)
        self.wake.set()


class StandingSettler(Settler):
    def __init__(self, session: Session, standings: Standings) -> None:
        super().__init__(session, {}, set())
        self._standings = standings

    def look(self, action: Action) -> Result | Miss:
        action = self.session.bound(action)
        return self._standings.of(action) or super().look(action)

    def accept(self, miss: Miss, ended: Execution | Verdict) -> Result | Miss:
        if isinstance(ended, Execution):
            self._standings.note(_check_of(miss), ended)
        return super().accept(miss, ended)


class LiveScheduler(Scheduler):
    """`results` holds those of earlier rounds too. `restarted` hears which names were to blame."""

    def __init__(
        self,
        session: Session,
        standings: Standings,
        progress: Progress | None,
        is_cancelled: Callable[[], bool],
        wake: threading.Event,
        restarted: Callable[[Sequence[str]], None],
    ) -> None:
        super().__init__(StandingSettler(session, standings), progress, is_cancelled)
        self._standings = standings
        self._restarted = restarted
        self._endings = self._ended = _Endings()
        self._endings.wake = wake
        self.unsettled: dict[str, Action] = {}
        # Checks, not their parts: those with a job started, and those that must start over.
        self._begun: set[str] = set()
        self._outdated: set[str] = set()
        self._ranks: dict[str, tuple[int, bool]] = {}
        self._saves = 0
        self._must_rearrange = False

    @property
    def is_unobserved(self) -> bool:
        """Whether a check is running in declared mode."""
        return any(miss.key.basis == "declared" for miss, _ in self._running.values())

    def admit(self, actions: Sequence[Action], due: dict[str, list[str]]) -> None:
        """Of `actions`, settle those that are due or new, and all that waits for them."""
        wanted = {action.address: action for action in actions}
        for address in (self.results.keys() | self.unsettled.keys()) - wanted.keys():
            self.results.pop(address, None)
            self.unsettled.pop(address, None)
            self._standings.give_up(address)
        changed = {a for a, action in wanted.items() if not is_same(self._known(a), action)}
        first = changed | (due.keys() & wanted.keys()) - self._begun
        behind = self._behind(first, actions)
        outdated = {a for a in self._begun if a not in wanted or a in changed or a in behind}
        self._tell(OUTDATED, outdated)
        self._outdated |= outdated
        self._saves += 1
        for address in first | behind:
            action = self.unsettled[address] = wanted[address]
            names = due.get(address, ())
            is_near = any(is_under(name, action.project) for name in names)
            self._ranks[address] = (-self._saves if names else 0, not is_near)
        if self._progress:
            self._progress.planned([address for address in self._ranks if address in wanted])
        self._must_rearrange = True

    def doubt(self, paths: frozenset[str]) -> None:
        self._tell(Doubt(paths), set(filter(self._standings.may_cancel, self._begun)))

    def settle(self, glance: Callable[[], None]) -> None:
        """Until nothing is left. `glance` is called often, and may admit more."""
        while self.unsettled or self._running:
            self._endings.wake.clear()
            glance()
            self._check_budgets()
            if self._must_rearrange:
                self._rearrange()
            free = self._slots() - len(self._running)
            for _ in range(LOOKS_AT_ONCE):
                if not self._ready or 0 < free <= len(self._queued):  # start before looking on
                    break
                action = heappop(self._ready)[1]
                # One that was under way at the last arranging may have ended since.
                if action.address in self.unsettled and action.address not in self._begun:
                    self._consider(action)
            self._start_what_fits()
            if not self._endings.empty():
                self._collect()
            elif self._running and not (self._ready or self._must_rearrange):
                self._endings.wake.wait(TICK_SECONDS)

    def _known(self, address: str) -> Action | None:
        result = self.results.get(address)
        return self.unsettled.get(address) or (result.action if result else None)

    def _behind(self, addresses: Iterable[str], actions: Sequence[Action]) -> set[str]:
        waiting: dict[str, list[str]] = {}
        for action in actions:
            for need in (*action.needs, *self.session.history.of(action.address).after):
                waiting.setdefault(need, []).append(action.address)
        pending = list(addresses)
        found = {a.address for a in actions if a.late and set(pending) - {a.address}}
        pending += found
        while pending:
            more = set(waiting.get(pending.pop(), ())) - found
            found |= more
            pending += more
        return found

    def _rearrange(self) -> None:
        """What has not begun is looked up anew, since the files that it missed on have moved."""
        self._must_rearrange = False
        over = self._outdated - {_check_of(miss) for miss, _ in self._running.values()}
        self._begun -= over
        self._outdated -= over
        if self._splitter:
            self._splitter.keep_only(self._begun)
        going_on = self._begun - self._outdated
        self._queued = [miss for miss in self._queued if _check_of(miss) in going_on]
        self._ready.clear()
        self._arrange(list(self.unsettled.values()))
        self._queued.sort(key=self._priority)

    def _ranked(self, address: str, is_calm: bool, remaining_ms: int) -> Priority:
        """The latest save first; then what failed, what is nearest to the save, and the longest."""
        save, is_far = self._ranks[address]
        return (save, is_calm, is_far, -remaining_ms), address

    def _start(self, miss: Miss, jobs: int) -> None:
        self._begun.add(_check_of(miss))
        super()._start(miss, jobs)
        if 1 < jobs == self._slots():  # it may use every core, but not keep the next save waiting
            self._running[miss.action.address] = (miss, jobs - 1)

    def _route(self, step: Result | Miss) -> None:
        check, is_part = _check_of(step), step.action.part_of is not None
        if is_part and isinstance(step, Result) and self._is_stopped(step) and not self.halt:
            # The other running parts may finish: their passes will be found in the cache.
            self._standings.count_restart(check)
            self._restarted(step.changed_sources)
            self._outdated.add(check)
        if check in self._outdated:
            self._must_rearrange = True
        else:
            super()._route(step)

    def _take(self, step: Result | Miss) -> None:
        if isinstance(step, Result):
            address = step.address
            self._begun.discard(address)
            was_halted = self.halt is not None and step.verdict.code == self.halt.code
            if was_halted or step.record is None:
                self._standings.give_up(address)
            elif (names := self._standings.keep(step)) or self._is_stopped(step):
                self._standings.give_up(address)
                self._restarted(names)
                if not self.halt:
                    self._must_rearrange = True
                    return
            del self.unsettled[address]
        super()._take(step)

    @staticmethod
    def _is_stopped(result: Result) -> bool:
        return result.verdict.code == OUTDATED.code

    def _tell(self, message: Stop | Doubt, checks: set[str]) -> None:
        for address, (miss, _) in self._running.items():
            if _check_of(miss) in checks:
                cast(Pool, self.session.pool).tell(message, address)
