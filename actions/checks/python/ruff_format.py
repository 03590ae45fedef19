"""`ruff format`, asked only for the difference that it would make."""

import glob
import json
import re
import shlex
from collections.abc import Iterator
from dataclasses import replace

from stillgreen.actions.checks.adapter import CheckKind, Context, Finished
from stillgreen.actions.checks.python import installers, ruff, runs, settings, tools
from stillgreen.actions.model import REPORTS, Action, Command
from stillgreen.actions.verdict import Finding, Tool, Verdict, missing_tool, of_findings
from stillgreen.cas.places import join
from stillgreen.graph.model import Project, folders_up

ID = "python.ruff-format"
VERSION = 1
CHECKS: tuple[CheckKind, ...] = (
    CheckKind(ID, "lint", "Ruff's settings have a `format` table, or pre-commit has its hook"),
)

_SCRIPT = f'"$0" --version >"{REPORTS}/version" && exec "$0" "$@"'
_HOOK = re.compile(rb"""(?m)^[\s-]*id:\s*["']?ruff-format\b""")
_DIFFERENCE = re.compile(
    r"(?m)^--- (.+?)(?::cell \d+)?\n\+\+\+ \1.*\n@@ -(\d+).*\n((?: .*\n)*)",
)
_SYNTAX = re.compile(r"(?m)^error: Failed to parse (.+?):(?:cell \d+:)?(\d+):\d+: (.*)")
_counted_files = re.compile(r"[1-9]\d* files? (already formatted|would be reformatted)").search


def actions(project: Project, context: Context) -> Iterator[Action]:
    found = settings.nearest(project, context, ruff.SOURCES)
    scope = ruff.files_of(project, context, found)
    is_wanted = (found and "format" in found.values) or _has_hook(project, context)
    if not (is_wanted and scope is not None) and not context.is_named(project, ID):
        return
    action = Action(id=ID, task="lint", scope=tuple(scope or ()))
    program = (found and found.problem) or tools.program("ruff", project, context)
    if isinstance(program, Verdict):
        yield replace(action, blocked=program)
        return
    words = ["format", "--diff", "--no-cache"]
    if patterns := ruff.member_patterns(project, context):
        words += ["--config", f"extend-exclude={json.dumps(patterns, ensure_ascii=False)}"]
    command = Command(
        argv=("/bin/sh", "-c", _SCRIPT, program, *words),
        native=f"{tools.typed(program, project, context)} {shlex.join(words)}",
    )
    data = {"ruff": program, "install": installers.install_command(project, context, None, "ruff")}
    yield replace(action, command=command, declared_inputs=(glob.escape(program),), data=data)


def _has_hook(project: Project, context: Context) -> bool:
    paths = (join(folder, ".pre-commit-config.yaml") for folder in folders_up(project.path))
    return any(_HOOK.search(context.files.read(path) or b"") for path in paths)


def verdict(finished: Finished) -> Verdict:
    data = finished.action.data
    version = finished.reports.get("version", b"").decode(errors="replace").split()
    if not version:
        return missing_tool("ruff", data["install"])
    return replace(_verdict(finished), tools=(Tool("ruff", version[-1], data["ruff"]),))


def _verdict(finished: Finished) -> Verdict:
    findings = [
        Finding("invalid-syntax", message, finished.relative(path), int(line))
        for path, line, message in _SYNTAX.findall(finished.stderr)
    ]
    findings += [
        Finding(
            "unformatted",
            "`ruff format` would change this file.",
            finished.relative(path),
            max(int(start), 1) + unchanged.count("\n"),
        )
        for path, start, unchanged in _DIFFERENCE.findall(finished.stdout)
    ]
    if finished.exit_code > 1 and not findings:
        return runs.bad_configuration("Ruff", " ".join(finished.stderr.split())[:600])
    is_whole = finished.exit_code in (0, 1) and not finished.truncated
    result = of_findings(findings, finished.exit_code, is_complete=is_whole)
    if not finished.exit_code and not _counted_files(finished.stderr):
        reason = "Ruff formatted no Python file. Look at its `include` and `exclude` settings."
        return result.instead("inconclusive", "no-files", reason)
    return result
