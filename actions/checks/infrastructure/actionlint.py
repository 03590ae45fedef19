"""actionlint, on each GitHub workflow."""

import json
from collections.abc import Iterator
from dataclasses import replace

from stillgreen.actions.checks.adapter import CheckKind, Context, Finished
from stillgreen.actions.checks.per_file import runs
from stillgreen.actions.model import SCRATCH, Action
from stillgreen.actions.verdict import Finding, Verdict, missing_tool, not_run
from stillgreen.cas.errors import InputError
from stillgreen.cas.places import join
from stillgreen.graph import globs, parse
from stillgreen.graph.checktrail import strict_json as js
from stillgreen.graph.files import Files
from stillgreen.graph.manifests import infrastructure
from stillgreen.graph.model import Project

ID = infrastructure.CHECK
VERSION = 1
CHECKS: tuple[CheckKind, ...] = (
    CheckKind(
        ID,
        "lint",
        "There are GitHub workflows, and actionlint is on PATH, .github/actionlint.yaml exists "
        "or the check is named",
    ),
)

POLICY = "checktrail.actionlint.json"
# No glob: actionlint would take `*` for any label.
_LABEL = js.text("[A-Za-z0-9_-]+", "made of letters, digits, `_` and `-`", most=128)
_VARIABLE = js.text("[A-Za-z_][A-Za-z0-9_]*", "an identifier", most=128)
_SHAPE = {
    "runnerLabels": js.list_of(_LABEL, unique=True),
    "variables": js.list_of(_VARIABLE, unique=True),
}
_INSTALL = "go install github.com/rhysd/actionlint/cmd/actionlint@latest"
_HELPERS = ("shellcheck", "pyflakes")  # it runs those that are on PATH
_METADATA = ("action.yml", "action.yaml")


def actions(project: Project, context: Context) -> Iterator[Action]:
    files, folder = context.files, project.path
    scope = infrastructure.workflows(files, folder)
    if not scope or not infrastructure.is_wanted(files, context.config, folder):
        return
    action = Action(id=ID, task="lint", scope=tuple(scope))
    flags, settings = ["-no-color", "-format", "{{json .}}"], ""
    if context.config.is_strict(folder, ID):
        try:
            settings = _strict_settings(files, join(folder, POLICY))
        except InputError as error:
            yield replace(action, blocked=not_run("unavailable", "bad-policy", str(error)))
            return
        flags += ["-config-file", f"{SCRATCH}/actionlint.yaml", *(f"-{h}=" for h in _HELPERS)]
    if not (tool := files.which("actionlint")):
        yield replace(action, blocked=missing_tool("actionlint", _INSTALL))
        return
    command = runs.command(project, scope, (tool, *flags), "actionlint")
    helpers = [] if settings else list(filter(None, map(files.which, _HELPERS)))
    inputs = (tool, *helpers, *scope, *infrastructure.local_uses(files, folder))
    start = ("/bin/sh", f"{SCRATCH}/stillgreen_actionlint.sh", SCRATCH, settings)
    yield replace(
        action,
        command=replace(
            command,
            argv=(*start, *command.argv),
            support=(*command.support, "infrastructure/stillgreen_actionlint.sh"),
            keyed_env=("SHELLCHECK_OPTS",),
        ),
        declared_inputs=tuple(globs.escape(path) for path in inputs if path != folder),
        data={"tool": tool, "helpers": helpers},
    )


def _strict_settings(files: Files, path: str) -> str:
    """They take the place of the repository's own, and so of its `ignore` patterns."""
    policy = js.read(files, path, _SHAPE)
    if policy is None:
        example = '{"schemaVersion": 1, "runnerLabels": [], "variables": []}'
        raise js.refusal(path, "no such file", f"Add it, with `{example}`.")
    runners = {"labels": policy["runnerLabels"]}
    settings = {"self-hosted-runner": runners, "config-variables": policy["variables"]}
    return json.dumps(settings, ensure_ascii=False)


def _findings_of(run: runs.Run) -> list[Finding]:
    try:
        return [
            Finding(one["kind"], one["message"], run.path, one["line"])
            for one in json.loads(run.stdout)
        ]
    except (ValueError, LookupError, TypeError):
        return []


def _gap(files: Files, folder: str, path: str) -> str | None:
    """What actionlint passes over in silence."""
    import yaml

    try:
        jobs = parse.table(parse.read_yaml(files, path), "jobs")
        events = list(yaml.parse(parse.read_text(files, path) or "", yaml.SafeLoader))
    except (InputError, yaml.YAMLError):
        return f"{path} cannot be searched for aliases and local actions. Simplify its YAML."
    if any(isinstance(event, yaml.AliasEvent) for event in events):
        return f"{path} has a YAML alias. Write it out."
    for job in jobs.values():
        steps = parse.table(job).get("steps")
        for step in steps if isinstance(steps, list) else ():
            used = str(parse.table(step).get("uses"))
            places = (join(folder, f"{used}/{name}") for name in _METADATA)
            if used.startswith("./") and not any(map(files.is_file, places)):
                return f"{path} uses `{js.shown(used)}`, which has no action.yml. Add one."
    return None


def verdict(finished: Finished) -> Verdict:
    def doubt_of(run: runs.Run) -> Verdict | None:
        if run.stdout != "[]":
            reason = f"Its report on {run.path} is not whole. Run actionlint by hand."
            return not_run("inconclusive", "report-cut-off", reason)
        gap = finished.action.strict and _gap(finished.files, finished.action.project, run.path)
        return not_run("inconclusive", "scope-gap", gap) if gap else None

    return runs.concluded(finished, "actionlint", r"\Av?(\d\S*)", _findings_of, doubt_of)
