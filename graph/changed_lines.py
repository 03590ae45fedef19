"""Which lines of the working tree were added or changed since a merge base."""

import os
from functools import cached_property

import pygit2
from pygit2.enums import DeltaStatus, DiffFind, DiffOption

from stillgreen.cas.errors import InputError
from stillgreen.cas.places import join
from stillgreen.graph.changes import changes_since
from stillgreen.graph.git import UNREADABLE, Git, cause_of

MOST_RENAMES = 1000
_UNTRACKED = DiffOption.INCLUDE_UNTRACKED | DiffOption.RECURSE_UNTRACKED_DIRS
_AS_GIT_DOES = DiffOption.FORCE_TEXT | DiffOption.INDENT_HEURISTIC


class ChangedLines:
    """Raises InputError if Git cannot tell."""

    def __init__(self, git: Git, revision: str) -> None:
        changes = changes_since(git, revision)
        self._git, self._tree = git, changes.base.tree
        self.base = str(changes.base.id)
        self.paths = frozenset(changes.paths)

    def of(self, path: str) -> list[list[int]]:
        """The first and the last line of each run. A file that only moved has none."""
        try:
            with open(os.path.join(self._git.root, path), "rb") as file:
                new = file.read()
            old = self._before(join(self._git.prefix, path))
            # Git may have converted the line ends at checkout.
            old, new = (text.replace(b"\r\n", b"\n") for text in (old, new))
            patch = pygit2.Patch.create_from(old, new, flag=_AS_GIT_DOES, context_lines=0)
            hunks = ((hunk.new_start, hunk.new_lines) for hunk in patch.hunks)
            return [[start, start + count - 1] for start, count in hunks if count]
        except UNREADABLE as error:
            raise InputError(
                f"{path} could not be compared with the base ({cause_of(error)}). "
                "Check the clone with `git fsck`, and fetch what it lacks."
            ) from error

    def _before(self, path: str) -> bytes:
        if path not in self._tree:
            path = self._renamed.get(path, path)
        entry = self._tree[path] if path in self._tree else None  # noqa: SIM401
        return entry.data if isinstance(entry, pygit2.Blob) else b""

    @cached_property
    def _renamed(self) -> dict[str, str]:
        """Old paths by new ones, whether or not the move is staged."""
        if all(os.path.lexists(os.path.join(self._git.root, path)) for path in self.paths):
            return {}  # nothing is gone, which spares reading every file
        diff = self._tree.diff_to_workdir(_UNTRACKED | DiffOption.IGNORE_SUBMODULES)
        diff.find_similar(
            DiffFind.FIND_RENAMES | DiffFind.FIND_FOR_UNTRACKED, rename_limit=MOST_RENAMES
        )
        moves = (delta for delta in diff.deltas if delta.status == DeltaStatus.RENAMED)
        return {delta.new_file.path: delta.old_file.path for delta in moves}
