"""What a reviewer said of a context. A message names a field, and never repeats its text."""

from typing import Any

from stillgreen.actions.review.fields import CITATION, digest, reviewer, source_path
from stillgreen.cas import codec
from stillgreen.cas.codec import Json
from stillgreen.graph import input_file
from stillgreen.graph.checktrail import strict_json as js
from stillgreen.review.context import MOST_FILES

MOST_BYTES = 256 << 10
USAGE = ("inputTokens", "outputTokens", "elapsedMs", "costUSD")


def _amount(value: Any, field: str) -> float:
    if isinstance(value, bool) or not (isinstance(value, int | float) and 0 <= value <= 10**9):
        raise js.FieldError(f"`{field}` must be null, or a number from 0 to 1000000000")
    return value


_COUNT = js.or_null(js.whole_number(0, 10**9))
_AMOUNT = js.or_null(_amount)
_OBSERVATION = {
    "id": js.text(most=128),
    "severity": js.one_of("suggestion", "concern"),
    "claim": js.text(),
    "citations": js.list_of(js.record(CITATION), most=64),
}
_FILE = {
    "path": source_path,
    "disposition": js.one_of("reviewed", "not-reviewed"),
    "note": js.verbatim(0, 4096),
}
_USAGE = dict(zip(USAGE, (_COUNT, _COUNT, _AMOUNT, _AMOUNT), strict=True))
_ASSESSMENT = {
    "contextDigest": digest,
    "createdAt": js.timestamp,
    "reviewer": reviewer,
    "usage": js.or_null(js.record(_USAGE)),
    "files": js.distinct_in("path", js.list_of(js.record(_FILE), most=MOST_FILES)),
    "observations": js.distinct_in("id", js.list_of(js.record(_OBSERVATION), most=64)),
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
