"""From a test runner's report to cases, and the doubts that apply to any runner's verdict."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from stillgreen.actions.checks.adapter import Context, Finished
from stillgreen.actions.checks.python import copies, installers, runs, tools
from stillgreen.actions.verdict import LOAD_ERROR, Case, Verdict
from stillgreen.cas.codec import Json
from stillgreen.graph.model import Project


def describe(
    python: tools.Interpreter, project: Project, context: Context, spanned: list[Project]
) -> Json:
    """Each workspace module that the tests may import, with the command that reinstalls it."""
    name = tools.typed(python.python, project, context)
    reached = {d.path: d for one in (project, *spanned) for d in context.with_dependencies(one)}
    command, words = installers.reinstalling(project, context, name, reached.values())
    pairs = zip(reached.values(), words, strict=True)
    return {"reinstall": command, "modules": {m: word for one, word in pairs for m in one.modules}}


def cases(finished: Finished, events: list[Json]) -> list[Case]:
    def case_of(e: Json) -> Case:
        place = best_place(finished, e["places"])
        cause = LOAD_ERROR if ["<import>", None] in e["places"] else ""
        return Case(e["name"], e["status"], *place, e["message"], e["ms"], cause)

    return [case_of(event) for event in events if event["event"] == "case"]


def best_place(
    finished: Finished, places: Sequence[Sequence[Any]]
) -> tuple[str | None, int | None]:
    """The innermost of the places that is the workspace's own code."""
    for path, line in reversed(places):
        name = finished.relative(path)
        if not os.path.isabs(name) and "<" not in name and "-packages/" not in name:
            return name, line
    return None, None


def concluded(verdict: Verdict, finished: Finished, events: list[Json]) -> Verdict:
    verdict = replace(verdict, tools=runs.tools_that_ran(finished, events))
    if reason := _only_lacks_dependencies(verdict, finished):
        return verdict.instead("unavailable", "missing-environment", reason)
    if verdict.status in ("passed", "failed"):
        imported: Iterable[str] = (p for e in events if e["event"] == "imports" for p in e["paths"])
        if reason := copies.stale_copy(finished, imported, has_failed=verdict.status == "failed"):
            return verdict.instead("inconclusive", "stale-install", reason)
    return verdict


def _only_lacks_dependencies(verdict: Verdict, finished: Finished) -> str | None:
    """One failure of another kind is enough for `failed`."""
    if verdict.status == "error":
        return runs.missing_dependency(finished, [verdict.reason])
    reasons = [runs.missing_dependency(finished, [one.message]) for one in verdict.findings]
    return reasons[0] if reasons and all(reasons) else None
