"""Look for a literal, a regular expression or a digest, in one text or in the tracked files."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from stillgreen.actions.instructions import digests
from stillgreen.actions.instructions.assertions import FILE
from stillgreen.actions.instructions.repository import (
    Repository,
    UnreadableError,
    UnverifiableError,
    normal,
)
from stillgreen.actions.instructions.wildcards import Glob
from stillgreen.cas.codec import Json
from stillgreen.graph.checktrail.strict_json import shown

MOST_BYTES = 5 << 20
MOST_NAMED = 20
_SNIFFED = 8 << 10  # a NUL among so many first bytes makes a file binary
Finder = Callable[[str], Iterator[int]]  # the lines of a text that hold it, from 1


class Hit(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{shown(self.file)}#L{self.line}"


class Search(NamedTuple):
    hits: list[Hit]
    searched: int  # files
    skipped: list[str]  # each a sentence that begins with a file's name; binaries come last
    unread: list[str]  # the names of those that the system would not let us read


def finder_of(args: Json) -> Finder:
    """For the args of text_present or text_absent. A regex has no time limit here."""
    if digest := args.get("patternDigest"):
        return lambda text: digests.match(digest, text)
    pattern, ignores_case = args["pattern"], args.get("caseInsensitive", False)
    if args.get("patternType") == "regex":
        return _regex(pattern, ignores_case)
    if "\n" in pattern:
        raise UnverifiableError("the pattern has a line break, and lines are searched one by one")
    if not ignores_case:
        return lambda text: _lines_with(pattern, text)
    return lambda text: _lines_with(_folded(pattern), _folded(text))


def _folded(text: str) -> str:
    """As JavaScript's `i`: by upper case, unless that has two letters, or crosses into ASCII."""

    def upper(found: re.Match[str]) -> str:
        other = found[0].upper()
        return other if len(other) == 1 and not other.isascii() else found[0]

    if text.isascii():
        return text.upper()
    return re.sub(r"[^\0-\x7f]", upper, text).encode().upper().decode()


def _lines_with(literal: str, text: str) -> Iterator[int]:
    line, start = 1, 0
    while (at := text.find(literal, start)) >= 0:
        line += text.count("\n", start, at)
        yield line
        if not (start := text.find("\n", at) + 1):
            return
        line += 1


def _regex(pattern: str, ignores_case: bool) -> Finder:
    import regress

    try:
        find = regress.Regex(pattern, "i" if ignores_case else "").find
    except regress.RegressError as error:
        raise UnverifiableError(f"the pattern is not a valid regex ({shown(error)})") from None

    def lines(text: str) -> Iterator[int]:
        for number, line in enumerate(text.replace("\r\n", "\n").split("\n"), 1):
            if find(line):
                yield number

    return lines


def scope(
    repository: Repository,
    files: Sequence[str] = (),
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
) -> list[str]:
    """`files` if any are listed, else the tracked ones. Raises UnverifiableError without Git."""
    names = list(dict.fromkeys(map(normal, files))) or repository.tracked
    if isinstance(names, str):
        raise UnverifiableError(f"the tracked files are unknown: {names}. List `files` instead")
    wanted, unwanted = list(map(Glob, include)), list(map(Glob, exclude))
    return [
        name
        for name in names
        if (not wanted or any(glob.fits(name) for glob in wanted))
        and not any(glob.fits(name) for glob in unwanted)
        and name.partition("/")[0] != ".git"
    ]


def scope_of(repository: Repository, args: Json) -> list[str]:
    return scope(repository, *(args.get(key, ()) for key in ("files", "include", "exclude")))


def search(repository: Repository, finder: Finder, names: Sequence[str]) -> Search:
    """In those of `names` that are there, but for the assertions, which hold the pattern."""
    own = {os.path.realpath(os.path.join(repository.root, one)) for one in (FILE, repository.file)}
    hits: list[Hit] = []
    skipped, binary, unread, searched = [], [], [], 0
    for name in names:
        try:
            if repository.real(name) in own or not (found := repository.status(name)):
                continue
            is_large = found.st_size > MOST_BYTES
            data = None if is_large else repository.read(name)
        except UnverifiableError as error:
            skipped.append(str(error))
            unread += [name] if isinstance(error, UnreadableError) else []
            continue
        if is_large:
            skipped.append(f"{shown(name)} is larger than 5 MiB")
        elif data is not None and b"\0" in data[:_SNIFFED]:
            binary.append(f"{shown(name)} is binary")
        elif data is not None:
            searched += 1
            lines = dict.fromkeys(finder(data.decode("utf-8-sig", "replace")))
            hits += (Hit(name, line) for line in lines)
    return Search(hits, searched, skipped + binary, unread)


def listed(items: Sequence[object]) -> str:
    more = f" and {len(items) - MOST_NAMED:,} more" if len(items) > MOST_NAMED else ""
    return ", ".join(map(str, items[:MOST_NAMED])) + more
