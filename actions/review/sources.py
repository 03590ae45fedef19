"""Which files a reviewer may be given, and their text."""

import os
import re

from stillgreen.actions.workspace import Workspace
from stillgreen.cas.atomic import open_regular
from stillgreen.graph.checktrail import inventory
from stillgreen.graph.sources import Sources

MOST_FILE_BYTES = 64 << 10
# These names also serve for folders of real code, which Git then tracks.
_OFTEN_BUILT = frozenset({"build", "coverage", "dist", "obj", "target", "vendor"})
_SECRET = re.compile(
    r"(?is)(.*/)?(\.env[^/]*|\.(npmrc|netrc|pypirc|pgpass|git-credentials)|id_(rsa|dsa|ecdsa|ed25519)"
    r"|\.(ssh|aws|gnupg)/.*|\.checktrail\.local\.json|.*\.(pem|key|p12|pfx|jks|keystore|tfstate))"
)
_PRIVATE_KEY = re.compile(r"\W*BEGIN [A-Z ]*PRIVATE KEY")


class UnfitError(Exception):
    """Why a file cannot be reviewed, as the end of a sentence. It never quotes the file."""

    def __init__(self, cause: str, step: str = "Leave it out.") -> None:
        self.cause, self.step = cause, step


def is_set_aside(sources: Sources, name: str) -> bool:
    """Whether it is in a folder of built, installed or private files."""
    folders = name.split("/")[:-1]
    return any(
        folder not in _OFTEN_BUILT or not sources.is_tracked("/".join(folders[: depth + 1]))
        for depth, folder in enumerate(folders)
        if folder.lower() in inventory.FOLDERS and (folder.islower() or folder.startswith("."))
    )


def text_of(workspace: Workspace, name: str, most: int = MOST_FILE_BYTES) -> str:
    """Every byte of it, a BOM and carriage returns too. `name` is normal, and below the root."""
    path = os.path.join(workspace.root, name)
    if _SECRET.fullmatch(name):
        raise UnfitError("is named like a file of secrets")
    if is_set_aside(workspace.sources, name):
        raise UnfitError("is in a folder of built, installed or private files")
    if os.path.realpath(path) != path:
        raise UnfitError("is a link, or behind one", "Select the file that it leads to.")
    if not workspace.sources.is_source(name):
        raise UnfitError("is no source: Git ignores it, or a tool wrote it")
    try:
        with open_regular(path) as file:
            data = file.read(most + 1)
    except OSError as error:
        is_gone = isinstance(error, FileNotFoundError)
        cause = "does not exist" if is_gone else f"cannot be read ({error.strerror})"
        raise UnfitError(cause, "Give a file's path from the root.") from None
    if len(data) > most:
        raise UnfitError(f"is larger than {most >> 10:,} KiB")
    try:
        text = data.decode()
    except UnicodeDecodeError:
        raise UnfitError("is not UTF-8 text") from None
    if "\0" in text:
        raise UnfitError("is not UTF-8 text")
    if _PRIVATE_KEY.match(text):
        raise UnfitError("is a private key")
    return text
