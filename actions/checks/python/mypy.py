"""mypy, with the project's own settings, but with no cache and no installing of stubs."""

import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from stillgreen.actions.checks.adapter import CheckKind, Context, Finished
from stillgreen.actions.checks.python import runs, settings, tools
from stillgreen.actions.checks.python.settings import Settings
from stillgreen.actions.model import SCRATCH, Action, Command
from stillgreen.actions.verdict import Finding, Verdict, of_findings
from stillgreen.cas import codec
from stillgreen.cas.places import is_under, join, parent_of
from stillgreen.graph import globs
from stillgreen.graph.model import Project, relative

ID = "python.mypy"
VERSION = 1
CHECKS: tuple[CheckKind, ...] = (CheckKind(ID, "typecheck", "it, or the root, has mypy settings"),)

SOURCES = (
    ("mypy.ini", ("mypy",)),
    (".mypy.ini", ("mypy",)),
    ("pyproject.toml", ("tool", "mypy")),
    ("setup.cfg", ("mypy",)),
)
TARGETS = ("files", "packages", "modules")
# mypy takes these from the folder in which it runs.
PLACED = (*TARGETS, "exclude", "mypy_path", "explicit_package_bases")
SUFFIXES = (".py", ".pyi")
NO_INSTALLING = ("--no-install-types", "--interactive")
PLAIN = ("--no-pretty", "--no-color-output", "--show-error-codes", "--error-summary")

_LINE = re.compile(
    r"(?P<file>.+?)(?::(?P<line>\d+)(?::\d+)*)?: (?P<severity>error|warning|note): "
    r"(?P<message>.*?)(?:  \[(?P<code>[\w-]+)\])?"
)
_checked_files = re.compile(r"(?m)^Success: no issues found in [1-9]").search


def actions(project: Project, context: Context) -> Iterator[Action]:
    if context.config.is_strict(project.path, ID):
        from stillgreen.actions.checks.python.strict.mypy import action_of

        yield action_of(project, context)
        return
    found = settings.nearest(project, context, SOURCES)
    is_named = context.is_named(project, ID)
    if found is None and not is_named:
        return
    values = found.values if found else {}
    is_own = found is not None and found.folder == project.path
    is_placed = any(values.get(key) for key in PLACED)
    if found and is_placed and not is_own and not is_named:
        if (found.folder, project.ecosystem) in context.projects:
            return  # the project that holds the settings checks it
        if not _is_targeted(found, project):
            return
    inner = settings.members(project, context)
    spanned = [
        one
        for one in (inner if found and is_own and is_placed else ())
        if found and _is_spanned(found, one, context)
    ]
    scope = [p for one in (project, *spanned) for p in settings.own_files(one, context, SUFFIXES)]
    has_targets = is_own and any(values.get(key) for key in TARGETS)
    if not (scope or has_targets or is_named or (is_own and not inner)):
        return
    action = Action(id=ID, task="typecheck", scope=tuple(sorted(scope)), spans=bool(spanned))
    options = []
    if found and not is_own:
        options += ["--config-file", os.path.relpath(found.path, project.path)]
    if not has_targets:
        others = settings.outermost([one for one in inner if one not in spanned])
        paths = (os.path.relpath(path, project.path) for path in others)
        options += [*(f"--exclude=^{re.escape(path)}/" for path in paths), "."]
    if found and found.problem:
        yield replace(action, blocked=found.problem)
    else:
        yield with_command(action, project, context, found, options)


def _is_spanned(found: Settings, member: Project, context: Context) -> bool:
    if any(found.values.get(key) for key in TARGETS):
        return _is_targeted(found, member)
    return settings.nearest(member, context, SOURCES) is found


def _is_targeted(found: Settings, member: Project) -> bool:
    def listed(key: str) -> list[str]:
        value = found.values.get(key) or []
        items = value if isinstance(value, list) else str(value).split(",")
        return [str(item).strip() for item in items if str(item).strip()]

    if not any(map(listed, TARGETS)):
        return True
    names = {name.partition(".")[0] for name in listed("packages") + listed("modules")}
    if any(os.path.basename(module).removesuffix(".py") in names for module in member.modules):
        return True
    paths = (re.sub(r"^\$\{?MYPY_CONFIG_FILE_DIR\}?", ".", path) for path in listed("files"))
    patterns = [f"{join(found.folder, path)}/**" for path in paths]
    return any(globs.matches_any(patterns, p) for p in member.files.ending(*SUFFIXES))


