"""The tools' arguments. They are strict, and none of them grants anything."""

from typing import get_args

from jsonschema import Draft202012Validator  # type: ignore[import-untyped]
from jsonschema.exceptions import best_match  # type: ignore[import-untyped]

from stillgreen.actions.verdict import Status
from stillgreen.cas.codec import Json
from stillgreen.mcp.bounds import clipped
from stillgreen.mcp.errors import Refusal

_TEXT = {"type": "string", "minLength": 1, "maxLength": 1024}
_TEXTS = {"type": "array", "items": _TEXT, "maxItems": 256}
_MOST = 2**31 - 1


def _integer(least: int, most: int, description: str) -> Json:
    return {"type": "integer", "minimum": least, "maximum": most, "description": description}


def _flag(description: str) -> Json:
    return {"type": "boolean", "description": description}


ARGUMENTS: dict[str, Json] = {
    "checks": _TEXTS
    | {"description": "Addresses (PATH#ID), IDs, or test, lint, typecheck, build, quality."},
    "projects": _TEXTS | {"description": "Only these projects: paths, names or globs."},
    "base": _TEXT | {"description": "A Git revision. Only what the changes since then reach."},
    "revision": _TEXT | {"description": "Judge this commit instead of the working tree."},
    "runId": _TEXT | {"description": 'A whole run ID, or "last".'},
    "check": _TEXT | {"description": "An address. Default: the run's first failure."},
    "path": _TEXT | {"description": "A file or folder, relative to the workspace's root."},
    "before": _TEXT | {"description": "The earlier inventory file, relative to the root."},
    "after": _TEXT | {"description": "The later inventory file, relative to the root."},
    "baseline": _TEXT | {"description": "A baseline file, relative to the root."},
    "previousBaseline": _TEXT | {"description": "An earlier one. Fail if the baseline has grown."},
    "since": _TEXT | {"description": "An age such as 2h or 7d, or a date in ISO 8601."},
    "statuses": {
        "type": "array",
        "items": {"type": "string", "enum": list(get_args(Status))},
        "description": "Only results with one of these.",
    },
    "timeoutMs": _integer(1, _MOST, "End the run as incomplete after this long."),
    "waitMs": _integer(0, 600_000, "Wait up to this long for a working run to end."),
    "limit": _integer(1, 100, "The most runs to find. Default: 10."),
    "offset": _integer(0, _MOST, "The nextOffset of the page before."),
    "projectOffset": _integer(0, _MOST, "The nextProjectOffset of the page before."),
    "all": _flag("Also list the checks that need no attention."),
    "background": _flag("Answer at once with a runId, for validation_report."),
}
LOG_OFFSET = _integer(-_MOST, _MOST, "In characters: a nextOffset, or negative from the end.")


def taking(*names: str, required: str | None = None, **others: Json) -> Json:
    properties = {name: ARGUMENTS[name] for name in names} | others
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    return schema | {"required": [required]} if required else schema


def check(schema: Json, asked: Json) -> None:
    """Names the field, and never repeats its value."""
    known = schema["properties"]
    for name in asked:
        if name not in known:
            takes = f"This tool takes: {', '.join(known)}."
            raise Refusal(f"`{clipped(name, 40)}` is not an argument. {takes}")
    for name in schema.get("required", ()):
        if name not in asked:
            raise Refusal(f"`{name}` is required. {known[name]['description']}")
    for name, value in asked.items():
        if error := best_match(Draft202012Validator(known[name]).iter_errors(value)):
            place = name + "".join(f"[{step}]" for step in error.absolute_path)
            rule = f"{error.validator} {error.validator_value}"
            raise Refusal(f"`{place}` must have {rule}. {known[name]['description']}")
        values = value if isinstance(value, list) else [value]
        if any(isinstance(one, str) and "\0" in one for one in values):
            raise Refusal(f"`{name}` must not hold a NUL character.")
