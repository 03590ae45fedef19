"""`[architecture]`: the project graph, as declared and as this run's checks showed it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from stillgreen.actions.architecture import shards
from stillgreen.actions.architecture.inference import learned
from stillgreen.actions.architecture.seen import seen_in
from stillgreen.actions.checks import own
from stillgreen.actions.checks.adapter import CheckKind, Context
from stillgreen.actions.model import WORKSPACE, Action
from stillgreen.cas.codec import Json
from stillgreen.graph import globs
from stillgreen.graph.model import Project
from stillgreen.graph.root import CONFIG

if TYPE_CHECKING:
    from stillgreen.actions.session import Session

VERSION = 1
ID = "architecture"
CHECKS = (CheckKind(ID, "lint", "[architecture] in stillgreen.toml"),)

verdict = own.verdict
handed_over = shards.handed_over


def actions(project: Project, context: Context) -> Iterator[Action]:
    if project.ecosystem != WORKSPACE:
        return
    from stillgreen.graph.architecture.survey import surveyed

    projects, settings = list(context.projects.values()), context.config.section(ID)
    manifests = {name for one in projects for name in one.markers} | {settings.policy or CONFIG}
    yield Action(
        id=ID,
        task="lint",
        command=own.command(
            "stillgreen.actions.architecture.answer", "stillgreen check-architecture"
        ),
        data=surveyed(projects, context.config, context.files, settings),
        concerns=tuple(sorted(map(globs.escape, manifests))),
        late=True,
    )


def bind(action: Action, session: "Session") -> Json:
    shard = session.request.shard
    is_partial = shard is not None and shard.total > 1
    return learned(action.data, seen_in(session, action.data), is_partial=is_partial)
