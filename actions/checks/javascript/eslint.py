"""ESLint. Its results are taken on their way to the formatter that the script chose."""

import re

from stillgreen.actions.checks.adapter import CheckKind, Finished
from stillgreen.actions.checks.javascript import linting
from stillgreen.actions.checks.javascript.linting import Outcome, Run
from stillgreen.actions.checks.javascript.runner import Additions, Invocation, Reading
from stillgreen.actions.verdict import Finding
from stillgreen.cas.codec import Json

VERSION = 1
CHECK = CheckKind("javascript.eslint", "lint", "a script runs `eslint`, or it has ESLint settings")

_NO_CHECK = ("--init", "--print-config", "--env-info", "--inspect-config", "--stdin", "--mcp")
_is_unmatched = re.compile(r"No files matching the pattern|all of the files matching").search
_BANNER = re.compile(r"Oops! Something went wrong! :\(|ESLint: \d\S*|(?m:^\s+at .*)")


def instrument(invocation: Invocation) -> Additions | None:
    if invocation.program != "eslint" or linting.only_informs(invocation, *_NO_CHECK):
        return None
    return None if "--fix" in invocation.arguments else linting.launched(invocation, "eslint")


def read(finished: Finished, report: str, data: Json) -> Reading | None:
    return linting.read(finished, report, data, "ESLint", _judge)


def _judge(run: Run) -> Outcome:
    if "results" not in run.events:
        if _is_unmatched(run.stderr):
            return Outcome(findings=[], is_empty=True)
        refusal = _BANNER.sub("", run.stderr) if run.code == 2 else None
        return Outcome(findings=[], is_complete=False, refusal=refusal)
    findings = [
        Finding(rule, message, run.file(path), line, "error" if severity == 2 else "warning")
        for rule, message, path, line, severity in run.events["results"]["messages"]
    ]
    is_empty = not run.events["linted"]["files"]
    return Outcome(findings=findings, is_complete=run.code in (0, 1), is_empty=is_empty)
