"""Which sources a report is about: those that Git tracks or does not ignore."""

import os
import re
from typing import NamedTuple

from stillgreen.actions.workspace import Workspace
from stillgreen.cas.atomic import open_regular
from stillgreen.cas.errors import InputError
from stillgreen.cas.facts import ABSENT
from stillgreen.graph.changes import changes_since
from stillgreen.graph.files import Files
from stillgreen.quality.digests import sha256_of

PUBLIC, PRIVATE = "stillgreen-quality-public", "stillgreen-quality-private"
_PUBLISHED = re.compile(rf'\s*(\{{\s*"format"\s*:\s*"|<!-- ){PUBLIC}\b'.encode())


class Snapshot(NamedTuple):
    contents: dict[str, str]
    commit: str | None
    is_dirty: bool | None  # None where there is no commit to differ from

    @property
    def digest(self) -> str:
        return sha256_of(self.contents)

    def differences(self, other: "Snapshot") -> list[str]:
        return sorted({name for name, _ in self.contents.items() ^ other.contents.items()})


def snapshot_of(used: Workspace) -> Snapshot:
    """Looked at afresh, since a workspace's tree remembers. Raises InputError."""
    workspace = Workspace(used.root, used.store.folder, used.environ)
    sources, root = workspace.new_sources(Files(workspace.tree)), workspace.root
    contents = {}
    for name in sources.git.tracked.union(sources.all):
        content = workspace.tree.content(os.path.join(root, name))
        if content != ABSENT and not _is_published(root, name):
            contents[name] = content
    workspace.save_stamps()
    try:
        changed = changes_since(sources.git, "HEAD").paths
        is_dirty: bool | None = any(not _is_published(root, name) for name in changed)
    except InputError:
        is_dirty = None
    return Snapshot(contents, sources.git.head(), is_dirty)


def _is_published(root: str, name: str) -> bool:
    """A public report may be kept in the repository, as a baseline, and is no source."""
    if not name.endswith((".json", ".md")):
        return False
    try:
        with open_regular(os.path.join(root, name)) as file:
            return _PUBLISHED.match(file.read(128)) is not None
    except OSError:
        return False
