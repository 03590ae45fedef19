"""A digest of the workspace's sources, which a review's own files do not move.

Those are known by their content. They are written after the digest is taken, under any name.
"""

import os
from collections.abc import Collection

from stillgreen.actions.review.sources import is_set_aside
from stillgreen.actions.workspace import Workspace
from stillgreen.cas import codec
from stillgreen.cas import facts as f
from stillgreen.cas.atomic import open_regular
from stillgreen.cas.digest import digest_of, digest_of_texts
from stillgreen.graph.checktrail.inventory import is_left_out
from stillgreen.graph.input_file import MOST_BYTES

_SAVED_AS = (".json", ".txt", ".log", ".out")
_REQUESTS = ({"schemaVersion", "files", "topics"}, {"schemaVersion", "checks", "topics"})
_EMPTY = f"{f.FILE}:{digest_of(b'')}"


def fingerprint_of(workspace: Workspace) -> str:
    return _digest(_contents(workspace))


def has_fingerprint(workspace: Workspace, fingerprint: str, context: str, assessment: str) -> bool:
    """The two files are known here to be the review's, whatever they are called."""
    root = workspace.root
    own = [
        os.path.relpath(os.path.realpath(os.path.join(root, n)), root)
        for n in (context, assessment)
    ]
    contents = _contents(workspace, own)
    # A shell has made the file, empty, by the time that the context is taken.
    return fingerprint in (_digest(contents), _digest(contents | {own[0]: _EMPTY}))


def is_paperwork(workspace: Workspace, name: str) -> bool:
    """A review's file, one that a shell has just opened for it, or a saved answer of ours."""
    if not name.endswith(_SAVED_AS):
        return False
    try:
        with open_regular(os.path.join(workspace.root, name)) as file:
            data = file.read(MOST_BYTES)
        if b'"schemaVersion"' not in data and b'"contextDigest"' not in data:
            return not data
        document = codec.loads(data.decode("utf-8-sig"))
    except (OSError, ValueError):
        return False
    if not isinstance(document, dict):
        return False
    if document.keys() & {"contextDigest", "catalogueDigest"} or document.keys() in _REQUESTS:
        return True
    if document.keys() >= {"contract", "sourceFingerprint"}:  # a review's outcomes
        return True
    return "engineVersion" in document and not workspace.sources.is_tracked(name)


def _contents(workspace: Workspace, left_out: Collection[str] = ()) -> dict[str, str]:
    sources, found = workspace.sources, {}
    for name in sources.git.tracked.union(sources.all).difference(left_out):
        if is_set_aside(sources, name) or is_left_out(os.path.basename(name)):
            continue
        content = workspace.tree.content(os.path.join(workspace.root, name))
        if content != f.ABSENT and not is_paperwork(workspace, name):
            found[name] = content
    workspace.save_stamps()
    return found


def _digest(contents: dict[str, str]) -> str:
    return digest_of_texts(*(text for pair in sorted(contents.items()) for text in pair))
