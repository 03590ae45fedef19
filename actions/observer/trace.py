"""What a check looked at and wrote, with each path's state from before the check met it.

Paths here are absolute and link-free. Every method is called before the access goes ahead.
"""

import os
import re
import stat
import time
from collections.abc import Iterable, Sequence
from enum import IntEnum

from stillgreen.actions.observer import bytecode
from stillgreen.actions.observer.journal import TOUCHED, WROTE, Journal
from stillgreen.cas import facts as f
from stillgreen.cas import scratch
from stillgreen.cas.facts import Entries
from stillgreen.cas.places import is_under
from stillgreen.cas.resolve import resolve
from stillgreen.cas.tree import Tree, failure_of

PATH_MAX = 4096
JVM_COUNTERS = "/tmp/hsperfdata_"  # a file for each running JVM, so no more an input than /proc
_CACHE_NAMES = scratch.SOUND_CACHES | scratch.UNSOUND_CACHES
_is_process_link = re.compile(r"/proc/\d+(/task/\d+)?/(cwd|exe|root|(fd|map_files)/.+)").fullmatch


class Depth(IntEnum):
    """How much of a path the check may have learned."""

    KIND = 1
    STAT = 2
    READ = 3


_KIND = Depth.KIND  # a member is slow to look up


class Sight:
    """A path as it was when first met."""

    __slots__ = ("content", "kind", "status")

    def __init__(self, tree: Tree, path: str) -> None:
        self.status: os.stat_result | None = None
        self.content: str | None = None
        try:
            self.status = os.lstat(path)
            self.kind = tree.kind_from(path, self.status)
        except OSError as error:
            self.status, self.kind = None, failure_of(error)


