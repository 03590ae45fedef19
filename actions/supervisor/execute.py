"""Carry out one job: run the action, and conclude what it relied on."""

import os
import time
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from stillgreen.actions import outputs
from stillgreen.actions.checks.adapter import Finished
from stillgreen.actions.environment import masked
from stillgreen.actions.model import NAMED_REPORT
from stillgreen.actions.observer.conclusion import Conclusion
from stillgreen.actions.observer.journal import Journal
from stillgreen.actions.observer.trace import Trace
from stillgreen.actions.supervisor import claims, judge
from stillgreen.actions.supervisor.concluding import concluded
from stillgreen.actions.supervisor.messages import (
    Doubt,
    Execution,
    Job,
    Printed,
    Setup,
    Stop,
    StoppedError,
)
from stillgreen.actions.supervisor.named_report import NamedReport
from stillgreen.actions.supervisor.process import Exit, Launch, Runner
from stillgreen.actions.supervisor.recorder import Recorder
from stillgreen.actions.supervisor.workshop import Workshop
from stillgreen.actions.verdict import Verdict, not_run, with_changed_sources
from stillgreen.cas import facts as f
from stillgreen.cas.errors import InputError
from stillgreen.cas.places import Places, join
from stillgreen.cas.stamps import Stamps
from stillgreen.cas.store import Store
from stillgreen.cas.tree import Tree
from stillgreen.graph.files import Files

if TYPE_CHECKING:
    from stillgreen.actions.observer.calls import Calls
    from stillgreen.actions.observer.go_command import GoCommand
    from stillgreen.actions.supervisor.epoch import Epoch
    from stillgreen.actions.warm.visit import Visit
    from stillgreen.graph.sources import Sources


def execute(job: Job, setup: Setup, runner: Runner, stamps: Stamps) -> Execution | Verdict:
    try:
        return _Attempt(job, setup, runner, stamps).run()
    except StoppedError as stopped:
        return not_run("inconclusive", stopped.args[0].code, stopped.args[0].reason)
    except (OSError, InputError) as error:
        reason = f"It could not be set up: {error}. Check the free space in TMPDIR, and run again."
        return not_run("error", "cannot-start", reason)


