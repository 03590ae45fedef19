"""A run as text: what needs a look, then one summary line. A clean run is that line alone."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from stillgreen.actions.results import Result, Run
from stillgreen.actions.verdict import plural
from stillgreen.cas.codec import Json
from stillgreen.reports.check_text import (
    finding_row,
    remarks,
    status_style,
    write_attempts,
    write_check,
)
from stillgreen.reports.clock import duration
from stillgreen.reports.document import counts_of
from stillgreen.reports.page import Page, Span, Style, column

OUTCOME_STYLES: dict[str, Style] = {"passed": "green", "failed": "red", "incomplete": "yellow"}
STATUS_ORDER = ("failed", "error", "inconclusive", "unavailable", "skipped", "passed")


def write_run(page: Page, run: Run, here: str = ".", more: Callable[[], object] = bool) -> None:
    """`here` is the reader's folder, relative to the root. `more` writes above the last lines."""
    passes = [result for result in run.results if result.status == "passed"]
    others = [result for result in run.results if result.status not in ("passed", "unaffected")]
    others += [result for result in run.prerequisites if result.is_setback]
    if page.detailed:
        _write_all(page, run.results)
    others.sort(key=lambda result: (not result.counts, STATUS_ORDER.index(result.status)))
    for result in filter(_has_a_story, others):
        write_check(page, result, here)
    _write_alike(page, [result for result in others if not _has_a_story(result)])
    for result in passes:
        if result.flaky or result.attempts:
            page.gap()
            label = "FLAKY " if result.flaky else "RETRIED "
            page.line((label, "yellow"), (result.address, "bold"), (f"  {remarks(result)}", "dim"))
            write_attempts(page, result)
    _write_unverified(page, passes)
    _write_caveats(page, passes, run.results)
    write_gaps(page, run.unchecked, run.problems)
    write_unselected(page, run.unselected)
    if run.merged:
        rows: list[list[Span]] = [[one["reason"]] for one in run.merged["problems"]]
        page.section("Shards", rows, "yellow")
    page.gap()
    more()
    write_selection(page, run.selection)
    write_shard(page, run.shard)
    _write_verified(page, run.results)
    if run.reason and all(result.verdict.reason != run.reason for result in others):
        page.prose(run.reason, indent="")
    page.line(*_summary(run))


def _has_a_story(result: Result) -> bool:
    """One that never started, or that the user stopped, has only its reason to show."""
    was_run = result.record is not None and result.verdict.code != "cancelled"
    return was_run or bool(result.attempts)


def _write_all(page: Page, results: Sequence[Result]) -> None:
    for result, address in zip(results, column([r.address for r in results]), strict=True):
        status = (f"{result.status:<13}", status_style(result.status))
        page.line(status, address, (remarks(result), "dim"))
        for why in result.why:
            page.line(" " * 15, (why, "dim"))


def _write_alike(page: Page, results: Iterable[Result]) -> None:
    """A missing tool or a Ctrl-C can hold up thousands of checks for one reason."""
    groups: dict[tuple[str, str], list[str]] = {}
    for result in results:
        name = f"{result.address} (advisory)" if result.action.advisory else result.address
        groups.setdefault((result.status, result.verdict.reason), []).append(name)
    for (status, reason), names in groups.items():
        page.gap()
        subject = names[0] if len(names) == 1 else plural(len(names), "check")
        page.line((f"{status.upper()} ", status_style(status)), (subject, "bold"))
        page.prose(reason)
        if len(names) > 1:
            page.listing([[(name, "dim")] for name in names])


def _write_unverified(page: Page, passes: Sequence[Result]) -> None:
    """What a passing check of instructions could not show is told in full, cached or not."""
    for result in passes:
        evidence = result.evidence if result.verdict.unverifiable is not None else None
        if rows := evidence and list(map(finding_row, evidence.findings)):
            page.gap()
            page.line(("Passed, with warnings: ", "yellow"), (result.address, "bold"))
            page.listing(rows, len(rows))


def _write_caveats(page: Page, passes: Sequence[Result], results: Sequence[Result]) -> None:
    def section(
        title: str, among: Iterable[Result], say: Callable[[Result], Sequence[str]]
    ) -> None:
        said = [(result.address, text) for result in among for text in say(result)]
        names = column([address for address, _ in said])
        page.section(title, [[n, (text, "dim")] for n, (_, text) in zip(names, said, strict=True)])

    section("Passed, with skipped tests", passes, _skips)
    section("Passed on the exit code alone", passes, lambda r: [""] * r.verdict.exit_code_only)
    section("Fixed, and ready for `stillgreen baseline prune`", results, _fixed)
    section("Passed in parts", passes, _split)
    section("Passed, but will run again", passes, lambda r: r.record.obstacles if r.record else ())
    section("Differs under --verify", results, _difference)
    section("Changed while the check ran", results, lambda r: r.changed_sources)
    section("Notes", results, lambda r: r.record.notes if r.record else ())
    declared = [r for r in results if r.record and r.record.basis == "declared"]
    if len(declared) > 1 and len(declared) == sum(r.record is not None for r in results):
        page.gap()
        page.line("Declared mode: every check's inputs were assumed, not observed.")
    else:
        section("Declared mode: inputs assumed, not observed", declared, lambda _: [""])


