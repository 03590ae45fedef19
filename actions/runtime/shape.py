"""What an inventory must look like, whether it comes from a file, a collector or a shared cache."""

import math
from typing import Any, get_args

from stillgreen.actions.runtime.inventory import FORMAT, MOST_ENTRIES, Kind
from stillgreen.cas.codec import Json
from stillgreen.graph.checktrail import strict_json as js


def _string(value: Any, field: str) -> str:
    if not isinstance(value, str):
        raise js.FieldError(f"`{field}` must be a text")
    return value


def _attributes(value: Any, field: str) -> Json:
    if not isinstance(value, dict):
        raise js.FieldError(f"`{field}` must be an object")
    for name, one in value.items():
        is_texts = isinstance(one, list | tuple) and all(isinstance(item, str) for item in one)
        is_number = isinstance(one, int) or (isinstance(one, float) and math.isfinite(one))
        if not (is_texts or is_number or isinstance(one, str | None)):
            allowed = "a text, a number, true, false, null or a list of texts"
            raise js.FieldError(f"`{field}.{js.shown(name)}` must be {allowed}")
    return value


_COLLECTION = js.record(
    {
        "kind": js.one_of(*get_args(Kind)),
        "complete": js.flag,
        "ordered": js.flag,
        "entries": js.list_of(js.record({"key": _string, "attributes": _attributes})),
    }
)


def _collections(value: Any, field: str) -> list[Json]:
    found: list[Json] = js.list_of(_COLLECTION)(value, field)
    for index, one in enumerate(found):
        if any(other["kind"] == one["kind"] for other in found[:index]):
            raise js.FieldError(f"`{field}[{index}].kind` repeats {one['kind']}", "Join the two.")
    if (count := sum(len(one["entries"]) for one in found)) > MOST_ENTRIES:
        raise js.FieldError(f"`{field}` has {count} entries, and may have at most {MOST_ENTRIES}")
    return found


STORED: js.Shape = {
    "producer": js.record({"name": js.text(), "version": js.text()}),
    "assembly": js.record({"name": js.text(), "environment": js.text()}),
    "collections": _collections,
}
FILE: js.Shape = {
    "format": js.one_of(FORMAT),
    "sourceFingerprint": js.claim,
    "capturedAt": js.timestamp,
    **STORED,
}


def fault_in(stored: object) -> str | None:
    try:
        js.record(STORED)(stored, "runtime")
    except js.FieldError as error:
        return error.cause
    return None
