"""Pyright, with the project's own settings and environment."""

import glob
import os
import shlex
from collections.abc import Iterator
from dataclasses import replace

from stillgreen.actions.checks.adapter import CheckKind, Context, Finished
from stillgreen.actions.checks.python import installers, runs, settings, tools
from stillgreen.actions.model import REPORTS, Action, Command
from stillgreen.actions.verdict import Finding, Tool, Verdict, missing_tool, of_findings
from stillgreen.cas import codec
from stillgreen.cas.codec import Json
from stillgreen.cas.places import join
from stillgreen.graph import parse
from stillgreen.graph.model import Project, folders_up

ID = "python.pyright"
VERSION = 1
CHECKS: tuple[CheckKind, ...] = (
    CheckKind(ID, "typecheck", "it, or the root, has Pyright settings"),
)

REPORT = "pyright.json"
BAD_SETTINGS, BAD_ARGUMENTS = 3, 4

_SCRIPT = f'exec "$@" --outputjson >"{REPORTS}/{REPORT}"'
_IN_PYPROJECT = (("pyproject.toml", ("tool", "pyright")),)


def actions(project: Project, context: Context) -> Iterator[Action]:
    holder = _settings_folder(project, context)
    is_own, is_named = holder == project.path, context.is_named(project, ID)
    # Pyright's paths start at its settings, so the project that holds those checks it all.
    if not (is_own or is_named) and (not holder or (holder, "python") in context.projects):
        return
    spanned = settings.members(project, context) if is_own else []
    suffixes = (".py", ".pyi")
    scope = [p for one in (project, *spanned) for p in settings.own_files(one, context, suffixes)]
    action = Action(id=ID, task="typecheck", scope=tuple(sorted(scope)), spans=bool(spanned))
    python = tools.interpreter(project, context)
    if isinstance(python, Verdict):
        yield replace(action, blocked=python)
        return
    start = _program(python, project, context)
    if isinstance(start, Verdict):
        yield replace(action, blocked=start)
        return
    options = []
    if holder and not is_own:
        options = ["--project", os.path.relpath(holder, project.path), "."]
    typed = f"--pythonpath {tools.typed(python.python, project, context)} {shlex.join(options)}"
    command = Command(
        argv=("/bin/sh", "-c", _SCRIPT, "sh", *start, "--pythonpath", python.python, *options),
        native=" ".join([*(tools.typed(word, project, context) for word in start), typed]).strip(),
        env={"PYRIGHT_PYTHON_IGNORE_WARNINGS": "1"},  # or its Python wrapper looks for updates
    )
    yield replace(
        action,
        command=command,
        declared_inputs=(*python.installed, *map(glob.escape, start)),
        data={"install": installers.install_command(project, context, None, "pyright")},
    )


def _settings_folder(project: Project, context: Context) -> str | None:
    found = settings.nearest(project, context, _IN_PYPROJECT)
    for folder in folders_up(project.path):
        if context.files.is_file(join(folder, "pyrightconfig.json")):
            return folder
        if found and found.folder == folder:
            return folder
    return None


def _program(python: tools.Interpreter, project: Project, context: Context) -> list[str] | Verdict:
    """Without Node on PATH, the Python package would download one, and we never install."""
    files = context.files
    node = files.which("node")
    if node is None:
        return missing_tool("Node.js, which Pyright needs,", "nvm install --lts")
    bundled = [f"{folder}/pyright/dist/index.js" for folder in python.site_packages]
    for folder in folders_up(project.path):
        bundled.append(join(files.root, f"{folder}/node_modules/pyright/index.js"))
    if script := next(filter(files.is_file, bundled), None):
        return [node, script]
    program = tools.program("pyright", project, context)
    return program if isinstance(program, Verdict) else [program]


def verdict(finished: Finished) -> Verdict:
    code, report = finished.exit_code, finished.reports.get(REPORT, b"")
    if code in runs.NOT_FOUND:
        return missing_tool("pyright", finished.action.data["install"])
    if code in (BAD_SETTINGS, BAD_ARGUMENTS) or (code and not report.strip()):
        return runs.bad_configuration("Pyright", " ".join(finished.stderr.split())[:600])
    data = codec.loads(report)
    findings = [_finding(finished, one) for one in data["generalDiagnostics"]]
    result = of_findings(findings, code, is_complete=code in (0, 1))
    result = replace(result, tools=(Tool("pyright", data["version"]),))
    if not code and not data["summary"]["filesAnalyzed"]:
        reason = "Pyright checked no file. Look at its `include` and `exclude` settings."
        return result.instead("inconclusive", "no-files", reason)
    return result


def _finding(finished: Finished, entry: Json) -> Finding:
    line = parse.table(entry, "range", "start").get("line")
    finding = Finding(
        entry.get("rule") or "pyright",
        entry["message"],
        finished.relative(entry["file"]),
        None if line is None else line + 1,
    )
    if entry["severity"] == "error":
        return finding
    return finding._replace(level="warning" if entry["severity"] == "warning" else "note")
