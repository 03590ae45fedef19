"""One measure over all its checks. Counts are summed, and percents are never averaged."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from stillgreen.actions.results import Result
from stillgreen.cas.codec import Json
from stillgreen.quality.digests import release_of, sha256_of
from stillgreen.quality.measures import FIGURES, TABLE_OF, TOOLS, Figures, measure_of
from stillgreen.reports.clock import timestamp

_WORST_FIRST = ("failed", "error", "inconclusive", "unavailable", "skipped")
_ENDED = ("passed", "failed", "unaffected")
_SCOPE = ("selected", "measured", "excluded")


class Reading(NamedTuple):
    """What one check gives its measure."""

    result: Result
    figures: Json | None  # None if it did not measure
    scope: Json
    settings: object
    is_excused: bool  # nobody asked for it, and it cannot be had here

    @property
    def is_whole(self) -> bool:
        return self.figures is not None and self.result.status in _ENDED


def reading_of(result: Result, is_excused: bool = False) -> Reading:
    measure, verdict = measure_of(result.action), result.verdict
    details: Json = {}
    figures: Json | None = {}
    if measure == "changed-coverage" and result.status == "unaffected":  # no line of it changed
        figures = dict.fromkeys(FIGURES[measure].counts, 0)
    elif measure in TABLE_OF:
        details = (evidence.details or {}) if (evidence := result.evidence) else {}
        figures = None if is_excused else details.get("figures")
    elif result.status not in ("passed", "failed"):
        figures = None
    elif measure == "test":  # with any other code, some tests may not have been counted
        is_counted = verdict.code in (None, "tests-failed")
        figures = verdict.tests.to_json() if is_counted and verdict.tests else None
    elif measure in FIGURES and verdict.findings_complete and (evidence := result.evidence):
        figures = {"findings": len(evidence.findings) + len(evidence.waived)}
    return Reading(result, figures, details.get("scope", {}), details.get("settings"), is_excused)


def measure_document(measure: str, readings: Sequence[Reading], omitted: int) -> Json:
    """Built field by field, from numbers, digests and our own words."""
    results = [one.result for one in readings]
    taken = [one for one in readings if one.figures is not None]
    is_complete = all(one.is_whole for one in readings)
    rules = FIGURES.get(measure, Figures())
    given = [one.figures or {} for one in taken]
    tools = {(tool.name, tool.version) for one in taken for tool in one.result.verdict.tools}
    known = {(name, release_of(version)) for name, version in tools if name in TOOLS}
    cached = [r.record.finished_at for r in results if r.origin == "cache" and r.record]
    return {
        "id": measure,
        "status": _status(readings),
        "advisory": not any(result.counts for result in results),
        "complete": is_complete,
        "checks": {
            "total": len(readings),
            "omitted": omitted,
            "measured": sum(one.is_whole for one in readings),
            "executed": sum(result.origin == "executed" for result in results),
            "cached": len(cached),
            "statuses": dict(sorted(Counter(result.status for result in results).items())),
        },
        "reasonCodes": sorted({code for result in results if (code := result.verdict.code)}),
        "figures": combined(rules, given) if is_complete else {},
        "partialCounts": {} if is_complete else combined(Figures(rules.counts), given),
        "scope": _scope(readings, taken),
        "settingsDigest": sha256_of(sorted({sha256_of(one.settings) for one in taken})),
        "tools": [{"name": name, "version": version} for name, version in sorted(known, key=str)],
        "toolsDigest": sha256_of(sorted(tools, key=str)),
        "cachedSince": timestamp(min(cached)) if cached else None,
    }


def _status(readings: Sequence[Reading]) -> str:
    statuses = {one.result.status for one in readings if not one.is_excused}
    if worst := next((status for status in _WORST_FIRST if status in statuses), None):
        return worst
    if "passed" not in statuses:
        return "unaffected"
    is_all = all(one.result.status == "passed" or one.is_whole for one in readings)
    return "passed" if is_all else "partial"


def _numbers(given: Sequence[Json], name: str) -> list[float]:
    """Empty unless every check has it: a sum with a hole in it is no total."""
    values = [one.get(name) for one in given]
    numbers = [v for v in values if isinstance(v, int | float) and math.isfinite(v)]
    return numbers if len(numbers) == len(values) else []


def combined(rules: Figures, given: Sequence[Json]) -> Json:
    sums = {name: sum(values) for name in rules.counts if (values := _numbers(given, name))}
    percents = {
        name: 10_000 * sums[part] // sums[whole] / 100  # rounded down: only all is 100%
        for name, (part, whole) in rules.percents.items()
        if part in sums and sums.get(whole)
    }
    # A single check's own percents stand, so that they are its tool's to the last digit.
    own = (*rules.percents, *rules.spread) if len(given) == 1 else ()
    return percents | sums | {name: one for name in own for one in _numbers(given, name)}


def _scope(readings: Sequence[Reading], taken: Sequence[Reading]) -> Json:
    def digest(some: Sequence[Reading], name: str) -> str:
        return sha256_of(sorted([one.result.address, one.scope.get(name, "")] for one in some))

    return combined(Figures(_SCOPE), [one.scope for one in taken if one.scope]) | {
        "selectedDigest": digest(readings, "selectedDigest"),
        "measuredDigest": digest(taken, "measuredDigest"),
    }
