"""A project's files, as Checktrail finds them."""

import re
from collections.abc import Iterator
from dataclasses import replace

from stillgreen.cas.places import join
from stillgreen.graph.files import Files
from stillgreen.graph.model import FileList, Project

FOLDERS = frozenset(
    {
        *(".git", "node_modules", "vendor", ".venv", "venv", "__pycache__", "dist", "build"),
        *(".build", "target", "coverage", ".next", ".nuxt", ".output", ".checktrail"),
        *(".terraform", "obj"),
    }
)
_PRIVATE = re.compile(r"(?s)\.git|\.env(\..*)?|\.checktrail\.local\.json|.*\.(?i:pem|key|p12|pfx)")
_ENVIRONMENT = frozenset({"pyvenv.cfg", "conda-meta"})
_MARKER = re.compile(
    r"(?s)package\.json|pyproject\.toml|setup\.py|requirements\.txt|go\.mod|composer\.json"
    r"|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?|Gemfile|Package\.swift|CMakeLists\.txt"
    r"|meson\.build|compile_commands\.json|Chart\.yaml|kustomization\.yaml"
    r"|.*\.([cf]sproj|vbproj|slnx?|gemspec|tf)"
)


def is_left_out(path: str) -> bool:
    """`path` starts at its project's folder."""
    *folders, name = path.split("/")
    return not FOLDERS.isdisjoint(folders) or bool(_PRIVATE.fullmatch(name))


def with_inventory(project: Project, files: Files) -> Project:
    """Checktrail does not ask Git, so ignored files count too."""
    return replace(project, files=FileList(project.path, sorted(_walk(project.path, files))))


def _walk(start: str, files: Files) -> Iterator[str]:
    pending = [start]
    while pending:
        folder = pending.pop()
        entries = files.entries(folder)
        is_apart = not _ENVIRONMENT.isdisjoint(entries) or any(map(_MARKER.fullmatch, entries))
        if folder != start and is_apart:
            continue
        for name, kind in entries.items():
            if kind == "d" and name not in FOLDERS:
                pending.append(join(folder, name))
            elif kind == "f" and not _PRIVATE.fullmatch(name):
                yield join(folder, name)
