"""The folder that `--output` names: new, no source, and ours alone to write in."""

import os
from collections.abc import Mapping
from contextlib import ExitStack

from stillgreen.cas.errors import InputError
from stillgreen.cas.places import is_under
from stillgreen.graph.git import Git

PUBLIC_JSON, PUBLIC_TEXT = "public/report.json", "public/report.md"
PRIVATE_JSON = "private/report.json"


def place_for(name: str, root: str) -> str:
    """The real path, if reports may go there. Raises InputError."""
    if not name or "\0" in name:
        raise InputError(f"--output: {name!r} is not a path. Name a new folder.")
    path = os.path.realpath(name)
    if os.path.lexists(name.rstrip("/") or "/") or os.path.lexists(path):
        raise _taken(name)
    git = Git(Git(root).top)
    if is_under(path, git.top):
        inside = os.path.relpath(path, git.top)
        files = (f"{inside}/{file}" for file in (PUBLIC_JSON, PUBLIC_TEXT, PRIVATE_JSON))
        if ".git" in inside.split("/") or not all(map(git.ignores, files)):
            raise InputError(
                f"--output: {name} is in the checkout, where its logs could be committed. "
                "Name a folder outside it, or one that .gitignore covers."
            )
    return path


def _taken(name: str) -> InputError:
    return InputError(f"--output: {name} exists already, and is left as it is. Name a new folder.")


class Folder:
    """Making it is the claim: of two runs that race for one name, one is refused.

    Its two halves are then held open, so that nothing put in their place is written to.
    """

    def __init__(self, path: str, held: ExitStack) -> None:
        self.path = path
        self._halves: dict[str, int] = {}
        try:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            try:
                os.mkdir(path)
            except FileExistsError:
                raise _taken(path) from None
            for half, mode in (("public", 0o777), ("private", 0o700)):
                os.mkdir(f"{path}/{half}", mode)
                opened = os.open(f"{path}/{half}", os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
                held.callback(os.close, opened)
                self._halves[half] = opened
        except OSError as error:
            step = "Name a folder that you may make."
            raise InputError(
                f"--output: {path} cannot be made ({error.strerror}). {step}"
            ) from None

    def write(self, files: Mapping[str, bytes]) -> None:
        """Each appears whole, or not at all. Raises InputError."""
        for file, data in files.items():
            half, name = file.split("/")
            folder, draft = self._halves[half], f".{name}.part"
            mode = 0o600 if half == "private" else 0o666
            try:
                opened = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode, dir_fd=folder)
                with open(opened, "wb") as stream:
                    stream.write(data)
                os.rename(draft, name, src_dir_fd=folder, dst_dir_fd=folder)
            except OSError as error:
                raise InputError(
                    f"--output: {self.path}/{file} cannot be written ({error.strerror}). Name a "
                    "folder that has room, and that no check cleans; passes come from the cache."
                ) from error
