"""A private copy of the checkout, which is put back to its first state before each round.

Files are copied and never hard-linked: a link would move the original's ctime, and let a write
through.
"""

import os
import shutil
import stat
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress

from stillgreen.actions.mutation import surroundings
from stillgreen.actions.mutation.relocation import Relocation, linked_environments
from stillgreen.actions.observer import bytecode
from stillgreen.actions.run_folder import RunFolder
from stillgreen.actions.turns import turn
from stillgreen.actions.workspace import Workspace
from stillgreen.cas import scratch
from stillgreen.cas.errors import InputError
from stillgreen.cas.places import is_under
from stillgreen.cas.removal import remove
from stillgreen.cas.stamps import FINE_TICK_NS, Stamp, is_racy, stamp_of


class HaltedError(Exception):
    """The experiment was cancelled, or is out of time."""


class Replica:
    """Paths here are the originals'; each one's copy is at `top` + path."""

    def __init__(self, workspace: Workspace, is_halted: Callable[[], bool]) -> None:
        self._workspace, self._is_halted = workspace, is_halted
        outside = linked_environments(workspace.root, workspace.plan, workspace.environ)
        self._folder = _private_folder(workspace)
        self.spare = self._folder.path
        self.top = f"{self.spare}/c"
        self.root = self.top + workspace.root
        self.moves = Relocation(self.top, {workspace.root, *outside})
        self._stamps: dict[str, Stamp] = {}  # of the copies
        self._entries: dict[str, set[str]] = {}
        self._modes: dict[str, int] = {}  # of folders
        self._bytecode: list[str] = []
        self._last: os.stat_result | None = None
        self._git = f"{self.top}{workspace.sources.git.top}/.git"
        self._git_stamps: dict[str, Stamp] | None = None

    def __enter__(self) -> "Replica":
        return self

    def __exit__(self, *_: object) -> None:
        self._folder.remove()

    def reset(self) -> None:
        """Make the copy, or undo all that was done to it. Raises OSError or HaltedError."""
        if not self._entries:
            surroundings.link_neighbours(self.moves)
        with turn(self._workspace.root, self._is_halted):  # a build would move files under us
            for folder in self.moves.folders:
                self._restore(folder)
        if self._bytecode:  # it is trusted only if it is younger than its source
            time.sleep(FINE_TICK_NS / 1e9)
        while self._bytecode:
            self._copy(self._bytecode.pop(), is_due=True)
        if self._git_stamps != _stamps_below(self._git):
            remove(self._git)
            surroundings.copy_repository(self._workspace.sources.git, self.moves)
            self._git_stamps = _stamps_below(self._git)
        while self._last and is_racy(self._last, time.time_ns()):  # or a write could go unseen
            time.sleep(FINE_TICK_NS / 1e9)

    def write(self, name: str, content: bytes) -> None:
        path = f"{self.root}/{name}"
        mode = stat.S_IMODE(os.stat(path).st_mode)
        os.unlink(path)
        with open(path, "xb") as file:
            file.write(content)
            os.fchmod(file.fileno(), mode)

    def drop(self, name: str) -> None:
        path = f"{self.root}/{name}"
        if os.path.realpath(path) == path:  # a link could lead out of the copy
            remove(path)

    def _restore(self, path: str) -> None:
        target = self.top + path
        try:
            status = os.lstat(target)
        except FileNotFoundError:
            self._copy(path)
            return
        if path in self._entries and stat.S_ISDIR(status.st_mode):
            self._check_halt()
            if stat.S_IMODE(status.st_mode) != self._modes[path]:
                os.chmod(target, self._modes[path])
            for name in set(os.listdir(target)) - self._entries[path]:
                if f"{target}/{name}" != self._git:
                    remove(f"{target}/{name}")
            for name in self._entries[path]:
                self._restore(f"{path}/{name}")
        elif stamp_of(status) != self._stamps.get(path):
            remove(target)
            self._copy(path)

    def _copy(self, path: str, is_due: bool = False) -> None:
        target = self.top + path
        # What is gone or unreadable is missed, if at all, by the checks, which then say so.
        with suppress(FileNotFoundError, PermissionError):
            status = os.lstat(path)
            if stat.S_ISDIR(status.st_mode):
                self._copy_folder(path, stat.S_IMODE(status.st_mode) | stat.S_IRWXU)
                return
            if stat.S_ISLNK(status.st_mode):
                os.symlink(self.moves.path(os.readlink(path)), target)
            elif not stat.S_ISREG(status.st_mode):
                return
            elif not is_due and "/__pycache__/" in path:
                self._bytecode += [path] if _is_sound_bytecode(path) else []
                return
            else:
                self._copy_file(path, status)
            self._last = os.lstat(target)
            self._stamps[path] = stamp_of(self._last)

    def _copy_folder(self, path: str, mode: int) -> None:
        self._check_halt()
        os.mkdir(self.top + path)
        os.chmod(self.top + path, mode)
        self._modes[path], self._entries[path] = mode, set()
        if path == self._workspace.store.base or _is_cargo_target(path):
            return
        for name in set(os.listdir(path)) - scratch.UNSOUND_CACHES:
            if f"{self.top}{path}/{name}" != self._git:
                self._entries[path].add(name)
                self._copy(f"{path}/{name}")

    def _copy_file(self, path: str, status: os.stat_result) -> None:
        target = self.top + path
        moved = self.moves.content(path, is_program=bool(status.st_mode & 0o111))
        if moved is None:
            shutil.copyfile(path, target)
        else:
            with open(target, "xb") as file:
                file.write(moved)
        os.chmod(target, status.st_mode & 0o777)
        os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))

    def _check_halt(self) -> None:
        if self._is_halted():
            raise HaltedError


def _private_folder(workspace: Workspace) -> RunFolder:
    """The same place each time where it is free, since compilers' caches are keyed on paths."""
    if is_under(os.path.realpath(tempfile.gettempdir()), workspace.root):
        raise InputError("TMPDIR is inside the workspace, which must not change. Set another.")
    try:
        return RunFolder(workspace.root, f"m{workspace.id[:7]}")
    except InputError:
        return RunFolder(workspace.root)


def _is_sound_bytecode(path: str) -> bool:
    """pytest's own names the original file, which it would read to explain a failure."""
    source = bytecode.source_of(path)
    return source is not None and "-pytest-" not in path and not bytecode.may_be_stale(path, source)


def _is_cargo_target(path: str) -> bool:
    """Often gigabytes, and our checks build elsewhere."""
    return path.endswith("/target") and os.path.exists(f"{path}/.rustc_info.json")


def _stamps_below(folder: str) -> dict[str, Stamp]:
    paths = (f"{parent}/{name}" for parent, _, names in os.walk(folder) for name in names)
    return {path: stamp_of(os.lstat(path)) for path in paths}
