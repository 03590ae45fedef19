"""Store what an action made, and put it back on a hit. Nothing of the user's is lost."""

import os
import shutil
import stat
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from stillgreen.actions.observer.journal import WROTE, Journal
from stillgreen.cas import codec, scratch
from stillgreen.cas import facts as f
from stillgreen.cas.atomic import DamagedError, publishing
from stillgreen.cas.digest import CHUNK, Digest, digest_of_texts
from stillgreen.cas.places import in_workspace
from stillgreen.cas.store import Store
from stillgreen.cas.tree import Tree

FORMAT = 1
RESCUED = "rescued"


class Output(NamedTuple):
    name: str
    content: str  # as Tree.content gives it
    mode: int
    blob: Digest | None = None
    size: int = 0


class BlockedError(Exception):
    """Something else is where an output belongs, so the action has to run."""


def describe(names: Iterable[str], tree: Tree) -> list[Output]:
    outputs = []
    for name in sorted(names):
        path = tree.places.path(name)
        with suppress(FileNotFoundError, NotADirectoryError):
            status = os.lstat(path)
            if (content := tree.content(path)) != f.SPECIAL:
                size = status.st_size if f.is_file(content) else 0
                outputs.append(Output(name, content, stat.S_IMODE(status.st_mode), None, size))
    return outputs


def holding(outputs: list[Output], secrets: Sequence[str], tree: Tree) -> list[Output]:
    """The files that contain one of `secrets`, longest first."""
    needles = [os.fsencode(secret) for secret in secrets]

    def holds(one: Output) -> bool:
        with open(tree.places.path(one.name), "rb") as file:
            window = b""
            while chunk := file.read(CHUNK):
                window = window[-len(needles[0]) :] + chunk
                if any(needle in window for needle in needles):
                    return True
        return False

    return [one for one in outputs if needles and f.is_file(one.content) and holds(one)]


def save(outputs: list[Output], tree: Tree, store: Store) -> Digest:
    stored = [
        one._replace(blob=store.put_file(tree.places.path(one.name)))
        if f.is_file(one.content)
        else one
        for one in outputs
    ]
    return store.put(codec.dumps({"version": FORMAT, "outputs": [list(one) for one in stored]}))


def load(digest: Digest | None, store: Store) -> list[Output]:
    if digest is None:
        return []
    outputs = [Output(*row) for row in codec.loads(store.get(digest))["outputs"]]
    for one in outputs:
        name = one.name.removeprefix("./")
        if not in_workspace(one.name) or os.path.normpath(name) != name or name == ".":
            raise DamagedError(f"the stored output {one.name!r} is outside the workspace")
    return outputs


def load_or_none(digest: Digest | None, store: Store) -> list[Output]:
    try:
        return load(digest, store)
    except DamagedError:
        return []


def check_stored(outputs: Iterable[Output], store: Store) -> None:
    for one in outputs:
        if one.blob and store.size_of(one.blob) != one.size:
            raise DamagedError(f"the stored copy of {one.name} is missing or cut short")


