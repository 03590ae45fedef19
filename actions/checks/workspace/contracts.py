"""Each contract in stillgreen.toml as one check, so that an edit reruns only its own."""

import json
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from urllib.parse import unquote

from stillgreen.actions.checks import own
from stillgreen.actions.checks.adapter import CheckKind, Context, Finished
from stillgreen.actions.model import WORKSPACE, Action
from stillgreen.actions.verdict import Verdict
from stillgreen.cas.errors import InputError
from stillgreen.cas.places import in_workspace, join
from stillgreen.graph import globs
from stillgreen.graph.config import Config
from stillgreen.graph.files import Files
from stillgreen.graph.model import Project

VERSION = 1
CHECKS = (CheckKind("contracts.samples", "test", "[contracts] in stillgreen.toml"),)
DEFAULT_SECONDS = 30
_REFERENCE = re.compile(rb'"\$(?:ref|dynamicRef)"\s*:\s*("(?!#)(?:[^"\\]|\\.)*")')


def actions(project: Project, context: Context) -> Iterator[Action]:
    if project.ecosystem != WORKSPACE:
        return
    config = context.config
    for check, settings in config.section("contracts").items():
        schemas = _with_siblings(settings.schema, context.files) if settings.schema else []
        inputs = (*settings.files, *map(globs.escape, schemas[:1]))
        limit = config.check(".", check, "test").timeout
        # It stops by itself before the run would end it, so as to report the failures it knows.
        seconds = max(limit - 5, limit / 2) if limit else DEFAULT_SECONDS
        native = shlex.join(["stillgreen", "run", f".#{check}"])
        yield Action(
            id=check,
            task="test",
            command=own.command("stillgreen.actions.contracts.checking", native),
            needs=tuple(_makers(inputs, config)),
            declared_inputs=inputs,
            concerns=tuple(f"/{one}" for one in (*settings.files, *map(globs.escape, schemas))),
            data={
                "schema": settings.schema,
                "files": list(settings.files),
                "timeoutMs": round(seconds * 1000),
            },
        )


def _with_siblings(schema: str, files: Files) -> list[str]:
    """What it may refer to, so that --base needs no record. One file too many does no harm."""
    found = [schema]
    for file in found:  # the list grows
        with suppress(InputError, ValueError):
            texts = _REFERENCE.findall(files.read(file) or b"")
            addresses = (unquote(json.loads(text).partition("#")[0]) for text in texts)
            local = (one for one in addresses if one and one.isprintable() and ":" not in one)
            paths = [os.path.normpath(os.path.join(os.path.dirname(file), one)) for one in local]
            paths.append(files.places.name(files.real(file)))
            found += (p for p in dict.fromkeys(paths) if in_workspace(p) and p not in found)
    return [file for file in found if len(globs.escape(file)) < globs.MOST_CHARACTERS]


def _makers(inputs: Sequence[str], config: Config) -> Iterator[str]:
    """The custom actions whose `outputs` plainly hold one of these."""
    for name, action in config.actions.items():
        outputs = [join(globs.escape(action.project), pattern) for pattern in action.outputs]
        pairs = ((output, one) for output in outputs for one in inputs)
        if any(globs.matches(f"{out}/**", one) or globs.matches(one, out) for out, one in pairs):
            yield f"{action.project}#{name}"


def with_producers(actions: list[Action]) -> list[Action]:
    """A payload that a test no longer writes must not pass for one. A build's go in any case."""
    wanted: dict[str, list[str]] = {}
    for action in actions:
        for need in action.needs if action.adapter == f"{WORKSPACE}.contracts" else ():
            wanted.setdefault(need, []).extend(action.data["files"])
    return [
        replace(one, payloads=(*one.payloads, *wanted[one.address]))
        if one.address in wanted and not one.builds
        else one
        for one in actions
    ]


def verdict(finished: Finished) -> Verdict:
    found = own.verdict(finished)
    # Declared mode knows only the schemas that Git does not ignore.
    for file in (found.details or {}).get("schemaFiles", ()):
        finished.files.content(file)
    return found
