"""A run, sorted into what it measured and what it did not, with the outcome that follows."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import filterfalse
from typing import NamedTuple

from stillgreen.actions.model import Action, Plan
from stillgreen.actions.results import ONLY_REVIEWS, Outcome, Result, Run, only_reviews, outcome_of
from stillgreen.quality.choosing import Choice
from stillgreen.quality.measures import (
    AUDIT,
    MEASURES,
    NEVER_MEASURED,
    OTHER,
    TABLE_OF,
    measure_of,
    serves_a_gate,
)
from stillgreen.quality.totals import Reading, reading_of
from stillgreen.quality.wording import RUN_REASONS

# What a check says when there is no tool for it, or nothing for it to measure.
CANNOT_BE_HAD = frozenset(
    {
        "missing-tool",
        "missing-environment",
        "unsupported-check",
        "nothing-measured",
        "review-missing",
        "coverage-unmeasured",
        "empty-scope",
    }
)


class Gap(NamedTuple):
    """Something that was not measured. Only `measure`, `code` and how many `places` are public."""

    measure: str
    code: str
    places: tuple[str, ...] = ()  # checks' addresses, or projects' paths
    step: str = ""  # in a check's own words


@dataclass(frozen=True, kw_only=True)
class Survey:
    outcome: Outcome
    code: str | None = None  # why it is incomplete, where no measure says so
    run: Run | None = None  # as it was
    shown: Run | None = None  # without the checks that are excused or switched off
    readings: dict[str, list[Reading]] = field(default_factory=dict)
    gaps: tuple[Gap, ...] = ()

    def omitted(self, measure: str) -> int:
        """How many of its checks were left out by choice."""
        own = (gap for gap in self.gaps if gap.measure == measure)
        return sum(len(gap.places) for gap in own if gap.code in ("not-selected", "switched-off"))


def stopped(code: str) -> Survey:
    """No check has a result."""
    gaps = (Gap(measure, code) for measure in MEASURES if measure != OTHER)
    return Survey(outcome="incomplete", code=code, gaps=(*gaps, *_never()))


def survey_of(
    run: Run | None, plan: Plan, choice: Choice, required: Collection[str], is_narrowed: bool
) -> Survey:
    """`required` are the tables that stillgreen.toml has, or that `--checks` asks for."""
    results = run.results if run else ()
    grouped = defaultdict(list)
    for result in results:
        if result.action.skip is None and not serves_a_gate(result.action):
            reading = reading_of(result, is_excused(result, required))
            grouped[measure_of(result.action)].append(reading)
    gaps = (*_gaps(plan, results, grouped, required), *_never())
    if run is None:
        return Survey(outcome="incomplete", code="no-check", gaps=gaps)
    readings = {m: grouped[m] for m in MEASURES if not all(r.is_excused for r in grouped[m])}
    kept = tuple(r for r in results if r.action.skip is None and not is_excused(r, required))
    code = _shortfall(replace(run, results=kept), readings, choice, is_narrowed)
    outcome = outcome_of(kept, has_gap=code is not None)
    reason = run.reason or (code and RUN_REASONS[code])
    shown = replace(run, results=kept, outcome=outcome, reason=reason)
    return Survey(outcome=outcome, code=code, run=run, shown=shown, readings=readings, gaps=gaps)


def is_excused(result: Result, required: Collection[str]) -> bool:
    table = TABLE_OF.get(measure_of(result.action))
    return table is not None and table not in required and result.verdict.code in CANNOT_BE_HAD


def _shortfall(
    run: Run, readings: dict[str, list[Reading]], choice: Choice, is_narrowed: bool
) -> str | None:
    codes = {result.verdict.code for result in run.results}
    measured = [r for m in readings if m in TABLE_OF and "review" not in m for r in readings[m]]
    faults = {
        "cancelled": "cancelled" in codes,
        "broken-manifest": bool(run.problems),
        "only-reviews": run.reason == ONLY_REVIEWS or only_reviews(run.results),
        "nothing-proven": run.selection is None and not any(r.counts for r in run.results),
        "gap": run.reason is not None,
        "no-check": any(readings.keys().isdisjoint(some) for some in choice.named),
        "nothing-measured": not (is_narrowed or measured),
    }
    return next((code for code, applies in faults.items() if applies), None)


def _never() -> Iterator[Gap]:
    return (Gap(measure, "not-offered") for measure in NEVER_MEASURED)


def _gaps(
    plan: Plan,
    results: Sequence[Result],
    grouped: dict[str, list[Reading]],
    required: Collection[str],
) -> Iterator[Gap]:
    planned = defaultdict(list)
    for action in filterfalse(serves_a_gate, plan.actions):
        planned[measure_of(action)].append(action)
    settled = {result.address: result for result in results}
    for measure in MEASURES:
        found: dict[tuple[str, str], list[str]] = defaultdict(list)
        whole = {one.result.address for one in grouped[measure] if one.is_whole}
        for action in planned[measure]:
            if action.address not in whole:
                found[_why_not(settled.get(action.address))].append(action.address)
        yield from (Gap(measure, code, tuple(some), step) for (code, step), some in found.items())
        if not planned[measure] and measure != OTHER:
            is_unasked = TABLE_OF.get(measure) == AUDIT and AUDIT not in required
            yield Gap(measure, "not-requested" if is_unasked else "no-check")
        elif measure in ("test", "coverage") and (bare := _without(plan, planned[measure])):
            yield Gap(measure, "projects-without-check", bare)


def _without(plan: Plan, actions: Sequence[Action]) -> tuple[str, ...]:
    """The projects that none of these is about."""
    covered, members = {action.project for action in actions}, plan.members
    covered |= {one for action in actions if action.spans for one in members[action.project]}
    real = dict.fromkeys(project.path for project in plan.projects if not project.virtual)
    return tuple(path for path in real if path not in covered)


def _why_not(result: Result | None) -> tuple[str, str]:
    if result is None:
        return "not-selected", ""
    if result.status == "unaffected":
        return "unaffected", ""
    if result.status in ("passed", "failed"):
        return "no-figures", ""
    return result.verdict.code or result.status, result.verdict.reason