class Workbench:
    """One action's place in the workspace. `before` is what it made last time."""

    def __init__(
        self, address: str, before: Sequence[Output], tree: Tree, store: Store, journal: Journal
    ) -> None:
        self.address = address
        self.before = {one.name: one for one in before}
        self.tree = tree
        self.store = store
        self.journal = journal
        self.changed: list[str] = []
        self.notes: list[str] = []
        self.is_built: Callable[[str, str], bool] = lambda name, content: False  # by another

    def restore(self, outputs: Sequence[Output], builds: bool) -> None:
        """Raises BlockedError or DamagedError if the action has to run instead."""
        check_stored(outputs, self.store)
        for one in outputs:
            path = self.tree.places.path(one.name)
            if not self._has_plain_parent(path):
                raise BlockedError(f"the folder of its output {one.name} is now a link")
            now = self.tree.content(path)
            if now == one.content:
                continue
            try:
                self._make_room(one, now, builds)
                self._put(one, path)
            except OSError as error:
                cause = f"its output {one.name} cannot be restored ({error.strerror})"
                raise BlockedError(cause) from error

    def clear(self, keep: Callable[[str], bool]) -> list[Output]:
        """Remove what it made last time, so that nothing stale outlives a build."""
        removed = []
        for one in reversed(self.before.values()):
            path = self.tree.places.path(one.name)
            now = self.tree.content(path) if self._has_plain_parent(path) else f.ABSENT
            if now in (f.ABSENT, f.BEHIND_A_FILE):
                continue
            with suppress(OSError):
                if now == one.content and not keep(one.name):
                    self._announce(one.name)
                    (os.rmdir if now == f.DIRECTORY else os.unlink)(path)
                    removed.append(one)
        return removed[::-1]

    def clear_payloads(self, patterns: Sequence[str], keep: Callable[[str], bool]) -> None:
        """Remove the files that it made last time for a contract."""
        from stillgreen.graph.globs import matches_any

        files = (one.name for one in self.before.values() if one.content != f.DIRECTORY)
        payloads = {name for name in files if matches_any(patterns, name)}
        self.clear(keep=lambda name: name not in payloads or keep(name))

    def set_aside_edits(self, keep: Callable[[str], bool]) -> None:
        """Before a build runs, save each output that the user has changed since, and remove it.

        Left in place, it would look up to date to an incremental build.
        """
        writers = self.journal.read(WROTE) if self.before else {}
        for one in self.before.values():
            path = self.tree.places.path(one.name)
            now = self.tree.content(path) if self._has_plain_parent(path) else f.ABSENT
            if now == one.content or writers.get(one.name, set()) - {self.address}:
                continue
            if f.is_file(now) or now.startswith(f.LINK):
                self._rescue(one.name, now)  # if this fails, the build must not start
                if not keep(one.name):
                    self._announce(one.name)
                    os.unlink(path)

    def make_way(
        self,
        outputs: Sequence[Output],
        is_tracked: Callable[[str], bool],
        is_anothers: Callable[[str], bool],
    ) -> None:
        """Before a build's outputs are restored, remove its stale ones. Raises as `restore`."""
        names = {one.name for one in outputs}
        if stale := self.before.keys() - names:
            self.clear(keep=lambda name: name not in stale or is_tracked(name))
        # Only running it shows whether it would remove what else lies in its folders.
        for folder in (one.name for one in outputs if one.content == f.DIRECTORY):
            path = self.tree.places.path(folder)
            if self.tree.kind(path) != f.DIRECTORY or not self._has_plain_parent(path):
                continue
            for name in (f"{folder}/{entry}" for entry in f.entries_of(self.tree.listing(path))):
                if name not in names and not is_anothers(name):
                    raise BlockedError(f"{name} lies among its outputs, and is not one of them")

    def put_back(self, removed: Sequence[Output]) -> None:
        """After a failed build, return what it did not replace."""
        for one in removed:
            path = self.tree.places.path(one.name)
            if self._has_plain_parent(path) and not os.path.lexists(path):
                with suppress(OSError, DamagedError):
                    self._put(one, path)

    def _has_plain_parent(self, path: str) -> bool:
        folder = os.path.dirname(path)
        while len(folder) > len(self.tree.places.root):
            if self.tree.kind(folder).startswith(f.LINK):
                return False
            folder = os.path.dirname(folder)
        return True

    def _make_room(self, one: Output, now: str, builds: bool) -> None:
        if now == f.ABSENT:
            return
        last = self.before.get(one.name)
        is_ours = last is not None and last.content == now
        is_report = scratch.report_folder(self.tree.places.root, one.name) is not None
        if now == f.DIRECTORY or not (builds or is_ours or is_report):
            raise BlockedError(f"something else is at its output {one.name}")
        if now != f.SPECIAL and not (is_ours or is_report or self.is_built(one.name, now)):
            self._rescue(one.name, now)
        if not f.is_file(one.content):
            self._announce(one.name)
            os.unlink(self.tree.places.path(one.name))

    def _put(self, one: Output, path: str) -> None:
        self._announce(one.name)
        if one.blob:
            with publishing(path) as file:
                self.store.copy_to(one.blob, file)
                os.fchmod(file.fileno(), one.mode & 0o777)
        elif (target := self.tree.target_in(one.content)) is not None:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            os.symlink(target, path)
        else:
            os.makedirs(path, exist_ok=True)
            os.chmod(path, one.mode & 0o777 | 0o700)

    def _announce(self, name: str) -> None:
        self.journal.add(WROTE, self.address, name)
        self.changed.append(name)

    def _rescue(self, name: str, content: str) -> None:
        copy = os.path.join(self.store.base, RESCUED, digest_of_texts(name, content)[:12], name)
        os.makedirs(os.path.dirname(copy), exist_ok=True)
        with suppress(FileNotFoundError):
            os.unlink(copy)
        shutil.copy(self.tree.places.path(name), copy, follow_symlinks=False)
        self.notes.append(
            f"{name} is an output, and had been changed by something else. "
            f"That version is kept at {copy}."
        )
