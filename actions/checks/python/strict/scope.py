"""The files that a strict check must prove it handled, and what a gap does to its verdict."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from stillgreen.actions.model import Action
from stillgreen.actions.verdict import Verdict, not_run, plural
from stillgreen.graph.model import Project

GAP = "scope-gap"
SOURCES = ("*.py", "*.pyi")
FEWEST_IN_A_GLOB = 4


def planned(project: Project, patterns: Sequence[str]) -> tuple[str, ...]:
    """Chosen by name alone, so that no setting of the tool can shrink the scope."""
    return tuple(
        path for path in project.files.ending(".py", ".pyi") if _pattern_of(path, patterns)
    )


def empty(action: Action, patterns: Sequence[str]) -> Action:
    reason = f"No file is named {' or '.join(patterns)}. Add one, or take the check off the list."
    return replace(action, blocked=not_run("unavailable", "empty-scope", reason))


def arguments(paths: Sequence[str], project: Project) -> list[str]:
    """A leading "-" or "@" would make an option of a file."""
    names = (os.path.relpath(path, project.path) for path in paths)
    return [f"./{name}" if name[0] in "-@" else name for name in names]


def typed(names: Sequence[str], patterns: Sequence[str]) -> str:
    """The same files for a shell, with a glob where a folder has many."""
    groups: dict[str, list[str]] = {}
    for name in names:
        folder, base = os.path.split(name)
        glob = os.path.join(folder and shlex.quote(folder), _pattern_of(name, patterns) or "")
        groups.setdefault("" if base[0] in ".-@" else glob, []).append(name)
    return " ".join(
        glob if glob and len(group) >= FEWEST_IN_A_GLOB else shlex.join(group)
        for glob, group in groups.items()
    )


def with_gap(verdict: Verdict, names: Sequence[str], sentence: str, code: str = GAP) -> Verdict:
    """Only a pass gives way, so a failure outranks every gap. `sentence` has {} for the names."""
    if not names or verdict.status != "passed":
        return verdict
    more = f" and {len(names) - 3} more" if len(names) > 3 else ""
    return verdict.instead("inconclusive", code, sentence.format(", ".join(names[:3]) + more))


def with_errors_failing(verdict: Verdict) -> Verdict:
    """Whatever the exit code, which an argument such as --exit-zero can hide."""
    count = sum(finding.level == "error" for finding in verdict.findings)
    if count and verdict.status == "passed":
        return verdict.instead("failed", "findings", f"{plural(count, 'finding')} to fix.")
    return verdict


def _pattern_of(path: str, patterns: Sequence[str]) -> str | None:
    return next((one for one in patterns if fnmatchcase(os.path.basename(path), one)), None)
