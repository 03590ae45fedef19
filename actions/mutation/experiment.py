"""A whole experiment: the baseline, then each valid mutant in turn."""

import os
import time
from collections.abc import Callable
from dataclasses import replace
from hashlib import sha256

from stillgreen.actions.mutation.bench import Bench, Round
from stillgreen.actions.mutation.model import Experiment, Ruling, Trial
from stillgreen.actions.mutation.reach import Reach
from stillgreen.actions.mutation.recipe import FLAT, WORKSPACE, Recipe
from stillgreen.actions.mutation.replica import HaltedError, Replica
from stillgreen.actions.mutation.syntax import breaks_syntax
from stillgreen.actions.mutation.target import mutated
from stillgreen.actions.mutation.trial import Trials, observation_of, part_of, ruled
from stillgreen.actions.request import Request, chosen
from stillgreen.actions.scheduler import Progress
from stillgreen.actions.verdict import Tool, plural
from stillgreen.actions.workspace import Workspace
from stillgreen.cas.errors import InputError
from stillgreen.cas.leases import lease
from stillgreen.graph import parse
from stillgreen.graph.files import Files

FLAT_SECONDS = 30
_DEPENDENCIES = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")

_CANCELLED = Ruling("not-run", "cancelled", "The experiment was cancelled. Run it again.")
_OUT_OF_TIME = Ruling("not-run", "timeout", "The experiment ran out of time. Raise --timeout-ms.")
_BAD_SYNTAX = Ruling("inconclusive", "does-not-load", "The mutant has a syntax error. Correct it.")


class Experimenter:
    """Making one raises InputError for what can be known before anything runs."""

    def __init__(self, workspace: Workspace, request: Request, recipe: Recipe) -> None:
        self._started = time.monotonic()
        self._workspace, self._request, self._recipe = workspace, request, recipe
        self._tests = _tests_of(workspace, request, recipe)
        self._seconds = request.run_timeout or (FLAT_SECONDS if recipe.is_flat else None)
        self._trials: dict[str, Trial] = {}
        self._baseline: Round | None = None
        self._halt: Ruling | None = None
        self.done = 0  # mutants; another thread may read it

    def run(self, progress: Progress | None, is_cancelled: Callable[[], bool]) -> Experiment:
        workspace, recipe = self._workspace, self._recipe

        def is_halted() -> bool:
            if self._halt is None and is_cancelled():
                self._halt = _CANCELLED
            elif self._seconds and time.monotonic() - self._started > self._seconds:
                self._halt = self._halt or _OUT_OF_TIME
            return self._halt is not None

        fingerprint, edits = _fingerprint(workspace), {}
        for one in recipe.mutations:
            trial = Trial(id=one.id, file=one.file, status="not-run", code=None, reason="")
            found = mutated(one, workspace, recipe.is_flat)
            if isinstance(found, Ruling):
                trial = ruled(trial, found)
            else:
                edits[one.id] = found
            self._trials[one.id] = trial
        try:
            if edits:
                with lease(workspace.store), Replica(workspace, is_halted) as replica:
                    request = replace(self._request, run_timeout=None)
                    self._try(
                        edits, replica, Bench(workspace, request, replica, progress, is_halted)
                    )
        except HaltedError:
            for trial in self._trials.values():
                if not trial.reason:
                    self._trials[trial.id] = ruled(trial, self._halt or _CANCELLED)
        except OSError as error:
            raise InputError(
                f"The workspace cannot be copied ({error}). Make room in TMPDIR, or set another."
            ) from error
        finally:
            workspace.save_stamps()
        return self._concluded(fingerprint)

    def _try(self, edits: dict[str, bytes], replica: Replica, bench: Bench) -> None:
        baseline = self._baseline = bench.settle(self._tests)
        trials = Trials(
            bench, Reach(self._workspace, bench.catalog), baseline, self._recipe.is_flat
        )
        node = self._node()
        for name, content in edits.items():
            trial = self._trials[name]
            before = self._workspace.tree.read(os.path.join(self._workspace.root, trial.file))
            if breaks_syntax(trial.file, before, content, node and node.path, replica.spare):
                self._trials[name] = ruled(trial, _BAD_SYNTAX)
            else:
                self._trials[name] = trials.run(trial, (trial.file, content))
            self.done += 1

    def _node(self) -> Tool | None:
        results = self._baseline.results.values() if self._baseline else ()
        return next((t for one in results for t in one.verdict.tools if t.name == "node"), None)

    def _concluded(self, fingerprint: str) -> Experiment:
        workspace, baseline, trials = self._workspace, self._baseline, tuple(self._trials.values())
        try:
            final = _fingerprint(workspace)
        except (InputError, OSError):
            final = None
        undecided = [trial for trial in trials if trial.status not in ("killed", "survived")]
        reason = "Every mutant was killed or survived."
        if final != fingerprint:
            reason = "A source of the checkout changed while the experiment went on. Run it again."
        elif undecided and self._halt:
            reason = self._halt.reason
        elif undecided:
            reason = f"There is no verdict on {len(undecided)} of {plural(len(trials), 'mutant')}."
        node = self._node()
        return Experiment(
            profile=self._recipe.profile,
            recipe_digest=self._recipe.digest,
            fingerprint=fingerprint,
            final_fingerprint=final,
            reason=reason,
            duration_ms=round((time.monotonic() - self._started) * 1000),
            trials=trials,
            baseline=observation_of(baseline) if baseline else None,
            baseline_checks=tuple(map(part_of, baseline.results.values())) if baseline else (),
            node=node and node.version,
            excluded=workspace.plan.excluded,
            warnings=(*workspace.plan.warnings, *workspace.warnings),
        )


def _tests_of(workspace: Workspace, request: Request, recipe: Recipe) -> set[str]:
    plan = workspace.plan
    for project in plan.problems:
        workspace.warn(f"The tests of {project.path} take no part. {project.problem}")
    tests = [a for a in chosen(plan, request) if a.task == "test" and a.skip is None]
    addresses = {action.address for action in tests if not (action.is_extra or action.late)}
    if recipe.is_flat:
        is_alone = addresses == {".#javascript.node-test"}
        manifest = parse.read_json(Files(workspace.tree), "package.json") if is_alone else None
        if not manifest or any(map(manifest.get, _DEPENDENCIES)) or any(a.env for a in tests):
            raise InputError(
                f'`profile` is "{FLAT}", which takes one project at the root that runs `node '
                f'--test`, and needs no package or variable. Set it to "{WORKSPACE}".'
            )
    if not addresses:
        problems = "".join(f" {project.problem}" for project in plan.problems)
        step = problems or " See `stillgreen plan test`."
        raise InputError(f"There is no test check to try mutants on.{step}")
    return addresses


def _fingerprint(workspace: Workspace) -> str:
    """Of every source, as it is now."""
    tree, digest = workspace.tree, sha256()
    tree.forget()
    for name in workspace.new_sources(Files(tree)).all:
        digest.update(os.fsencode(f"{name}\0{tree.content(os.path.join(workspace.root, name))}\0"))
    return digest.hexdigest()
