"""`quality.coverage`: one project's figures, held to its gates. See actions.checks.own."""

from collections.abc import Iterator

from stillgreen.actions.quality.coverage import code
from stillgreen.actions.quality.coverage.evidence import (
    BadEvidenceError,
    Gathered,
    gathered,
    settings_of,
    some,
)
from stillgreen.actions.quality.coverage.model import Share, summed
from stillgreen.actions.verdict import Finding, Status, Verdict, not_run, plural
from stillgreen.cas.codec import Json

MOST_LISTED = 1000
OMITTED = "This production source is not in the coverage report, so it counts in no figure."
INCLUDE_THEM = "Have the tests load them, or list them under `exclude` in [quality.coverage]."

Objection = tuple[Status, str, str]


def check(root: str, data: Json) -> Verdict:
    try:
        return _judged(gathered(root, data), data)
    except BadEvidenceError as error:
        return not_run("inconclusive", *error.args)


def _judged(found: Gathered, data: Json) -> Verdict:
    measured = [path for path in found.sources.selected if path in found.files]
    if not any(found.files[path]["lines"][1] for path in measured):
        return _nothing_measured(found)
    lines = summed(one["lines"] for one in found.files.values())
    branches: Share | None = summed(one["branches"] for one in found.files.values())
    if found.lacks_branches or not (found.sees_branches or (branches and branches.total)):
        branches = None
    omitted = found.omitted()
    noun = "statements" if all(path.endswith(".go") for path in found.files) else "lines"
    said = [lines.said(noun), *([branches.said("branches")] if branches and branches.total else [])]
    summary = f"Covered: {', '.join(said)}."
    if omitted:
        summary += f" Not in the report: {plural(len(omitted), 'source')} ({some(omitted)})."
    figures = lines.figures("lines") | {"omittedFiles": len(omitted)}
    figures |= (
        branches.figures("branches") if branches else dict.fromkeys(Share().figures("branches"))
    )
    verdict = Verdict(
        status="passed",
        reason=summary,
        tools=found.tools,
        findings=tuple(
            Finding("coverage-omitted", OMITTED, path, level="warning")
            for path in omitted[:MOST_LISTED]
        ),
        details={
            "figures": figures,
            "scope": found.sources.scope(measured),
            "settings": settings_of(data),
            "files": {
                path: {"lines": one["lines"], "branches": one["branches"]}
                for path, one in sorted(found.files.items())
            },
            "omitted": omitted[:MOST_LISTED],
            "unplaced": found.unplaced[:MOST_LISTED],
        },
    )
    objections = sorted(_objections(found, data, lines, branches, omitted))  # a failure is first
    if not objections:
        return verdict
    status, code_, _ = objections[0]
    why = dict.fromkeys(text for kind, _, text in objections if kind == status)
    return verdict.instead(status, code_, " ".join([summary, *why]))


def _objections(
    found: Gathered, data: Json, lines: Share, branches: Share | None, omitted: list[str]
) -> Iterator[Objection]:
    unknown = f"With those, the gate is not shown to be met. {INCLUDE_THEM}"
    if (least := data["lines"]) is not None:
        # At worst, every line of a file that is left out can run, and none did.
        worst = lines.total + sum(code.line_count(found.read(path)) for path in omitted)
        if not lines.meets(least):
            yield _shortfall("lines", least)
        elif not Share(lines.covered, worst).meets(least):
            yield "inconclusive", "coverage-incomplete", unknown
    if (least := data["branches"]) is not None:
        if branches is None:
            step = (
                "Switch them on in its tool (`branch = true` for coverage.py), or drop that gate."
            )
            if found.lacks_branches:
                step = "It counts more than it lists: have its tool write LCOV."
            yield "inconclusive", "coverage-unmeasured", f"The report lacks branches. {step}"
        elif not branches.meets(least):
            yield _shortfall("branches", least)
        elif omitted and least:  # nothing bounds their branches
            yield "inconclusive", "coverage-incomplete", unknown


def _shortfall(gate: str, least: float) -> Objection:
    return "failed", "coverage-too-low", f"`{gate}` asks for {least:.10g}%. Add tests."


def _nothing_measured(found: Gathered) -> Verdict:
    reason = "The report holds no line of this project's production sources. "
    if found.unplaced:
        reason += f"It names {some(found.unplaced)}, which could not be found. "
    step = "See that the tests load them from the checkout, and that the tool measures them."
    return not_run("inconclusive", "nothing-measured", reason + step)
