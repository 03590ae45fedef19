"""Checktrail's JSON files: `schemaVersion` is 1, and a key that no rule names is refused.

SHAPE = {"excludedFiles": list_of(record({"path": path(), "reason": text()})), "note?": text()}
data = read(files, "svc/checktrail.go-scope.json", SHAPE)  # None if there is no such file
"""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from stillgreen.cas.codec import Json
from stillgreen.cas.errors import InputError
from stillgreen.graph import parse
from stillgreen.graph.files import Files
from stillgreen.graph.suggest import did_you_mean

VERSION = 1
# Takes a value and its field's name, such as `projects[0].path`. Returns the value, or raises.
Rule = Callable[[Any, str], Any]
Shape = Mapping[str, Rule]  # a key that ends in "?" may be left out
_UNPRINTABLE = re.compile(r"[\0-\x1f\x7f-\x9f\ud800-\udfff]")


class FieldError(Exception):
    def __init__(self, cause: str, step: str = "") -> None:
        self.cause, self.step = cause, step


def shown(value: object) -> str:
    """Someone else's text, fit for one line of a message."""
    whole = _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(value))
    return whole if len(whole) <= 200 else whole[:200] + "..."


def read(files: Files, file: str, shape: Shape) -> Json | None:
    """The checked file, or None if there is none. Raises InputError."""
    content = parse.read_text(files, file)
    if content is None:
        folder, _, name = file.rpartition("/")
        if files.entries_like(folder or ".", re.escape(name)):
            raise parse.not_a_file(file)
        return None
    return loads(content, file, shape)


def loads(content: str, file: str, shape: Shape) -> Json:
    try:
        value = json.loads(content, object_pairs_hook=without_repeats)
        return checked(value, file, shape)
    except FieldError as error:
        raise refusal(file, error.cause, error.step) from None
    except RecursionError:
        raise refusal(file, "nested too deeply", "Flatten it.") from None
    except ValueError as error:
        cause, line = getattr(error, "msg", "a number is too long"), getattr(error, "lineno", None)
        raise parse.broken(file, line, f"not valid JSON: {cause}") from None


def checked(value: Any, file: str, shape: Shape) -> Json:
    """For a file that has been parsed already. Raises InputError."""
    try:
        if not isinstance(value, dict):
            raise FieldError("the top level must be an object")
        if "schemaVersion" in value:  # a later format's keys are not typing mistakes
            _version(value["schemaVersion"], "schemaVersion")
        if "format" in value and "format" in shape:  # nor are those of another kind of file
            shape["format"](value["format"], "format")
        found: Json = record({"schemaVersion": _version, **shape})(value, "")
    except FieldError as error:
        raise refusal(file, error.cause, error.step) from None
    return found


def refusal(file: str, cause: str, step: str = "") -> InputError:
    return parse.broken(file, None, cause, step)


def without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    found: Json = {}
    for key, value in pairs:
        if key in found:
            raise FieldError(f"the key `{shown(key)}` is given twice", "Keep one of them.")
        found[key] = value
    return found


def _version(value: Any, field: str) -> int:
    if value != VERSION or isinstance(value, bool):
        is_later = type(value) is int and value > VERSION
        step = "A later format needs a later stillgreen." if is_later else "Write it as a number."
        raise FieldError(f"`{field}` must be {VERSION}", step)
    return VERSION


def record(shape: Shape) -> Rule:
    rules = {key.removesuffix("?"): rule for key, rule in shape.items()}

    def check(value: Any, field: str) -> Json:
        if not isinstance(value, dict):
            raise FieldError(f"`{field}` must be an object")
        prefix = f"{field}." if field else ""
        for key in value:
            if key not in rules:
                raise FieldError(f"unknown key `{prefix}{shown(key)}`", did_you_mean(key, rules))
        for key in rules:
            if key in shape and key not in value:
                raise FieldError(f"`{prefix}{key}` is missing", "Add it.")
        return {key: rules[key](item, prefix + key) for key, item in value.items()}

    return check


def open_record(shape: Shape) -> Rule:
    """As `record`, but other keys are dropped."""
    whole, known = record(shape), {key.removesuffix("?") for key in shape}
    return lambda value, field: whole(
        {key: item for key, item in any_object(value, field).items() if key in known}, field
    )


