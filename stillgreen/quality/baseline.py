"""Read an earlier public report. Only the fields that a comparison needs are taken from it."""

import json
import os
import re
from typing import Any

from stillgreen.cas.codec import Json
from stillgreen.graph import input_file
from stillgreen.graph.checktrail import strict_json as js
from stillgreen.quality.folder import PUBLIC_JSON
from stillgreen.quality.source import PRIVATE, PUBLIC
from stillgreen.reports.document import SCHEMA_VERSION

_STEP = f"Name the {PUBLIC_JSON} of an earlier `stillgreen quality --output`."


def _figures(value: Any, field: str) -> Json:
    if not isinstance(value, dict):
        raise js.FieldError(f"`{field}` must be an object")
    for name, number in value.items():
        if type(number) not in (int, float) or not -1e15 < number < 1e15:
            raise js.FieldError(f"`{field}.{js.shown(name)}` must be a number of ordinary size")
    return value


def _time(value: Any, field: str) -> str:
    """It is published again, so it may hold nothing else."""
    if not re.fullmatch(r"[0-9-]{10}T[0-9:.]{8,15}Z", js.timestamp(value, field)):
        raise js.FieldError(f"`{field}` must be a time in UTC, such as 2030-01-31T12:00:00Z")
    return str(value)


# A later release may add keys.
_DIGEST, _WORD = js.or_null(js.sha256), js.text(most=64)
_MEASURE = {
    "id": _WORD,
    "complete": js.flag,
    "figures": _figures,
    "scope": js.open_record({"selectedDigest": js.sha256, "measuredDigest": js.sha256}),
    "settingsDigest": js.sha256,
    "toolsDigest": js.sha256,
}
_COMMIT = js.text("[0-9a-f]{40,64}", "a commit's whole ID")
_REPORT = {
    "finishedAt": _time,
    "current": js.flag,
    "policyDigest": _DIGEST,
    "environment": js.open_record(
        dict.fromkeys(("os", "osVersion", "architecture", "python"), _WORD)
    ),
    "source": js.open_record(
        {"commit": js.or_null(_COMMIT), "digest": _DIGEST, "finalDigest": _DIGEST}
    ),
    "measures": js.list_of(js.open_record(_MEASURE), most=256),
}


def read_baseline(name: str, root: str) -> Json:
    """Of another schema, only `schemaVersion` is given. Raises InputError."""
    path = _file_of(name, root)
    text = input_file.read_text("/", path, "--baseline", if_empty=_STEP)
    try:
        return _checked(json.loads(text, object_pairs_hook=js.without_repeats))
    except js.FieldError as error:
        cause = error.cause
    except RecursionError:
        cause = "nested too deeply"
    except ValueError as error:
        cause = f"not valid JSON: {error}"
    raise js.refusal(f"--baseline: {js.shown(path)}", cause, _STEP)


def _file_of(name: str, root: str) -> str:
    """From the current folder, as `--output` is, or else from the root. A folder will do."""
    if not name or "\0" in name:
        return name
    places = (os.path.abspath(name), os.path.join(root, name))
    path = next(filter(os.path.lexists, places), places[0])
    inside = (f"{path}/{PUBLIC_JSON}", f"{path}/report.json")
    return next(filter(os.path.lexists, inside), path)


def _checked(value: Any) -> Json:
    if not isinstance(value, dict):
        raise js.FieldError("the top level must be an object")
    if value.get("format") == PRIVATE:
        raise js.FieldError("`format` says that it is the private report")
    head = {"format": js.one_of(PUBLIC), "schemaVersion": js.whole_number(0, 10**6)}
    version = js.open_record(head)(value, "")["schemaVersion"]
    if version != SCHEMA_VERSION:
        return {"schemaVersion": version}
    report: Json = js.open_record(head | _REPORT)(value, "")
    names = [one["id"] for one in report["measures"]]
    for index, name in enumerate(names):
        if names.index(name) < index:
            raise js.FieldError(f"`measures[{index}].id` repeats an earlier one")
    return report
