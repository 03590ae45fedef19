"""What a reviewer said of a context. A message names a field, and never repeats its text."""

import re
from contextlib import suppress
from datetime import datetime
from typing import Any

from stillgreen.cas import codec
from stillgreen.cas.codec import Json
from stillgreen.graph import input_file
from stillgreen.graph.checktrail import strict_json as js
from stillgreen.review.context import MOST_FILES, digest, source_path

MOST_BYTES = 256 << 10
USAGE = ("inputTokens", "outputTokens", "elapsedMs", "costUSD")
_NAME = js.text(most=256)
_REVIEWERS = {
    "human": {"name": _NAME},
    "model": {"provider": _NAME, "model": _NAME, "version": _NAME},
}


def _or_null(rule: js.Rule) -> js.Rule:
    return lambda value, field: None if value is None else rule(value, field)


def _characters(least: int, most: int) -> js.Rule:
    """Unlike `js.text`, it may be blank."""

    def check(value: Any, field: str) -> str:
        if not isinstance(value, str) or not least <= len(value) <= most:
            raise js.FieldError(f"`{field}` must be a text of {least} to {most} characters")
        if re.search("[\ud800-\udfff]", value):
            raise js.FieldError(f"`{field}` must be UTF-8 text")
        return value

    return check


def _time(value: Any, field: str) -> str:
    with suppress(TypeError, ValueError):
        if datetime.fromisoformat(value).tzinfo:
            return str(value)
    raise js.FieldError(f"`{field}` must be a time with its zone, such as 2026-01-31T09:30:00Z")


def _cost(value: Any, field: str) -> float:
    if isinstance(value, bool) or not (isinstance(value, int | float) and 0 <= value <= 10**6):
        raise js.FieldError(f"`{field}` must be null, or a number from 0 to 1000000")
    return value


def reviewer(value: Any, field: str) -> Json:
    if not isinstance(value, dict):
        raise js.FieldError(f"`{field}` must be an object")
    kind = js.one_of(*_REVIEWERS)
    shape = _REVIEWERS[kind(value.get("kind"), f"{field}.kind")]
    checked: Json = js.record({"kind": kind, **shape})(value, field)
    return checked


_COUNT, _LINE = _or_null(js.whole_number(0, 10**9)), js.whole_number(1, 10**9)
CITATION = {
    "file": source_path,
    "startLine": _LINE,
    "endLine": _LINE,
    "quote": _characters(1, 2048),
}
_OBSERVATION = {
    "id": js.text(most=128),
    "severity": js.one_of("suggestion", "concern"),
    "claim": js.text(),
    "citations": js.list_of(js.record(CITATION), least=1, most=8),
}
_FILE = {
    "path": source_path,
    "disposition": js.one_of("reviewed", "not-reviewed"),
    "note": _characters(0, 1024),
}
_ASSESSMENT = {
    "contextDigest": digest,
    "createdAt": _time,
    "reviewer": reviewer,
    "usage": _or_null(js.record(dict.fromkeys(USAGE, _COUNT) | {"costUSD": _or_null(_cost)})),
    "files": js.list_of(js.record(_FILE), most=MOST_FILES),
    "observations": js.list_of(js.record(_OBSERVATION), most=64),
}


def read_assessment(root: str, name: str, label: str, context: Json) -> Json:
    """An assessment of this context, which speaks only of its files."""
    assessment = input_file.read_json(root, name, label, _ASSESSMENT)
    try:
        _verify(assessment, context)
    except js.FieldError as error:
        raise js.refusal(f"{label}: {js.shown(name)}", error.cause, error.step) from None
    return assessment


def _verify(assessment: Json, context: Json) -> None:
    if len(codec.dumps(assessment)) > MOST_BYTES:
        raise js.FieldError("`observations` make it larger than 256 KiB", "Shorten them.")
    if assessment["contextDigest"] != context["contextDigest"]:
        step = "Name the context that was reviewed, or review this one."
        raise js.FieldError("`contextDigest` is that of another context", step)
    for listing, key in (("files", "path"), ("observations", "id")):
        values = [one[key] for one in assessment[listing]]
        for index, value in enumerate(values):
            if (first := values.index(value)) < index:
                cause = f"`{listing}[{index}].{key}` repeats that of `{listing}[{first}]`"
                raise js.FieldError(cause, "Change or remove one.")
    named = {f"files[{index}].path": one["path"] for index, one in enumerate(assessment["files"])}
    for index, observation in enumerate(assessment["observations"]):
        for number, citation in enumerate(observation["citations"]):
            field = f"observations[{index}].citations[{number}]"
            named[f"{field}.file"] = citation["file"]
            if citation["endLine"] < citation["startLine"]:
                raise js.FieldError(f"`{field}.endLine` is before its `startLine`", "Swap them.")
    for field, path in named.items():
        if path not in context["selection"]["files"]:
            step = "Remove it, or review a context that selects that file."
            raise js.FieldError(f"`{field}` is not a file of the context", step)
