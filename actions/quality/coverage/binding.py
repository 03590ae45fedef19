"""What a gate takes from the run: the results that it needs, and the lines that changed."""

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from stillgreen.actions import outputs
from stillgreen.actions.checks.adapter import answered
from stillgreen.actions.model import Action
from stillgreen.actions.results import Result
from stillgreen.actions.verdict import Verdict, not_run
from stillgreen.cas import facts as f
from stillgreen.cas.codec import Json
from stillgreen.cas.errors import InputError
from stillgreen.graph import globs

if TYPE_CHECKING:
    from stillgreen.actions.session import Session
    from stillgreen.graph.changed_lines import ChangedLines
    from stillgreen.graph.git import Git

NO_BASE = "Changed lines are judged only with --base. Pass it, as in `--base origin/main`."
UNCHANGED = not_run(
    "unaffected", "unaffected", "No production source has a new line, so there is no figure."
)


def measured(action: Action, session: "Session") -> Json:
    runs: list[Json] = []
    reports: Json = {}
    for result in _needed(action, session):
        if isinstance(result, Verdict):
            return answered(result)
        if action.data["patterns"]:
            if result.action.split:
                reason = f"{result.address} is split, so its report is of one part. Drop `split`."
                return answered(not_run("inconclusive", "coverage-incomplete", reason))
            reports |= _reports_of(result, action.data["patterns"], session)
        elif result.address in action.data["measuredBy"]:
            details = (evidence := result.evidence) and evidence.details
            if not details:
                reason = "Its measurement is no longer in the cache. Run it with --no-cache."
                return answered(not_run("inconclusive", "report-missing", reason))
            runs.append(details | {"tools": [tool[:2] for tool in result.verdict.tools]})
    if not (runs or reports):
        reason = (
            f"Nothing that it needs wrote {' or '.join(action.data['named'])}, and a report that "
            "was already there is no evidence. In [quality.coverage], name its writer in `needs`."
        )
        return answered(not_run("inconclusive", "report-missing", reason))
    return {"runs": runs, "reports": reports}


def changed(action: Action, session: "Session") -> Json:
    request = session.request
    if request.base is None:
        names = {pattern.rpartition("#")[2] for pattern in request.checks}
        is_all_there_is = names == {action.id}
        return answered(
            not_run("unavailable" if is_all_there_is else "skipped", "no-base", NO_BASE)
        )
    try:
        lines = _changed_lines(session.workspace.sources.git, request.base, session.run_id)
        paths = lines.paths.intersection(action.data["sources"]["selected"])
        spans = {path: found for path in sorted(paths) if (found := lines.of(path))}
    except InputError as error:
        return answered(not_run("inconclusive", "no-base", f"What changed is unknown. {error}"))
    if not spans:
        return answered(UNCHANGED)
    if action.data["obstacle"]:
        return answered(Verdict.from_json(action.data["obstacle"]))
    taken = measured(action, session)
    for run in taken.get("runs", ()):
        run["files"] = {path: one for path, one in run["files"].items() if path in spans}
    native = f"{action.command.native} --base {lines.base[:12]}"
    return taken | {"changed": spans, "base": lines.base, "native": native}


@lru_cache(maxsize=1)
def _changed_lines(git: "Git", revision: str, run_id: str) -> "ChangedLines":
    """Once for all the projects of a run."""
    from stillgreen.graph.changed_lines import ChangedLines

    return ChangedLines(git, revision)


def _needed(action: Action, session: "Session") -> Iterator[Result | Verdict]:
    """Each as a pass, or else what the gate comes to for the lack of one."""
    for address in action.data["measuredBy"]:
        result = session.results.get(address) or _from_the_cache(address, session)
        if result is None or result.status == "unaffected":
            yield not_run("inconclusive", "needs-failed", f"It needs {address}, which has not run.")
        elif result.status == "passed":
            yield result
        elif result.status == "unavailable":
            yield not_run("unavailable", result.verdict.code or "", result.verdict.reason)
        elif result.action.skip is None or not action.data["patterns"]:
            reason = f"There is no figure, as {address} did not pass. {result.verdict.reason}"
            yield not_run("inconclusive", "needs-failed", reason)


def _from_the_cache(address: str, session: "Session") -> Result | None:
    """For a forecast, and for a watch that settles only some actions."""
    action = next(one for one in session.workspace.plan.actions if one.address == address)
    if obstacle := session.obstacle(action):
        return Result(action=action, verdict=obstacle)
    if (hit := session.find(action)[1].hit) is None:
        return None
    store = session.workspace.store
    return Result(action=action, verdict=hit.record.verdict, record=hit.record, store=store)


def _reports_of(result: Result, patterns: list[str], session: "Session") -> Json:
    """Those of its outputs that are reports, and are still as it wrote them."""
    tree, store = session.workspace.tree, session.workspace.store
    made = outputs.load_or_none(result.record.outputs if result.record else None, store)
    return {
        one.name: {"content": one.content, "project": result.action.project}
        for one in made
        if f.is_file(one.content) and globs.matches_any(patterns, one.name)
        if tree.content(tree.places.path(one.name)) == one.content
    }
