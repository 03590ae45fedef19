"""Decide which of the files that a job touched are its outputs, and which moved under it."""

import os
from collections.abc import Callable, Container
from typing import TYPE_CHECKING

from stillgreen.actions.observer.bytecode import source_of
from stillgreen.actions.observer.conclusion import Conclusion, Terms, conclude
from stillgreen.actions.observer.trace import Depth, Trace
from stillgreen.actions.outputs import Workbench
from stillgreen.actions.supervisor import claims
from stillgreen.actions.supervisor.messages import Job
from stillgreen.graph.model import INSTALLED

if TYPE_CHECKING:
    from stillgreen.graph.sources import Sources


def concluded(
    job: Job,
    trace: Trace,
    planned: frozenset[str],
    bench: Workbench,
    sources: Callable[[], "Sources"],
) -> Conclusion:
    """`sources` is called only when needed, since it loads pygit2."""
    action = job.action
    own = {*bench.before, *claims.declared_among_writes(trace, action.declared_outputs)}
    terms = Terms(
        builds=action.builds,
        planned=planned,
        made_before=frozenset(own),
        is_source=lambda name, is_folder: sources().is_source(name, is_folder),
        is_tracked=lambda name: sources().is_tracked(name),
        report=action.report and os.path.realpath(trace.places.path(action.report)),
    )
    conclusion = conclude(trace, terms)
    if not job.declaration and action.project != ".":
        conclusion.glanced = _only_asked_about(trace, action.project)
    if job.declaration and conclusion.changed_sources:
        _excuse_leftovers(conclusion, trace, terms, bench.before, sources())
    elif action.builds and not job.declaration:
        conclusion.outputs = [
            name
            for name in conclusion.outputs
            if name in own or not claims.was_only_edited(trace, name, terms.is_source)
        ]
    return conclusion


def _only_asked_about(trace: Trace, project: str) -> set[str]:
    root, own, stat = f"{trace.places.root}/", f"{trace.places.path(project)}/", Depth.STAT
    asked = {p for p, depth in trace.looked.items() if depth == stat and p.startswith(root)}
    asked.difference_update(source_of(path) for path in trace.bytecode if path.startswith(root))
    names = (path[len(root) :] for path in asked if not path.startswith(own))
    return {name for name in names if INSTALLED.isdisjoint(name.split("/"))}


def _excuse_leftovers(
    conclusion: Conclusion,
    trace: Trace,
    terms: Terms,
    made_before: Container[str],
    sources: "Sources",
) -> None:
    """Unobserved, an untracked file that came or changed may well be the check's own."""
    for name in list(conclusion.changed_sources):
        path = trace.places.path(name)
        if path in terms.planned or sources.is_tracked(name):
            continue
        if name in made_before or path not in trace.looked:
            conclusion.changed_sources.remove(name)
            conclusion.moved.append(name)
        if not terms.builds:  # so that it is known next time; a build would remove it
            inside = sources.walk(name, True) if os.path.isdir(path) else ()
            conclusion.outputs += [name, *inside]
