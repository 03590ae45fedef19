"""`.groundtruth.jsonc` as one check. Its plan knows what the assertions may look at."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from stillgreen.actions.checks import own
from stillgreen.actions.checks.adapter import CheckKind, Context, Finished
from stillgreen.actions.instructions.assertions import Assertion, loads
from stillgreen.actions.instructions.repository import Repository, normal
from stillgreen.actions.instructions.search import scope_of
from stillgreen.actions.model import WORKSPACE, Action
from stillgreen.actions.verdict import Verdict
from stillgreen.cas.errors import InputError
from stillgreen.cas.places import in_workspace
from stillgreen.graph import globs, parse
from stillgreen.graph.files import Files
from stillgreen.graph.model import Project, folders_up
from stillgreen.graph.settings.instructions import FILE, TABLE, Settings

VERSION = 1
ID = "instructions.check"
CHECKS = (CheckKind(ID, "lint", f"{FILE}, or [instructions] in stillgreen.toml"),)
NATIVE = "stillgreen instructions check"
MOST_SECONDS = 300  # for regular expressions


def actions(project: Project, context: Context) -> Iterator[Action]:
    if project.ecosystem != WORKSPACE:
        return
    files, settings = context.files, context.config.section(TABLE) or Settings()
    assertions: Sequence[Assertion] = ()
    with suppress(InputError):  # the check says what is wrong, and the other checks still run
        if not files.leads_out(settings.file):
            assertions = loads(parse.read_text(files, settings.file) or "").assertions
    named = {settings.file, *(normal(path) for one in assertions for path in one.paths)}
    named = {path for path in named if in_workspace(path) and not files.leads_out(path)}
    searches = [
        one for one in assertions if one.kind == "text_absent" and not one.args.get("files")
    ]
    tracked, absence = _tracked(context, settings.file, searches)
    limit = context.config.check(".", ID, "lint").timeout
    yield Action(
        id=ID,
        task="lint",
        command=own.command("stillgreen.actions.instructions.checking", NATIVE),
        scope=tracked,
        concerns=_concerns(files, named, searches, tracked),
        data={
            "settings": list(settings),
            "named": sorted(named),
            "withoutGit": absence,
            # It stops by itself before the run would end it, so as to report the others' results.
            "mostSeconds": min(limit / 2, MOST_SECONDS) if limit else MOST_SECONDS,
        },
    )


def _tracked(
    context: Context, file: str, searches: list[Assertion]
) -> tuple[tuple[str, ...], str | None]:
    """The names to search, or why there are none. They are in the key, and Git's index is not."""
    if not searches:
        return (), None
    assert context.sources
    files = context.files
    files.content(".git")
    if index := context.sources.git.index_file:
        files.content(index)
    repository = Repository(files.root, file)
    if isinstance(repository.tracked, str):
        return (), repository.tracked
    names = {name for one in searches for name in scope_of(repository, one.args)}
    return tuple(sorted(names - {file, FILE})), None


def _concerns(
    files: Files, named: set[str], searches: list[Assertion], tracked: Sequence[str]
) -> tuple[str, ...]:
    """The paths that are named, and the folders in which a search may find a file."""
    included = (glob for one in searches for glob in one.args.get("include") or ["**"])
    folders = {re.sub(r"(?s)[^/]*[*?].*", "", glob) for glob in included}
    # With `/**`, declared mode takes only the sources in a folder, and not all of node_modules.
    patterns = sorted(f"/{globs.escape(normal(path))}/**" for path in (named - {"."}) | folders)
    if "" in folders or any(len(one) >= globs.MOST_CHARACTERS for one in patterns):
        return ("**",)
    steps = {step for path in named for step in folders_up(path)}.union(tracked)
    return (
        ("**",) if any(map(files.is_link, steps)) else tuple(patterns)
    )  # a link may lead anywhere


def verdict(finished: Finished) -> Verdict:
    # Declared mode knows only the files that Git does not ignore.
    if finished.basis == "declared":
        for path in (*finished.action.data["named"], *finished.action.scope):
            finished.files.content(path)
    return own.verdict(finished)
