"""Missing programs that planning leaves to a run, since only a run can be sure."""

import os
import re
from collections.abc import Iterator

from stillgreen.actions.model import Action
from stillgreen.cas.places import join
from stillgreen.graph import globs
from stillgreen.graph.files import Files

Lack = tuple[str, str, bool]  # a code, a message, and whether it blocks

_MODULES = {"python.pytest": "pytest", "python.mypy": "mypy"}
_OF_THE_SHELL = re.compile(
    r"cd|echo|eval|exit|export|false|printf|pwd|read|set|shift|source|test|trap|true|type|umask"
    r"|unset|wait|command|pushd|popd|run|npm|pnpm|yarn|bun"
).fullmatch


def lacks(action: Action, files: Files) -> Iterator[Lack]:
    is_verified = action.external or action.command.gets_data  # pinned, or we are the program
    if not action.command.argv or is_verified:
        return
    program = files.places.local(action.command.argv[0])
    name = files.places.name(program)
    if not (os.path.isfile(program) and os.access(program, os.X_OK)):
        yield "missing-executable", f"{name} cannot be executed. Install it again.", True
    elif module := _MODULES.get(action.id):
        yield from _python_lacks(program, module, files)
    elif "npm_lifecycle_script" in action.command.env:
        yield from _script_lacks(action, files)


def _python_lacks(python: str, module: str, files: Files) -> Iterator[Lack]:
    prefix = os.path.dirname(os.path.dirname(python))
    settings = files.read(f"{prefix}/pyvenv.cfg")
    places = globs.folders(files, prefix, "{,local/}lib/{python,pypy}*/{site,dist}-packages")
    if not os.path.basename(python).startswith(("python", "pypy")):
        return
    if any(files.is_dir(f"{place}/{module}") for place in places):
        return
    name = files.places.name(prefix)
    if settings is None:  # it may still be behind a shim, or in the user's own packages
        message = (
            f"No virtual environment was found, and {module} was not seen in {name}. "
            "Make one, as with `uv sync` or `python -m venv .venv`."
        )
        yield "no-environment", message, False
    elif not re.search(rb"(?i)include-system-site-packages *= *true", settings):
        # A .pth file can put it anywhere, but is then no more than a line that names a folder.
        named = (
            os.path.join(place, os.fsdecode(line.strip()), module)
            for place in places
            for path in globs.expand(files, place, "*.pth")
            for line in (files.read(path) or b"").splitlines()
        )
        if not any(map(os.path.isdir, named)):
            step = f"Add it to the development dependencies, and install those into {name}."
            yield "missing-executable", f"{module} is not installed. {step}", True


def _script_lacks(action: Action, files: Files) -> Iterator[Lack]:
    """The programs that a package's script certainly starts."""
    from stillgreen.actions.checks.javascript import launchers, shell

    text = action.command.env["npm_lifecycle_script"]
    has_own_lookup = "javascript/yarn_setup.cjs" in action.command.support
    if has_own_lookup or re.search(r"\|\||\(\)|\b(if|case|for|while|cd|PATH)\b", text):
        return
    folders = action.command.prepend.get("PATH", "").split(os.pathsep)
    missing = set()
    for command in shell.parse(text).commands:
        words = [word.text for word in command]
        first = next((word for word in words if not shell.ASSIGNMENT.match(word)), "")
        inner = "".join(words[launchers.program_index(words, ()) :][:1])
        for word in {first} if first in (*launchers.MANAGERS, "npx") else {first, inner}:
            if re.fullmatch(r"\w[\w.-]*", word) and not _OF_THE_SHELL(word) and word != "exec":
                # A link counts even while it dangles: a build may yet make its target.
                is_local = any(os.path.lexists(join(folder, word)) for folder in folders)
                if not is_local and not files.which(word):
                    missing.add(word)
    for word in sorted(missing):
        step = f"Run `{action.data.get('install', 'npm install')}`, or add the package that has it."
        yield "missing-executable", f"Its script starts `{word}`, which was not found. {step}", True
