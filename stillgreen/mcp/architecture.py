"""A dependency graph, held to an architecture policy."""

from typing import TYPE_CHECKING

from stillgreen.cas.codec import Json
from stillgreen.cas.errors import InputError
from stillgreen.mcp.arguments import ARGUMENTS, taking
from stillgreen.mcp.bounds import bounded, clipped, page
from stillgreen.mcp.desk import Desk
from stillgreen.mcp.errors import WITHHELD, Refusal, unfit
from stillgreen.mcp.questions import inside
from stillgreen.mcp.runs import SUMMARY_HINT

if TYPE_CHECKING:
    from stillgreen.reports.architecture import Answer

MOST_MEMBERS = 50
_FILES = {
    "input": "A `dependency-graph` file, relative to the root. Default: the workspace's own graph.",
    "policy": "An `architecture-policy` file, likewise. Default: the table in stillgreen.toml.",
}
TAKES = taking(
    "offset",
    required=None,
    **{name: ARGUMENTS["path"] | {"description": text} for name, text in _FILES.items()},
)


def validation(desk: Desk, asked: Json) -> Json:
    from stillgreen.reports.architecture import architecture_document, violation_document

    answer = _answer(desk, asked)
    found, summary = answer.judgement, architecture_document(answer, detailed=False)
    if not desk.detailed:
        return bounded(summary | {"hint": None if found.outcome == "passed" else SUMMARY_HINT})
    whole = architecture_document(answer, detailed=True)
    # Lists are cut, so what needs attention comes first.
    lists = {
        "projects": sorted(whole["projects"], key=lambda one: one["status"] == "verified"),
        "dependencies": sorted(whole["dependencies"], key=lambda one: one["status"] == "allowed"),
        "cycles": [list(map(clipped, group[:MOST_MEMBERS])) for group in found.cycles],
        "warnings": answer.warnings,
    }
    offset = int(asked.get("offset", 0))
    return bounded(summary | lists) | page(
        "violations", found.violations, violation_document, offset
    )


def _answer(desk: Desk, asked: Json) -> "Answer":
    from stillgreen.api.architecture import of_supplied, of_workspace

    for field in _FILES.keys() & asked.keys():
        inside(desk.root, asked[field], field)
    if "input" in asked and "policy" not in asked:
        raise Refusal("`policy` is required with `input`. Name an `architecture-policy` file.")
    try:
        if "input" in asked:
            return of_supplied(desk.root, asked["input"], asked["policy"], "`{}`")
        with desk.looking({}) as session:
            return of_workspace(session, asked.get("policy"), "`{}`")
    except InputError as error:
        for name in _FILES.keys() & asked.keys():
            if str(error).startswith(f"`{name}`"):
                raise unfit(
                    error, asked, name, "a valid file of its kind", desk.detailed
                ) from error
        cause = f"The workspace has no valid architecture policy. Give `policy`. {WITHHELD}"
        raise Refusal(clipped(str(error)) if desk.detailed else cause) from error