def with_command(
    action: Action, project: Project, context: Context, found: Settings | None, options: list[str]
) -> Action:
    python = tools.interpreter_with("mypy", project, context, may_borrow=True)
    if isinstance(python, Verdict):
        return replace(action, blocked=python)
    first = tools.interpreter(project, context)
    target = first if isinstance(first, tools.Interpreter) and first.is_own else python
    values = found.values if found else {}
    flags = ["--python-executable", target.python] if target.python != python.python else []
    search = "" if found and found.folder == project.path else _search_path(project, context)
    script = python.script("mypy")
    if context.files.is_file(script):
        name = tools.typed(script, project, context)
    else:
        name = f"{tools.typed(python.python, project, context)} -m mypy"
    typed = [f"--cache-dir={os.devnull}", *flags, *options]
    typed += NO_INSTALLING if values.get("install_types") else ()
    # Parallel workers talk through the cache, so they get an empty one.
    cache = f"{SCRATCH}/cache" if values.get("num_workers") else os.devnull
    ours = (f"--cache-dir={cache}", *NO_INSTALLING, *PLAIN)
    assignment = f"MYPYPATH={shlex.quote(search)} " if search else ""
    command = Command(
        argv=(python.python, f"{SCRATCH}/stillgreen_mypy.py", *ours, *flags, *options),
        native=f"{assignment}{name} {shlex.join(typed[cache != os.devnull :])}".rstrip(),
        env=runs.REPORTING,
        prepend={"MYPYPATH": search} if search else {},
        keyed_env=(*runs.KEYED, "MYPYPATH"),
        support=("python/stillgreen_mypy.py", runs.EVIDENCE),
    )
    data = runs.describe("mypy", target, project, context)
    data |= {"settings": found and found.path, "json": values.get("output") == "json"}
    installed = tuple(dict.fromkeys(python.installed + target.installed))
    return replace(action, command=command, declared_inputs=installed, data=data)


def _search_path(project: Project, context: Context) -> str:
    """From the root, mypy would see a member's siblings as sources, with or without py.typed."""
    others = (one for one in context.with_dependencies(project) if one is not project)
    bases = {parent_of(module) for one in others for module in one.modules}
    outside = (base for base in bases if not is_under(base, project.path) or project.members)
    return os.pathsep.join(sorted(relative(base, project.path) for base in outside))


def verdict(finished: Finished) -> Verdict:
    events = finished.events(runs.REPORT)
    if missing := runs.failed_start(finished, events):
        return missing
    result = _verdict(finished)
    if finished.action.strict:
        from stillgreen.actions.checks.python.strict.mypy import judged

        result = judged(finished, result)
    return replace(result, tools=runs.tools_that_ran(finished, events))


def _verdict(finished: Finished) -> Verdict:
    code, data = finished.exit_code, finished.action.data
    text = f"{finished.stdout}\n{finished.stderr}"
    findings = [one for line in text.splitlines() if (one := _finding(finished, line))]
    errors = [one for one in findings if one.level == "error"]
    # It exits with 2 when an error kept it from checking the rest.
    is_whole = code in (0, 1) and not (finished.truncated or "(Skipping most remaining" in text)
    result = of_findings(findings, code, is_complete=is_whole)
    # One missing package brings on errors of every kind.
    if code and (reason := runs.missing_dependency(finished, (one.message for one in errors))):
        return result.instead("unavailable", "missing-environment", reason)
    if "INTERNAL ERROR" in finished.stderr or "Traceback (most recent" in finished.stderr:
        return result.instead("error", "tool-crashed", "mypy crashed. See its output.")
    if not code and (data["json"] or _checked_files(finished.stdout)):
        return result
    if not code or re.search(r"There are no \.py\[i\] files|Missing target module", text):
        reason = "mypy checked no file. Look at its `files` and `exclude` settings."
        return result.instead("inconclusive", "no-files", reason)
    # It also exits with 2 on a syntax error, which is the code's fault.
    if code != 1 and not any(one.file and one.file.endswith(SUFFIXES) for one in errors):
        lines = finished.stderr.strip().splitlines() or [f"it exited with {code}"]
        return runs.bad_configuration("mypy", errors[0].message if errors else lines[-1])
    return result


def _finding(finished: Finished, line: str) -> Finding | None:
    entry: Any
    if line.startswith('{"file"'):
        entry = codec.loads(line.encode())
    elif found := _LINE.fullmatch(line):
        entry = found.groupdict()
    elif (path := finished.action.data["settings"]) and re.match(r"\S+: \[mypy.*\]: ", line):
        # mypy carries on after a setting that it does not understand.
        return Finding("configuration", line.partition(": ")[2], path, None, "warning")
    else:
        return None
    file = None if entry["file"] == "mypy" else finished.relative(entry["file"])
    number = max(int(entry["line"] or 0), 0) or None
    return Finding(entry["code"] or "mypy", entry["message"], file, number, entry["severity"])
