"""Runs actions in order, under the run's budgets. What settles an action is the settler's job."""

import time
from bisect import insort
from collections.abc import Callable, Sequence
from dataclasses import replace
from heapq import heappop, heappush
from typing import TYPE_CHECKING, Protocol, cast

from stillgreen.actions.model import Action
from stillgreen.actions.precedence import precedence_of
from stillgreen.actions.results import Result
from stillgreen.actions.settle import UNAFFECTED, Miss, Settler
from stillgreen.actions.verdict import Verdict, not_run

if TYPE_CHECKING:
    from queue import SimpleQueue

    from stillgreen.actions.memory import MemoryBudget
    from stillgreen.actions.split.splitter import Splitter
    from stillgreen.actions.supervisor.messages import Execution
    from stillgreen.actions.workers.pool import WorkerPool

TICK_SECONDS = 0.05
UNKNOWN_DURATION_MS = 1000
LACKING_HERE = ("missing-tool", "missing-environment")  # a worker brings its own

CANCELLED = not_run("inconclusive", "cancelled", "The run was cancelled. Run it again.")
OUT_OF_TIME = not_run("inconclusive", "timeout", "The run ran out of time. Raise --timeout-ms.")
FAILED_FAST = not_run("skipped", "fail-fast", "Another check failed, and --fail-fast is set.")


Priority = tuple[tuple[int, ...], str]  # the lowest goes first; the address breaks a tie


class Progress(Protocol):
    """`printed` is called from other threads; a check may start and finish more than once."""

    def planned(self, addresses: Sequence[str]) -> None: ...
    def started(self, address: str) -> None: ...
    def printed(self, address: str, text: str) -> None: ...
    def finished(self, result: Result) -> None: ...


