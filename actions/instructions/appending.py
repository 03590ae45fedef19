"""Add assertions to the file, and leave its comments and layout as they are."""

import json
import os
import re
import stat
from collections.abc import Callable, Sequence

from stillgreen.actions.instructions.assertions import Assertion, loads
from stillgreen.actions.instructions.repository import Repository
from stillgreen.cas.atomic import locked, publishing
from stillgreen.cas.errors import InputError
from stillgreen.cas.places import is_under
from stillgreen.graph import input_file, parse
from stillgreen.graph.checktrail.strict_json import shown

_TOKEN = re.compile(
    r'(?P<comment>//[^\r\n]*|/\*(?s:.*?)(?:\*/|\Z))|"(?:[^"\\\n]|\\.)*+"?|[^\s,:\[\]{}"/]+|\S'
)


def existing(repository: Repository) -> list[Assertion]:
    """None if the file is not begun yet. Raises InputError if it is malformed."""
    return _assertions(_text(repository), repository.file)


def append(
    repository: Repository, choose: Callable[[list[Assertion]], Sequence[Assertion]]
) -> Sequence[Assertion]:
    """`choose` is given what the file holds, while no other writer can add to it."""
    path = _path(repository)
    try:
        with locked(os.path.dirname(path)):
            text = _text(repository)
            old = _assertions(text, repository.file)
            if new := choose(old):
                text = with_entries(text, new)
                loads(text, repository.file)  # never leave a file that `check` would refuse
                _write(path, text, repository.file)
    except OSError as error:
        cause = f"cannot be written ({error.strerror})"
        raise InputError(f"{shown(repository.file)}: {cause}. Put that right.") from error
    return new


def with_entries(text: str, entries: Sequence[Assertion]) -> str:
    """`text` is valid JSONC, or has nothing but comments."""
    newline = "\r\n" if "\r\n" in text else "\n"
    tokens = list(_TOKEN.finditer(text))
    code = [token for token in tokens if not token["comment"]]
    if not code:
        above = text.rstrip() + newline if text.strip() else ""
        return with_entries(above + '{\n  "assertions": []\n}\n'.replace("\n", newline), entries)
    opening, closing = _list_in(code)
    last = code[closing - 1]
    outer = _indent_at(text, code[opening].start())
    step = outer or "  "
    indent = outer + step
    if closing > opening + 1 and "\n" in text[code[opening].end() : code[opening + 1].start()]:
        indent = _indent_at(text, code[opening + 1].start())
    block = ",\n".join(
        json.dumps(entry.to_json(), indent=step, ensure_ascii=False) for entry in entries
    )
    block = f"\n{block}{',' if last[0] == ',' else ''}".replace("\n", newline + indent)
    # After any comments at the list's end, which speak of what stands before them.
    end = len(text[: code[closing].start()].rstrip())
    if "\n" not in text[end : code[closing].start()]:
        block += newline + outer
    comma = "" if last[0] in ("[", ",") else ","
    return text[: last.end()] + comma + text[last.end() : end] + block + text[end:]


def _list_in(code: list[re.Match[str]]) -> tuple[int, int]:
    """Where the brackets of `assertions` are. Of two such keys, the last counts."""
    depth, opening, found = 0, 0, (0, 0)
    for at, token in enumerate(code):
        if token[0] in ("[", "{"):
            if depth == 1 and token[0] == "[" and json.loads(code[at - 2][0]) == "assertions":
                opening = at
            depth += 1
        elif token[0] in ("]", "}"):
            depth -= 1
            if depth == 1 and opening:
                opening, found = 0, (opening, at)
    return found


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _assertions(text: str, file: str) -> list[Assertion]:
    bare = parse.without_comments(text)
    is_begun = re.fullmatch(
        r'\s*\{\s*("\$schema"\s*:\s*"[^"\\]*"\s*,\s*)?"assertions"\s*:\s*\[\s*\]\s*\}\s*', bare
    )
    return [] if is_begun or not bare.strip() else loads(text, file).assertions


def _path(repository: Repository) -> str:
    if repository.file and "\0" not in repository.file:
        path = os.path.realpath(os.path.join(repository.root, repository.file))
        if is_under(path, repository.root) and path != repository.root:
            return path
    raise InputError(f"--file: {shown(repository.file)} is not a file inside the root. Name one.")


def _text(repository: Repository) -> str:
    path = _path(repository)
    if not os.path.exists(path) or (
        os.path.isfile(path) and os.path.getsize(path) < 4096 and _is_blank(path)
    ):
        return ""
    return input_file.read_text(repository.root, repository.file, "The assertions")


def _is_blank(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            return not file.read().strip()
    except OSError:
        return False


def _write(path: str, text: str, name: str) -> None:
    data, mode = text.encode(errors="replace"), None
    if len(data) > input_file.MOST_BYTES:
        raise InputError(f"{shown(name)}: it would grow past 8 MiB. Use another --file.")
    if os.path.exists(path):
        mode = stat.S_IMODE(os.stat(path).st_mode)
        with open(path, "r+b") as old:  # so that a read-only file is not replaced
            data = b"\xef\xbb\xbf" * (old.read(3) == b"\xef\xbb\xbf") + data
    with publishing(path) as file:
        file.write(data)
        if mode is not None:
            os.fchmod(file.fileno(), mode)
