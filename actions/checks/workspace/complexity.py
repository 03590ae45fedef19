"""`[quality.complexity]`: lizard over the whole workspace."""

import os
from collections.abc import Iterator
from importlib.util import find_spec

from stillgreen.actions.checks import own
from stillgreen.actions.checks.adapter import CheckKind, Context
from stillgreen.actions.checks.python.tools import own_environment
from stillgreen.actions.model import WORKSPACE, Action
from stillgreen.actions.quality import inventory
from stillgreen.graph.model import Project

VERSION = 1
ID = "quality.complexity"
CHECKS = (CheckKind(ID, "quality", f"[{ID}] in stillgreen.toml"),)

verdict = own.verdict


def actions(project: Project, context: Context) -> Iterator[Action]:
    if project.ecosystem != WORKSPACE:
        return
    files, settings = context.files, context.config.section(ID)
    # The workspace's own release comes first: its figures are the ones that people there see.
    environment = own_environment(project, context)
    folders = environment.site_packages if environment else ()
    theirs = next((one for one in folders if files.is_file(f"{one}/lizard.py")), None)
    folder = theirs or _ours()
    yield Action(
        id=ID,
        task="quality",
        command=own.command(
            "stillgreen.actions.quality.complexity.checking",
            "stillgreen quality --checks complexity",
        ),
        advisory=settings.advisory,
        concerns=inventory.concerns(),
        data={
            "inventory": inventory.listed(context, settings.include, settings.exclude).to_json(),
            "settings": {"include": list(settings.include), "exclude": list(settings.exclude)},
            "limit": settings.max_function,
            "environment": theirs and os.path.relpath(theirs, files.root),
            # Declared mode does not see the tool being read.
            "release": folder and sorted(files.entries_like(folder, r"lizard-.*-info")),
        },
    )


def _ours() -> str | None:
    found = find_spec("lizard")
    return os.path.dirname(found.origin) if found and found.origin else None
