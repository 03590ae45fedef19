"""stillgreen.toml, and checktrail.json with it. They can ask for variables, and never grant."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from stillgreen.cas.codec import Json
from stillgreen.cas.digest import digest_of_texts
from stillgreen.cas.errors import InputError
from stillgreen.graph import globs, parse
from stillgreen.graph.root import CHECKTRAIL, CONFIG
from stillgreen.graph.suggest import did_you_mean

if TYPE_CHECKING:
    from stillgreen.graph.checktrail.policy import Listed, Policy
    from stillgreen.graph.external.bundle import Bundle

Rules = dict[str, Callable[[Any], Any]]  # for each key of a table, its form


@dataclass(frozen=True, slots=True, kw_only=True)
class ProjectSettings:
    depends_on: tuple[str, ...] = ()
    env: tuple[str, ...] = ()
    optional_env: tuple[str, ...] = ()
    pass_env: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class CheckSettings:
    args: tuple[str, ...] = ()
    timeout: float | None = None
    lock: str | None = None
    cache: str = "auto"
    observe: bool = True
    split: bool = False
    advisory: bool = False
    skip: str | None = None
    needs: tuple[str, ...] = ()


class ReportSettings(NamedTuple):
    format: str
    path: str


@dataclass(frozen=True, slots=True, kw_only=True)
class ActionSettings:
    """Paths and patterns start at the project's folder."""

    command: tuple[str, ...]
    task: str
    project: str = "."
    needs: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    report: ReportSettings | None = None


class _ByProject:
    """Finds the keys that may concern a project, without trying each key on each project."""

    def __init__(self, places: Iterable[tuple[str, str]]) -> None:
        self._at: dict[str, list[tuple[int, str]]] = {}
        for order, (place, key) in enumerate(places):
            where = "*" if globs.is_glob(place) else os.path.normpath(place.strip("/"))
            self._at.setdefault(where, []).append((order, key))

    def keys(self, path: str) -> list[str]:
        return [key for _, key in sorted({*self._at.get(path, ()), *self._at.get("*", ())})]


@dataclass(frozen=True, kw_only=True)
class Config:
    ignore: tuple[str, ...] = ()
    projects: dict[str, Json] = field(default_factory=dict)
    checks: dict[str, Json] = field(default_factory=dict)
    actions: dict[str, ActionSettings] = field(default_factory=dict)
    sections: dict[str, Any] = field(default_factory=dict)  # see graph.settings
    text: str = ""
    policy: "Policy | None" = None  # checktrail.json
    adapters: "tuple[Bundle, ...]" = ()  # from --adapter alone: no file can name one

    @property
    def listed(self) -> "dict[str, Listed]":
        """The projects that checktrail.json lists, by path."""
        return self.policy.projects if self.policy else {}

    @property
    def fingerprint(self) -> str:
        listed = self.policy.digests.values() if self.policy else ()
        return digest_of_texts(self.text, *listed, *(one.pin.sha256 for one in self.adapters))

    @property
    def policy_files(self) -> tuple[str, ...]:
        """Those that decide which checks run, or would if they appeared."""
        own = (CONFIG, *self.policy.digests) if self.policy else (CHECKTRAIL,)
        return (*own, *(path for one in self.adapters for path in one.in_root))

    def listed_ecosystems(self) -> set[tuple[str, str]]:
        """Each listed folder, with the ecosystems that its checks' IDs start with."""
        starts = ((p, c.partition(".")[0]) for p, one in self.listed.items() for c in one.checks)
        return {(path, "javascript" if start == "script" else start) for path, start in starts}

    def has_adapter_of(self, check: str) -> bool:
        return any(check.startswith(f"{one.id}.") for one in self.adapters)

    def producers(self, path: str) -> list[str]:
        """What the project depends on, according to checktrail.json."""
        return self.listed[path].producers if path in self.listed else []

    def is_strict(self, project: str, check: str) -> bool:
        """Whether checktrail.json lists the check, which holds it to stricter evidence rules."""
        return project in self.listed and check in self.listed[project].checks

    def project(self, path: str) -> ProjectSettings:
        """The lists of every table that matches, joined."""
        keys = self._projects.keys(path)
        tables = [self.projects[key] for key in keys if key == path or globs.matches(key, path)]
        if listed := self.listed.get(path):
            asked = {name for table in tables for name in table.get("env", ())}
            tables.append({"env": [name for name in listed.environment if name not in asked]})
        if not tables:
            return ProjectSettings()
        return ProjectSettings(
            **{
                setting.name: tuple(item for t in tables for item in t.get(setting.name, ()))
                for setting in fields(ProjectSettings)
            }
        )

    def check(self, project: str, check: str, task: str) -> CheckSettings:
        """Later tables override earlier ones."""
        merged: Json = {}
        for pattern in self._checks.keys(project):
            if globs.names_check(pattern, project, check, task):
                merged |= self.checks[pattern]
        return CheckSettings(**merged)

    def names(self, project: str, check: str) -> bool:
        """Whether either file names this very check, which switches an opt-in one on."""
        if self.is_strict(project, check):
            return True
        named = (key for key in self._checks.keys(project) if key.rpartition("#")[2] == check)
        return any(globs.names_check(key, project, check, "") for key in named)

    def folders(self) -> Iterator[tuple[tuple[str, ...], str]]:
        """Each folder that is named as a project, with the keys that lead to that mention."""
        for key, settings in self.projects.items():
            if not globs.is_glob(key):
                yield ("projects", key), os.path.normpath(key)
            yield from (
                (("projects", key, "depends-on"), p) for p in settings.get("depends_on", ())
            )
        for name, action in self.actions.items():
            yield ("actions", name, "project"), action.project

    def section(self, name: str) -> Any:
        """A feature's table, or None."""
        return self.sections.get(name)

    def checked(self, keys: tuple[str, ...], table: object, rules: Rules) -> Json:
        """The table's values, under names with underscores. `keys` lead to it."""
        if not isinstance(table, dict):
            raise self.error(keys, f"`{'.'.join(keys)}` must be a table")
        values = {}
        for key, value in table.items():
            if key not in rules:
                raise self.error((*keys, key), f"unknown key `{key}`", did_you_mean(key, rules))
            try:
                values[key.replace("-", "_")] = rules[key](value)
            except ValueError as error:
                raise self.error((*keys, key), f"`{key}` {error}") from error
        return values

    def error(self, keys: tuple[str, ...], cause: str, step: str = "") -> InputError:
        return parse.broken(CONFIG, parse.line_of(self.text, *keys), cause, step)

    @cached_property
    def _projects(self) -> _ByProject:
        return _ByProject((key, key) for key in self.projects)

    @cached_property
    def _checks(self) -> _ByProject:
        return _ByProject((k.rpartition("#")[0] if "#" in k else "*", k) for k in self.checks)
