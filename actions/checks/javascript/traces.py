"""What test runners' modules share: where a stack trace points, and an empty run."""

import os
import re
from urllib.parse import unquote

from stillgreen.actions.checks.adapter import Finished
from stillgreen.actions.verdict import LOAD_ERROR, Case, Verdict, of_cases
from stillgreen.cas.codec import Json

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
# Node heads a syntax error with its place, and Babel names it in the message.
_SYNTAX = re.compile(
    r"\A(file://)?(/[^\n]+):(\d+)\n|SyntaxError: ()(/[^\n]+?): [^\n]*\((\d+):\d+\)"
)
_FRAME = re.compile(r"(?m)^\s+at (?:[^\n]*? \(|async )?(file://)?([^\n]+?):(\d+):\d+\)?$")
_LOADER = re.compile(
    r"(?m)^\s+at (async )?(ModuleJob\.run|Module\._compile|Runtime\._execModule"
    r"|SourceTextModule\.evaluate)\b"
)


def cause_in(stack: str) -> str:
    """For runners that start a test only once its file has loaded."""
    return LOAD_ERROR if _LOADER.search(stack) else ""


def plain(text: str) -> str:
    return _COLOUR.sub("", text).strip()


def place(finished: Finished, stack: str, file: str | None) -> tuple[str | None, int | None]:
    """The innermost line in `file`, else in any of the workspace's own files."""
    text = _COLOUR.sub("", stack)
    syntax = [found[:3] if found[1] else found[3:] for found in _SYNTAX.findall(text)]
    places = [
        (finished.relative(unquote(path).partition("?")[0] if is_url else path), int(line))
        for is_url, path, line in (*syntax, *_FRAME.findall(text))
        if "node_modules/" not in path and not re.match(r"\w+:|<|eval at ", path)
    ]
    inside = [one for one in places if not os.path.isabs(one[0])]
    own = [one for one in inside if one[0] == file]
    first = inside[:1] if syntax else own or inside
    return first[0] if first else (file, None)


def case_of(event: Json, file: str | None) -> Case:
    """From a line of one of our reporters."""
    rest = (event["line"], event["message"], event["ms"], event.get("cause", ""))
    return Case(event["name"], event["status"], file, *rest)


def no_tests() -> Verdict:
    """For a runner that exits with an error when it finds none."""
    return of_cases([], 0, is_complete=True)
