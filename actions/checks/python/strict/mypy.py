"""Strict mypy: each Python file is a source, with its errors on and its untyped bodies checked."""

import os
import re
from dataclasses import replace

from stillgreen.actions.checks.adapter import Context, Finished
from stillgreen.actions.checks.python import mypy, runs, settings
from stillgreen.actions.checks.python.strict import scope
from stillgreen.actions.model import SCRATCH, Action
from stillgreen.actions.verdict import Verdict, held_to
from stillgreen.graph.model import Project

RUNNER = "stillgreen_strict_mypy.py"
OPTIONS = ("--check-untyped-defs", "--warn-unused-ignores")

_COUNT = re.compile(r"(?m)^Success: no issues found in (\d+) source files?$")


def action_of(project: Project, context: Context) -> Action:
    files = scope.planned(project, scope.SOURCES)
    action = Action(id=mypy.ID, task="typecheck", scope=files)
    if not files:
        return scope.empty(action, scope.SOURCES)
    found = settings.nearest(project, context, mypy.SOURCES)
    if found and found.problem:
        return replace(action, blocked=found.problem)
    # An empty name keeps mypy from the user's own settings.
    config = f"--config-file={os.path.relpath(found.path, project.path) if found else ''}"
    action = mypy.with_command(action, project, context, found, [config, *OPTIONS])
    if action.blocked:
        return action
    command, names = action.command, scope.arguments(files, project)
    command = replace(
        command,
        argv=(command.argv[0], f"{SCRATCH}/{RUNNER}", "--no-fast-exit", *command.argv[2:], *names),
        native=f"{command.native} {scope.typed(names, scope.SOURCES)}",
        support=(*command.support, f"python/{RUNNER}"),
    )
    return replace(action, command=command)


def judged(finished: Finished, verdict: Verdict) -> Verdict:
    return held_to(scope.with_errors_failing(verdict), lambda one: _with_gaps(finished, one))


def _with_gaps(finished: Finished, verdict: Verdict) -> Verdict:
    ends = [event for event in finished.events(runs.REPORT) if event["event"] == "sources"]
    counts = [int(count) for count in _COUNT.findall(finished.stdout)]
    if not ends:
        reason = "mypy stopped before it had checked its sources. Look for a plug-in that exits."
        return verdict.instead("inconclusive", "report-cut-off", reason)
    sources = {finished.relative(path): off for path, off in ends[0]["sources"].items()}
    files = finished.action.scope
    if sources.keys() != set(files) or counts not in ([], [len(files)]):  # JSON has no summary
        reason = (
            f"mypy checked {counts[-1] if counts else len(sources)} source files, and not the "
            f"{len(files)} that were planned. Remove the arguments that choose its files."
        )
        return verdict.instead("inconclusive", scope.GAP, reason)
    cause = next(filter(None, sources.values()), None)
    return scope.with_gap(
        verdict,
        [path for path in files if cause and sources[path] == cause],
        f"mypy does not fully check {{}}, because of {cause}. Remove that.",
        "checking-off",
    )
