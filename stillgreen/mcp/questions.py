"""The answers about the workspace as it is now. Nothing of the project's is executed."""

import os
from collections import Counter
from dataclasses import replace

from stillgreen.actions.forecast import Forecast, outlook_of
from stillgreen.cas.codec import Json
from stillgreen.cas.places import is_under
from stillgreen.evidence.explanation import explanation_of
from stillgreen.evidence.model import CheckStatus, Standing
from stillgreen.evidence.readers import Reader, readership_of
from stillgreen.evidence.standing import standing_of
from stillgreen.evidence.standing_document import why_document
from stillgreen.graph.model import Project
from stillgreen.mcp.bounds import PAGE_BYTES, bounded, checks_page, page
from stillgreen.mcp.desk import Desk
from stillgreen.mcp.errors import Refusal
from stillgreen.mcp.runs import SUMMARY_HINT
from stillgreen.reports.document import HEADER, selection_document
from stillgreen.reports.plan_document import check_summary, plan_document, shown_projects

_DECISIONS = {"unavailable": 0, "run": 1}
_STATES = {"failed": 0, "stale": 1, "never-run": 2, "not-reusable": 3}
_BRIEF = ("address", "id", "state", "flaky", "advisory", "reasons", "changes", "changeCounts")


def plan(desk: Desk, asked: Json) -> Json:
    with desk.looking(asked) as session:
        outlook = outlook_of(session)

    def show(forecast: Forecast) -> Json:
        action, summary = forecast.action, check_summary(forecast)
        if not desk.detailed:
            return summary
        return summary | {
            "address": action.address,
            "project": action.project,
            "reason": " ".join(forecast.reasons),
            "reproduce": action.command.native,
        }

    rest = replace(outlook, forecasts=())
    bare, head = plan_document(rest, desk.detailed), plan_document(rest, detailed=False)
    head |= {"decisions": dict(Counter(one.decision for one in outlook.forecasts))}
    head |= {name: bare.get(name) for name in ("reason", "unchecked", "problems", "warnings")}
    head["hint"] = SUMMARY_HINT if "hint" in bare else None
    answer = {"adapters": head.pop("adapters")} | bounded(head)  # whole, and there even if empty
    answer |= checks_page(outlook.forecasts, lambda f: _DECISIONS.get(f.decision), show, asked)
    if desk.detailed:
        planned = {one.action.project for one in outlook.forecasts}
        is_narrowed = "checks" in asked or "projects" in asked
        projects = [p for p in shown_projects(outlook.plan) if p.path in planned or not is_narrowed]
        start = int(asked.get("projectOffset", 0))
        listed = page("projects", projects, _project, start, PAGE_BYTES // 2)
        answer["projects"] = listed["projects"]
        if "nextOffset" in listed:
            answer["nextProjectOffset"] = listed["nextOffset"]
    return answer


def _project(project: Project) -> Json:
    return {
        "path": project.path,
        "name": project.name,
        "adapter": project.ecosystem,
        "dependencies": project.needs,
    }


def status(desk: Desk, asked: Json) -> Json:
    if "revision" in asked and "base" in asked:
        raise Refusal("`base` is about the working tree. Leave it out, or `revision`.")
    with desk.looking(asked) as session:
        commit = None
        if "revision" in asked:
            from stillgreen.evidence.revision import turn_to

            commit = turn_to(session.workspace, asked["revision"])
        standing = standing_of(session, commit)[0]

    def show(check: CheckStatus) -> Json:
        whole = _explained(standing, check, desk.detailed)
        return {name: whole.get(name) for name in _BRIEF}

    answer = HEADER | {"outcome": standing.outcome} | _head(standing, desk.detailed)
    return answer | checks_page(standing.checks, _rank, show, asked)


def why(desk: Desk, asked: Json) -> Json:
    with desk.looking(asked) as session:
        standing = explanation_of(session)
    checks = checks_page(
        standing.checks, _rank, lambda check: _explained(standing, check, desk.detailed), asked
    )
    return HEADER | _head(standing, desk.detailed) | checks


def _rank(check: CheckStatus) -> int | None:
    return _STATES.get(check.state)


def _explained(standing: Standing, check: CheckStatus, detailed: bool) -> Json:
    alone = replace(standing, checks=(check,), selection=None)
    document: Json = why_document(alone, detailed)["checks"][0]
    return document


def _head(standing: Standing, detailed: bool) -> Json:
    head: Json = {
        "reason": standing.gap,
        "commit": standing.commit,
        "sourceError": bool(standing.problems),
        "states": dict(Counter(check.state for check in standing.checks)),
        "uncheckedCount": len(standing.unchecked),
        "selection": standing.selection and selection_document(standing.selection, False),
    }
    if detailed:
        head |= {"problems": standing.problems, "warnings": standing.warnings}
    elif standing.outcome in ("failed", "incomplete") or standing.warnings:
        head["hint"] = SUMMARY_HINT
    return bounded(head)


def impact(desk: Desk, asked: Json) -> Json:
    path = inside(desk.root, asked["path"], "path")
    with desk.looking(asked) as session:
        found = readership_of(session, path)

    def show(reader: Reader) -> Json:
        summary = {"id": reader.id, "use": reader.uses[0].use, "basis": reader.basis}
        changed = any(touch.changed for touch in reader.uses)
        return (
            summary | {"address": reader.address, "changed": changed} if desk.detailed else summary
        )

    head: Json = {"checkCount": len(found.readers), "unknownCount": len(found.unknown)}
    if desk.detailed:
        head |= {"path": found.path, "kind": found.kind}
        head |= {"unknown": found.unknown, "warnings": found.warnings}
    else:
        head["hint"] = SUMMARY_HINT
    return HEADER | bounded(head) | page("checks", found.readers, show, int(asked.get("offset", 0)))


def inside(root: str, given: str, field: str) -> str:
    """The absolute path, if neither it nor any link along it leads out of the root."""
    path = step = os.path.normpath(os.path.join(root, given))
    while step != root:
        if not (is_under(step, root) and is_under(os.path.realpath(step), root)):
            raise Refusal(f"`{field}` leads out of the workspace. Give a path below its root.")
        step = os.path.dirname(step)
    return path
