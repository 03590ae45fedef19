"""`prettier --check`, and `--list-different`."""

import re

from stillgreen.actions.checks.adapter import CheckKind, Finished
from stillgreen.actions.checks.javascript import linting
from stillgreen.actions.checks.javascript.linting import Outcome, Run
from stillgreen.actions.checks.javascript.runner import Additions, Invocation, Reading
from stillgreen.actions.verdict import Finding
from stillgreen.cas.codec import Json

VERSION = 1
CHECK = CheckKind(
    "javascript.prettier", "lint", "a script runs `prettier`, or it has Prettier settings"
)

_LISTS = {"-l", "--list-different"}
_WARNED = re.compile(r"(?m)^\[warn\] (?!Code style issues|Ignored unknown|No parser|--)(.+)$")
_UNPARSED = re.compile(r"(?m)^\[error\] (.+?): (\w*Error: .*?)(?: \((\d+):\d+\))?$")
_UNMATCHED = re.compile(r"(?m)^\[error\] No (files matching|supported files|matching files)")


def instrument(invocation: Invocation) -> Additions | None:
    words = set(invocation.arguments)
    if invocation.program != "prettier" or words.isdisjoint({"-c", "--check", *_LISTS}):
        return None
    return None if words & {"-w", "--write"} else linting.launched(invocation, "prettier")


def read(finished: Finished, report: str, data: Json) -> Reading | None:
    return linting.read(finished, report, data, "Prettier", _judge)


def _judge(run: Run) -> Outcome:
    is_list = "Checking formatting..." not in run.stdout
    names = run.stdout.splitlines() if is_list else _WARNED.findall(run.stderr)
    message = "It is not formatted as Prettier would format it."
    findings = [Finding("format", message, run.file(name)) for name in names if run.code]
    unparsed = _UNPARSED.findall(run.stderr)
    findings += [
        Finding("syntax", cause, run.file(name), int(line) if line else None)
        for name, cause, line in unparsed
    ]
    is_empty = "counting" in run.events and not run.events["end"]["files"]
    if run.code and not findings and not (is_empty and _UNMATCHED.search(run.stderr)):
        refusal = run.stderr.replace("[error]", "") if "[error]" in run.stderr else None
        return Outcome(findings=[], is_complete=False, refusal=refusal)
    is_whole = run.code in (0, 1)
    return Outcome(findings=findings, is_complete=is_whole, is_empty=is_empty and not findings)