def _fixed(result: Result) -> list[str]:
    tally = result.verdict.baseline if result.status == "passed" else None
    return [plural(tally["fixed"], "finding")] if tally and tally["fixed"] else []


def _split(result: Result) -> list[str]:
    """Only when it has just run: a cached run says so in its last line."""
    is_new = result.origin == "executed" and result.record and result.record.split
    return [remarks(result)] if is_new else []


def _difference(result: Result) -> list[str]:
    difference = result.verification and result.verification.difference
    return [difference] if difference else []


def _write_verified(page: Page, results: Sequence[Result]) -> None:
    if verified := [result for result in results if result.verification]:
        differing = sum(bool(_difference(result)) for result in verified)
        tally = f"{plural(len(verified), 'check')} compared, {differing or 'none'} differed."
        page.line(("--verify: ", "bold"), tally)


def _skips(result: Result) -> list[str]:
    tests = result.verdict.tests
    return [f"{tests.skipped:,} of {tests.total:,} skipped"] if tests and tests.skipped else []


def write_gaps(page: Page, unchecked: Sequence[Json], problems: Sequence[Json]) -> None:
    paths = column([entry["path"] for entry in unchecked])
    rows: list[list[Span]] = [
        [path, (entry["reason"], "dim")] for path, entry in zip(paths, unchecked, strict=True)
    ]
    page.section("Unchecked projects", rows, "yellow")
    page.section("Broken manifests", [[entry["reason"]] for entry in problems], "red")


def write_unselected(page: Page, unselected: Sequence[Json]) -> None:
    rows: list[list[Span]] = [[one["path"], (f"  {one['adapter']}", "dim")] for one in unselected]
    page.section("Not selected by checktrail.json", rows, "dim")


def write_selection(page: Page, selection: Json | None) -> None:
    if selection:
        page.line(("--base: ", "bold"), selection["reason"])


def write_shard(page: Page, shard: Json | None) -> None:
    if shard:
        owned = sum(shard["index"] in one.get("shards", [one["shard"]]) for one in shard["planned"])
        share = f"owns {owned or 'none'} of {plural(len(shard['planned']), 'check')}"
        label = f"--shard {shard['index']}/{shard['count']}: "
        page.line((label, "bold"), f"{share}. `stillgreen merge` gives the whole verdict.")


def _summary(run: Run) -> list[Span]:
    counts = counts_of(run)
    statuses = Counter(result.status for result in run.results if result.counts)
    tally = [f"{statuses[s]:,} {s}" for s in STATUS_ORDER if statuses[s]]  # type: ignore[index]
    if run.outcome == "passed":
        tally = [plural(statuses["passed"], "check")]
    if waived := sum(r.verdict.baseline["waived"] for r in run.results if r.verdict.baseline):
        tally.append(f"{plural(waived, 'finding')} waived")
    if unverifiable := sum(result.verdict.unverifiable or 0 for result in run.results):
        tally.append(f"{plural(unverifiable, 'assertion')} unverifiable")
    if aside := sum(not r.counts and r.status != "unaffected" for r in run.results):
        tally.append(f"{aside:,} advisory or off")
    if setbacks := sum(result.is_setback for result in run.prerequisites):
        tally.append(f"{plural(setbacks, 'prerequisite')} did not pass")
    work = [f"{counts['executed']:,} ran", f"{counts['cached']:,} cached"]
    if counts["unaffected"]:
        work.append(f"{counts['unaffected']:,} unaffected")
    if split := sum(bool(result.record and result.record.split) for result in run.results):
        work.append(f"{split:,} split")
    time = duration(run.duration_ms)
    if run.merged and run.merged.get("count"):
        time += f" on {plural(run.merged['count'], 'shard')}"
    if counts["savedMs"]:
        time += f", {duration(counts['savedMs'])} saved"
    return [
        (f"{run.outcome.capitalize()}: ", OUTCOME_STYLES.get(run.outcome, "bold")),
        f"{', '.join(tally) or 'nothing to run'} ({', '.join(work)}) in {time}",
    ]
