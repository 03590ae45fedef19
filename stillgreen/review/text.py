"""Guidance, contexts and receipts on a terminal."""

from collections.abc import Mapping

from stillgreen.actions.review.fields import Mismatch, lines_of
from stillgreen.actions.verdict import plural
from stillgreen.cas.codec import Json
from stillgreen.reports.page import Page, Span, column
from stillgreen.review.documents import NEEDS_GRANT
from stillgreen.review.readers import Seen
from stillgreen.review.receipt import Review

_MISMATCHES: dict[Mismatch, str] = {
    "past-the-end": "the file has fewer lines",
    "other-lines": "the quote is at other lines",
    "not-whole-lines": "the quote is not whole lines",
    "not-found": "the quote is not in the file",
}


def _literal(line: str) -> str:
    """A page drops escape sequences, and with them text that a reviewer must see."""
    return line.replace("\x1b", "\\x1b").expandtabs(4)


def _prose(page: Page, text: str, *indent: Span) -> None:
    for line in lines_of(text):
        page.line(*indent, _literal(line))


def write_guidance(page: Page, guidance: Json) -> None:
    _questions(page, guidance)
    page.gap()
    if guidance["items"]:
        page.line(("These are questions for a reviewer. No check has answered them.", "dim"))
    else:
        page.line("No question matches. Ask for some with --topic; --help lists the topics.")


def _questions(page: Page, guidance: Json) -> None:
    for item in guidance["items"]:
        page.gap()
        because = ", ".join(item["matched"]["checks"] or item["matched"]["topics"])
        page.line((item["title"], "bold"), (f"  {because}", "dim"))
        for question in item["questions"]:
            page.line("  - ", question)


def write_context(page: Page, context: Json, readers: Mapping[str, Seen], granted: bool) -> None:
    for file in context["files"]:
        lines = lines_of(file["content"])
        page.gap()
        page.line((file["path"], "bold"), (f"  {plural(len(lines), 'line')}", "dim"))
        if seen := readers.get(file["path"]):
            page.listing([["read by ", address] for address in seen.readers])
            if not seen.readers:
                page.line(("  No check was seen to read it.", "yellow"))
            if seen.unknown:
                page.line((f"  {plural(seen.unknown, 'check')} with no record may read it.", "dim"))
        for number, line in enumerate(lines if granted else (), 1):
            page.line((f"{number:>5} {page.gutter} ", "dim"), _literal(line))
    _questions(page, context["guidance"])
    page.gap()
    page.line(("Context: ", "bold"), context["contextDigest"])
    page.line(("For a receipt, save it as JSON." if granted else NEEDS_GRANT, "dim"))


def write_receipt(page: Page, review: Review, granted: bool) -> None:
    notes = {one["path"]: one["note"] for one in review.assessment["files"]}
    for one, name in zip(review.files, column([one.path for one in review.files]), strict=True):
        said: Span = (
            f"{one.disposition:<14}",
            "dim" if one.disposition == "reviewed" else "yellow",
        )
        page.line(said, name, ("" if one.state == "unchanged" else one.state, "yellow"))
        if granted:
            _prose(page, notes.get(one.path, ""), " " * 16)
    for index, observation in enumerate(review.assessment["observations"]):
        page.gap()
        name = _literal(observation["id"]) if granted else f"observations[{index}]"
        page.line((f"{observation['severity']:<14}", "bold"), name)
        if granted:
            _prose(page, observation["claim"], "  ")
        quotes = (quote for quote in review.quotes if quote.observation == index)
        for quote, citation in zip(quotes, observation["citations"], strict=True):
            first, last = citation["startLine"], citation["endLine"]
            place = f"  {citation['file']}:{first}" + (f"-{last}" if last > first else "")
            page.line(place, (f"  {_MISMATCHES[quote.mismatch]}" if quote.mismatch else "", "red"))
            if granted:
                _prose(page, citation["quote"], (f"    {page.gutter} ", "dim"))
    page.gap()
    _verdict(page, review)
    if not granted and review.quotes:
        page.line((NEEDS_GRANT, "dim"))


def _verdict(page: Page, review: Review) -> None:
    if review.freshness == "current":
        page.line(("Current: ", "bold"), "no source has changed since the context was made.")
    else:
        what = plural(review.changed, "selected file") if review.changed else "another source"
        page.line(("Stale: ", "yellow"), f"{what} changed. Make a new context, and review that.")
    total = len(review.quotes)
    matched = f"Quotes that match: {total - review.unmatched} of {total}."
    page.line((matched, "red") if review.unmatched else matched)
    page.line(("No claim was verified, and this is no pass.", "dim"))