class Trace:
    def __init__(self, tree: Tree, journal: Journal, address: str, exempt: Iterable[str]) -> None:
        self.tree = tree
        self.places = tree.places
        self.journal = journal
        self.address = address
        self.started_ns = time.time_ns()
        self.sights: dict[str, Sight] = {}
        self.looked: dict[str, Depth] = {}  # before any write of its own
        self.looked_late: dict[str, Depth] = {}  # after one, which may have failed
        self.written: dict[str, int] = {}  # with the number of times
        self.assumed: set[str] = set()  # declared outputs, written or not
        self.listings: dict[str, Entries] = {}
        self.found: f.Facts = {}
        self.searched: set[str] = set()  # names tried in a folder of PATH
        self.climbed: set[str] = set()  # paths reached by stepping out of the root
        self.executed: set[str] = set()
        self.bytecode: set[str] = set()  # opened, which stands for opening its source
        self.moved: set[str] = set()  # seen to change, by no write of its own
        self.unsure: set[str] = set()  # their stamps moved between a call and our first sight
        self.gaps: dict[str, None] = {}
        self.outside: dict[str, None] = {}  # local sockets and pipes that are not its own
        self.generation = 0  # rises when a path may have come to mean something else
        self.is_volatile = False  # whether the last `locate` could end elsewhere next time
        self.through_process = False  # set on following a link such as /proc/PID/cwd
        self._exempt = tuple(f"{folder}/" for folder in exempt)
        # A quick first test: a path that starts with none of these is neither exempt nor special.
        self.exempt_starts = (*(folder[:-1] for folder in self._exempt), "/proc", "/sys", "/dev")
        self.exempt_starts += (JVM_COUNTERS,)
        # Where each spelling of a folder leads, and whether it steps out of the root.
        self.folders: dict[str, tuple[str, bool]] = {}
        self._written_in: dict[str, set[str]] = {}
        self._path_folders = {os.path.normpath(p) for p in tree.search_path.split(os.pathsep)}
        self.relative_path_folders = [p for p in self._path_folders if not p.startswith("/")]
        self._pid = 0
        self._climbs = False

    def locate(self, path: str, follow: bool = True, pid: int = 0) -> str:
        """Resolve an absolute path as process `pid` would, noting the links on the way."""
        folder, _, name = path.rpartition("/")
        found = self._step(self.locate_folder(folder, pid), name, follow)
        if self._climbs:
            self.climbed.add(found)
        is_on_path = self.is_on_path(folder)
        if name and (is_on_path or (self.relative_path_folders and self._may_be_on_path(folder))):
            self.searched.add(name)
        return found

    def locate_folder(self, folder: str, pid: int) -> str:
        """Go on from the longest start of `folder` that has been resolved before."""
        self._pid, self.is_volatile = pid, False
        names = []
        while folder and folder not in self.folders:
            folder, _, name = folder.rpartition("/")
            names.append(name)
        real, self._climbs = self.folders[folder] if folder else ("/", False)
        while names:
            name = names.pop()
            folder, real = f"{folder}/{name}", self._step(real, name, True) if name else real
            if not self.is_volatile:
                self.folders[folder] = (real, self._climbs)
        return real

    def is_on_path(self, folder: str) -> bool:
        return folder in self._path_folders or folder.rstrip("/") in self._path_folders

    def is_exempt(self, path: str) -> bool:
        if path.startswith(self.exempt_starts) and self._is_set_apart(path):
            return True
        if "/__pycache__" in path:
            return path.endswith("/__pycache__") or ".pyc" in path.rpartition("/")[2]
        return "/." in path and not _CACHE_NAMES.isdisjoint(path.split("/"))

    def is_hidden(self, path: str) -> bool:
        """Whether the check must be told that this file is not there: a cache that can lie."""
        if "cache" not in path or (path + "/").startswith(self._exempt):
            return False
        if source := bytecode.source_of(path):
            self.look(self.locate(source), Depth.STAT)
            suspect = bytecode.may_be_stale(path, source)
            return suspect and (self.places.contains(path) or bytecode.is_worth_vetting(path))
        if scratch.UNSOUND_CACHES.isdisjoint(path.split("/")):
            return False
        self.is_volatile = True
        try:
            status = os.lstat(path)
        except OSError:
            return False
        return stat.S_ISREG(status.st_mode) and status.st_ctime_ns < self.started_ns

    def look(self, path: str, depth: Depth) -> bool:
        """Returns whether looking again could tell us no more."""
        if self.is_exempt(path):
            return True
        if path in self.written:
            self.looked_late[path] = max(depth, self.looked_late.get(path, depth))
            return False
        before = self.looked.get(path, 0)
        sight = self.sight(path, depth > _KIND)
        if before < depth:
            self.looked[path] = depth
        if sight.status is None:
            if before and os.path.lexists(path):
                self.moved.add(path)
            return False
        if sight.kind == f.SPECIAL and depth == Depth.READ:
            self.outside[path] = None
        return True

    def sight(self, path: str, with_content: bool = False) -> Sight:
        sight = self.sights.get(path)
        if sight is None:
            sight = self.sights[path] = Sight(self.tree, path)
            if sight.kind == f.DENIED and len(os.fsencode(path)) >= PATH_MAX:
                self.gaps["it used a path that is too long to check"] = None
        if with_content and sight.content is None:
            try:
                status = sight.status
                sight.content = self.tree.content_from(path, status) if status else sight.kind
            except OSError as error:
                sight.content = failure_of(error)
        return sight

    def execute(self, path: str) -> None:
        """For a program that has been looked at."""
        self.executed.add(path)
        if path in self.sights and self.sights[path].content == f.DENIED:
            self.gaps[f"it ran {path}, which cannot be read"] = None

    def list(self, folder: str) -> None:
        if self.is_exempt(folder):
            return
        self.look(folder, Depth.KIND)
        if self.sights[folder].kind != f.DIRECTORY:
            return  # its own creation, so it holds only what the check put there
        entries = self.entries_before(folder)
        first = self.listings.setdefault(folder, entries)
        if first != entries:
            self.moved.update(f"{folder}/{name}" for name, _ in first.items() ^ entries.items())

    def find(self, folder: str, expression: str) -> None:
        """Stand for a runner's search below `folder` by the files that it could find."""
        question = f"{f.FOUND}{self.places.name(folder)}{f.DETAIL}{expression}"
        self.tree.forget()
        self.found.setdefault(question, self.tree.answer(question))

    def entries_before(self, folder: str) -> Entries:
        """The folder's entries as they would be without the check's own writes."""
        entries = f.entries_of(self.tree.listing(folder))
        for name in self._written_in.get(folder, ()):
            before = self.sights[f"{folder.rstrip('/')}/{name}"]
            if before.status is None:
                entries.pop(name, None)
            elif name != scratch.COVERAGE and not scratch.is_scratch_name(name):
                entries[name] = before.kind[0]
        return entries

    def write(self, path: str) -> None:
        if self.is_exempt(path):
            return
        if path not in self.written:
            folder, name = os.path.split(path)
            was_met = path in self.sights
            self.sight(path, self.places.contains(path))
            self.look(folder, Depth.KIND)
            self._written_in.setdefault(folder, set()).add(name)
            if self.places.contains(path):
                self.journal.add(WROTE, self.address, self.places.name(path))
            if was_met:
                self._forget_meanings()
        self.written[path] = self.written.get(path, 0) + 1

    def assume_written(self, path: str) -> None:
        """For a declared output. Unless it was met before the check ran, it is new."""
        if path not in self.sights:
            sight = self.sight(path)
            sight.status, sight.kind = None, f.ABSENT
        self.looked.pop(path, None)
        self.write(path)
        self.assumed.add(path)

    def create(self, path: str) -> None:
        """mkdir, O_EXCL and the like, which fail on anything that is there."""
        self.look(path, Depth.KIND)
        if not os.path.lexists(path):
            self.write(path)

    def remove(self, path: str) -> None:
        self.look(path, Depth.KIND)
        if os.path.isdir(path) and not os.path.islink(path):
            self.list(path)
        if os.path.lexists(path):
            self.write(path)

    def touch(self, path: str) -> None:
        """A change of times, mode or link count, which moves a stamp and no content."""
        self.look(path, Depth.STAT)
        if not self.is_exempt(path):
            self.journal.add(TOUCHED, self.address, self.places.name(path))

    def read_whole(self, path: str) -> Sequence[str]:
        """Read a path and all below it. Returns what follows `path` in each of their names."""
        self.look(path, Depth.READ)
        endings = [""] if os.path.lexists(path) else []
        for folder, inner, names in () if os.path.islink(path) else os.walk(path):
            self.list(folder)
            for name in (*inner, *names):
                self.look(f"{folder}/{name}", Depth.READ)
                endings.append(f"{folder[len(path) :]}/{name}")
        return endings

    def move(self, source: str, target: str) -> None:
        """What is renamed counts as read, since it can be read from now on under another name."""
        if not scratch.UNSOUND_CACHES.isdisjoint(source.split("/")) and not self.is_exempt(target):
            self.gaps["it moved a tool's cache, whose content is not recorded"] = None
        endings = self.read_whole(source)
        if os.path.isdir(target):
            self.list(target)
        for ending in endings:
            self.write(source + ending)
            self.write(target + ending)

    def _may_be_on_path(self, folder: str) -> bool:
        """Whether a relative entry of PATH leads to `folder` from the process's own."""
        try:
            here = os.readlink(f"/proc/{self._pid}/cwd")
        except OSError:
            return False
        places = (os.path.normpath(f"{here}/{entry}") for entry in self.relative_path_folders)
        return os.path.normpath(folder) in places

    def _forget_meanings(self) -> None:
        self.folders.clear()
        self.generation += 1

    def _step(self, real: str, name: str, follow: bool) -> str:
        path = f"{real}/{name}"
        if real == "/" or name in ("", ".", "..") or (follow and self._target_of(path)):
            return resolve(real, name, self._target_of, follow=follow, leaving=self._leave)
        return path

    def _leave(self, folder: str) -> None:
        self.look(folder, Depth.KIND)
        self._climbs = self._climbs or folder == self.places.root

    def _is_set_apart(self, path: str) -> bool:
        return (path + "/").startswith((*self._exempt, JVM_COUNTERS)) or _is_kernel(path)

    def _target_of(self, path: str) -> str | None:
        if path in self.written or (
            path.startswith(self.exempt_starts) and self._is_set_apart(path)
        ):
            self.is_volatile = True
            if path in ("/proc/self", "/proc/thread-self"):
                return str(self._pid)
            if path in self.written:
                self.looked_late.setdefault(path, Depth.KIND)
            elif _is_process_link(path):
                self.through_process = True
            try:
                return os.readlink(path)
            except OSError:
                return None
        kind = (self.sights.get(path) or self.sight(path)).kind
        if not kind.startswith(f.LINK):
            return None
        self.looked.setdefault(path, Depth.KIND)
        if self._climbs:
            self.climbed.add(path)
        return self.tree.target_in(kind)


def _is_kernel(path: str) -> bool:
    """/proc, /sys and /dev, but not /dev/shm, which holds ordinary files."""
    return (path + "/").startswith(("/proc/", "/sys/", "/dev/")) and not is_under(path, "/dev/shm")
