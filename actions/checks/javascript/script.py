"""A package's `test`, `lint`, `typecheck` and `build` scripts, each as one action."""

import os
import re
from collections.abc import Iterator

from stillgreen.actions.checks.adapter import CheckKind, Context
from stillgreen.actions.checks.javascript import listed, shell
from stillgreen.actions.checks.javascript.expansion import Expansion
from stillgreen.actions.checks.javascript.package import SOUND_CACHES, Package
from stillgreen.actions.checks.javascript.registry import RUNNERS
from stillgreen.actions.checks.javascript.script_verdict import verdict
from stillgreen.actions.model import Action, Command, Task
from stillgreen.actions.verdict import Verdict, missing_tool, not_run
from stillgreen.cas.errors import InputError
from stillgreen.cas.places import join
from stillgreen.graph.model import Project

__all__ = ["CHECKS", "VERSION", "actions", "verdict"]

VERSION = 2
SCRIPTS: dict[Task, tuple[str, ...]] = {
    "build": ("build",),
    "test": ("test",),
    "lint": ("lint",),
    "typecheck": ("typecheck", "type-check", "check-types"),
}
CHECKS: tuple[CheckKind, ...] = (
    *(runner.CHECK for runner in RUNNERS),
    *(CheckKind(f"script.{task}", task, f"it has a `{task}` script") for task in SCRIPTS),
)

_is_placeholder = re.compile(r"""echo ["']?Error: no test specified["']?( *(&&|;) *exit \d)?""")
# Programs of these names behave otherwise than the shell's own.
_BUILT_IN = {"echo", "printf", "test", "cd", "pwd", "kill", "time", "command", "type", "umask"}


def actions(project: Project, context: Context) -> Iterator[Action]:
    package = Package(project, context)
    if any("\0" in name + text for name, text in package.scripts.items()):
        path = join(project.path, "package.json")
        raise InputError(f"{path}: a script holds a NUL, which no shell can run. Remove it.")
    for task, names in SCRIPTS.items():
        name = next((name for name in names if package.scripts.get(name, "").strip()), None)
        if name is None or _is_placeholder.fullmatch(package.scripts[name].strip()):
            continue
        script = Expansion(package, task, name)
        is_root = project.path == "." or bool(project.members)
        if is_root and script.fans_out and not script.has_own_work:
            continue
        if not listed.is_listed(project, context, _check_id(script)):
            yield action_of(script, name)


def action_of(script: Expansion, name: str) -> Action:
    package = script.package
    return Action(
        id=_check_id(script),
        task=script.task,
        command=_command(script, name),
        scope=tuple(sorted({path for use in script.uses for path in use.additions.scope})),
        blocked=script.refusal or _missing(script),
        spans=bool(package.project.members),
        declared_inputs=tuple(package.declared_inputs()),
        data={
            "install": package.install,
            "tap": script.tap,
            "uses": [
                [use.runner.CHECK.id, use.runner.VERSION, use.report, use.additions.data]
                for use in script.uses
            ],
        }
        | ({"mayStopEarly": True} if script.uses and (script.ends_unseen or script.loops) else {}),
    )


def _check_id(script: Expansion) -> str:
    kinds = {use.runner.CHECK.id for use in script.uses if use.runner.CHECK.task == script.task}
    return kinds.pop() if len(kinds) == 1 and script.task != "build" else f"script.{script.task}"


def _missing(script: Expansion) -> Verdict | None:
    package = script.package
    if (script.uses or package.has_plug_n_play) and not package.binary("node"):
        return missing_tool("Node.js", "nvm install --lts")
    if package.has_plug_n_play:
        return None
    if package.dependencies and not package.installs:
        reason = f"Its dependencies are not installed. Run `{package.install}`."
        return not_run("unavailable", "missing-tool", reason)
    return None


def _command(script: Expansion, name: str) -> Command:
    package, added = script.package, [use.additions for use in script.uses]
    env = package.environment() | script.variables
    env |= {"npm_lifecycle_event": name, "npm_lifecycle_script": package.scripts[name]}
    for additions in added:
        env |= additions.env
    argv = (package.shell, "-c", script.text, "sh")
    command = Command(
        argv=_direct(package, script.words) or argv,
        native=f"{package.manager} run {name}",
        native_separator=" --" if package.manager == "npm" else "",
        env=env,
        prepend={"PATH": os.pathsep.join(package.search_path)},
        keyed_env=tuple(sorted({"NODE_PATH", *(n for one in added for n in one.keyed_env)})),
        support=tuple(sorted({path for one in added for path in one.support})),
        sound_caches=(*SOUND_CACHES, *sorted({c for one in added for c in one.sound_caches})),
        parallel=any(one.parallel for one in added),
    )
    return package.launched(command)


def _direct(package: Package, words: list[str] | None) -> tuple[str, ...] | None:
    if not words or "/" in words[0] or words[0] in _BUILT_IN or shell.ASSIGNMENT.match(words[0]):
        return None
    program = package.binary(words[0])
    if program is None:
        return None
    real = package.files.real(program)
    if package.files.places.contains(real) and "/node_modules/" not in real:
        return None  # a member's own binary, which a build may yet make or change
    return (program, *words[1:])
