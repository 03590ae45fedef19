"""Find what is left of a retired fact, and keep it from coming back."""

import datetime
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from stillgreen.actions.instructions import appending, digests
from stillgreen.actions.instructions.assertions import Assertion
from stillgreen.actions.instructions.repository import Repository, UnverifiableError
from stillgreen.actions.instructions.search import Hit, finder_of, search
from stillgreen.cas.codec import Json
from stillgreen.cas.errors import InputError

UNSEARCHED = (
    "files that Git does not track, and submodules",
    "git history, here and in every fork and clone",
    "pull requests, issues and their comments, with their earlier edits",
    "CI logs, published packages and deployments",
    "other repositories that quote this one",
    "agents' transcripts and memory outside this repository",
)
_MOST_SHOWN = 200  # of a line


class Occurrence(NamedTuple):
    file: str
    line: int
    text: str | None  # None when redacted


@dataclass(frozen=True, slots=True, kw_only=True)
class Eviction:
    file: str  # of the assertions
    hits: list[Occurrence]
    names: list[str]  # tracked paths that spell the fact out
    searched: int
    skipped: list[str]
    is_complete: bool
    assertion: Literal["added", "already-there"] | None

    @property
    def exit_code(self) -> int:
        return 1 if self.hits else 0 if self.is_complete else 2


def evict(
    repository: Repository,
    fact: str,
    *,
    write: bool = False,
    redact: bool = False,
    label: str | None = None,
    source: str | None = None,
) -> Eviction:
    """With `redact`, nothing that is returned, raised or written holds the fact."""
    spelling = re.compile(re.escape(fact), re.I)

    def masked(text: str) -> str:
        return spelling.sub("***", text) if redact else text

    for flag, value in (("--label", label), ("--source", source)):
        if value is not None and not value.strip():
            raise InputError(f"{flag} is empty. Give it a value, or leave it out.")
        if value and masked(value) != value:
            raise InputError(f"{flag} holds the fact, which --redact is to hide. Reword it.")
    if redact and write and not label:
        raise InputError("--write --redact needs --label NAME: reports have no other name for it.")
    if "\n" in fact and not redact:
        raise InputError("The fact has several lines. Evict each one by itself, or use --redact.")
    if isinstance(tracked := repository.tracked, str):
        raise InputError(f"Only tracked files are searched, and {tracked}. Run `git init` first.")
    entry = _entry(fact, redact, label, source)
    finder = finder_of(entry.args)
    found = search(repository, finder, tracked)
    hits = found.hits
    outcome: Literal["added", "already-there"] | None = None
    try:
        if redact:  # an earlier assertion may spell out what is now to be hidden
            own = _lines(repository, repository.file)
            hits += [Hit(repository.file, line) for line in dict.fromkeys(finder("\n".join(own)))]
        if write:
            added = appending.append(
                repository,
                lambda old: [] if any(_bans(one, fact, redact) for one in old) else [entry],
            )
            outcome = "added" if added else "already-there"
    except InputError as error:
        if not redact:
            raise
        # Its words may quote the file, cut short, where masking would not see the fact.
        place = re.match(r".*?:\d+(?=: )", str(error))
        step = "Run `stillgreen instructions check` for the cause, which may quote it."
        raise InputError(
            masked(f"{place[0]}: malformed. {step}" if place else str(error))
        ) from None
    lines_of = lru_cache(1)(lambda file: _lines(repository, file))
    return Eviction(
        file=masked(repository.file),
        hits=[
            Occurrence(masked(file), line, None)
            if redact
            else Occurrence(file, line, _around(spelling, "".join(lines_of(file)[line - 1 : line])))
            for file, line in hits
        ],
        names=[masked(name) for name in tracked if spelling.search(name)],
        searched=found.searched,
        skipped=list(map(masked, found.skipped)),
        is_complete=bool(found.searched) and not found.unread,
        assertion=outcome,
    )


def _entry(fact: str, redact: bool, label: str | None, source: str | None) -> Assertion:
    args: Json = {"pattern": fact, "caseInsensitive": True}
    if redact:
        args = {"patternDigest": digests.make(fact)}
    if label:
        args["label"] = label
    dated = f"evicted on {datetime.date.today()}"
    source = source or ("no record" if fact.lower() in dated else dated)
    name = f'"{label}"' if label else "A retired fact"
    return Assertion(f"{name} is mentioned nowhere.", "text_absent", args, source)


def _bans(assertion: Assertion, fact: str, redact: bool) -> bool:
    """Whether it already does all that a new one would."""
    args = assertion.args
    if assertion.kind != "text_absent" or any(map(args.get, ("files", "include", "exclude"))):
        return False
    if digest := args.get("patternDigest"):
        return bool(digest == digests.make(fact, salt=digest["salt"]))
    is_same = args["pattern"].lower() == fact.lower() and args.get("patternType") != "regex"
    return bool(is_same and args.get("caseInsensitive") and not redact)


def _lines(repository: Repository, file: str) -> list[str]:
    try:
        return (repository.text(file) or "").split("\n")
    except UnverifiableError:
        return []


def _around(spelling: re.Pattern[str], line: str) -> str:
    if len(line := line.strip()) <= _MOST_SHOWN:
        return line
    found = spelling.search(line)
    start = max(found.start() - _MOST_SHOWN // 4, 0) if found else 0
    return f"...{line[start : start + _MOST_SHOWN]}..."
