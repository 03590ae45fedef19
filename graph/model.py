"""What discovery finds."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from stillgreen.cas.codec import Json
from stillgreen.cas.places import is_under, parent_of

MOST_DEPTH = 128
EXTERNAL = "external."  # starts the ID of an external adapter, which is its projects' ecosystem
INSTALLED = frozenset({"node_modules", ".venv", ".tox", ".nox"})
TEST_FOLDERS = ("test", "tests", "__tests__", "spec", "e2e")
SAMPLE_FOLDERS = frozenset(
    {
        *("example", "examples", "sample", "samples", "template", "templates"),
        *("fixture", "fixtures", "__fixtures__", "testdata", "test-data", "test_data"),
        *("test", "tests", "__tests__", "vendor", "third_party"),
    }
)


class FileList:
    """A project's sources. It notes which were wanted, so that a new file seldom renews a plan."""

    __slots__ = ("_note", "_paths", "_start")

    def __init__(
        self, folder: str, paths: Iterable[str], note: Callable[[str, str], None] | None = None
    ) -> None:
        self._start, self._paths, self._note = folder, tuple(paths), note

    def like(self, pattern: str) -> list[str]:
        """Those in which, taken from the project's folder, the expression finds something."""
        if self._note:
            self._note(self._start, pattern)
        start = 0 if self._start == "." else len(self._start) + 1
        fits = re.compile(pattern).search
        return [path for path in self._paths if fits(path[start:])]

    def only(self, is_kept: Callable[[str], bool]) -> "FileList":
        return FileList(self._start, filter(is_kept, self._paths), self._note)

    def ending(self, *suffixes: str) -> list[str]:
        return self.like(rf"(?:{'|'.join(map(re.escape, suffixes))})\Z")

    def __iter__(self) -> Iterator[str]:
        return iter(self.like(""))

    def __bool__(self) -> bool:
        return bool(self.like(""))


NO_FILES = FileList(".", ())


@dataclass(frozen=True, slots=True, kw_only=True)
class Project:
    """One ecosystem's manifest in one folder. Paths are relative to the root, which is "."."""

    path: str
    ecosystem: str
    name: str
    markers: tuple[str, ...]
    needs: tuple[str, ...] = ()  # the projects that it depends on, development ones included
    dev_needs: tuple[str, ...] = ()  # those of `needs` that only its development uses
    files: FileList = field(default=NO_FILES, compare=False)  # its sources; only while planning
    modules: tuple[str, ...] = ()  # the packages and modules that installing it would copy
    members: tuple[str, ...] = ()  # the projects inside its folder
    declared_by: str | None = None  # the workspace that has it as a member
    owns: tuple[str, ...] | None = None  # its source and test folders, if not its whole folder
    virtual: bool = False  # it only declares members, or holds their settings
    problem: str | None = None  # why its manifest cannot be read
    manifest: Json = field(default_factory=dict, compare=False)  # parsed; only while planning


def is_external(name: str) -> bool:
    """For an ecosystem, or the ID of a check."""
    return name.startswith(EXTERNAL)


def folders_up(path: str) -> Iterator[str]:
    """`path`, then each folder above it, to the root."""
    while path not in (".", "/"):
        yield path
        path = parent_of(path)
    yield "."


def relative(path: str, folder: str) -> str:
    """As os.path.relpath, for root-relative paths. Sibling projects share most of the work."""
    if is_under(path, folder) or is_under(folder, path):
        return os.path.relpath(path, folder)
    return _from_a_child_of(parent_of(folder), path)


@lru_cache(maxsize=16384)
def _from_a_child_of(parent: str, path: str) -> str:
    return f"../{os.path.relpath(path, parent)}"


class Owners:
    """A file belongs to the nearest project above it, unless that one owns only some folders."""

    def __init__(self, projects: Iterable[Project]) -> None:
        self._at: dict[str, list[Project]] = {}
        for project in projects:
            self._at.setdefault(project.path, []).append(project)

    def nearest(self, path: str) -> str | None:
        return next((folder for folder in folders_up(path) if folder in self._at), None)

    def owner(self, path: str) -> str | None:
        folder = self.nearest(path)
        for project in self._at.get(folder or "", ()):
            if project.owns is None or any(is_under(path, own) for own in project.owns):
                return folder
        return None


def dependencies_of(path: str, needs: Mapping[str, Iterable[str]]) -> set[str]:
    """Everything that the project reaches, itself included."""
    reached, pending = {path}, [path]
    while pending:
        for need in needs.get(pending.pop(), ()):
            if need not in reached:
                reached.add(need)
                pending.append(need)
    return reached


def needs_by_path(projects: Iterable[Project]) -> dict[str, set[str]]:
    needs: dict[str, set[str]] = {}
    for project in projects:
        needs.setdefault(project.path, set()).update(project.needs)
    return needs


def members_by_path(projects: Iterable[Project]) -> dict[str, set[str]]:
    members: dict[str, set[str]] = {}
    for project in projects:
        members.setdefault(project.path, set()).update(project.members)
    return members
