"""What a finding is known by in our format: its rule, its message and the text of its line."""

import posixpath
import re
from datetime import UTC, datetime
from functools import cache
from typing import NamedTuple

from stillgreen.actions.verdict import Finding
from stillgreen.cas.digest import digest_of
from stillgreen.cas.errors import InputError
from stillgreen.cas.places import in_workspace
from stillgreen.graph.files import Files

# A formatter's finding is about the whole file, whichever line it happens to name.
WHOLE_FILE_RULES = ("unformatted", "format")
SAMPLES, SAMPLE_DIGITS = 16, 4

_LINE_NUMBERS = re.compile(
    r"(?i)(\b(?:lines?|row|cell|column) #?|\w\.[a-z]{1,5}:)\d+(?:(?:[:-]|, | and | to )\d+)*"
)
_PATH = re.compile(r"[\w.@~-]*(?:/[\w.@~-]+)+")
_QUALIFIER = re.compile(r"\b[^\W\d]\w*\.(?=[^\W\d])")


class Entry(NamedTuple):
    """One finding: as a baseline holds it, or as it would."""

    check: str  # an address
    file: str
    rule: str
    message: str  # its first line, without line numbers
    source: str = ""  # the digest of its line
    near: str = ""  # of the lines around it, only to tell twins apart
    is_first: bool = False  # on line 1, where tools also put what concerns the whole file
    owner: str = ""  # these three make it an exception
    reason: str = ""
    expires: str = ""

    def has_expired(self, now: float) -> bool:
        return bool(self.expires) and seconds_of(self.expires) <= now

    def with_terms_of(self, other: "Entry") -> "Entry":
        return self._replace(owner=other.owner, reason=other.reason, expires=other.expires)


def seconds_of(moment: str) -> float:
    """Of a date or a time, in UTC unless it has a zone. Raises ValueError."""
    time = datetime.fromisoformat(moment)
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp()


def gist(message: str) -> str:
    """Without the paths and module names that a move would change."""
    endings = _PATH.sub(lambda path: posixpath.splitext(path[0].rstrip("."))[1][1:] or "/", message)
    return _QUALIFIER.sub("", endings)


def without_names(message: str, *paths: str) -> str:
    """Also without what these files are called."""
    stems = (posixpath.basename(path).partition(".")[0] for path in paths)
    words = "|".join(sorted((re.escape(stem) for stem in stems if stem), key=len, reverse=True))
    return gist(re.sub(rf"\b(?:{words})\b", "_", message) if words else message)


def likeness(sketch: str, lines: set[str]) -> float:
    """From 0 to 1: how many lines a file shares with the one that was sketched."""
    sample = samples_in(sketch)
    if len(sample) >= SAMPLES:  # it holds the smallest digests, so the other side is cut there too
        highest = max(sample)
        lines = {line for line in lines if line <= highest}
    return 2 * len(sample & lines) / (len(sample) + len(lines)) if sample or lines else 1


def samples_in(sketch: str) -> set[str]:
    return {sketch[i : i + SAMPLE_DIGITS] for i in range(0, len(sketch), SAMPLE_DIGITS)}


class Texts:
    """The files as they are now. Only digests leave it, so no secret reaches a baseline."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._rows = cache(self._read)
        self.lines = cache(self._lines)

    def sketch(self, path: str) -> str:
        return "".join(sorted(self.lines(path) or ())[:SAMPLES])

    def entry(self, check: str, finding: Finding) -> Entry:
        message = finding.message.strip().partition("\n")[0].replace(f"{self._files.root}/", "")
        message = _LINE_NUMBERS.sub(r"\1N", " ".join(message.split()))
        entry = Entry(check, finding.file or "", _clean(finding.rule), _clean(message))
        if not (finding.file and finding.line) or finding.rule in WHOLE_FILE_RULES:
            return entry
        rows, index = self._rows(finding.file) or [], finding.line - 1
        source = _digest(rows[index] if index < len(rows) else b"")
        return entry._replace(source=source, near=_near(rows, index), is_first=not index)

    def _read(self, path: str) -> list[bytes] | None:
        try:
            data = self._files.read(path) if in_workspace(path) else None
        except InputError:  # too large or unreadable: its findings are known by their messages
            data = b""
        return None if data is None else data.removeprefix(b"\xef\xbb\xbf").splitlines()

    def _lines(self, path: str) -> set[str] | None:
        """A short digest of each, or None if there is no such file."""
        rows = self._rows(path)
        if rows is None:
            return None
        return {_digest(row)[:SAMPLE_DIGITS] for row in set(rows) if row.strip()}


def _clean(text: str) -> str:
    return re.sub("[\0\ud800-\udfff]", "?", text).strip() or "?"


def _digest(row: bytes) -> str:
    return digest_of(b"".join(row.split()))[:10]


def _near(rows: list[bytes], index: int) -> str:
    """Two digits each for the line before, the line after and the head of its block."""
    if index >= len(rows):
        return "0" * 6
    depth = _indent(rows[index])
    before = (rows[i] for i in range(index - 1, -1, -1) if rows[i].strip())
    after = (rows[i] for i in range(index + 1, len(rows)) if rows[i].strip())
    previous = head = next(before, b"")
    if _indent(head) >= depth:
        head = next((row for row in before if _indent(row) < depth), b"") if depth else b""
    return "".join(_digest(row)[:2] for row in (previous, next(after, b""), head))


def _indent(row: bytes) -> int:
    return len(row) - len(row.lstrip())
