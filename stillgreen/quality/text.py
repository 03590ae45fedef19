"""Quality evidence for a terminal. Unlike the public report, it names projects and next steps."""

from collections import Counter
from collections.abc import Iterator, Sequence

from stillgreen.cas.codec import Json
from stillgreen.quality import wording
from stillgreen.quality.documents import public_gap
from stillgreen.quality.measures import NEVER_MEASURED, OTHER, TABLE_OF, measure_of
from stillgreen.quality.phrases import phrases
from stillgreen.quality.survey import Gap, Survey
from stillgreen.quality.totals import Reading, measure_document
from stillgreen.reports.check_text import finding_row, status_style
from stillgreen.reports.page import Page, Span, column
from stillgreen.reports.run_text import write_run

WIDTH = 100
PLACES = 3


def write_quality(
    page: Page, survey: Survey, report: Json, moved: Sequence[str], folder: str | None, here: str
) -> None:
    def tables() -> None:
        _write_figures(page, survey, report)
        _write_uncovered(page, survey)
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
    if not (rows := list(_rows(survey, report))):
        return
    page.gap()
    page.line(("Figures" if report["current"] else "Figures, not current", "bold"))
    names = column([measure["id"] for measure, _ in rows])
    statuses = column([wording.status_of(measure) for measure, _ in rows])
    indent = " " * (2 + len(names[0]) + len(statuses[0]))
    for (measure, readings), name, status in zip(rows, names, statuses, strict=True):
        first, *more = _wrapped(list(_figures(measure, readings, report)), WIDTH - len(indent))
        page.line("  ", name, (status, status_style(measure["status"])), *first)
        for line in more:
            page.line(indent, *line)
        if measure["id"] in TABLE_OF and len(readings) > 1:
            _write_projects(page, measure["id"], readings)


def _rows(survey: Survey, report: Json) -> Iterator[tuple[Json, Sequence[Reading]]]:
    """The public report has no names for the `other` checks. Here each kind has its row."""
    for measure in report["measures"]:
        readings = survey.readings[measure["id"]]
        if measure["id"] != OTHER:
            yield measure, readings
            continue
        kinds: dict[str, list[Reading]] = {}
        for one in readings:
            kinds.setdefault(_kind_of(one.result.address), []).append(one)
        for kind, some in kinds.items():
            yield measure_document(OTHER, some, 0) | {"id": kind}, some


def _kind_of(address: str) -> str:
    return address.rpartition("#")[2].partition(".")[0]


def _figures(measure: Json, readings: Sequence[Reading], report: Json) -> Iterator[Span]:
    deltas, first = wording.deltas_of(report, measure["id"]), readings[0].result
    said = list(phrases(measure["id"], measure["figures"] | measure["partialCounts"], deltas))
    if said and measure["partialCounts"]:
        yield ("partial:", "yellow")
    yield from (*(f"{phrase};" for phrase in said[:-1]), *said[-1:])
    remarks = [wording.work_of(measure)]
    if len(readings) == 1 and measure["complete"]:
        remarks = remarks[0].split(", ")[1:]  # that it is one check goes without saying
        if measure_of(first.action) == OTHER and first.status == "passed":
            yield from first.verdict.reason.removesuffix(".").split()
    elif failed := measure["checks"]["statuses"].get("failed"):
        remarks.append(f"{failed:,} failed")
    if deltas and not any(one["delta"] for one in deltas.values()):
        remarks.append("as the baseline")
    if remarks:
        yield (f"[{', '.join(remarks)}]", "dim")


def _write_projects(page: Page, measure: str, readings: Sequence[Reading]) -> None:
    taken = [r for r in readings if r.figures is not None and r.result.status != "unaffected"]
    rows: list[list[Span]] = []
    for one, place in zip(taken, column([r.result.action.project for r in taken]), strict=True):
        status = one.result.status
        said = "; ".join(phrases(measure, one.figures or {}, {}))
        mark = "" if status == "passed" else f"  {status}"
        rows.append(["  ", (place + said, "dim"), (mark, status_style(status))])
    page.listing(rows)


def _write_uncovered(page: Page, survey: Survey) -> None:
    """A check that did not pass has shown its own."""
    results = (one.result for one in survey.readings.get("changed-coverage", ()))
    passes = (result.evidence for result in results if result.status == "passed")
    findings = (finding for evidence in passes if evidence for finding in evidence.findings)
    page.section("Changed and not covered", list(map(finding_row, findings)))


def _wrapped(spans: Sequence[Span], width: int) -> list[list[Span]]:
    lines: list[list[Span]] = [[]]
    used = 0
    for span in spans:
        length = len(span if isinstance(span, str) else span[0])
        if used and used + length > width:
            lines.append([])
            used = 0
        lines[-1] += [" ", span] if used else [span]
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
    reasons = Counter(measure for measure, _, _ in places)
    for (measure, code, step), some in places.items():
        is_everywhere = measure not in survey.readings and reasons[measure] == 1
        told = _told(Gap(measure, code, () if is_everywhere else tuple(some), step), page.detailed)
        kinds = dict.fromkeys(map(_kind_of, some)) if measure == OTHER else [measure]
        alike.setdefault(told, []).extend(kinds)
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
