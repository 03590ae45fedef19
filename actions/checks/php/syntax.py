"""`php -l`, on each of a project's own files."""

import re
from collections.abc import Iterator
from dataclasses import replace

from stillgreen.actions.checks.adapter import CheckKind, Context, Finished
from stillgreen.actions.checks.php import composer, evidence
from stillgreen.actions.model import Action
from stillgreen.actions.verdict import Verdict, of_findings
from stillgreen.graph.model import Project, relative

ID = "php.syntax"
VERSION = 1
CHECKS: tuple[CheckKind, ...] = (CheckKind(ID, "lint", "The package has a PHP file"),)

# Files in these are often invalid on purpose, or templates.
_SAMPLES = re.compile(r"(?i)(?:^|/)(?:_*fixtures?_*|_files|testdata|stubs)/")
_PASSED = "No syntax errors detected in "


def actions(project: Project, context: Context) -> Iterator[Action]:
    scope = composer.sources(project)
    is_strict = context.config.is_strict(project.path, ID)
    if not is_strict:
        scope = [path for path in scope if not _SAMPLES.search(relative(path, project.path))]
    if not scope:
        return
    action = composer.launched(
        ID,
        "lint",
        project,
        context,
        script="stillgreen_syntax.sh",
        tool="bare" if is_strict else "usual",
        scope=scope,
        paths=scope,
        native="find . -name '*.php' -not -path './vendor/*' -print0 | xargs -0 -n1 php -l",
    )
    yield replace(action, command=replace(action.command, parallel=True))


def verdict(finished: Finished) -> Verdict:
    if "output" not in finished.reports:
        return evidence.without_report(finished)
    output, project = evidence.text(finished, "output"), finished.action.project
    findings = sorted(evidence.diagnostics(finished, output), key=lambda one: one.file or "")
    result = of_findings(findings, finished.exit_code)
    lines = set(output.split("\n"))
    passed = (
        path
        for path in finished.action.scope
        if (line := f"{_PASSED}./{relative(path, project)}") in lines or f"{line}\n" in output
    )
    faulty = (one.file for one in findings if one.file)
    result = evidence.covering(finished, result, (*passed, *faulty), "Run `php -l` on it.")
    return evidence.concluded(finished, result)
