"""The workspace's projects that installed packages depend on.

A test that uses a framework loads the framework's dependencies, which may be its own siblings.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from stillgreen.cas import codec
from stillgreen.cas import facts as f
from stillgreen.cas.errors import InputError
from stillgreen.graph import parse
from stillgreen.graph.files import Files
from stillgreen.graph.manifests.names import canonicalize_name
from stillgreen.graph.model import Project

_NPM_LISTS = ("dependencies", "peerDependencies", "optionalDependencies")
_in_site = re.compile(r"(.*/(?:site|dist)-packages)/([^/]+)(?:/.*)?(?<=\.py)").fullmatch
_REQUIRED = re.compile(r"(?m)^Requires-Dist: *([\w.-]+)(?!.*\bextra *==)")


class Installed:
    def __init__(self, projects: Iterable[Project], files: Files) -> None:
        self._files = files
        self._named = {(one.ecosystem, one.name): one.path for one in projects}
        self._of_package, self._of_site = cache(self._package), cache(self._site)

    def needed_by(self, facts: f.Facts) -> set[str]:
        """By the packages that these facts show to have been loaded."""
        found: set[str] = set()
        for name in (f.subject_of(question) for question in facts if question[0] == f.CONTENT):
            if name.endswith("/package.json") and "node_modules/" in name:
                found |= self._of_package(name)
            elif module := _in_site(name):
                found.update(self._of_site(module[1]).get(module[2], ()))
        return found

    def _package(self, manifest: str) -> set[str]:
        with suppress(ValueError):
            data = codec.loads(self._read(manifest))
            names = (name for key in _NPM_LISTS for name in parse.table(data, key))
            return self._projects("javascript", names)
        return set()

    def _site(self, folder: str) -> dict[str, set[str]]:
        """For each package or module directly in the folder."""
        found: dict[str, set[str]] = {}
        for entry in self._files.entries(self._files.places.path(folder)):
            if entry.endswith(".dist-info"):
                metadata = self._read(f"{folder}/{entry}/METADATA").decode(errors="replace")
                names = map(canonicalize_name, _REQUIRED.findall(metadata))
                if needs := self._projects("python", names):
                    listed = self._read(f"{folder}/{entry}/RECORD").decode(errors="replace")
                    for top in re.findall(r"(?m)^[^/,\n]+", listed):
                        found.setdefault(top, set()).update(needs)
        return found

    def _projects(self, ecosystem: str, names: Iterable[str]) -> set[str]:
        return set(filter(None, (self._named.get((ecosystem, name)) for name in names)))

    def _read(self, name: str) -> bytes:
        with suppress(InputError):
            return self._files.read(self._files.places.path(name)) or b""
        return b""
