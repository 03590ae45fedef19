"""What is in the repository, as far as a proposal needs to know."""

import json
import os
import posixpath
import re
from collections import defaultdict
from contextlib import suppress
from functools import cached_property

from stillgreen.actions.instructions.repository import Repository, UnverifiableError
from stillgreen.cas.codec import Json
from stillgreen.graph.git import Git
from stillgreen.graph.model import SAMPLE_FOLDERS
from stillgreen.graph.parse import table

_NESTED = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
_OTHERS = re.compile(
    r"(?:(.*)/)?(?:\.cursor/rules(?:/.*\.mdc?)?|\.cursorrules|\.claude/(?:CLAUDE|rules/.*)\.md"
    r"|\.github/(?:copilot-instructions|instructions/.*\.instructions)\.md)"
)
_FOREIGN = frozenset(
    ("node_modules", "vendor", "third_party", "fixtures", "__fixtures__", "testdata")
)
_NEVER_WALKED = (".git", "node_modules", ".venv", "__pycache__")


class Layout:
    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self._git = Git(repository.root)
        self.files = frozenset(self._walk()).union(filter(self._is_there, self._git.tracked))
        self.folders = {"."}
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for file in sorted(self.files):
            path = file
            while path and (path is file or path not in self.folders):
                self._by_name[posixpath.basename(path)].append(path)
                self.folders.update([] if path is file else [path])
                path = posixpath.dirname(path)

    def has(self, path: str) -> bool:
        """What Git ignores is left out: a fresh clone would not have it."""
        return path in self.files or path in self.folders

    def is_private(self, path: str) -> bool:
        """Ignored, or on this disk only: a build's output, perhaps."""
        if self.has(path):
            return False
        return self._git.ignores(path) or self._git.ignores(path, True) or self._is_there(path)

    def ending_in(self, tail: str) -> list[str]:
        found = self._by_name.get(posixpath.basename(tail), ())
        return [path for path in found if f"/{path}".endswith(f"/{tail}")]

    def is_sample(self, path: str) -> bool:
        folders = path.split("/")[:-1]
        return not (SAMPLE_FOLDERS.isdisjoint(folders) and _FOREIGN.isdisjoint(folders))

    def context_files(self) -> dict[str, str]:
        """Each with the folder that it speaks from. A link to another counts once."""
        found: dict[str, tuple[str, str]] = {}
        for path in sorted(self.files, key=lambda path: (path.count("/"), path)):
            folder, _, name = path.rpartition("/")
            if other := _OTHERS.fullmatch(path):
                folder = other[1]
            if (other or name in _NESTED) and _FOREIGN.isdisjoint(path.split("/")):
                with suppress(UnverifiableError):
                    real = self.repository.real(path)
                    if real not in found or real == f"{self.repository.root}/{path}":
                        found[real] = path, folder or "."
        return dict(found.values())

    @cached_property
    def manifests(self) -> dict[str, Json]:
        """By folder, each package.json that parses."""
        found = {}
        for path in self.ending_in("package.json"):
            with suppress(UnverifiableError, ValueError, RecursionError):
                if isinstance(manifest := json.loads(self.repository.text(path) or ""), dict):
                    found[posixpath.dirname(path) or "."] = manifest
        return found

    @cached_property
    def dependencies(self) -> set[str]:
        kinds = ("dependencies", "devDependencies")
        return {name for one in self.manifests.values() for k in kinds for name in table(one, k)}

    def _is_there(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self.repository.root, path))

    def _walk(self) -> list[str]:
        """New files too: instructions are often written before their subject is committed."""
        found, root = [], self.repository.root
        for folder, folders, files in os.walk(root):
            prefix = "" if folder == root else f"{os.path.relpath(folder, root)}/"
            files += [name for name in folders if os.path.islink(f"{folder}/{name}")]
            folders[:] = [
                name
                for name in folders
                if name not in _NEVER_WALKED and not self._git.ignores(prefix + name, True)
            ]
            paths = (prefix + name for name in files if name not in _NEVER_WALKED)
            found += [p for p in paths if p in self._git.tracked or not self._git.ignores(p)]
        return found


def joined(folder: str, path: str) -> str | None:
    """None if it leads out of the root."""
    found = posixpath.normpath(posixpath.join(folder, path))
    return None if found.partition("/")[0] in ("..", "") else found


def upwards(folder: str) -> list[str]:
    found = [folder]
    while found[-1] != ".":
        found.append(posixpath.dirname(found[-1]) or ".")
    return found
