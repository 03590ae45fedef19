"""A stillgreen.toml in the making."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from stillgreen.cas.codec import Json
from stillgreen.graph import globs
from stillgreen.graph.config_file import FORMAT

WIDTH = 100
_COMMENTS = {
    "impact": "With --base, a change to these selects nothing, unless a check was seen to read it.",
    "projects": "Variables are only asked for here; `stillgreen trust` grants them.",
}


class Omission(NamedTuple):
    """Something in another tool's settings that was not carried over."""

    file: str
    item: str
    reason: str


@dataclass(slots=True)
class Draft:
    ignore: list[str] = field(default_factory=list)
    projects: dict[str, Json] = field(default_factory=dict)
    checks: dict[str, Json] = field(default_factory=dict)
    actions: dict[str, Json] = field(default_factory=dict)

    def to_json(self) -> Json:
        sections = {
            "impact": {"ignore": self.ignore} if self.ignore else {},
            "projects": {key: self.projects[key] for key in sorted(self.projects)},
            "checks": {key: table for key, table in self.checks.items() if table},
            "actions": self.actions,
        }
        return {"version": FORMAT} | {name: one for name, one in sections.items() if one}

    def text(self) -> str:
        return "".join(f"{line}\n" for line in _lines(self.to_json()))


def key_for(path: str) -> str:
    """The key of a table that means just this project."""
    return globs.escape(path) if globs.is_glob(path) else path


def is_storable(text: str) -> bool:
    """TOML has no room for bytes that are not UTF-8, nor a command for a NUL."""
    return not re.search(r"[\0\ud800-\udfff]", text)


def _lines(document: Json) -> Iterator[str]:
    yield f"version = {document.pop('version')}"
    for section, content in document.items():
        tables = {"": content} if section == "impact" else content
        asks = any(key.endswith("env") for table in tables.values() for key in table)
        for position, (name, table) in enumerate(tables.items()):
            yield ""
            if not position and (section == "impact" or asks):
                yield f"# {_COMMENTS[section]}"
            key = name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _quoted(name)
            yield f"[{section}.{key}]" if name else f"[{section}]"
            for setting, value in table.items():
                yield from _assignment(setting, value)


def _assignment(key: str, value: str | list[str]) -> list[str]:
    if isinstance(value, str):
        return [f"{key} = {_quoted(value)}"]
    items = list(map(_quoted, value))
    line = f"{key} = [{', '.join(items)}]"
    return [line] if len(line) <= WIDTH else [f"{key} = [", *(f"  {i}," for i in items), "]"]


def _quoted(text: str) -> str:
    """All that a terminal would not show is escaped, so the preview is the file."""

    def spelled(sign: str) -> str:
        if sign in '"\\':
            return f"\\{sign}"
        if sign.isprintable():
            return sign
        return f"\\u{ord(sign):04x}" if ord(sign) <= 0xFFFF else f"\\U{ord(sign):08x}"

    return f'"{"".join(map(spelled, text))}"'
