"""stillgreen.toml, and checktrail.json with it. They can ask for variables, and never grant."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from stillgreen.cas.codec import Json
from stillgreen.cas.digest import digest_of_texts
from stillgreen.cas.errors import InputError
from stillgreen.cas.places import in_workspace, join
from stillgreen.graph import config_forms as forms
from stillgreen.graph import globs, parse
from stillgreen.graph.files import Files
from stillgreen.graph.root import CHECKTRAIL, CONFIG
from stillgreen.graph.settings import TABLES, sections_of
from stillgreen.graph.suggest import did_you_mean

if TYPE_CHECKING:
    from stillgreen.graph.checktrail.policy import Listed, Policy
    from stillgreen.graph.external.bundle import Bundle

FORMAT = 1
TASKS = ("test", "lint", "typecheck", "build", "quality")
REPORT_TASKS = {"junit": "test", "tap": "test", "sarif": "lint"}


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

    def checked(self, keys: tuple[str, ...], table: object, rules: "Rules") -> Json:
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


def _version(value: Any) -> int:
    if value != FORMAT or isinstance(value, bool):
        raise ValueError(f"must be {FORMAT}; a later format needs a later stillgreen")
    return FORMAT


Rules = dict[str, Callable[[Any], Any]]
TOP: Rules = {
    "version": _version,
    "impact": forms.as_table,
    "projects": forms.as_table,
    "checks": forms.as_table,
    "actions": forms.as_table,
    **{name.partition(".")[0]: forms.as_table for name in TABLES},
}
IMPACT: Rules = {"ignore": forms.as_patterns}
PROJECT: Rules = {
    "depends-on": forms.as_paths,
    "env": forms.as_variables,
    "optional-env": forms.as_variable_patterns,
    "pass-env": forms.as_variable_patterns,
}
CHECK: Rules = {
    "args": forms.as_texts,
    "timeout": forms.as_duration,
    "lock": forms.as_text,
    "cache": forms.one_of("auto", "ignore-services", "off"),
    "observe": forms.as_flag,
    "split": forms.as_flag,
    "advisory": forms.as_flag,
    "skip": forms.as_text,
    "needs": forms.as_patterns,
}
ACTION: Rules = {
    "project": forms.as_path,
    "command": forms.as_command,
    "task": forms.one_of(*TASKS),
    "needs": forms.as_patterns,
    "inputs": forms.as_patterns,
    "outputs": forms.as_patterns,
    "report": forms.as_table,
}
REPORT: Rules = {"format": forms.one_of(*REPORT_TASKS), "path": forms.as_path}


def _action(source: Config, name: str, values: Json) -> ActionSettings:
    keys = ("actions", name)
    if not re.fullmatch(r"\w[\w.:-]*", name):
        step = "Use letters, digits and `_.:-`."
        raise source.error(keys, f"`{name}` cannot be an action's name", step)
    if "command" not in values:
        raise source.error(keys, f"`{name}` has no `command`", 'Add one, such as ["make", "all"].')
    task = name if name in TASKS else "build"
    written = [("outputs", pattern) for pattern in values.get("outputs", ())]
    if "report" in values:
        report = source.checked((*keys, "report"), values["report"], REPORT)
        if report.keys() != REPORT.keys():
            raise source.error((*keys, "report"), "`report` must have a `format` and a `path`")
        values["report"] = ReportSettings(**report)
        task = REPORT_TASKS[report["format"]]
        written.append(("report", report["path"]))
    values.setdefault("task", task)
    action = ActionSettings(**values)
    for key, path in written:
        if not in_workspace(place := join(action.project, path)) or place in (".", action.project):
            step = "Give a path that starts at the project's folder."
            raise source.error((*keys, key), f"`{path}` is no place for an output", step)
    return action


def load_config(files: Files, overlay: str | None = None, adapters: tuple[str, ...] = ()) -> Config:
    config = _own_config(files)
    if adapters:
        from stillgreen.graph.external.bundle import load_bundles

        config = replace(config, adapters=load_bundles(files, adapters))
    if overlay is None and not files.entries_like(".", re.escape(CHECKTRAIL)):
        return config
    from stillgreen.graph.checktrail.policy import load_policy

    return replace(config, policy=load_policy(files, overlay))


def _own_config(files: Files) -> Config:
    data = parse.read_toml(files, CONFIG)
    if data is None:
        if files.entries_like(".", re.escape(CONFIG)):
            raise parse.not_a_file(CONFIG)
        return Config()
    source = Config(text=parse.read_text(files, CONFIG) or "")
    top = source.checked((), data, TOP)

    def tables(section: str, rules: Rules) -> dict[str, Json]:
        found = top.get(section, {}).items()
        for key, _ in found:
            try:
                globs.check(key)
            except ValueError as error:
                raise source.error((section, key), f"`{section}` {error}") from error
        return {key: source.checked((section, key), table, rules) for key, table in found}

    return Config(
        ignore=source.checked(("impact",), top.get("impact", {}), IMPACT).get("ignore", ()),
        projects=tables("projects", PROJECT),
        checks=tables("checks", CHECK),
        actions={k: _action(source, k, table) for k, table in tables("actions", ACTION).items()},
        sections=sections_of(source, top),
        text=source.text,
    )


def check_projects(config: Config, paths: Iterable[str]) -> None:
    """Refuse settings for projects that do not exist: they would silently do nothing."""
    known = set(paths)
    for keys, path in config.folders():
        if path not in known:
            raise config.error(keys, f"no project is at `{path}`", did_you_mean(path, known))
