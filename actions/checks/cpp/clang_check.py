"""Clang's front end, on each file in a compilation database."""

import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from stillgreen.actions.checks.adapter import CheckKind, Context, Finished
from stillgreen.actions.checks.cpp import database, diagnostics
from stillgreen.actions.checks.cpp.database import Compilation
from stillgreen.actions.model import JOBS, REPORTS, SCRATCH, Action, Command
from stillgreen.actions.verdict import Tool, Verdict, missing_tool, not_run, of_findings, plural
from stillgreen.cas.errors import InputError
from stillgreen.cas.places import in_workspace
from stillgreen.graph.manifests.cpp import LISTS
from stillgreen.graph.model import Project

ID = "cpp.clang-check"
VERSION = 1
CHECKS: tuple[CheckKind, ...] = (
    CheckKind(ID, "typecheck", "compile_commands.json is in the project's folder or build folder"),
)

LAUNCHER = "stillgreen_clang.sh"
KEYED = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "OBJC_INCLUDE_PATH", "SDKROOT")
_NO_CLANG = missing_tool("Clang", "apt-get install clang")
_NO_DATABASE = not_run(
    "unavailable",
    "missing-settings",
    f"It needs a {database.NAME}. Run `cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON`, "
    "`meson setup build` or `bear -- make`.",
)
_BAD_FLAG = re.compile(r"unknown (?:argument|target)|unsupported (?:option|arg)|invalid value '")
_LISTED = re.compile(r"(?:\\[ #]|\\(?!\n)|[^\s\\])+")


def actions(project: Project, context: Context) -> Iterator[Action]:
    files, is_named = context.files, context.is_named(project, ID)
    path, clang = database.find(files, project.path), files.which("clang")
    # A database that CMake left behind asks nobody to install Clang: cpp.ctest compiles the same.
    is_left_behind = LISTS in project.markers and database.NAME not in project.markers
    if not is_named and (path is None or (is_left_behind and not clang)):
        return
    is_strict = context.config.is_strict(project.path, ID)
    planned = Action(id=ID, task="typecheck")
    if is_strict:
        sources = project.files.ending(*database.SOURCES, *database.HEADERS)
        planned = replace(planned, scope=tuple(sources))
    if path is None or clang is None:
        yield replace(planned, blocked=_NO_CLANG if path else _NO_DATABASE)
        return
    try:
        listed = database.read(files, path)
    except InputError as error:  # the project's other check does not need it
        yield replace(planned, blocked=not_run("error", "bad-configuration", str(error)))
        return
    if blocked := _obstacle(context, path, listed):
        yield replace(planned, blocked=blocked)
        return
    names = filter(in_workspace, (files.places.name(one.file) for one in listed))
    yield replace(
        planned,
        command=_command(clang, listed, _native(project, context, path, listed), is_strict),
        scope=planned.scope if is_strict else tuple(sorted(set(names))),
        data={
            "clang": clang,
            "folders": [[f, len(list(same))] for f, same in groupby(one.folder for one in listed)],
            "refused": sorted({flag for one in listed for flag in one.refused}),
        },
    )


def _obstacle(context: Context, path: str, listed: list[Compilation]) -> Verdict | None:
    files = context.files
    if not listed:
        reason = f"{path} lists no C or C++ file. Have your build tool write it again."
        return not_run("unavailable", "empty-scope", reason)
    for one in listed:
        if not (files.is_dir(one.folder) and files.is_file(one.file)):
            gone = files.places.name(one.file if files.is_dir(one.folder) else one.folder)
            reason = f"{path} names {gone}, which is not there. Configure and build again."
            return not_run("unavailable", "missing-environment", reason)
    return None


def _native(project: Project, context: Context, path: str, listed: list[Compilation]) -> str:
    """Clang's own tool for this, which comes in the package clang-tools."""
    start = context.files.real(project.path)
    names = sorted({os.path.relpath(one.file, start) for one in listed})
    folder = os.path.relpath(os.path.dirname(path) or ".", project.path)
    return shlex.join(["clang-check", "-p", folder, *names])


