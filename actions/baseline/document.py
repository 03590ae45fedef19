"""A baseline's file. Ours has a line for each finding, and none that changes when code moves."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from stillgreen.actions.baseline import checktrail
from stillgreen.actions.baseline.marks import Entry
from stillgreen.cas.codec import Json
from stillgreen.graph.checktrail import strict_json as js

FORMAT = "stillgreen-baseline"
TERMS = {
    "owner": checktrail.OWNER,
    "reason": checktrail.REASON,
    "expiresAt": checktrail.moment,
}
_is_ours = re.compile(r'"format"\s*:|"checks"\s*:').search


@dataclass(frozen=True, slots=True)
class Baseline:
    entries: list[Entry] = field(default_factory=list)
    sketches: dict[str, str] = field(default_factory=dict)  # by file, to know it when renamed
    exact: Json | None = None  # or else Checktrail's document


def _row(value: Any, name: str) -> Json:
    row: Json = _ROW(value, name)
    if not row.keys().isdisjoint(TERMS):
        for term in (one for one in TERMS if one not in row):
            step = "An exception has an `owner`, a `reason` and an `expiresAt`."
            raise js.FieldError(f"`{name}.{term}` is missing", step)
    return row


def _table(key: js.Rule, rule: js.Rule) -> js.Rule:
    def check(value: Any, name: str) -> Json:
        if not isinstance(value, dict):
            raise js.FieldError(f"`{name}` must be an object")
        places = {one: f'{name}["{js.shown(one)}"]' for one in value}
        return {key(one, place): rule(value[one], place) for one, place in places.items()}

    return check


_ROW = js.record(
    {
        "rule": js.text(most=65536),
        "message": js.text(),
        "at?": js.text("[0-9a-f]{10}-[0-9a-f]{6}(-top)?", "as `stillgreen baseline` wrote it"),
    }
    | {f"{name}?": rule for name, rule in TERMS.items()}
)
_FILE = js.record(
    {
        "sketch?": js.text("([0-9a-f]{4}){1,16}", "as `stillgreen baseline` wrote it"),
        "findings": js.list_of(_row),
    }
)
_SHAPE = {
    "format": js.one_of(FORMAT),
    "checks": _table(js.text("(?s).+#.+", "an address, PATH#ID"), _table(js.path(), _FILE)),
}


def parsed(text: str, name: str) -> Baseline:
    """In either format. Raises InputError, which names the field."""
    if not _is_ours(text):
        data = js.loads(text, name, checktrail.SHAPE)
        return Baseline(exact={key: data[key] for key in ("schemaVersion", *checktrail.SHAPE)})
    found = Baseline()
    for check, files in js.loads(text, name, _SHAPE)["checks"].items():
        for file, held in files.items():
            found.sketches.setdefault(file, held.get("sketch", ""))
            found.entries.extend(_entry(check, file, row) for row in held["findings"])
    return found


def _entry(check: str, file: str, row: Json) -> Entry:
    source, near, *top = row.get("at", "-").split("-")
    terms = (row.get(name, "") for name in TERMS)
    return Entry(check, file, row["rule"], row["message"], source, near, bool(top), *terms)


def written(baseline: Baseline) -> bytes:
    """Sorted by nothing that depends on where in its file a finding is."""

    def block(entries: Iterable[Entry], by: str, depth: int, inner: Callable[..., str]) -> str:
        groups = groupby(entries, lambda entry: getattr(entry, by))
        return _lines("{}", [f"{_json(key)}: {inner(key, rest)}" for key, rest in groups], depth)

    def of_file(file: str, entries: Iterable[Entry]) -> str:
        sketch = baseline.sketches.get(file)
        rows = f'"findings": {_lines("[]", [_json(_row_of(one)) for one in entries], 4)}'
        return _lines("{}", [*[f'"sketch": {_json(sketch)}'] * bool(sketch), rows], 3)

    checks = block(
        sorted(baseline.entries), "check", 1, lambda _, rest: block(rest, "file", 2, of_file)
    )
    head = [f'"schemaVersion": {js.VERSION}', f'"format": "{FORMAT}"', f'"checks": {checks}']
    return f"{_lines('{}', head, 0)}\n".encode()


def _row_of(entry: Entry) -> Json:
    at = entry.source and f"{entry.source}-{entry.near}{'-top' * entry.is_first}"
    row = {"rule": entry.rule, "message": entry.message, "at": at}
    row |= zip(TERMS, (entry.owner, entry.reason, entry.expires), strict=True)
    return {name: value for name, value in row.items() if value}


def _json(value: str | Mapping[str, str] | None) -> str:
    return json.dumps(value, ensure_ascii=False)


def _lines(brackets: str, items: list[str], depth: int) -> str:
    indent = "  " * depth
    body = ",\n".join(f"{indent}  {item}" for item in items)
    return f"{brackets[0]}\n{body}\n{indent}{brackets[1]}" if items else brackets
