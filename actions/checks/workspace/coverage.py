"""`[quality.coverage]`: two gates for each project, and the run that measures for both."""

import shlex
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from stillgreen.actions.checks import own
from stillgreen.actions.checks.adapter import CheckKind, Context, Finished
from stillgreen.actions.model import WORKSPACE, Action
from stillgreen.actions.quality.coverage import binding
from stillgreen.actions.verdict import Verdict, not_run
from stillgreen.cas.codec import Json
from stillgreen.cas.places import join
from stillgreen.graph import globs
from stillgreen.graph.model import Project

if TYPE_CHECKING:
    from stillgreen.actions.session import Session

VERSION = 1
ID, CHANGED = "quality.coverage", "quality.changed-coverage"
CHECKS = (
    CheckKind(ID, "quality", "[quality.coverage] in stillgreen.toml"),
    CheckKind(CHANGED, "quality", "[quality.coverage] in stillgreen.toml; it needs --base"),
    *(
        CheckKind(f"{ID}.{one}", "quality", "it measures for `quality.coverage`")
        for one in ("go", "javascript", "python")
    ),
)
NO_SOURCES = not_run(
    "unavailable",
    "empty-scope",
    "No project has a production source. Look at `include` and `exclude` in [quality.coverage].",
)


def actions(project: Project, context: Context) -> Iterator[Action]:
    from stillgreen.actions.quality.coverage.survey import survey_of

    survey, table = survey_of(context), context.config.section(ID)
    settings = table.of(project.path)
    if project.ecosystem == WORKSPACE:
        if not survey.sources:
            yield Action(id=ID, task="quality", blocked=NO_SOURCES, advisory=settings.advisory)
        return
    if run := survey.own_run(project):
        yield replace(run, advisory=settings.advisory)
    if not survey.hosts(project):
        return
    runs, obstacle = survey.runs_for(project.path)
    # A report is looked for from the project's folder, and from the root.
    near = (join(globs.escape(project.path), pattern) for pattern in settings.reports)
    data = {
        "project": project.path,
        "members": survey.members(project.path),
        "sources": survey.sources[project.path].to_json(),
        "include": settings.include,
        "exclude": settings.exclude,
        "named": settings.reports,
        "patterns": list(dict.fromkeys([*near, *settings.reports])),
        "measuredBy": [run.address for run in runs],
        "commands": [[run.data["tests"], survey.arguments(run)] for run in runs],
    }
    gates = {"lines": settings.lines, "branches": settings.branches}
    yield replace(_gate(ID, "gate", data | gates, settings.advisory), blocked=obstacle)
    # What keeps a project from being measured matters here only once one of its lines changes.
    changed = {"changedLines": settings.changed_lines, "obstacle": obstacle and obstacle.to_json()}
    yield _gate(CHANGED, "changed", data | changed, settings.advisory)


def _gate(check: str, module: str, data: Json, advisory: bool) -> Action:
    # Unlike `run`, this finds the check without a table in stillgreen.toml too.
    native = shlex.join(["stillgreen", "quality", "--checks", f"{data['project']}#{check}"])
    return Action(
        id=check,
        task="quality",
        command=own.command(f"stillgreen.actions.quality.coverage.{module}", native),
        data=data,
        late=True,
        derived=True,
        advisory=advisory,
    )


def bind(action: Action, session: "Session") -> Json:
    return (binding.changed if action.id == CHANGED else binding.measured)(action, session)


def verdict(finished: Finished) -> Verdict:
    if finished.action.derived:
        return own.verdict(finished)
    from stillgreen.actions.quality.coverage import runs

    return runs.verdict(finished)
