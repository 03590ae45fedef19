"""Quality evidence for a terminal. Unlike the public report, it names projects and next steps."""

from collections.abc import Iterator, Sequence

from stillgreen.cas.codec import Json
from stillgreen.quality import wording
from stillgreen.quality.documents import public_gap
from stillgreen.quality.measures import NEVER_MEASURED, TABLE_OF
from stillgreen.quality.survey import Gap, Survey
from stillgreen.reports.check_text import status_style
from stillgreen.reports.page import Page, Span, column
from stillgreen.reports.run_text import write_run

WIDTH = 100
PLACES = 3


def write_quality(
    page: Page, survey: Survey, report: Json, moved: Sequence[str], folder: str | None, here: str
) -> None:
    def tables() -> None:
        _write_figures(page, survey, report)
        _write_comparison(page, report.get("comparison"))
        _write_gaps(page, survey)
        page.section("Changed during the run", [[name] for name in moved], "red")
        page.gap()
        if folder:
            page.line(("Reports: ", "bold"), f"{folder}/public and {folder}/private")

    if survey.shown:
        write_run(page, survey.shown, here, tables)
    else:
        tables()
        page.line(
            (f"{survey.outcome.capitalize()}: ", "yellow"),
            wording.RUN_REASONS[survey.code or "gap"],
        )


def _write_figures(page: Page, survey: Survey, report: Json) -> None:
    if not (measures := report["measures"]):
        return
    page.gap()
    page.line(("Figures" if report["current"] else "Figures, not current", "bold"))
    names, statuses = (
        column([m["id"] for m in measures]),
        column(list(map(wording.status_of, measures))),
    )
    indent = " " * (2 + len(names[0]) + len(statuses[0]))
    for measure, name, status in zip(measures, names, statuses, strict=True):
        first, *more = _wrapped(list(_figures(measure, report)), WIDTH - len(indent))
        page.line("  ", name, (status, status_style(measure["status"])), *first)
        for line in more:
            page.line(indent, *line)
        taken = [r.result for r in survey.readings[measure["id"]] if r.figures is not None]
        taken = [result for result in taken if result.status != "unaffected"]
        if measure["id"] in TABLE_OF and measure["checks"]["total"] > 1:
            places = column([result.action.project for result in taken])
            rows = zip(places, taken, strict=True)
            page.listing([["  ", (place + r.verdict.reason, "dim")] for place, r in rows])


def _figures(measure: Json, report: Json) -> Iterator[Span]:
    deltas = wording.deltas_of(report, measure["id"])
    if measure["partialCounts"]:
        yield ("partial:", "yellow")
    *some, last = list(_phrases(measure["figures"] | measure["partialCounts"], deltas)) or [""]
    yield from (*(f"{phrase}," for phrase in some), *filter(None, [last]))
    is_same = deltas and not any(one["delta"] for one in deltas.values())
    yield (f"[{wording.work_of(measure)}{'; as the baseline' if is_same else ''}]", "dim")


def _phrases(figures: Json, deltas: Json) -> Iterator[str]:
    def said(name: str) -> str:
        delta = deltas.get(name, {}).get("delta")
        change = f" ({wording.number(name, delta, '+')})" if delta else ""
        return wording.number(name, figures[name]) + change

    rest = dict.fromkeys(figures)
    for subject in (name.removesuffix("Covered") for name in figures if name.endswith("Covered")):
        part, whole, percent = (f"{subject}{end}" for end in ("Covered", "Total", "Percent"))
        share = f"{said(percent)} = " if percent in figures else ""
        yield f"{wording.label(subject)} {share}{said(part)} of {said(whole)}"
        for name in (part, whole, percent):
            rest.pop(name, None)
    yield from (f"{wording.label(name)} {said(name)}" for name in rest)


def _wrapped(spans: Sequence[Span], width: int) -> list[list[Span]]:
    lines: list[list[Span]] = [[]]
    used = 0
    for span in spans:
        length = len(span if isinstance(span, str) else span[0])
        if used and used + length > width:
            lines.append([])
            used = 0
        lines[-1] += [span, " "]
        used += length + 1
    return lines


def _write_comparison(page: Page, comparison: Json | None) -> None:
    if comparison:
        page.gap()
        page.line(("Baseline: ", "bold"), wording.baseline_of(comparison))
        _write_rows(page, wording.refusals(comparison))


def _write_gaps(page: Page, survey: Survey) -> None:
    """Measures that want for the same reason share a row."""
    alike: dict[str, list[str]] = {}
    above = {result.address for result in survey.shown.results} if survey.shown else set()
    places: dict[tuple[str, str, str], list[str]] = {}
    for gap in survey.gaps:
        if gap.measure not in NEVER_MEASURED:
            step = gap.step if above.isdisjoint(gap.places) else ""  # it need not be said twice
            places.setdefault((gap.measure, gap.code, step), []).extend(gap.places)
    for (measure, code, step), some in places.items():
        told = _told(Gap(measure, code, tuple(some), step), page.detailed)
        alike.setdefault(told, []).append(measure)
    page.gap()
    page.line(("Not measured", "bold"))
    for why, names in alike.items():
        page.line("  ", ", ".join(names), (f": {why}", "dim"))
    page.line("  ", ", ".join(NEVER_MEASURED), (": not by this command", "dim"))


def _told(gap: Gap, detailed: bool) -> str:
    projects = list(dict.fromkeys(place.rpartition("#")[0] or place for place in gap.places))
    shown = projects if detailed else projects[:PLACES]
    more = f" and {len(projects) - len(shown):,} more" * (len(shown) < len(projects))
    is_whole = all(place.startswith(".#") for place in gap.places)
    where = "" if is_whole else f" (in {', '.join(shown)}{more})"
    return (gap.step or wording.gap_of(public_gap(gap.measure, gap.code, 0))) + where


def _write_rows(page: Page, rows: Sequence[tuple[str, str]]) -> None:
    for name, (_, why) in zip(column([name for name, _ in rows]), rows, strict=True):
        page.line("  ", name, (why, "yellow"))
