"""Strict Ruff: each Python file is checked, and by at least one rule."""

import os
import re
from dataclasses import replace

from stillgreen.actions.checks.adapter import Context, Finished
from stillgreen.actions.checks.python import ruff, settings
from stillgreen.actions.checks.python.strict import ruff_rules, scope
from stillgreen.actions.model import REPORTS, SCRATCH, Action
from stillgreen.actions.verdict import Verdict, held_to
from stillgreen.cas.places import join, parent_of
from stillgreen.graph.model import Project, folders_up

SCRIPT = "stillgreen_strict_ruff.sh"
OPTIONS = ["--force-exclude"]  # so that an exclusion shows as a gap, whatever the settings say

_CHECKED = re.compile(r"(?m)\] Checking: (.*)$")
_UNREAD = re.compile(r"(?m)Failed to (?:lint|parse) (.*?):(?:\d+:\d+:)? ")


def action_of(project: Project, context: Context) -> Action:
    action = Action(id=ruff.ID, task="lint", scope=scope.planned(project, scope.SOURCES))
    if not action.scope:
        return scope.empty(action, scope.SOURCES)
    found = settings.nearest(project, context, ruff.SOURCES)
    action = ruff.with_command(action, project, context, found, OPTIONS)
    if action.blocked:
        return action
    # Ruff shows the settings of one file at a time, so one stands for all that share them.
    folders = {parent_of(path) for path in action.scope}
    homes = {folder: _home_of(folder, project, context) for folder in folders}
    samples = {homes[parent_of(path)]: path for path in action.scope}
    names = scope.arguments(action.scope, project)
    lists = (*names, "--", *scope.arguments(list(samples.values()), project), "--")
    command = replace(
        action.command,
        argv=("/bin/sh", f"{SCRATCH}/{SCRIPT}", action.data["ruff"], SCRATCH, REPORTS, *lists),
        native=f"{action.command.native} {scope.typed(names, scope.SOURCES)}",
        support=(*action.command.support, f"python/{SCRIPT}"),
    )
    return replace(action, command=command, data=action.data | {"homes": [*samples]})


def _home_of(folder: str, project: Project, context: Context) -> str:
    """The nearest folder that may hold settings."""
    return next(
        one
        for one in folders_up(folder)
        if one == project.path
        or any(context.files.is_file(join(one, name)) for name, _ in ruff.SOURCES)
    )


def judged(finished: Finished, verdict: Verdict) -> Verdict:
    return held_to(scope.with_errors_failing(verdict), lambda one: _with_gaps(finished, one))


def _with_gaps(finished: Finished, verdict: Verdict) -> Verdict:
    files, log = finished.action.scope, os.fsdecode(finished.reports.get("verbose.log", b""))
    checked = {*map(finished.relative, _CHECKED.findall(log))}
    verdict = scope.with_gap(
        verdict,
        [path for path in files if path not in checked],
        "Ruff did not check {}. Stop excluding it in Ruff's settings.",
    )
    verdict = scope.with_gap(
        verdict,
        sorted({*map(finished.relative, _UNREAD.findall(log))}.intersection(files)),
        "Ruff could not read {}. Save it as UTF-8, with valid syntax.",
    )
    if verdict.status != "passed":
        return verdict
    rules = {
        home: ruff_rules.parsed(os.fsdecode(finished.reports.get(f"settings-{number}", b"")))
        for number, home in enumerate(finished.action.data["homes"])
    }
    unknown, bare = [], []
    for path in files:
        found = next(rules[folder] for folder in folders_up(parent_of(path)) if folder in rules)
        if found is None:
            unknown.append(path)
        elif not found.left_for(join(finished.files.root, path)):
            bare.append(path)
    step = "Ruff did not show its rules for {}. Try `ruff check --show-settings` on it."
    verdict = scope.with_gap(verdict, unknown, step, "unreadable-report")
    step = "No Ruff rule is left for {}. Select one, or narrow `per-file-ignores`."
    return scope.with_gap(verdict, bare, step)
