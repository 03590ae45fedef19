"""Wait for a save, settle what it touched, and report. A round lasts until nothing is left."""

import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace

from stillgreen.actions.agenda import Agenda, agenda_of
from stillgreen.actions.recheck import recheck
from stillgreen.actions.results import Result, Run
from stillgreen.actions.run import WAITED, actions_of, concluded
from stillgreen.actions.scheduler import CANCELLED
from stillgreen.actions.session import Session
from stillgreen.actions.supervisor.pool import Pool
from stillgreen.actions.turns import turn
from stillgreen.actions.upkeep import limits_of, trim_if_due
from stillgreen.actions.verdict import with_changed_sources
from stillgreen.actions.watch.ledger import PLAN
from stillgreen.actions.watch.live import LiveScheduler
from stillgreen.actions.watch.notifier import Notifier
from stillgreen.actions.watch.standings import Standings, Touched
from stillgreen.actions.watch.sweep import EAGER, Sweep
from stillgreen.actions.watch.view import View
from stillgreen.cas.errors import InputError
from stillgreen.cas.leases import lease

IDLE_SECONDS = 0.1  # between looks at whether we are to end
BURST, QUIET_SECONDS, LONGEST_BURST_SECONDS = 20, 0.15, 3
SPARE_SUPERVISORS = 2