class _Attempt:
    def __init__(self, job: Job, setup: Setup, runner: Runner, stamps: Stamps) -> None:
        self.marks = [time.monotonic()]
        self.job = job
        self.action = job.action
        self.setup = setup
        self.runner = runner
        self.places = Places(setup.root, setup.home)
        self.tree = Tree(self.places, stamps, setup.search_path)
        self.store = Store(setup.cache_folder)
        self.journal = Journal(f"{setup.folder}/journal")
        before = outputs.load_or_none(job.made_before, self.store)
        self.bench = outputs.Workbench(
            self.action.address, before, self.tree, self.store, self.journal
        )
        self.warnings: list[str] = []
        self.visit: Visit | None = None
        self.go: GoCommand | None = None
        self.epoch: Epoch | None = None

    @cached_property
    def sources(self) -> "Sources":
        """Late, since most checks write nothing and pygit2 is slow to import."""
        from stillgreen.graph.git import Git
        from stillgreen.graph.sources import Sources

        return Sources(Files(self.tree), Git(self.places.root))

    def run(self) -> Execution:
        action, removed = self.action, []
        if action.builds:
            self.bench.set_aside_edits(keep=self._is_tracked)
            removed = self.bench.clear(keep=self._is_tracked)
        elif action.report:
            self.bench.clear(keep=lambda name: name != action.report or self._is_tracked(name))
        if action.payloads:
            self.bench.clear_payloads(action.payloads, keep=self._is_tracked)
        report = NamedReport(self.places.path(action.report)) if action.report else None
        if action.command.replays:
            from stillgreen.actions.supervisor.epoch import Epoch

            self.epoch = Epoch(self.job, self.store, self.tree)
        workshop = Workshop(self.job, self.places, self.setup.folder)
        with self.epoch or nullcontext(), workshop, ExitStack() as stack:
            if action.command.pin:
                self._stage(workshop)
            if action.command.guide:
                self._arrive(workshop, stack)
            caches = [os.path.realpath(workshop.fill(c)) for c in action.command.sound_caches]
            if (shared := f"{self.places.home}/.cache") in map(os.path.dirname, caches):
                with suppress(OSError):  # if the tool made it, its absence would be a fact
                    os.mkdir(shared)
            exempt = [self.setup.folder, self.store.base, *caches]
            exempt += [self.epoch.folder] if self.epoch else []
            trace = Trace(self.tree, self.journal, action.address, exempt)
            planned = frozenset(trace.locate(join(self.places.root, name)) for name in action.scope)
            for path in planned:
                trace.sight(path, with_content=True)
            vouching = None
            if action.describes:
                from stillgreen.actions.quality.coverage.vouching import Vouching

                vouching = Vouching(action, trace)
            ended, services = self._watch(trace, workshop, planned)
            conclusion = concluded(self.job, trace, planned, self.bench, lambda: self.sources)
            if vouching:
                vouching.correct(conclusion, is_observed=not self.job.declaration)
            if self.visit:
                self.visit.leave(trace, conclusion)
            if self.epoch and self.go:
                self.epoch.hand_down(conclusion, self.go.facts_of_tests(conclusion.facts))
            verdict = judge.of_abrupt_end(ended)
            ran_to_its_end = verdict is None
            reports = workshop.reports()
            if report and (data := report.written_in(trace)) is not None:
                reports[NAMED_REPORT] = data
            verdict = verdict or self._judge(ended, conclusion, reports)
        verdict = with_changed_sources(verdict, conclusion.changed_sources)
        if verdict.status != "passed":
            self.bench.put_back(removed)
            conclusion.outputs += [name for name in self.bench.before if action.builds]
        elif action.builds:
            self._note_regenerated(trace, conclusion)
        unseen = [f"Its trace is incomplete: {gap}." for gap in trace.gaps]
        unseen += [f"{name} changed while it ran." for name in conclusion.moved[:3]]
        is_whole = ran_to_its_end and not (unseen or conclusion.changed_sources)
        obstacles = [*self.job.obstacles, *unseen, *self._service_obstacles(services)]
        obstacles += [verdict.obstacle] if verdict.obstacle else []
        recorder = Recorder(self.job, self.setup, self.bench, self.warnings)
        self.marks.append(time.monotonic())
        execution = recorder.record(ended, verdict, conclusion, obstacles, is_whole)
        # A replay would not write again what a test wrote.
        if self.epoch and self.go and is_whole and not (obstacles or trace.written):
            self.epoch.keep()
        outside = tuple(self.places.name(p) for p in trace.written if not self.places.contains(p))
        return replace(execution, written_outside=outside, marks=(*self.marks, time.monotonic()))

    def _stage(self, workshop: Workshop) -> None:
        from stillgreen.actions.checks.external.staging import staged

        try:
            self.action = staged(self.action, self.places, workshop.folder)
        except InputError as error:
            reason = f"Its adapter changed after planning, and was not run. {error}"
            raise StoppedError(Stop("source-changed", reason)) from error

    def _arrive(self, workshop: Workshop, stack: ExitStack) -> None:
        from stillgreen.actions.warm.visit import Visit

        self.visit = Visit(self.job, self.places)
        self.visit.arrive(stack, self.store.base, workshop.folder, self.runner)
        workshop.warm = self.visit.folder

    def _watch(
        self, trace: Trace, workshop: Workshop, planned: frozenset[str]
    ) -> tuple[Exit, list[str]]:
        """Returns how it ended, and the services that it used."""
        calls: Calls | None = None
        inference, visit = None, self.visit
        if self.job.declaration:
            from stillgreen.actions import declared

            declared.declare(trace, self.action, self.job.declaration, self.sources)
            if visit:
                visit.declare(trace)
            if self.action.builds and not (self.action.declared_outputs or self.action.is_custom):
                from stillgreen.actions.supervisor.inference import Inference

                elsewhere = self.job.declaration.others | self.job.declaration.projects
                inference = Inference(trace, self.sources, self.action.project, elsewhere)
        else:
            from stillgreen.actions.observer import calls as linux

            calls = visit.observe(trace) if visit else linux.Calls(trace)
        env = workshop.environment() | (visit.guide.environment() if visit else {})
        if folders := self.action.command.go_folders:
            from stillgreen.actions.supervisor import go_index

            env = go_index.guarded(env, map(self.places.path, folders))
        launch = Launch(
            argv=[workshop.fill(word) for word in self.action.command.argv],
            cwd=join(self.places.root, self.action.project),
            env=self.epoch.applied(env) if self.epoch else env,
            timeout=self.job.timeout,
            most_output=self.job.most_output,
            calls=calls,
            is_preloaded=self.setup.fast_path,
            meanwhile=lambda: judge.prepare(self.action),
            echo=self._echo if self.setup.stream else None,
            weigh=lambda doubt: self._weigh(doubt, trace, planned),
        )
        self.marks.append(time.monotonic())
        with visit.guide.around(visit.folder) if visit else nullcontext():
            ended = self.runner.run(launch)
        self.marks.append(time.monotonic())
        if visit:
            visit.carry(trace)
        if calls and calls.go:
            self.go = calls.go
            self.go.finish()
        if calls is None:
            declared.declare_outputs(trace, self.action)
            is_known = inference.finish() if inference else bool(self.action.declared_outputs)
            if self.action.builds and not is_known:
                trace.gaps["it is unobserved, and its outputs are not known"] = None
        local = map(self.places.name, trace.outside)
        return ended, [*(calls.network.services() if calls else ()), *local]

    def _weigh(self, doubt: Doubt, trace: Trace, planned: frozenset[str]) -> Stop | None:
        from stillgreen.actions.watch.doubt import stop_if_stale

        is_tracked = self._is_tracked if self.job.declaration else None
        return stop_if_stale(doubt, trace, planned, is_tracked)

    def _is_tracked(self, name: str) -> bool:
        return self.sources.is_tracked(name)

    def _echo(self, text: str) -> None:
        with suppress(OSError):
            self.runner.channel.send(Printed(masked(text, self.setup.secrets)))

    def _note_regenerated(self, trace: Trace, conclusion: Conclusion) -> None:
        """A pass on regenerated files says nothing of the committed ones."""
        changed = (name for name in conclusion.outputs if claims.has_changed(trace, name))
        if name := next(filter(self._is_tracked, changed), None):
            address = self.action.address
            self.warnings.append(f"{address} changed {name}, which Git tracks. Commit it.")

    def _judge(self, ended: Exit, conclusion: Conclusion, reports: dict[str, bytes]) -> Verdict:
        files = Files(self.tree)
        finished = Finished(
            action=self.action,
            basis=self.job.key.basis,
            exit_code=ended.code or 0,
            stdout=ended.stdout,
            stderr=ended.stderr,
            truncated=ended.truncated,
            reports=reports,
            facts=conclusion.facts,
            files=files,
        )
        verdict = judge.of_finished(finished)
        if self.action.baseline:
            verdict = judge.with_baseline(finished, verdict, self.job.key, self.setup.secrets)
        made = set(conclusion.outputs)
        for question, answer in files.facts.items():
            path = self.places.path(f.subject_of(question))
            if question[1:] not in made and not (self.places.root + "/").startswith(path + "/"):
                conclusion.facts.setdefault(question, answer)
        return verdict

    def _service_obstacles(self, services: list[str]) -> list[str]:
        if self.action.live:
            return ["The service that it asks may answer otherwise by now."]
        if self.action.cache == "off":
            return ['Its configuration says `cache = "off"`.']
        if not services or self.action.cache == "ignore-services":
            return []
        return [
            f"It used {', '.join(services[:3])}, which it did not start. If that cannot change "
            'its verdict, set `cache = "ignore-services"` for it.'
        ]
