"""Each check of an external adapter as one action."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace

from stillgreen.actions.checks.adapter import CheckKind, Context
from stillgreen.actions.checks.external.evidence import verdict
from stillgreen.actions.model import SCRATCH, Action, Command, Task
from stillgreen.actions.verdict import not_run
from stillgreen.cas.places import parent_of
from stillgreen.graph import globs
from stillgreen.graph.checktrail import inventory
from stillgreen.graph.external.bundle import Bundle, Check
from stillgreen.graph.model import Owners, Project
from stillgreen.graph.root import CONFIG
from stillgreen.graph.search import PLAIN

__all__ = ["CHECKS", "COPY", "REQUEST", "VERSION", "actions", "kind_of", "verdict"]

VERSION = 1
CHECKS: tuple[CheckKind, ...] = ()

COPY, REQUEST = "adapter", "request.json"  # in SCRATCH, so that neither is an input
_FLAGS = {"node": (), "python3": ("-I", "-B"), "php": ("-n",)}


def kind_of(check: Check) -> CheckKind:
    task: Task = "test" if check.kind == "test" else "lint"
    return CheckKind(check.id, task, check.description)


def actions(project: Project, context: Context) -> Iterator[Action]:
    (bundle,) = (one for one in context.config.adapters if one.id == project.ecosystem)
    for check in bundle.checks:
        action = Action(
            id=check.id,
            task=kind_of(check).task,
            scope=tuple(_scope(check, project, context)),
            external=bundle.identity,
            data={"kind": check.kind, "failOn": check.fail_on},
        )
        if action.scope:
            yield _with_command(action, bundle, project, context)
            continue
        wanted = ", ".join([*(f"*{end}" for end in check.extensions), *check.names])
        reason = f"It has no file to check here ({wanted}). Add one, or set `skip` in {CONFIG}."
        yield replace(action, blocked=not_run("unavailable", "empty-scope", reason))


def _scope(check: Check, project: Project, context: Context) -> Iterator[str]:
    if __name__ not in context.memo:
        projects = context.projects.values()
        context.memo[__name__] = Owners(one for one in projects if one.ecosystem != PLAIN)
    owners: Owners = context.memo[__name__]
    names = (f"(?:^|/){re.escape(name)}" for name in check.names)
    ends = "|".join([*map(re.escape, check.extensions), *names])
    for path in project.files.like(rf"(?:{ends})\Z"):
        is_own = owners.nearest(parent_of(path)) == project.path
        is_wanted = is_own and not inventory.is_left_out(path.removeprefix(f"{project.path}/"))
        if is_wanted and not context.files.is_link(path):
            yield path


def _with_command(action: Action, bundle: Bundle, project: Project, context: Context) -> Action:
    start: tuple[str, ...] = ()
    if bundle.runtime in _FLAGS:
        program = context.files.which(bundle.runtime)
        if program is None:
            reason = f"{bundle.id} needs {bundle.runtime}, which is not on PATH. Install it."
            return replace(action, blocked=not_run("unavailable", "missing-tool", reason))
        start = (program, *_FLAGS[bundle.runtime])
    # Only the engine can write its request, so only the engine can run it again.
    address = f"{globs.escape(project.path)}#{action.id}"
    again = ["stillgreen", "run", address, "--no-cache", "--adapter", str(bundle.pin)]
    command = Command(
        argv=(*start, f"{SCRATCH}/{COPY}/{bundle.entry}", f"{SCRATCH}/{REQUEST}"),
        native=shlex.join(again),
        native_separator=" --",
        env={"NODE_OPTIONS": ""},  # it could preload code that no digest covers
        pin=str(bundle.pin),
    )
    # A listed project's scope may hold files that Git ignores, which declared mode passes over.
    unseen = action.scope if project.path in context.config.listed else ()
    inputs = tuple(map(globs.escape, (*start[:1], *unseen)))
    return replace(action, command=command, declared_inputs=inputs)