def list_of(rule: Rule, *, least: int = 0, most: int | None = None, unique: bool = False) -> Rule:
    def check(value: Any, field: str) -> list[Any]:
        if not isinstance(value, list):
            raise FieldError(f"`{field}` must be a list")
        if len(value) < least:
            raise FieldError(f"`{field}` has {len(value)} entries, and needs at least {least}")
        if most is not None and len(value) > most:
            raise FieldError(f"`{field}` has {len(value)} entries, and may have at most {most}")
        items = [rule(item, f"{field}[{index}]") for index, item in enumerate(value)]
        seen: set[str] = set()
        for index, item in enumerate(items if unique else ()):
            if (spelled := json.dumps(item, sort_keys=True)) in seen:
                raise FieldError(f"`{field}[{index}]` repeats {shown(spelled)}", "Remove one.")
            seen.add(spelled)
        return items

    return check


def distinct_in(key: str, rule: Rule) -> Rule:
    """`rule` gives a list of objects. No two of them may have the same `key`."""

    def check(value: Any, field: str) -> Any:
        first: dict[str, int] = {}
        for index, item in enumerate(items := rule(value, field)):
            if (earlier := first.setdefault(item[key], index)) != index:
                cause = f"`{field}[{index}].{key}` repeats `{field}[{earlier}].{key}`"
                raise FieldError(cause, "Change or remove one.")
        return items

    return check


def any_object(value: Any, field: str) -> Json:
    if not isinstance(value, dict):
        raise FieldError(f"`{field}` must be an object")
    return value


def or_null(rule: Rule) -> Rule:
    return lambda value, field: None if value is None else rule(value, field)


def text(pattern: str | None = None, like: str = "", *, most: int = 4096) -> Rule:
    """Not blank. `like` says in words what the whole of it must match."""

    def check(value: Any, field: str) -> str:
        if not isinstance(value, str) or not value.strip() or re.search("[\0\ud800-\udfff]", value):
            raise FieldError(f"`{field}` must be a text that is not empty")
        if len(value) > most:
            raise FieldError(f"`{field}` may have at most {most} characters")
        if pattern and not re.fullmatch(pattern, value):
            raise FieldError(f"`{field}` is `{shown(value)}`, and must be {like or pattern}")
        return value

    return check


def verbatim(least: int, most: int) -> Rule:
    """Such as a piece of source, which may be all blanks."""

    def check(value: Any, field: str) -> str:
        if not isinstance(value, str) or not least <= len(value) <= most:
            raise FieldError(f"`{field}` must be a text of {least} to {most} characters")
        if re.search("[\ud800-\udfff]", value):
            raise FieldError(f"`{field}` holds half of a surrogate pair", "Remove it.")
        return value

    return check


def prose(*, least: int = 1, most: int = 4096) -> Rule:
    """Any characters, for a text that is only shown. Those that UTF-8 cannot hold are replaced."""

    def check(value: Any, field: str) -> str:
        if not isinstance(value, str) or not least <= len(value) <= most:
            raise FieldError(f"`{field}` must be a text of {least} to {most} characters")
        return re.sub("[\ud800-\udfff]", "\ufffd", value)

    return check


def path(*, or_root: bool = False) -> Rule:
    """Relative and in its shortest spelling, so that it cannot lead out of its folder."""

    def check(value: Any, field: str) -> str:
        found: str = text()(value, field)
        if {"", ".", ".."}.isdisjoint(found.split("/")) or (or_root and found == "."):
            return found
        raise FieldError(
            f"`{field}` is `{shown(found)}`, and must be a relative path",
            "Write it without `..`, `./` or a slash at either end.",
        )

    return check


def flag(value: Any, field: str) -> bool:
    if not isinstance(value, bool):
        raise FieldError(f"`{field}` must be true or false")
    return value


def timestamp(value: Any, field: str) -> str:
    from datetime import datetime

    try:
        datetime.fromisoformat(value)
    except (TypeError, ValueError):
        raise FieldError(f"`{field}` must be a time such as 2030-01-31T12:00:00Z") from None
    return str(value)


def whole_number(least: int, most: int) -> Rule:
    def check(value: Any, field: str) -> int:
        if type(value) is float and value.is_integer():  # JSON does not tell 4.0 from 4
            value = int(value)
        if type(value) is not int or not least <= value <= most:
            raise FieldError(f"`{field}` must be a whole number from {least} to {most}")
        return value

    return check


def one_of(*choices: str) -> Rule:
    def check(value: Any, field: str) -> str:
        if not isinstance(value, str) or value not in choices:
            raise FieldError(f"`{field}` must be one of: {', '.join(choices)}")
        return value

    return check


sha256 = text("[0-9a-f]{64}", "a SHA-256 digest: 64 digits, 0-9 and a-f")
claim = verbatim(0, 4096)  # another tool's fingerprint, which nothing here can verify
