"""`go vet ./...`"""

import re
from collections.abc import Iterator
from dataclasses import replace

from stillgreen.actions.checks.adapter import CheckKind, Context, Finished
from stillgreen.actions.checks.go import accounting, diagnostics, sources, strict, toolchain
from stillgreen.actions.model import Action
from stillgreen.actions.verdict import Finding, Verdict, not_run, of_findings
from stillgreen.cas.places import is_under
from stillgreen.graph.model import Project

ID = "go.vet"
VERSION = 1
CHECKS: tuple[CheckKind, ...] = (CheckKind(ID, "lint", "The module has a package"),)

# A user's arguments are appended, and vet wants its flags before the packages.
_SCRIPT = 'exec "$0" vet "$@" ./...'
_other_error = re.compile(r"(?m)^(?![#\s]|go: (?:warning|downloading)|.*\.\w+:\d+).").search
_is_loaders = re.compile(
    r"package \S+ is not|expected |no required module|pattern |cannot find|could not import"
    r"|missing (?:go.sum|import)|use of internal|(?:invalid|local) import|import \"|illegal "
    r"|.* not terminated\Z|\".*\" is relative|module \S+ provides|ambiguous import"
).match


def actions(project: Project, context: Context) -> Iterator[Action]:
    is_named = context.is_named(project, ID) and "module" in project.manifest
    if is_named or sources.has_code(project, context):
        tools = toolchain.find(context)
        program = ("/bin/sh", "-c", _SCRIPT, tools.go) if tools else None
        scope = sources.go_files(project)
        action = toolchain.action(ID, "lint", project, context, scope, ("vet", "./..."), program)
        action = replace(action, command=replace(action.command, native_end=" ./..."))
        yield strict.adjusted(action, project, context)


def verdict(finished: Finished) -> Verdict:
    return accounting.judged(finished, replace(_verdict(finished), tools=toolchain.tool(finished)))


def _verdict(finished: Finished) -> Verdict:
    if obstacle := toolchain.obstacle(finished, finished.stderr):
        return obstacle
    if "matched no packages" in finished.stderr:
        reason = "Go found no package to vet. Look at the files' build constraints."
        return not_run("inconclusive", "no-files", reason)
    findings = diagnostics.findings(finished, finished.stdout + finished.stderr, "vet")
    if not finished.exit_code and finished.stdout.lstrip().startswith("{"):
        reason = "With -json, vet exits with 0 whatever it finds. Remove that flag."
        return not_run("inconclusive", "unreadable-report", reason)
    findings = findings if finished.exit_code else []  # a C compiler's warnings are not vet's
    return of_findings(findings, finished.exit_code, is_complete=_is_whole(finished, findings))


def _is_whole(finished: Finished, findings: list[Finding]) -> bool:
    """Go vets nothing if a package does not load, nor what needs one that does not compile."""
    if finished.truncated:
        return False
    has_other_errors = bool(finished.exit_code and _other_error(finished.stderr))
    return not has_other_errors and all(
        is_under(one.file or "", finished.action.project) and not _is_loaders(one.message)
        for one in findings
    )
