"""`stillgreen instructions`. None of its commands executes anything of the project's."""

from typing import Annotated

from stillgreen.cli.parameters import Command, Option

Repo = Annotated[
    str | None,
    Option("--repo", metavar="DIR", help="As --root. Default: the nearest with the file."),
]
File = Annotated[
    str, Option("--file", metavar="PATH", help="From the root. Default: .groundtruth.jsonc.")
]
AsJson = Annotated[bool, Option("--json", help="As --format json --detailed.")]

instructions: dict[str, Command] = {}
