"""How every command answers: text or JSON on stdout, and messages on stderr."""

import os
import re
from collections.abc import Callable, Iterable

from stillgreen.cas import codec
from stillgreen.cas.codec import Json
from stillgreen.cli import streams
from stillgreen.cli.streams import STDERR, STDOUT
from stillgreen.reports.page import Page, plain_lines


def wants_text(format: str | None) -> bool:
    return format == "text" if format else os.isatty(STDOUT)


def page_for(stream: int, detailed: bool = False) -> Page:
    is_unicode = streams.encoding().lower().startswith("utf")
    return Page(color=streams.has_color(stream), unicode=is_unicode, detailed=detailed)


def rendered(write: Callable[[Page], None], stream: int, detailed: bool = False) -> str:
    page = page_for(stream, detailed)
    write(page)
    return page.text()


def show(
    format: str | None,
    detailed: bool,
    document: Callable[[], Json | list[Json]],
    write: Callable[[Page], None],
) -> None:
    """Only the form that is wanted is made."""
    if wants_text(format):
        streams.answer(rendered(write, STDOUT, detailed))
    else:
        print_json(document())


def print_json(document: Json | list[Json]) -> None:
    streams.answer(defused("json", codec.dumps(document, indent=os.isatty(STDOUT))) + b"\n")


def defused(form: str, data: bytes) -> bytes:
    """The same JSON or XML, less what a CI runner or a terminal would obey."""
    if form == "junit":
        data = re.sub(rb"(?m)(^|\s|[\x80-\xff])::", rb"\1&#58;:", data)
        return re.sub(rb"#(?=#\w*\[)", b"&#35;", data)
    if form in ("json", "sarif"):
        if b"##" in data:
            data = re.sub(rb"#(?=#\w*\[)", rb"\\u0023", data)
        if not data.isascii():
            data = re.sub(rb"\xc2([\x80-\x9f])", lambda found: b"\\u%04x" % ord(found[1]), data)
    return data


def warn(warnings: Iterable[str]) -> None:
    page = page_for(STDERR)
    for warning in warnings:
        page.line(("stillgreen: warning: ", "yellow"), " ".join(plain_lines(warning)))
    streams.aside(page.text())


def complain(message: str) -> None:
    page = page_for(STDERR)
    first, _, rest = message.partition("\n")
    page.line(("stillgreen: ", "red"), first)
    page.prose(rest, indent="")
    streams.aside(page.text())


def here_in(root: str) -> str:
    """The current folder relative to the root; from outside it, paths are told from the root."""
    try:
        here = os.path.relpath(os.getcwd(), root)
    except OSError:
        return "."
    return "." if here.partition("/")[0] == ".." else here
