"""Laravel Pint, asked only for the difference that it would make."""

import re
from collections.abc import Iterator

from stillgreen.actions.checks.adapter import CheckKind, Context, Finished
from stillgreen.actions.checks.php import composer, evidence
from stillgreen.actions.model import Action
from stillgreen.actions.verdict import Finding, Verdict, held_to
from stillgreen.cas.codec import Json
from stillgreen.graph.model import Project

ID, PACKAGE = "php.pint", "laravel/pint"
VERSION = 1
CHECKS: tuple[CheckKind, ...] = (
    CheckKind(ID, "lint", "A `pint.json`, or Pint is required", composer.NO_REGISTRY),
)

_HUNK = re.compile(r"(?m)^@@ -(\d+).*\n((?: .*\n)*)")


def actions(project: Project, context: Context) -> Iterator[Action]:
    has_settings = composer.settings_of(project, context, ("pint.json",))
    if has_settings or composer.is_required(project, PACKAGE) or context.is_named(project, ID):
        scope = [path for path in composer.sources(project) if not path.endswith(".blade.php")]
        yield composer.tool_action(
            ID,
            "lint",
            project,
            context,
            package=PACKAGE,
            script="stillgreen_pint.sh",
            scope=scope,
            paths=scope if context.config.is_strict(project.path, ID) else (),
            words=("--test",),
        )


def verdict(finished: Finished) -> Verdict:
    return evidence.concluded(finished, _judged(finished))


def _judged(finished: Finished) -> Verdict:
    report = evidence.document(evidence.text(finished, "output"))
    if report is None:
        return evidence.without_report(finished)
    result = evidence.of_report(finished, [_finding(finished, one) for one in report["files"]])
    return held_to(result, lambda one: _with_gaps(finished, one))


def _with_gaps(finished: Finished, result: Verdict) -> Verdict:
    # A clean report is also that of a run on nothing. The cache names what passed.
    cache = evidence.document(evidence.text(finished, "cache")) or {}
    passed = [finished.relative(path) for path in cache.get("hashes") or ()]
    passed += [one.file for one in result.findings if one.file]
    if not finished.action.strict:
        reason = "It checked no file. Check `exclude` in pint.json."
        return result if passed else result.instead("inconclusive", "no-files", reason)
    rules = [name for name, value in (cache.get("rules") or {}).items() if value is not False]
    if cache and not rules:
        reason = "No rule is on. Choose a preset in pint.json."
        return result.instead("inconclusive", "checking-off", reason)
    if blade := next((name for name in rules if "blade" in name.lower()), None):
        reason = f"The rule {blade} hands files to another tool. Switch it off in pint.json."
        return result.instead("inconclusive", "setting-refused", reason)
    empty = (path for path in finished.action.scope if finished.files.read(path) == b"")
    return evidence.covering(finished, result, (*passed, *empty), "Stop excluding it in pint.json.")


def _finding(finished: Finished, entry: Json) -> Finding:
    hunk = _HUNK.search(entry.get("diff", ""))
    line = max(int(hunk[1]), 1) + hunk[2].count("\n") if hunk else None
    rules = ", ".join(entry.get("appliedFixers", ()))
    message = f"Pint would change this file{rules and f' ({rules})'}."
    return Finding("unformatted", message, finished.relative(entry["name"]), line)
