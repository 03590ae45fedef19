"""What the strict checks share while they are planned."""

import os
import re
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from stillgreen.actions.checks.javascript.package import SOUND_CACHES, Package
from stillgreen.actions.checks.javascript.playwright import EXEC
from stillgreen.actions.checks.javascript.runner import Additions, Invocation, Runner
from stillgreen.actions.model import REPORTS, Action, Command
from stillgreen.actions.verdict import Verdict, missing_tool, not_run
from stillgreen.cas import codec
from stillgreen.cas.places import join
from stillgreen.graph import parse

REPORT = "run-000"  # the runner's usual one
PROOF = "proof"  # the log of what only the strict rules ask
TESTS = r"\.(test|spec)\.[cm]?[jt]sx?\Z"
UNLIST = "or take the check out of checktrail.json"


@dataclass(frozen=True, slots=True)
class Installed:
    folder: str  # absolute
    entry: str  # its program
    version: tuple[int, ...]  # major and minor, or empty


def installed(package: Package, name: str, program: str) -> Installed | None:
    """The nearest copy within the root. One on PATH never counts."""
    for modules in package.installs:
        try:
            manifest = parse.table(
                codec.loads(package.files.read(f"{modules}/{name}/package.json") or b"")
            )
        except ValueError:
            continue
        given = manifest.get("bin")
        programs = given if isinstance(given, dict) else {program: given}
        entry = programs.get(program) or next(iter(programs.values()), None)
        if isinstance(entry, str):
            folder = join(package.files.root, f"{modules}/{name}")
            digits = re.match(r"(\d+)\.(\d+)", str(manifest.get("version")))
            version = tuple(map(int, digits.groups())) if digits else ()
            return Installed(folder, os.path.normpath(f"{folder}/{entry}"), version)
    return None


def scope_of(package: Package, pattern: str) -> tuple[str, ...]:
    return tuple(sorted(package.project.files.like(pattern)))


def as_arguments(package: Package, paths: Iterable[str]) -> list[str]:
    return [f"./{os.path.relpath(path, package.project.path)}" for path in paths]


def no_files(package: Package, kind: str) -> Verdict:
    folder = "The root project" if package.project.path == "." else package.project.path
    return not_run("unavailable", "empty-scope", f"{folder} has no {kind}. Add one, {UNLIST}.")


def not_installed(package: Package, name: str) -> Verdict:
    if package.has_plug_n_play:
        reason = f"{name} is not in node_modules. Set `nodeLinker: node-modules`, {UNLIST}."
        return not_run("unavailable", "missing-tool", reason)
    owners = (package.project, *package.context.above(package.project))
    if any(name in Package(one, package.context).dependencies for one in owners):
        return missing_tool(name, package.install)
    add = "npm install" if package.manager == "npm" else f"{package.manager} add"
    return missing_tool(name, f"{add} -D {name}")


def refused(runner: Runner, scope: tuple[str, ...], why: Verdict) -> Action:
    check = runner.CHECK
    return Action(id=check.id, task=check.task, scope=scope, blocked=why)


def usual(package: Package, runner: Runner, program: str, *arguments: str) -> Additions:
    """What the runner adds to this command in any script."""
    invocation = Invocation(
        program=program,
        arguments=arguments,
        assignments={},
        task=runner.CHECK.task,
        package=package,
        has_moved=False,
        report=REPORT,
    )
    additions = runner.instrument(invocation)
    assert additions is not None, program
    return additions


def node_of(package: Package) -> str:
    return package.binary("node") or "node"


def action_of(
    package: Package,
    runner: Runner,
    additions: Additions,
    *,
    argv: Sequence[str],
    native: Sequence[str],
    scope: tuple[str, ...],
    support: str | None = None,
) -> Action:
    """Its data has the shape of a script's, so the usual verdict reads it first."""
    if not package.binary("node"):
        return refused(runner, scope, missing_tool("Node.js", "nvm install --lts"))
    finder = "" if native[0] == "node" else f"{EXEC[package.manager]} "
    command = Command(
        argv=tuple(argv),
        native=finder + shlex.join(native),
        env=package.environment() | additions.env | {"STILLGREEN_PROOF": f"{REPORTS}/{PROOF}"},
        prepend={"PATH": os.pathsep.join(package.search_path)},
        keyed_env=("NODE_PATH", *additions.keyed_env),
        support=additions.support + ((f"javascript/strict/{support}",) if support else ()),
        sound_caches=(*SOUND_CACHES, *additions.sound_caches),
        parallel=additions.parallel,
    )
    return Action(
        id=runner.CHECK.id,
        task=runner.CHECK.task,
        command=command,
        scope=scope,
        spans=bool(package.project.members),
        declared_inputs=tuple(package.declared_inputs()),
        data={
            "install": package.install,
            "tap": None,
            "uses": [[runner.CHECK.id, runner.VERSION, REPORT, additions.data]],
        },
    )
