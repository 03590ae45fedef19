"""Find PHP and a project's tools, and plan their commands."""

import os
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace

from stillgreen.actions.checks.adapter import Context
from stillgreen.actions.model import JOBS, SCRATCH, Action, Command, Task
from stillgreen.actions.verdict import Verdict, missing_tool, not_run
from stillgreen.cas.places import in_workspace, is_under, join
from stillgreen.graph import globs
from stillgreen.graph.model import Project, relative

KEYED = ("PHPRC", "PHP_INI_SCAN_DIR", "PHPENV_VERSION", "XDEBUG_MODE")
NO_PHP = not_run(
    "unavailable", "missing-tool", "PHP is not installed. Get it from https://www.php.net/."
)
NO_REGISTRY = "it is published only on Packagist, so it was written from its documented output"


def sources(project: Project, suffix: str = ".php") -> list[str]:
    vendor = project.manifest["vendor"]
    is_apart = not is_under(project.path, vendor)
    return [p for p in project.files.ending(suffix) if not (is_apart and is_under(p, vendor))]


def is_required(project: Project, package: str) -> bool:
    return package in project.manifest["requires"]


def settings_of(project: Project, context: Context, names: Sequence[str]) -> str | None:
    """The first that is there. Git often ignores it, in favour of a `.dist` file."""
    return next((n for n in names if context.files.is_file(join(project.path, n))), None)


def without_settings(names: Sequence[str]) -> Verdict:
    reason = f"It needs {' or '.join(names)} in the project's folder. Add one."
    return not_run("unavailable", "missing-settings", reason)


def not_installed(project: Project) -> Verdict:
    where = "" if project.path == "." else f" -d {shlex.quote(project.path)}"
    reason = f"Its packages are not installed. Run `composer install{where}`."
    return not_run("unavailable", "missing-environment", reason)


def homes(project: Project, context: Context) -> Iterator[Project]:
    """The projects whose vendor folder may serve it, nearest first."""
    return (one for one in (project, *context.above(project)) if one.manifest)


def launched(
    check: str,
    task: Task,
    project: Project,
    context: Context,
    *,
    script: str,
    tool: str,
    scope: Sequence[str],
    paths: Sequence[str] = (),
    flags: Sequence[str] = (),
    native: str,
) -> Action:
    """`paths` go to the tool, and are relative to the root."""
    action = Action(id=check, task=task, scope=tuple(scope))
    if not (php := context.files.which("php")):
        return replace(action, blocked=NO_PHP)
    names = [f"./{relative(path, project.path)}" for path in paths]
    start = ("/bin/sh", f"{SCRATCH}/{script}", php, SCRATCH, tool, JOBS, str(len(names)))
    command = Command(
        argv=(*start, *names, *flags),
        native=native,
        keyed_env=KEYED,
        support=("php/stillgreen_php.sh", f"php/{script}"),
    )
    return replace(action, command=command)


def tool_action(
    check: str,
    task: Task,
    project: Project,
    context: Context,
    *,
    package: str,
    script: str,
    scope: Sequence[str],
    paths: Sequence[str] = (),
    flags: Sequence[str] = (),
    words: Sequence[str] = (),
) -> Action:
    """The program is named as the check is. `words` are those that a person would add to it."""
    name, files = check.partition(".")[2], context.files
    places = ((one, join(one.manifest["bin"], name)) for one in homes(project, context))
    home, program = next((pair for pair in places if files.is_file(pair[1])), (None, None))
    if program:
        tool, typed = os.path.normpath(f"{files.root}/{program}"), relative(program, project.path)
        inputs = [program, *(one.manifest["vendor"] for one in (project, home) if one)]
    else:
        # One on PATH would be another version than the project asks for.
        is_asked = any(is_required(one, package) for one in homes(project, context))
        is_bound = is_asked or context.config.is_strict(project.path, check)
        # Other programs have the names `pest` and `pint`.
        found = None if is_bound or name in ("pest", "pint") else files.which(name)
        if not found:
            absent = missing_tool(name, f"composer require --dev {package}")
            blocked = not_installed(project) if is_asked else absent
            return Action(id=check, task=task, scope=tuple(scope), blocked=blocked)
        tool, typed = found, name
        shared = os.path.normpath(f"{files.real(found)}/../../share/php")  # a system package's code
        inputs = [found, shared, project.manifest["vendor"]]
    action = launched(
        check,
        task,
        project,
        context,
        script=script,
        tool=tool,
        scope=scope,
        paths=paths,
        flags=flags,
        native=shlex.join((typed, *words)),
    )
    return replace(
        action,
        # Its settings may reach into the packages inside it.
        spans=any((member, project.ecosystem) in context.projects for member in project.members),
        declared_inputs=tuple(map(globs.escape, dict.fromkeys(inputs))),
        data={"tool": files.places.portable(tool), "copies": copies(project, context)},
    )


def copies(project: Project, context: Context) -> dict[str, str]:
    """Local packages that Composer copied instead of linking, each with its source."""
    places = {
        join(home.manifest["vendor"], name): source
        for home in homes(project, context)
        for name, source in home.manifest["local"].items()
    }
    files = context.files
    return {
        copy: source
        for copy, source in places.items()
        if in_workspace(copy) and files.is_dir(copy) and files.real(copy) != files.real(source)
    }
