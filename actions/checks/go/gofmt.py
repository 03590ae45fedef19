"""`gofmt`, asked only for the difference that it would make."""

import re
from collections.abc import Iterator
from dataclasses import replace

from stillgreen.actions.checks.adapter import CheckKind, Context, Finished
from stillgreen.actions.checks.go import diagnostics, strict, toolchain
from stillgreen.actions.model import SCRATCH, Action, Command
from stillgreen.actions.verdict import Finding, Tool, Verdict, not_run, of_findings
from stillgreen.graph.model import Project, relative

ID = "go.format"
VERSION = 1
CHECKS: tuple[CheckKind, ...] = (CheckKind(ID, "lint", "The module has a Go file"),)

_SCRIPT = "go/stillgreen_gofmt.sh"
_DIFFERENCE = re.compile(r"(?m)^--- .*\n\+\+\+ ([^\t\n]+).*\n@@ -(\d+).*\n((?: .*\n)*)")


def actions(project: Project, context: Context) -> Iterator[Action]:
    scope = strict.files_of(ID, project, context)
    if not scope and not (context.is_named(project, ID) and "module" in project.manifest):
        return
    action = toolchain.action(ID, "lint", project, context, scope, ())
    if not (tools := toolchain.find(context)):
        yield action
        return
    names = [f"./{relative(path, project.path)}" for path in scope]
    env = toolchain.environment(tools, project)
    script = ("/bin/sh", f"{SCRATCH}/stillgreen_gofmt.sh", SCRATCH, str(len(names)), *names)
    command = Command(
        argv=toolchain.launched(tools, script),
        native="gofmt -l .",
        native_end=" .",
        env=env,
        keyed_env=("GOTOOLCHAIN", "GOROOT", "GOPATH", "GOMODCACHE"),
        support=(toolchain.LAUNCHER, _SCRIPT),
        sound_caches=(tools.cache,),
        parallel=True,
    )
    yield strict.adjusted(replace(action, command=command), project, context)


def verdict(finished: Finished) -> Verdict:
    said = toolchain.reported(finished)
    if not said:
        return toolchain.obstacle(finished, finished.stderr) or toolchain.MISSING
    if not finished.action.scope:
        return not_run("inconclusive", "no-files", "The module has no Go file. Add one.")
    if finished.exit_code == 127:
        reason = f"{said['GOROOT']} has no gofmt. Reinstall Go."
        return not_run("unavailable", "missing-tool", reason)
    findings = diagnostics.findings(finished, finished.stderr, "invalid-syntax")
    findings += [
        Finding(
            "unformatted",
            "`gofmt -w` would change this file.",
            finished.relative(path),
            max(int(start), 1) + unchanged.count("\n"),
        )
        for path, start, unchanged in _DIFFERENCE.findall(finished.stdout)
    ]
    # Before Go 1.25 it exits with 0 whatever it would change.
    code = finished.exit_code or int(bool(finished.stdout.strip()))
    tool = Tool("gofmt", said["GOVERSION"].removeprefix("go"), f"{said['GOROOT']}/bin/gofmt")
    return replace(of_findings(findings, code, is_complete=not finished.truncated), tools=(tool,))
