"""The fields that review files share, and whether a citation's quote is true."""

import re
from typing import Any, Literal

from stillgreen.actions.review.sources import MOST_FILE_BYTES
from stillgreen.cas.codec import Json
from stillgreen.cas.digest import is_digest
from stillgreen.graph.checktrail import strict_json as js

Mismatch = Literal["past-the-end", "other-lines", "not-whole-lines", "not-found"]
_NAME = js.text(most=256)
_REVIEWERS = {
    "human": {"name": _NAME},
    "model": {"provider": _NAME, "model": _NAME, "version": _NAME},
}
_LINE = js.whole_number(1, 10**9)


def source_path(value: Any, field: str) -> str:
    """The message leaves the value out: a reviewer may have put prose there."""
    found: str = js.text(most=1024)(value, field).removeprefix("./")
    if re.search(r"[\0-\x1f\\]", found) or {"", ".", ".."}.intersection(found.split("/")):
        raise js.FieldError(
            f"`{field}` must be a path from the root, and inside it",
            "Write it without `..`, a backslash, a control code or a slash at either end.",
        )
    return found


def digest(value: Any, field: str) -> str:
    """Its message too leaves the value out."""
    if not (isinstance(value, str) and is_digest(value)):
        raise js.FieldError(f"`{field}` must be a digest: 64 digits, 0-9 and a-f")
    return value


def reviewer(value: Any, field: str) -> Json:
    kind = js.one_of(*_REVIEWERS)
    shape = _REVIEWERS[kind(js.any_object(value, field).get("kind"), f"{field}.kind")]
    checked: Json = js.record({"kind": kind, **shape})(value, field)
    return checked


CITATION = {
    "file": source_path,
    "startLine": _LINE,
    "endLine": _LINE,
    "quote": js.verbatim(1, MOST_FILE_BYTES),
}


def lines_of(text: str) -> list[str]:
    """As Git counts them: only a line feed ends one. A BOM and a CR before it are no part."""
    lines = text.removeprefix("\ufeff").removesuffix("\n").split("\n") if text else []
    return [line.removesuffix("\r") for line in lines]


def mismatch_of(text: str, citation: Json) -> Mismatch | None:
    lines = lines_of(text)
    quote = citation["quote"]
    quoted = lines_of(quote + "\n")
    if citation["endLine"] > len(lines):
        return "past-the-end"
    cited = slice(citation["startLine"] - 1, citation["endLine"])
    if lines[cited] in (quoted, lines_of(quote)):  # without its last newline, or with it
        return None
    whole, part = "\n".join(("", *lines, "")), "\n".join(quoted)
    if f"\n{part}\n" in whole:
        return "other-lines"
    return "not-whole-lines" if part in whole else "not-found"