class Watcher:
    def __init__(self, session: Session, view: View, is_cancelled: Callable[[], bool]) -> None:
        self._session = session
        self._workspace = session.workspace
        self._view = view
        self._is_cancelled = is_cancelled
        self._limits = limits_of(session.workspace.environ)
        self._wake = threading.Event()
        self._standings = Standings(session)
        self._notifier = Notifier(session.workspace.places, self._wake)
        self._sweep = Sweep(self._standings)
        self._results: dict[str, Result] = {}
        self._due: Touched = {}  # not yet admitted
        self._error: str | None = None  # why there is no plan to go by
        self._agenda: Agenda | None = None
        self._has_turn = False
        self._told: object = None  # what the last report came to
        self._last: Run | None = None

    def watch(self) -> Run | None:
        """Until cancelled. Returns the last report, unless it is known to be out of date."""
        with closing(self._notifier):
            self._replan(is_first=True)
            while not self._is_cancelled():
                if self._due and not self._error:
                    self._round()
                else:
                    self._wait()
        return None if self._due or self._error else self._last

    def _wait(self) -> None:
        self._view.idle()
        self._wake.wait(min(self._sweep.pause, IDLE_SECONDS))
        self._wake.clear()
        if lapsed := self._standings.give_up_lapsed():
            self._absorb(lapsed)
        paths, questions = self._news()
        if len(paths) > BURST or (questions and not paths):
            # A branch switch or an install is under way, or a sweep met a save half done.
            deadline = time.monotonic() + LONGEST_BURST_SECONDS
            while self._wake.wait(QUIET_SECONDS) and time.monotonic() < deadline:
                self._wake.clear()
            more_paths, more_questions = self._news()
            paths, questions = paths | more_paths, questions | more_questions
        if paths or questions:
            vars(self._workspace).pop("sources", None)
            self._absorb(self._standings.touched(questions), paths)
            if not self._due or self._error:
                self._notifier.cover(self._standings.ledger.folders)

    def _news(self) -> tuple[frozenset[str], set[str]]:
        """The paths that were touched, other than by us, and the questions to ask again."""
        touched, has_gap = self._notifier.take()
        if has_gap:
            self._sweep.hurry()
            self._notifier.cover(self._standings.ledger.folders)
        if self._notifier.refusal and self._sweep.pace != EAGER:
            self._sweep.pace = EAGER
            self._view.warn(
                f"Folders cannot be watched ({self._notifier.refusal}), so files are polled. On "
                "Linux, raise fs.inotify.max_user_watches and fs.inotify.max_user_instances."
            )
        paths = self._standings.not_ours(touched)
        return paths, self._standings.ledger.near(paths) if paths else self._sweep.step()

    def _absorb(self, touched: Touched, paths: frozenset[str] = frozenset()) -> None:
        if saved := self._sources_among(paths):
            touched |= dict.fromkeys(self._loose_ends(), saved)
        if paths or touched:
            self._session.lookup.forget()
        for address, names in touched.items():
            self._due[address] = list({*self._due.get(address, ()), *names})
        self._view.changed([name for names in touched.values() for name in names])
        if PLAN.address in touched:
            self._replan()

    def _loose_ends(self) -> list[str]:
        """With no facts to go by, any save may concern a check that was left out or cut short."""
        return [
            address
            for address, result in self._results.items()
            if address not in self._standings
            and (
                result.status in ("unaffected", "inconclusive", "error")
                or result.verdict.code == "fail-fast"
            )
            and not result.action.blocked
        ]

    def _sources_among(self, paths: frozenset[str]) -> list[str]:
        if not paths or not self._loose_ends():
            return []
        names = filter(self._standings.is_no_echo, map(self._workspace.places.name, paths))
        return sorted(filter(self._workspace.sources.is_source_now, names))

    def _replan(self, is_first: bool = False) -> None:
        workspace, self._error = self._workspace, None
        before = vars(workspace).pop("plan", None)
        vars(workspace).pop("sources", None)
        self._due.setdefault(PLAN.address, [])
        try:
            agenda_of(self._session)
        except InputError as error:
            if is_first and "plan" in vars(workspace) and not workspace.plan.problems:
                raise  # the command line is at fault, which no save will mend
            self._break(error)
            if before:  # for the checks that are under way
                vars(workspace)["plan"] = before
        self._standings.keep_plan()
        if is_first or self._error:
            self._notifier.cover(self._standings.ledger.folders)

    def _break(self, error: InputError) -> None:
        self._error, self._told = str(error), None
        self._view.broken(self._error)

    def _round(self) -> None:
        session, workspace, started = self._session, self._workspace, time.monotonic()
        session.renew()
        self._renew_pool(0)
        finished, self._has_turn = None, False
        self._due |= {a: [] for a in self._results if not (a in self._standings or a in self._due)}
        with ExitStack() as held:
            held.enter_context(lease(workspace.store))
            try:
                with self._view.round() as progress:
                    scheduler = LiveScheduler(
                        session,
                        self._standings,
                        progress,
                        self._is_cancelled,
                        self._wake,
                        self._view.changed,
                    )
                    scheduler.results = session.results = self._results
                    results = self._settle(scheduler, held)
            finally:
                workspace.try_writing(session.history.save)
            if self._agenda and not self._error and self._is_news(self._agenda, results, scheduler):
                was_cancelled = scheduler.halt == CANCELLED
                finished = concluded(session, self._agenda, results, was_cancelled, started)
        self._standings.end_round(self._results)
        if finished:
            self._last = finished
            self._view.report(finished)
            workspace.warnings.clear()
            trim_if_due(workspace, self._limits, finished)
        if not self._is_cancelled():
            self._notifier.cover(self._standings.ledger.folders)
            self._renew_pool(min(session.request.jobs, SPARE_SUPERVISORS))

    def _settle(self, scheduler: LiveScheduler, held: ExitStack) -> tuple[Result, ...]:
        def glance() -> None:
            self._view.tick()
            paths, questions = self._news()
            if paths:
                scheduler.doubt(paths)
            if paths or questions:
                self._absorb(self._standings.touched(questions, scheduler.is_unobserved), paths)
            if self._due and not (self._error or scheduler.halt):
                self._admit(scheduler, held)

        self._admit(scheduler, held)
        while True:
            scheduler.settle(glance)
            # What the recheck would take back for an edit is run again instead.
            shown = dict(self._results)
            recheck(self._session, shown)
            disturbed = [a for a, r in shown.items() if r.disturbed_by and r.origin == "executed"]
            self._absorb(self._standings.touched_at_rest(disturbed))
            if not self._due or self._error or scheduler.halt:
                break
            self._admit(scheduler, held)
        actions = self._agenda.actions if self._agenda else ()
        return tuple(self._final(shown[a.address]) for a in actions if a.address in shown)

    def _final(self, rechecked: Result) -> Result:
        result = self._results[rechecked.address]
        if result.address in self._due:  # the round was halted before it could run again
            names = self._due[result.address] or ["One of its inputs"]
            return replace(result, verdict=with_changed_sources(result.verdict, names))
        return rechecked if rechecked.verdict.code == "output-conflict" else result

    def _admit(self, scheduler: LiveScheduler, held: ExitStack) -> None:
        session = self._session
        try:
            agenda = self._agenda = agenda_of(session)
        except InputError as error:
            self._break(error)
            return
        if not self._has_turn and any(action.builds for action in agenda.actions):
            self._has_turn = True
            if held.enter_context(turn(self._workspace.root, self._is_cancelled)):
                self._workspace.warn(WAITED)
                session.lookup.forget()
                session.renew()
                self._renew_pool(0)
        scheduler.settler.required = agenda.required
        scheduler.settler.partial = agenda.asked if session.request.arguments else set()
        due, self._due = self._due, {}
        scheduler.admit(actions_of(agenda, session.request), due)

    def _is_news(
        self, agenda: Agenda, results: tuple[Result, ...], scheduler: LiveScheduler
    ) -> bool:
        """A save that changes no result, such as a new README, gets no report."""
        told = (
            [(r.address, r.verdict, r.record_digest, r.counts) for r in results],
            [(p.path, p.problem) for p in (*agenda.unchecked, *agenda.problems)],
            agenda.gap,
        )
        is_new, self._told = told != self._told, told
        return is_new or scheduler.settler.has_written  # something ran, or was restored

    def _renew_pool(self, spare: int) -> None:
        pool = self._session.pool
        assert isinstance(pool, Pool)
        pool.renew(spare)