def _command(clang: str, listed: list[Compilation], native: str, is_strict: bool) -> Command:
    words = []
    for (folder, flags), same in groupby(listed, lambda one: (one.folder, one.flags)):
        words += ["--in", folder, shlex.join(flags), *(one.file for one in same)]
    return Command(
        argv=("/bin/sh", f"{SCRATCH}/{LAUNCHER}", REPORTS, JOBS, clang, *words, "--end"),
        native=native,
        env={
            "STILLGREEN_CLANG_LISTS": "1" if is_strict else "",
            "CLANG_MODULE_CACHE_PATH": f"{SCRATCH}/modules",
            "CCACHE_DISABLE": "1",
        },
        keyed_env=KEYED,
        support=(f"cpp/{LAUNCHER}",),
        parallel=True,
    )


def verdict(finished: Finished) -> Verdict:
    version = re.search(r"clang version (\S+)", _report(finished, "version"))
    tool = Tool("clang", version and version[1], finished.action.data["clang"])
    return replace(_verdict(finished), tools=(tool,))


def _verdict(finished: Finished) -> Verdict:
    data = finished.action.data
    folders = [folder for folder, count in data["folders"] for _ in range(count)]
    codes = [_report(finished, f"{number}.code").strip() for number in range(len(folders))]
    found = (
        finding
        for number, folder in enumerate(folders)
        for finding in diagnostics.of_compiler(finished, _report(finished, f"{number}.out"), folder)
    )
    findings = list(dict.fromkeys(found))  # a header's, once for all who include it
    errors = [one for one in findings if one.level == "error"]
    is_whole = set(codes) <= {"0", "1"}
    if errors and all(not one.file and _BAD_FLAG.match(one.message) for one in errors):
        reason = f"Clang refuses a flag: {errors[0].message}. Use a newer Clang, or drop the flag."
        return not_run("error", "bad-configuration", reason)
    # Where only warnings fail it, a baseline could waive those, and the gaps below go unasked.
    is_unproven = finished.action.strict and errors and all(e.rule.startswith("-W") for e in errors)
    result = of_findings(findings, int("1" in codes), is_complete=is_whole and not is_unproven)
    if result.status != "passed":
        return result
    if not is_whole:
        reason = "Clang did not get to the end of every file. Look for a crash in its output."
        return result.instead("inconclusive", "report-cut-off", reason)
    if errors or finished.exit_code:
        reason = "Clang's messages and its exit code contradict each other. Run it by hand."
        return result.instead("inconclusive", "report-disagrees", reason)
    if finished.action.strict and (missed := _not_compiled(finished, folders)):
        more = f" and {len(missed) - 1} more" if len(missed) > 1 else ""
        reason = f"No entry compiles or includes {missed[0]}{more}. Add it to one, or remove it."
        return result.instead("inconclusive", "scope-gap", reason)
    if refused := data["refused"]:
        left = f"Clang was not given {plural(len(refused), 'flag')}: {', '.join(refused[:3])}."
        if finished.action.strict:
            reason = f"{left} Write the database without that."
            return result.instead("inconclusive", "setting-refused", reason)
        return replace(result, reason=f"{result.reason} {left}")
    return result


def _not_compiled(finished: Finished, folders: list[str]) -> list[str]:
    """The planned files that are in none of Clang's lists of what it read."""
    paths = {
        os.path.join(folder, re.sub(r"\\([ #])", r"\1", word).replace("$$", "$"))
        for number, folder in enumerate(folders)
        for word in _LISTED.findall(_report(finished, f"{number}.d"))[1:]
    }
    read, path = set(map(os.path.realpath, paths)), finished.files.places.path
    return [name for name in finished.action.scope if os.path.realpath(path(name)) not in read]


def _report(finished: Finished, name: str) -> str:
    return finished.reports.get(name, b"").decode(errors="replace")
