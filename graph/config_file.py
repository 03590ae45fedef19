"""Read stillgreen.toml, and refuse what it may not hold."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from stillgreen.cas.codec import Json
from stillgreen.cas.places import in_workspace, join
from stillgreen.graph import config_forms as forms
from stillgreen.graph import globs, parse
from stillgreen.graph.config import ActionSettings, Config, ReportSettings, Rules
from stillgreen.graph.files import Files
from stillgreen.graph.root import CHECKTRAIL, CONFIG
from stillgreen.graph.settings import TABLES, sections_of
from stillgreen.graph.suggest import did_you_mean

FORMAT = 1
TASKS = ("test", "lint", "typecheck", "build", "quality")
REPORT_TASKS = {"junit": "test", "tap": "test", "sarif": "lint"}


def _version(value: Any) -> int:
    if value != FORMAT or isinstance(value, bool):
        raise ValueError(f"must be {FORMAT}; a later format needs a later stillgreen")
    return FORMAT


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
