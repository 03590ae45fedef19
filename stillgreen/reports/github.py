"""A run as GitHub Actions reads a step's output: log groups, annotations, then the usual text."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest

from stillgreen.actions.results import Result, Run
from stillgreen.actions.verdict import Finding
from stillgreen.reports.check_text import remarks, write_check
from stillgreen.reports.page import Page, plain
from stillgreen.reports.portable import (
    finding_text,
    gap_of,
    inside,
    paragraph,
    shortened,
    shown_results,
)
from stillgreen.reports.run_text import write_run

MOST_ANNOTATIONS = 50  # GitHub shows no more for a job, and ten of each level for a step
MOST_MESSAGE = 3_000
LAST_LINES = 30
_LEVELS = {"error": "error", "warning": "warning", "note": "notice"}


def github_log(run: Run, here: str = ".", detailed: bool = False) -> str:
    parts = []
    for result in shown_results(run):
        if result.record and (result.origin == "executed" or result.status != "passed"):
            page = Page(detailed=detailed)
            write_check(page, result, here)
            title = f"{result.status}: {result.address}  {remarks(result)}".rstrip()
            parts += [_command("group", plain(title)), page.text(), "::endgroup::\n"]
    page = Page()
    write_run(page, without_long_logs(run), here)
    return "".join([*parts, *_annotations(run), page.text()])


def without_long_logs(run: Run) -> Run:
    """For a reader who has the groups too: findings if there are any, else the log's end."""
    return replace(
        run,
        results=tuple(map(_in_brief, run.results)),
        prerequisites=tuple(map(_in_brief, run.prerequisites)),
    )


def _in_brief(result: Result) -> Result:
    if result.status == "passed" or not (evidence := result.evidence):
        return result
    stdout, stderr = (
        "" if evidence.findings else "\n".join(log.rstrip("\n").split("\n")[-LAST_LINES:])
        for log in (evidence.stdout, evidence.stderr)
    )
    return replace(result, evidence_bytes=replace(evidence, stdout=stdout, stderr=stderr).encode())


def place_in_repository(root: str) -> str:
    """The workspace's path from the top of its repository, where GitHub's paths start."""
    top = root = os.path.abspath(root)
    while not os.path.lexists(os.path.join(top, ".git")):
        if top == os.path.dirname(top):  # a checkout made without Git
            top = os.path.realpath(os.environ.get("GITHUB_WORKSPACE") or root)
            break
        top = os.path.dirname(top)
    return inside(os.path.relpath(root, top)) or "."


def _annotations(run: Run) -> list[str]:
    """Checks take turns, so that one with many findings does not crowd out the others."""
    prefix, results = place_in_repository(run.root), shown_results(run)
    lines = [_command("error", gap, title="stillgreen")] if (gap := gap_of(run)) else []
    ran = [r for r in results if r.is_setback and r.status != "skipped"]
    for group in (ran, [result for result in results if not result.is_setback]):
        rounds = zip_longest(*(_annotations_of(result, prefix) for result in group))
        room = MOST_ANNOTATIONS - len(lines)
        lines += islice(filter(None, chain.from_iterable(rounds)), room)
    return lines


def _annotations_of(result: Result, prefix: str) -> Iterator[str]:
    if result.status == "unaffected" or result.action.skip is not None:
        return
    evidence, title = result.evidence, plain(result.address)
    findings = sorted(evidence.findings if evidence else (), key=lambda one: one.level != "error")
    if result.flaky:
        yield _command("warning", "It both passed and failed on the same inputs.", title=title)
    is_told = result.status == "failed" and findings and findings[0].level == "error"
    if result.status != "passed" and not is_told:
        level = "error" if result.is_setback else "warning"
        yield _command(level, f"{result.status}: {result.verdict.reason}", title=title)
    yield from finding_annotations(findings, prefix, title, is_setback=result.is_setback)


def finding_annotations(
    findings: Sequence[Finding], prefix: str, title: str, *, is_setback: bool = True
) -> Iterator[str]:
    for finding in findings[:MOST_ANNOTATIONS]:
        level = _LEVELS[finding.level]
        level = "warning" if level == "error" and not is_setback else level
        if path := finding.file and inside(os.path.join(prefix, finding.file)):
            place = {"file": plain(path)} | ({"line": str(finding.line)} if finding.line else {})
            place |= {"endLine": str(finding.end_line)} if finding.end_line else {}
            yield _command(level, finding_text(finding._replace(file=None)), **place, title=title)
        else:
            yield _command(level, finding_text(finding), title=title)


def _command(name: str, message: str, **properties: str) -> str:
    listed = ",".join(
        f"{key}={_escaped(value).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in properties.items()
    )
    text = _escaped(shortened(paragraph(message), MOST_MESSAGE))
    return f"::{name}{' ' if listed else ''}{listed}::{text}\n"


def _escaped(text: str) -> str:
    """The older form of a command, `##[name]`, counts anywhere in a line."""
    return re.sub(r"#(?=#\w*\[)", "# ", text).replace("%", "%25").replace("\n", "%0A")
