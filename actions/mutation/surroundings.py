"""What a copy needs around it: the folders above the checkout, and a repository of its own."""

import os
import re
import shutil
from contextlib import suppress

from stillgreen.actions.mutation.relocation import Relocation
from stillgreen.graph.git import Git

MOST_OBJECT_BYTES = 256 << 20
_NOT_FROM_GIT = ("objects", "worktrees", "commondir", "gitdir", "lfs", "logs", "index.lock")


def link_neighbours(moves: Relocation) -> None:
    """So that `../shared` and a search of the folders above find what they find in place."""
    above = set()
    for folder in moves.folders:
        while folder != "/":
            above.add(folder := os.path.dirname(folder))
    for folder in sorted(above):
        os.makedirs(moves.top + folder, exist_ok=True)
    for folder in above:
        with suppress(OSError):
            for path in (os.path.join(folder, name) for name in os.listdir(folder)):
                if path not in above and not moves.holds(path):
                    _link(path, moves)


def _link(path: str, moves: Relocation) -> None:
    name = os.path.basename(path)
    with suppress(OSError):
        if name == ".gitignore":  # Git does not follow a link there
            shutil.copyfile(path, moves.top + path)
        elif name != ".git":
            os.symlink(moves.path(path) if os.path.islink(path) else path, moves.top + path)


def copy_repository(git: Git, moves: Relocation) -> None:
    """Even `git status` writes, so the copy must not share a worktree's or a parent's folder."""
    if git.repository is None:
        return
    private = common = os.path.normpath(git.repository.path)
    with suppress(FileNotFoundError), open(f"{private}/commondir", "rb") as file:
        common = os.path.normpath(os.path.join(private, os.fsdecode(file.read().strip())))
    target = f"{moves.top}{git.top}/.git"
    for source in dict.fromkeys((common, private)):
        _copy_tree(source, target, _NOT_FROM_GIT)
    if _is_small(objects := f"{common}/objects"):
        _copy_tree(objects, f"{target}/objects", ())
    else:
        os.makedirs(f"{target}/objects/info")
        with open(f"{target}/objects/info/alternates", "wb") as alternates:
            alternates.write(os.fsencode(objects) + b"\n")
    with suppress(FileNotFoundError), open(f"{target}/config", "r+b") as config:
        kept = re.sub(rb"(?mi)^[ \t]*(worktree|bare|fsmonitor)[ \t]*=.*\n?", b"", config.read())
        config.seek(0)
        config.write(kept)
        config.truncate()


def _copy_tree(source: str, target: str, without: tuple[str, ...]) -> None:
    def ignored(folder: str, _: list[str]) -> tuple[str, ...]:
        return without if folder == source else ()

    with suppress(shutil.Error):  # sockets, and lock files that have gone meanwhile
        shutil.copytree(source, target, ignore=ignored, dirs_exist_ok=True)


def _is_small(folder: str) -> bool:
    room = MOST_OBJECT_BYTES
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                room -= max(os.lstat(f"{parent}/{name}").st_size, 16 << 10)
        if room < 0:
            return False
    return True
