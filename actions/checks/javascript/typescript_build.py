"""`tsc -b`, which compiles a project and those that it references."""

import re
from dataclasses import replace

from stillgreen.actions.checks.adapter import CheckKind, Finished
from stillgreen.actions.checks.javascript import typescript
from stillgreen.actions.checks.javascript.runner import Additions, Invocation, Reading
from stillgreen.cas.codec import Json

VERSION = typescript.VERSION
CHECK = CheckKind(
    "javascript.typescript-build", "typecheck", "a script runs `tsc -b`, or tsconfig references"
)


def read(finished: Finished, report: str, data: Json) -> Reading | None:
    """Before 5.6, an error in one project keeps those that refer to it from being checked."""
    found = typescript.read(finished, report, data)
    if found and finished.exit_code and not all(_carries_on(one.version) for one in found.tools):
        return replace(found, is_complete=False)
    return found


def _carries_on(version: str | None) -> bool:
    return [int(part) for part in re.findall(r"\d+", version or "")[:2]] >= [5, 6]


def instrument(invocation: Invocation) -> Additions | None:
    is_ours = invocation.program in typescript.PROGRAMS and typescript.is_build_mode(invocation)
    return typescript.compiling(invocation) if is_ours else None
