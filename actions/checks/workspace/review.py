"""`[quality.review]`: a review's spec and standards outcomes, as one check each."""

from collections.abc import Iterator
from dataclasses import replace

from stillgreen.actions.checks import own
from stillgreen.actions.checks.adapter import CheckKind, Context
from stillgreen.actions.model import REVIEWS, WORKSPACE, Action
from stillgreen.actions.verdict import not_run
from stillgreen.cas.facts import ABSENT
from stillgreen.graph import globs
from stillgreen.graph.model import Project

VERSION = 1
CHECKS = tuple(CheckKind(one, "quality", "[quality.review] in stillgreen.toml") for one in REVIEWS)

verdict = own.verdict


def actions(project: Project, context: Context) -> Iterator[Action]:
    if project.ecosystem != WORKSPACE:
        return
    settings = context.config.section("quality.review")
    blocked = None
    if context.files.kind(settings.file) == ABSENT:
        reason = f"There is no {settings.file}. Have a reviewer write it."
        blocked = not_run("unavailable", "review-missing", reason)
    for check, axis in REVIEWS.items():
        native = f"stillgreen quality --checks {check}"
        command = own.command("stillgreen.actions.review.outcomes", native)
        yield Action(
            id=check,
            task="quality",
            # Git's own ignore file decides what is a source, here as in `review-context`.
            command=replace(command, keyed_env=("XDG_CONFIG_HOME",)),
            blocked=blocked,
            advisory=settings.advisory,
            declared_inputs=(globs.escape(settings.file),),
            concerns=("**",),
            data={"file": settings.file, "axis": axis},
        )
