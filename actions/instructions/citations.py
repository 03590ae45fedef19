"""Whether the lines that `source` cites still state the claim. An edit above them moves them."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from stillgreen.actions.instructions.assertions import Assertion
from stillgreen.actions.instructions.repository import Repository, UnverifiableError
from stillgreen.actions.verdict import plural
from stillgreen.cas.codec import Json
from stillgreen.graph.checktrail.strict_json import shown

ENOUGH = 0.6  # of a claim's distinct words


class SourceWarning(NamedTuple):
    assertion: Assertion
    reason: str
    suggestion: str | None = None  # a better `source`
    also_affects: int = 0  # other assertions, which cite the same missing file

    def __str__(self) -> str:
        more = f" ({plural(self.also_affects, 'more assertion')} too)" if self.also_affects else ""
        return self.reason + more + (f"; try {shown(self.suggestion)}" if self.suggestion else "")

    def to_json(self) -> Json:
        cited = {"claim": self.assertion.claim, "source": self.assertion.source}
        more = {"suggestion": self.suggestion, "alsoAffects": self.also_affects}
        return cited | {"reason": self.reason} | {key: one for key, one in more.items() if one}


def _words(text: str) -> set[str]:
    return set(re.findall("[a-z0-9_]+", text.lower()))


class _Text:
    def __init__(self, text: str) -> None:
        lines = text.removesuffix("\n").split("\n")
        self.length = len(lines)
        self.lines_of: dict[str, list[int]] = {}
        for number, line in enumerate(lines, 1):
            for word in _words(line):
                self.lines_of.setdefault(word, []).append(number)

    def holds(self, words: set[str], first: int, last: int) -> bool:
        found = (any(first <= at <= last for at in self.lines_of.get(one, ())) for one in words)
        return sum(found) / len(words) >= ENOUGH

    def best(self, words: set[str], height: int) -> tuple[float, int]:
        """The largest part of the words that so many lines hold, and the first such lines' end."""
        changes: Counter[int] = Counter()  # in the number of words held, by the window's last line
        for word in words:
            until = 0
            for at in self.lines_of.get(word, ()):
                changes[max(at, until)] += 1
                changes[until := at + height] -= 1
        most = held = last = 0
        for at in sorted(changes):
            if (held := held + changes[at]) > most:
                most, last = held, at
        return most / len(words), last


def source_warnings(repository: Repository, assertions: Iterable[Assertion]) -> list[SourceWarning]:
    by_file: dict[str, list[Assertion]] = {}
    for assertion in assertions:
        by_file.setdefault(assertion.place.file, []).append(assertion)
    found = []
    for file, citing in by_file.items():
        try:
            if not repository.exists(file):
                raise UnverifiableError(f"{shown(file)} does not exist")
            text = _Text(repository.text(file) or "")
        except UnverifiableError as error:
            found.append(SourceWarning(citing[0], str(error), also_affects=len(citing) - 1))
        else:
            found += filter(None, (_warning(one, text) for one in citing))
    return sorted(found, key=lambda warning: warning.assertion.line)


def _warning(assertion: Assertion, text: _Text) -> SourceWarning | None:
    file, first, last = assertion.place
    if first is None or last is None:
        return None
    # A claim may be shortened with an ellipsis, and one of its parts is then enough.
    parts = list(filter(None, map(_words, re.split(r"\.\.\.|…", assertion.claim))))
    if not 1 <= first <= last <= text.length:
        reason = f"{shown(assertion.source)} is not among its {plural(text.length, 'line')}"
    elif not parts or any(text.holds(words, first, last) for words in parts):
        return None
    else:
        reason = f"{shown(assertion.source)} does not state this claim"
    height = min(abs(last - first) + 1, text.length)
    part, end = max((text.best(words, height) for words in parts), default=(0, 0))
    start = max(end - height + 1, 1)
    lines = f"{start}-{start + height - 1}" if height > 1 else f"{start}"
    return SourceWarning(assertion, reason, f"{file}#L{lines}" if part >= ENOUGH else None)
