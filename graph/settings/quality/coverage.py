"""`[quality.coverage]`: gates, and where the figures come from."""

import os
import re
from typing import Any, NamedTuple

from stillgreen.cas.codec import Json
from stillgreen.graph import config_forms as forms
from stillgreen.graph import globs
from stillgreen.graph.config import Config, Rules

KEYS = ("quality", "coverage")


class CoverageSettings(NamedTuple):
    """For one project."""

    lines: float | None = None
    branches: float | None = None
    changed_lines: float | None = None
    advisory: bool = False
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    reports: tuple[str, ...] = ()  # from the project's folder, or from the root
    needs: tuple[str, ...] = ("test",)


class CoverageTable(NamedTuple):
    shared: Json
    projects: dict[str, Json]  # by path or glob

    def of(self, path: str) -> CoverageSettings:
        """Later tables override earlier ones."""
        merged = dict(self.shared)
        for key, table in self.projects.items():
            if names_project(key, path):
                merged |= table
        return CoverageSettings(**merged)


def names_project(key: str, path: str) -> bool:
    return os.path.normpath(key) == path or globs.matches(key, path)


def _percent(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 100:
        raise ValueError("must be a number from 0 to 100")
    return float(value)


def _reports(value: Any) -> tuple[str, ...]:
    for path in forms.as_patterns(value):
        if os.path.isabs(path) or ".." in re.split("[/{},]", path) or os.path.normpath(path) == ".":
            raise ValueError("must name files from a project's folder or the root, without `..`")
    return tuple(map(os.path.normpath, value))


PROJECT: Rules = {
    "lines": _percent,
    "branches": _percent,
    "changed-lines": _percent,
    "advisory": forms.as_flag,
    "reports": _reports,
    "needs": forms.as_patterns,
}
RULES: Rules = PROJECT | {
    "include": forms.as_patterns,
    "exclude": forms.as_patterns,
    "projects": forms.as_table,
}


def read(config: Config, table: Json) -> CoverageTable:
    shared, projects = config.checked(KEYS, table, RULES), {}
    for key, own in shared.pop("projects", {}).items():
        keys = (*KEYS, "projects", key)
        try:
            globs.check(key)
        except ValueError as error:
            raise config.error(keys, f"`projects` {error}") from error
        projects[key] = config.checked(keys, own, PROJECT)
    tables = (shared, *projects.values())
    if any("needs" in one for one in tables) and not any("reports" in one for one in tables):
        step = "Add `reports`, or leave it out."
        raise config.error((*KEYS, "needs"), "`needs` says what writes the `reports`", step)
    return CoverageTable(shared, projects)
