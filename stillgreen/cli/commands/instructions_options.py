"""The options that the `instructions` commands share."""

import os
from typing import Annotated

from stillgreen.cas.errors import InputError
from stillgreen.cli.parameters import Option

Repo = Annotated[
    str | None,
    Option("--repo", metavar="DIR", help="As --root. Default: the nearest with the file."),
]
File = Annotated[
    str | None,
    Option("--file", metavar="PATH", help="From the root. Default: .groundtruth.jsonc."),
]
AsJson = Annotated[bool, Option("--json", help="As --format json --detailed.")]


def folder_of(repo: str | None, root: str | None) -> str | None:
    if None not in (repo, root) and os.path.realpath(repo or "") != os.path.realpath(root or ""):
        raise InputError("--repo and --root name different folders. Give one of them.")
    if repo is not None and not os.path.isdir(repo):
        raise InputError(f"--repo: {repo!r} is not a folder. Name the one with the assertions.")
    return root if repo is None else repo
