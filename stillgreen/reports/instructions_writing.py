"""Proposals and evictions, as JSON and as text. A summary holds only counts."""

from collections import Counter
from typing import TYPE_CHECKING

from stillgreen.actions.instructions.assertions import STATUSES, Assertion
from stillgreen.actions.instructions.eviction import UNSEARCHED, Eviction
from stillgreen.actions.verdict import plural
from stillgreen.cas.codec import Json
from stillgreen.reports.document import HEADER
from stillgreen.reports.instructions import write_contradictions
from stillgreen.reports.page import Page, Span, column

if TYPE_CHECKING:
    from stillgreen.actions.instructions.proposals.weighing import Proposed


def proposals_document(found: "Proposed", detailed: bool) -> Json:
    counts = Counter(one.status for one in found.results)
    summary = HEADER | {
        **{str(status): counts[status] for status in STATUSES},
        "known": found.known,
        "written": found.written,
        "contradictionCount": len(found.contradictions),
        "warningCount": len(found.unread),
    }
    if not detailed:
        return summary | {"hint": "Pass --json for each proposal."} if found.results else summary
    return summary | {
        "contextFiles": found.context_files,
        "results": [
            {"assertion": one.assertion.to_json(), "status": one.status, "detail": one.detail}
            for one in found.results
        ],
        "contradictions": [one.to_json() for one in found.contradictions],
        "warnings": found.unread,
    }


def write_proposals(page: Page, found: "Proposed") -> None:
    page.line(("Context files: ", "dim"), ", ".join(found.context_files) or "none")
    for note in found.unread:
        page.line(("Not read: ", "yellow"), note)
    for status, title in (("passing", "True today"), ("unverifiable", "Unverifiable")):
        some = [one.assertion for one in found.results if one.status == status]
        if some:
            page.gap()
            page.line((title, "green" if status == "passing" else "yellow"))
        for source, one in zip(column([one.source for one in some]), some, strict=True):
            page.line("  ", (source, "cyan"), f"{one.kind:<16}", _subject(one))
    if found.failing:
        page.gap()
        page.line(("Stale already", "red"))
    for assertion, _, detail in found.failing:
        page.line("  ", (assertion.source, "cyan"), "  ", assertion.claim)
        page.line("    ", (f"{assertion.kind} {_subject(assertion)}: ", "dim"), detail)
    write_contradictions(page, found.contradictions)
    page.gap()
    tally = [plural(len(found.results), "proposal")]
    tally += [f"{len(found.failing):,} stale"] if found.failing else []
    tally += [f"{found.known:,} more in {found.file} already"] if found.known else []
    step = f" Read them; --write adds them to {found.file}." if found.results else ""
    if found.written:
        step = f" Added {found.written:,} to {found.file}."
    elif not found.context_files:
        step = " Write an AGENTS.md or a CLAUDE.md first."
    page.line(f"{', '.join(tally)}.{step}")


def _subject(assertion: Assertion) -> str:
    args = assertion.args
    name = args.get("name") or args.get("pattern", "").replace(r"\b", "")
    place = args.get("path") or args.get("packageJson") or ", ".join(args.get("files", ()))
    return " in ".join(filter(None, (name, place)))


def eviction_document(found: Eviction, detailed: bool) -> Json:
    summary = HEADER | {
        "outcome": ("passed", "failed", "incomplete")[found.exit_code],
        "hitCount": len(found.hits),
        "searched": found.searched,
        "skippedCount": len(found.skipped),
        "assertion": found.assertion,
        "unsearched": list(UNSEARCHED),
    }
    if not detailed:
        return summary
    hits = [hit._asdict() for hit in found.hits]
    return summary | {"hits": hits, "fileNames": found.names, "skipped": found.skipped}


def write_eviction(page: Page, found: Eviction) -> None:
    for name, line, text in found.hits:
        page.line((f"{name}#L{line}", "cyan"), "" if text is None else f": {text}")
    page.gap()
    hits: Span = (plural(len(found.hits), "hit"), "red" if found.exit_code else "green")
    doubt = "" if found.is_complete else " That is not all that should have been searched."
    page.line(hits, f" in {plural(found.searched, 'tracked file')} searched.{doubt}")
    if found.assertion == "added":
        page.line(f"Added a text_absent assertion to {found.file}.")
    elif found.assertion:
        page.line(f"{found.file} forbids it already.")
    page.section("File names that hold it", [[name] for name in found.names], "yellow")
    page.section("Skipped", [[note] for note in found.skipped], "yellow")
    page.section("Not searched, so look there yourself", [[place] for place in UNSEARCHED])
