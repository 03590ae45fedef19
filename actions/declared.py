"""Declared mode: where a check cannot be observed, take all that it could well read as read."""

import os
from contextlib import suppress
from dataclasses import dataclass

from stillgreen.actions.model import Action, Plan
from stillgreen.actions.observer import bytecode
from stillgreen.actions.observer.trace import Depth, Trace
from stillgreen.cas import facts as f
from stillgreen.cas.places import join
from stillgreen.graph import globs
from stillgreen.graph.files import Files
from stillgreen.graph.model import dependencies_of, needs_by_path
from stillgreen.graph.sources import Sources

# What a version manager's shim consults outside the workspace.
SELECTORS = (
    "~/.pyenv/version",
    "~/.nodenv/version",
    "~/.tool-versions",
    "~/.config/mise/config.toml",
)


@dataclass(frozen=True, slots=True)
class Declaration:
    projects: frozenset[str]  # its own and its dependencies
    others: frozenset[str]  # the folders that unrelated projects own
    built: tuple[str, ...]  # the outputs of the actions that it needs


def declaration_of(action: Action, plan: Plan, built: tuple[str, ...]) -> Declaration:
    reached = dependencies_of(action.project, needs_by_path(plan.projects))
    if action.spans:
        reached.update(m for p in plan.projects if p.path == action.project for m in p.members)
    others = {
        folder
        for project in plan.projects
        if project.path not in reached
        for folder in (project.owns if project.owns is not None else [project.path])
    }
    return Declaration(frozenset(reached), frozenset(others), built)


def declare(trace: Trace, action: Action, declaration: Declaration, sources: Sources) -> None:
    """Enter the action's presumed inputs into the trace, as if it had been seen to read them."""
    files = sources.files
    skip = declaration.others | declaration.projects
    for start in sorted({".", *declaration.projects}):
        is_visible = start == "." or sources.is_source(start, True)
        for path in sources.walk(start, is_visible, skip):
            files.content(path)
        for name in files.entries(start):
            if name.startswith(".env"):
                files.content(join(start, name))
    # Naming the files spares the walk, after which a new file anywhere would count.
    exact = [one[1:] for one in action.concerns if one.startswith("/")]
    if len(exact) == len(action.concerns) and all(
        one in action.declared_inputs or not globs.is_glob(one) for one in exact
    ):
        for pattern in exact:
            _read_pattern(files, pattern)
    else:
        for path in sources.walk(".", True):
            if globs.covered(action.concerns, path):
                files.content(path)
    for name in (*declaration.built, *SELECTORS):
        files.content(files.places.path(name))
    for pattern in map(files.places.local, action.declared_inputs):
        _read_pattern(files, pattern)
    for question in files.facts:
        path = files.places.path(question[1:])
        if question[0] == f.LISTING:
            trace.list(path)
            if files.places.contains(path):
                _purge_bytecode(f"{path}/__pycache__")
        else:
            trace.look(path, Depth.STAT if question[0] == f.CONTENT else Depth.KIND)
    trace.outside.clear()


def declare_outputs(trace: Trace, action: Action) -> None:
    """Called once the action has run."""
    trace.tree.forget()
    files = Files(trace.tree)
    for pattern in action.declared_outputs:
        for name in _matching(files, pattern):
            path = files.places.path(name)
            if files.places.contains(path) and os.path.lexists(path):
                trace.assume_written(path)


def _matching(files: Files, pattern: str) -> list[str]:
    """A folder stands for all that it holds."""
    found = globs.expand(files, "/" if pattern.startswith("/") else ".", pattern)
    for path in found:  # the list grows as folders are opened
        if os.path.isdir(full := os.path.join(files.root, path)) and not os.path.islink(full):
            found += [join(path, name) for name in files.entries(path)]
    return sorted(set(found))


def _read_pattern(files: Files, pattern: str) -> None:
    if pattern.endswith("/"):  # only the names in it, as for site-packages
        files.entries(pattern)
        return
    for path in _matching(files, pattern):
        files.content(path)


def _purge_bytecode(folder: str) -> None:
    """Unobserved, Python cannot be told that stale bytecode is absent, so we make it so."""
    with suppress(OSError):
        for path in (f"{folder}/{name}" for name in os.listdir(folder)):
            if (source := bytecode.source_of(path)) and bytecode.may_be_stale(path, source):
                os.unlink(path)
