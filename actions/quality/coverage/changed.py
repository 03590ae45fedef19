"""`quality.changed-coverage`: the lines that are new since the base. See actions.checks.own."""

from collections.abc import Iterator
from itertools import islice

from stillgreen.actions.quality.coverage.evidence import (
    BadEvidenceError,
    Gathered,
    gathered,
    settings_of,
    some,
)
from stillgreen.actions.quality.coverage.gate import INCLUDE_THEM, MOST_LISTED, OMITTED
from stillgreen.actions.quality.coverage.model import Share, Spans, lines_in, spans_of, summed
from stillgreen.actions.verdict import Finding, Verdict, not_run, plural
from stillgreen.cas.codec import Json

NOTHING = not_run(
    "unaffected", "unaffected", "No line that can be measured has changed, so there is no figure."
)


def check(root: str, data: Json) -> Verdict:
    try:
        return _judged(gathered(root, data, data["changed"]), data)
    except BadEvidenceError as error:
        return not_run("inconclusive", *error.args)


def _judged(found: Gathered, data: Json) -> Verdict:
    changed = {path: _ran(one, data["changed"][path]) for path, one in sorted(found.files.items())}
    share = summed((sum(ran.values()), len(ran)) for ran in changed.values())
    omitted, least = found.omitted(), data["changedLines"]
    if not (share.total or omitted):
        return NOTHING
    is_short = least is not None and not share.meets(least)
    findings = [Finding("coverage-omitted", OMITTED, path, level="warning") for path in omitted]
    findings += (
        one if is_short else one._replace(level="warning")
        for path, ran in changed.items()
        for one in _uncovered(path, ran)
    )
    said = [f"Covered: {share.said('changed lines')}."] if share.total else []
    if omitted:
        said += [f"Not in the report: {plural(len(omitted), 'changed source')} ({some(omitted)})."]
    verdict = Verdict(
        status="passed",
        reason=" ".join(said),
        tools=found.tools,
        findings=tuple(islice(findings, MOST_LISTED)),
        details={
            "figures": share.figures("changedLines") | {"omittedFiles": len(omitted)},
            "scope": found.sources.scope(changed),
            "settings": settings_of(data) | {"base": data["base"]},
            "files": {
                path: {
                    "lines": list(Share(sum(ran.values()), len(ran))),
                    "missed": spans_of(line for line in ran if not ran[line]),
                }
                for path, ran in changed.items()
            },
            "omitted": omitted[:MOST_LISTED],
        },
    )
    if is_short:
        reason = f"{verdict.reason} `changed-lines` asks for {least:.10g}%. Add tests."
        return verdict.instead("failed", "coverage-too-low", reason)
    if omitted:
        reason = f"{verdict.reason} {INCLUDE_THEM}"
        return verdict.instead("inconclusive", "coverage-incomplete", reason)
    return verdict


def _ran(covered: Json, changed: Spans) -> dict[int, bool]:
    """Each changed line that can be measured, in order."""
    ran = dict.fromkeys(lines_in(covered["hit"]), True)
    ran |= dict.fromkeys(lines_in(covered["missed"]), False)
    return {line: ran[line] for line in lines_in(changed) if line in ran}


def _uncovered(path: str, ran: dict[int, bool]) -> Iterator[Finding]:
    for first, last in spans_of(line for line, has_run in ran.items() if not has_run):
        lines = f"line {first}" if first == last else f"lines {first}-{last}"
        yield Finding("uncovered-change", f"No test ran the changed {lines}.", path, first)
