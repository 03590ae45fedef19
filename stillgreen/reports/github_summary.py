"""A run as a job summary in Markdown. Whatever a project wrote appears only as code."""

import re
from collections.abc import Iterator

from stillgreen.actions.results import Result, Run
from stillgreen.reports.check_text import remarks
from stillgreen.reports.github import without_long_logs
from stillgreen.reports.page import Page, plain
from stillgreen.reports.portable import shortened, shown_results
from stillgreen.reports.run_text import STATUS_ORDER, write_run

MOST_BYTES = 1024 * 1024  # for one step; GitHub drops a larger summary whole
MOST_LINE = 500
CUT = "The rest does not fit in a summary; see the step's log."
_ORDER = (*STATUS_ORDER, "unaffected")


def job_summary(run: Run, room: int = MOST_BYTES) -> str:
    """The verdict, what needs a look, then every check: as much as fits in `room` bytes."""
    page = Page()
    write_run(page, without_long_logs(run))
    count = len(results := sorted(shown_results(run), key=_rank))
    table = (
        f"<details><summary>Every check ({count:,})</summary>\n\n"
        "| Status | Check | Result |\n|---|---|---|\n"
    )
    return summary_of(page, room, (table, list(map(_row, results)), "\n</details>\n\n"))


def summary_of(page: Page, room: int, *more: tuple[str, list[str], str]) -> str:
    """The page's last line, which must be in our own words, above the rest of it as code."""
    *story, verdict = page.text().removesuffix("\n").split("\n")
    head = f"\n### stillgreen\n\n**{verdict}**\n\n"
    lines = [shortened(line, MOST_LINE) for line in story]
    fence = "`" * max(3, _longest_ticks("\n".join(lines)) + 1)
    sections = [(f"{fence}text\n", lines, f"{fence}\n\n"), *more]
    spare = room - len(f"{head}{CUT}\n".encode())
    if spare < 0:
        return head if len(head.encode()) <= room else ""
    return head + "".join(_fitted(sections, spare))


def _fitted(sections: list[tuple[str, list[str], str]], room: int) -> Iterator[str]:
    for opening, lines, closing in sections:
        kept = []
        room -= len(opening + closing)
        for line in lines:
            room -= len(line.encode()) + 1
            if room < 0:
                break
            kept.append(f"{line}\n")
        if kept:
            yield from (opening, *kept, closing)
        if len(kept) < len(lines):
            yield f"{CUT}\n"
            return


def _rank(result: Result) -> tuple[bool, int]:
    return not result.is_setback, _ORDER.index(result.status)


def _row(result: Result) -> str:
    status = f"**{result.status}**" if result.is_setback else result.status
    return f"| {status} | {_cell(result.address)} | {_cell(remarks(result))} |"


def _cell(text: str) -> str:
    code = plain(text).replace("|", r"\|")
    ticks = "`" * (_longest_ticks(code) + 1)
    return f"{ticks} {code} {ticks}" if code else ""


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
