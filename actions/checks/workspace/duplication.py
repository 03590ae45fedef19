"""`[quality.duplication]`: one scan of the whole workspace, so that no clone is out of sight."""

import os
from collections.abc import Iterator

from stillgreen.actions.checks import own
from stillgreen.actions.checks.adapter import CheckKind, Context
from stillgreen.actions.model import WORKSPACE, Action
from stillgreen.actions.quality import inventory
from stillgreen.actions.verdict import missing_tool
from stillgreen.cas.places import join
from stillgreen.graph.files import Files
from stillgreen.graph.model import Project

VERSION = 1
ID = "quality.duplication"
CHECKS = (CheckKind(ID, "quality", f"[{ID}] in stillgreen.toml"),)
_INSTALLERS = {
    "pnpm-workspace.yaml": "pnpm add --save-dev --workspace-root",
    "pnpm-lock.yaml": "pnpm add --save-dev",
    "bun.lock": "bun add --dev",
    "yarn.lock": "npm install --global",  # Yarn may make no node_modules
    "package.json": "npm install --save-dev",
}

verdict = own.verdict


def actions(project: Project, context: Context) -> Iterator[Action]:
    if project.ecosystem != WORKSPACE:
        return
    files, settings = context.files, context.config.section(ID)
    packages = sorted(path for path, kind in context.projects if kind == "javascript")
    places = (join(folder, "node_modules/.bin/jscpd") for folder in (".", *packages))
    local = next(filter(files.is_file, places), None)
    program = local or files.which("jscpd")
    installer = next(filter(files.is_file, _INSTALLERS), "")
    install = f"{_INSTALLERS.get(installer, 'npm install --global')} jscpd@5"
    yield Action(
        id=ID,
        task="quality",
        command=own.command(
            "stillgreen.actions.quality.duplication.checking",
            "stillgreen quality --checks duplication",
        ),
        blocked=None if program else missing_tool("jscpd", install),
        advisory=settings.advisory,
        concerns=inventory.concerns(),
        data={
            "inventory": inventory.listed(context, settings.include, settings.exclude).to_json(),
            "settings": {
                "mode": settings.mode,
                "minLines": settings.min_lines,
                "minTokens": settings.min_tokens,
                "include": list(settings.include),
                "exclude": list(settings.exclude),
            },
            "limit": settings.max_percent,
            "program": local,
            "release": program and _release(files, program),
            "install": install,
        },
    )


def _release(files: Files, program: str) -> list[str]:
    """Declared mode does not see the tool being read. Its launcher may not differ by version."""
    real = files.real(program)
    folder = os.path.dirname(real)
    manifests = (f"{folder}/{up}package.json" for up in ("", "../", "../jscpd/"))
    return [files.content(path) for path in (real, *manifests)]
