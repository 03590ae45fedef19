"""ESLint through its API, a file at a time: each needs a rule, and a warning fails."""

from collections.abc import Iterator
from dataclasses import replace

from stillgreen.actions.checks.adapter import Finished
from stillgreen.actions.checks.javascript import eslint
from stillgreen.actions.checks.javascript.package import Package
from stillgreen.actions.checks.javascript.strict import planning, proof
from stillgreen.actions.checks.javascript.strict.proof import Gap
from stillgreen.actions.model import REPORTS, SCRATCH, Action
from stillgreen.actions.verdict import Verdict, not_run
from stillgreen.cas.places import join
from stillgreen.graph.checktrail.strict_json import shown

_SCRIPT = "strict_eslint.cjs"
_SETTINGS = ("eslint.config.js", "eslint.config.mjs", "eslint.config.cjs")


def action(package: Package, check: str) -> Action:
    scope = planning.scope_of(package, r"\.([cm]?[jt]s|[jt]sx|vue)\Z")
    if not scope:
        why = planning.no_files(package, "JavaScript, TypeScript or Vue file")
        return planning.refused(eslint, scope, why)
    folder = package.project.path
    settings = [name for name in _SETTINGS if package.files.is_file(join(folder, name))]
    if len(settings) != 1:
        return planning.refused(eslint, scope, _not_one(folder, settings))
    if not (tool := planning.installed(package, "eslint", "eslint")):
        return planning.refused(eslint, scope, planning.not_installed(package, "eslint"))
    added = replace(planning.usual(package, eslint, "eslint"), support=())
    start = (planning.node_of(package), f"{SCRATCH}/{_SCRIPT}")
    paths = planning.as_arguments(package, scope)
    argv = (*start, f"{REPORTS}/{planning.REPORT}.lint.0", tool.folder, *settings, *paths, "--")
    native = ("eslint", "-c", *settings, "--max-warnings=0", ".")
    action = planning.action_of(
        package, eslint, added, argv=argv, native=native, scope=scope, support=_SCRIPT
    )
    return replace(action, spans=False)


def _not_one(folder: str, settings: list[str]) -> Verdict:
    if settings:
        reason = f"{' and '.join(join(folder, name) for name in settings)} compete. Keep one."
    else:
        reason = (
            f"{join(folder, _SETTINGS[0])} (or .mjs, .cjs) is missing. Add it, {planning.UNLIST}."
        )
    return not_run("unavailable", "missing-settings", reason)


def verdict(finished: Finished) -> Verdict:
    return proof.judged(finished, _gaps)


def _gaps(finished: Finished) -> Iterator[Gap]:
    rules = {path: n for e in proof.logged(finished, "rules") for path, n in e["files"].items()}
    step = "In its settings, match what is missing with `files`, or take it out of `ignores`."
    yield from proof.left_out(finished, rules, "ESLint", step)
    if idle := proof.planned(finished, (path for path in rules if not rules[path])):
        yield Gap(proof.SCOPE_GAP, f"No ESLint rule applies to {proof.named(idle)}. Switch one on.")
    if said := finished.stderr.strip():
        reason = f"ESLint wrote to stderr: `{shown(said.splitlines()[0])}`. Remove the cause."
        yield Gap("unreadable-report", reason)