class Scheduler:
    def __init__(
        self, settler: Settler, progress: Progress | None, is_cancelled: Callable[[], bool]
    ) -> None:
        self.settler = settler
        self.session = settler.session
        self.request = settler.session.request
        self.results: dict[str, Result] = {}
        self.session.results = self.results
        self.halt: Verdict | None = None  # what becomes of all that has not finished
        self._progress = progress
        self._is_cancelled = is_cancelled
        timeout = self.request.run_timeout
        self._deadline = time.monotonic() + timeout if timeout else None
        self._ready: list[tuple[Priority, Action]] = []  # a heap
        self._queued: list[Miss] = []  # in order of priority
        self._running: dict[str, tuple[Miss, int]] = {}
        self._ended: SimpleQueue[tuple[str, Execution | Verdict]] | None = None
        self._waits_for: dict[str, set[str]] = {}
        self._waiting: dict[str, list[Action]] = {}
        self._priorities: dict[str, Priority] = {}
        self._splitter: Splitter | None = None
        self._memory: MemoryBudget | None = None
        self._evicted: dict[str, bool] = {}  # ended for memory, and whether others ran beside it
        self._workers = cast("WorkerPool", self.session.pool) if self.request.executor else None
        if self.request.memory and not self._workers:
            from stillgreen.actions import memory

            self._memory = memory.MemoryBudget(self.request.memory)

    def run(self, actions: Sequence[Action]) -> None:
        """Settle `actions`. Whatever else they need has been settled before."""
        self._arrange(actions)
        while self._ready or self._queued or self._running:
            while self._ready:
                self._check_budgets()
                self._consider(heappop(self._ready)[1])
                if self._queued and self._ready:
                    self._start_early()
            self._check_budgets()
            self._start_what_fits()
            if self._running and not self._ready:
                self._collect()

    def _arrange(self, actions: Sequence[Action]) -> None:
        self._waits_for, order = precedence_of(actions, self.session.history)
        self._waiting = {address: [] for address in order}
        for action in actions:
            for need in self._waits_for[action.address]:
                self._waiting[need].append(action)
        planned = {action.address: len(action.scope) for action in actions}
        calm: dict[str, bool] = {}
        remaining_ms: dict[str, int] = {}
        for address in reversed(order):
            past = self.session.history.of(address)
            after = [action.address for action in self._waiting[address]]
            own_ms = past.duration_ms or UNKNOWN_DURATION_MS + 100 * planned[address]
            remaining_ms[address] = own_ms + max(map(remaining_ms.__getitem__, after), default=0)
            calm[address] = past.status != "failed" and all(map(calm.__getitem__, after))
            self._priorities[address] = self._ranked(address, calm[address], remaining_ms[address])
        for action in actions:
            if not self._waits_for[action.address]:
                heappush(self._ready, (self._priorities[action.address], action))

    def _consider(self, action: Action) -> None:
        broken = [need for need in action.needs if not self._has_held(need)]
        if action.skip is None and (self.halt or (broken and not action.derived)):
            if action.address not in self.settler.required:
                verdict = UNAFFECTED
            elif broken and self.halt in (None, FAILED_FAST):
                reason = f"It needs {broken[0]}, which did not pass. Fix that first."
                verdict = not_run("skipped", "needs-failed", reason)
            else:
                verdict = self.halt or CANCELLED
            self._route(Result(action=action, verdict=verdict))
        else:
            if self._workers and action.blocked and action.blocked.code in LACKING_HERE:
                action = replace(action, blocked=None)
            self._route(self.settler.look(action))

    def _has_held(self, need: str) -> bool:
        result = self.results[need]
        return result.status in ("passed", "unaffected") or result.action.skip is not None

    def _route(self, step: Result | Miss) -> None:
        """A split check that has to run turns into its parts, and their results into its own."""
        if not (step.action.split and (self._splitter or isinstance(step, Miss))):
            self._take(step)
            return
        from stillgreen.actions.split.splitter import Splitter

        splitter = self._splitter = self._splitter or Splitter(self.settler)
        if self.request.fail_fast and splitter.is_fatal(step):
            self._stop_all(FAILED_FAST)
        for one in splitter.take(step):
            self._take(one)

    def _take(self, step: Result | Miss) -> None:
        if isinstance(step, Miss):
            insort(self._queued, step, key=self._priority)
            return
        self.results[step.address] = step
        if self._progress:
            self._progress.finished(step)
        if self.request.fail_fast and step.counts and step.status in ("failed", "error"):
            self._stop_all(FAILED_FAST)
        for action in self._waiting[step.address]:
            self._waits_for[action.address].discard(step.address)
            if not self._waits_for[action.address]:
                heappush(self._ready, (self._priorities[action.address], action))

    def _ranked(self, address: str, is_calm: bool, remaining_ms: int) -> Priority:
        """What leads to last time's failures first, then the longest remaining path."""
        return (is_calm, -remaining_ms), address

    def _priority(self, miss: Miss) -> Priority:
        return self._priorities[miss.action.part_of or miss.action.address]

    def _start_early(self) -> None:
        """Look the rest up while the first runs, unless they could change how it is to start."""
        miss = self._queued[0]
        spreads = miss.action.command.parallel and len(miss.action.scope) != 1
        is_simple = not (spreads or self._locks(miss) or self._workers or miss.action.part_of)
        is_free = sum(jobs for _, jobs in self._running.values()) < self.request.jobs
        is_next = self._priority(miss) < self._ready[0][0]
        if is_simple and is_free and is_next and not self.halt and self._fits(miss):
            self._start(self._queued.pop(0), 1)

    def _start_what_fits(self) -> None:
        queued, self._queued = self._queued, []
        free = self._slots() - sum(jobs for _, jobs in self._running.values())
        locks = {lock for miss, _ in self._running.values() for lock in self._locks(miss)}
        for position, miss in enumerate(queued):
            action = miss.action
            if self.halt:
                self._route(Result(action=action, verdict=self.halt, attempts=miss.attempts))
            elif free <= 0:
                self._queued += queued[position:]
                return
            elif not locks.isdisjoint(self._locks(miss)) or not self._fits(miss):
                self._queued.append(miss)
            else:
                spreads = action.command.parallel and not self._workers
                share = free // self._startable(queued[position:], locks, free) if spreads else 1
                self._start(miss, max(share, 1))
                free -= max(share, 1)
                locks.update(self._locks(miss))

    def _locks(self, miss: Miss) -> list[tuple[str, str]]:
        """What it must have alone. Each worker has warm folders of its own."""
        action = miss.action
        names = {"lock": action.lock, "warm": None if self._workers else action.command.warm}
        return [(kind, name) for kind, name in names.items() if name]

    def _startable(self, queued: list[Miss], taken: set[tuple[str, str]], most: int) -> int:
        """How many of them could run at once: those that wait for a lock need no share."""
        count, taken = 0, set(taken)
        for locks in map(self._locks, queued):
            if taken.isdisjoint(locks):
                count += 1
                taken.update(locks)
            if count >= most:
                break
        return count

    def _slots(self) -> int:
        return self._workers.slots() if self._workers else self.request.jobs

    def _fits(self, miss: Miss) -> bool:
        """In memory. With nothing running, anything may try."""
        if self._memory is None or not self._running:
            return True
        anyone_alone = miss.alone or any(other.alone for other, _ in self._running.values())
        return self._memory.has_room() and not anyone_alone

    def _start(self, miss: Miss, jobs: int) -> None:
        import threading
        from queue import SimpleQueue

        ended = self._ended = self._ended or SimpleQueue()
        address, pool, job = miss.action.address, self.session.pool, self.settler.job(miss, jobs)
        if self._workers:
            is_partial = address in self.settler.partial
            self._workers.prepare(job, miss, is_partial, self.results.values())

        def echo(text: str) -> None:
            if self._progress:
                self._progress.printed(miss.action.part_of or address, text)

        def work() -> None:
            outcome: Execution | Verdict = CANCELLED
            try:
                outcome = pool.execute(job, echo)
            finally:
                ended.put((address, outcome))

        self._running[address] = (miss, jobs)
        if self._progress:
            self._progress.started(miss.action.part_of or address)
        threading.Thread(target=work, daemon=True).start()

    def _collect(self) -> None:
        from queue import Empty

        assert self._ended is not None
        while True:
            try:
                address, ended = self._ended.get(timeout=TICK_SECONDS)
                break
            except Empty:
                self._check_budgets()
                has_grown = self._workers and self._slots() > len(self._running)
                if self._queued and (self._memory or has_grown):  # room may have come free
                    return
        miss, _ = self._running.pop(address)
        was_crowded = self._evicted.pop(address, False)
        if self._memory:
            self._memory.release(address)
        verdict = ended if isinstance(ended, Verdict) else ended.record.verdict
        if verdict.code == FAILED_FAST.code:  # we cut it short, which says nothing of it
            self._route(Result(action=miss.action, verdict=FAILED_FAST))
        elif verdict.code == "memory" and was_crowded:
            self._route(replace(miss, alone=True))
        elif self._workers:
            self._route(self._workers.accept(self.settler, miss, ended))
        else:
            self._route(self.settler.accept(miss, ended))

    def _check_budgets(self) -> None:
        if self._is_cancelled():
            self._stop_all(CANCELLED)
        elif self._deadline and time.monotonic() >= self._deadline:
            self._stop_all(OUT_OF_TIME)
        elif self._memory and self._running and not self._evicted:
            self._check_memory(self._memory)

    def _check_memory(self, memory: "MemoryBudget") -> None:
        from stillgreen.actions.supervisor.messages import Stop

        if largest := memory.largest_if_exceeded(self.session.pool.running()):
            self._evicted[largest] = len(self._running) > 1
            reason = f"It used over {memory.limit >> 20} MiB by itself. Raise --memory."
            self.session.pool.stop(Stop("memory", reason), largest)

    def _stop_all(self, verdict: Verdict) -> None:
        if self.halt is None:
            self.halt = verdict
            if self._running:
                from stillgreen.actions.supervisor.messages import Stop

                self.session.pool.stop(Stop(verdict.code or "", verdict.reason))
