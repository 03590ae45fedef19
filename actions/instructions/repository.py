"""The files that assertions are about. No path leads out of the root, and no read can block."""

import errno
import os
import posixpath
import stat
from functools import cached_property

from stillgreen.actions.instructions.assertions import FILE
from stillgreen.cas.atomic import open_regular
from stillgreen.cas.places import is_under
from stillgreen.graph.checktrail.strict_json import shown

CONTEXT_FILES = ("CLAUDE.md", "AGENTS.md", ".cursor/rules", ".github/copilot-instructions.md")
MOST_BYTES = 64 << 20  # of a file that an assertion names
_ABSENT = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG)


class UnverifiableError(Exception):
    """Neither true nor false can be shown. The message is the result's detail."""


class UnreadableError(UnverifiableError):
    def __init__(self, path: str, cause: OSError) -> None:
        super().__init__(f"{shown(path)} cannot be read ({cause.strerror})")


def normal(path: str) -> str:
    """A slash at the start stands for the root, as in .gitignore."""
    return posixpath.normpath(path.lstrip("/"))


class Repository:
    def __init__(self, root: str, file: str = FILE) -> None:
        self.root = os.path.realpath(root)
        self.file = file  # of the assertions
        self._folders: dict[str, str] = {}

    def real(self, path: str) -> str:
        """Absolute, and free of links. Raises UnverifiableError if that is outside the root."""
        folder, _, name = (plain := normal(path)).rpartition("/")
        if plain.partition("/")[0] != "..":
            if folder not in self._folders:
                self._folders[folder] = os.path.realpath(os.path.join(self.root, folder))
            real = os.path.join(self._folders[folder], name)
            if name == "." or os.path.islink(real):
                real = os.path.realpath(real)
            if is_under(real, self.root):
                return real
        raise UnverifiableError(f"{shown(path)} leads out of the root")

    def status(self, path: str) -> os.stat_result | None:
        """None if nothing is there, or a link that leads to nothing."""
        try:
            found = os.stat(self.real(path))
        except OSError as error:
            if error.errno in _ABSENT:
                return None
            raise UnreadableError(path, error) from None
        return None if path.endswith("/") and not stat.S_ISDIR(found.st_mode) else found

    def exists(self, path: str) -> bool:
        return self.status(path) is not None

    def is_folder(self, path: str) -> bool:
        try:
            found = self.status(path)
        except UnverifiableError:
            return False
        return found is not None and stat.S_ISDIR(found.st_mode)

    def read(self, path: str, most: int = MOST_BYTES) -> bytes | None:
        """None if no file is there. A folder is none."""
        found = self.status(path)
        if found is None or stat.S_ISDIR(found.st_mode):
            return None
        if not stat.S_ISREG(found.st_mode):
            raise UnverifiableError(f"{shown(path)} is not a regular file")
        try:
            with open_regular(self.real(path)) as file:
                data = file.read(min(found.st_size, most) + 1)
        except OSError as error:
            raise UnreadableError(path, error) from None
        if len(data) > most:
            raise UnverifiableError(f"{shown(path)} is larger than {most >> 20} MiB")
        return data

    def text(self, path: str) -> str | None:
        data = self.read(path)
        return None if data is None else data.decode("utf-8-sig", "replace")

    def context_files(self) -> list[str]:
        return [name for name in CONTEXT_FILES if os.path.exists(f"{self.root}/{name}")]

    @cached_property
    def tracked(self) -> list[str] | str:
        """As `git ls-files` lists them, or why they cannot be listed."""
        from stillgreen.graph import git

        found = git.Git(self.root)
        if found.repository is None:
            return found.absence.rstrip(".")
        try:
            names = {
                found.from_top(path)
                for path, entry in git.index_entries(found.repository)
                if entry.mode != git.SUBMODULE
            }
        except git.UNREADABLE as error:
            return f"libgit2 cannot read the index ({git.cause_of(error)})"
        return sorted(name for name in names if not name.startswith("../"))
