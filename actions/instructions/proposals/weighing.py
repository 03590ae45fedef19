"""Try the proposals on the repository, against each other, and against those on file."""

from collections.abc import Sequence
from dataclasses import dataclass

from stillgreen.actions.instructions import appending
from stillgreen.actions.instructions.assertions import Assertion, Result
from stillgreen.actions.instructions.contradictions import Contradiction, contradictions
from stillgreen.actions.instructions.evaluation import evaluated
from stillgreen.actions.instructions.proposals.proposing import draw, identity
from stillgreen.actions.instructions.repository import Repository


@dataclass(frozen=True, slots=True, kw_only=True)
class Proposed:
    file: str
    context_files: list[str]
    results: list[Result]  # of the new ones
    known: int  # proposals that the file has already
    contradictions: list[Contradiction]
    unread: list[str]
    written: int

    @property
    def failing(self) -> list[Result]:
        return [one for one in self.results if one.status == "failing"]


def proposed(repository: Repository, *, write: bool = False) -> Proposed:
    old = appending.existing(repository)
    drawn = draw(repository)
    new = _without(drawn.assertions, old)
    results = evaluated(repository, [*new, *old])
    # A sentence often has an assertion on file and a proposal too, which clash with the same one.
    clashes = {
        (one.needs.source, id(one.forbids), one.reason): one
        for one in contradictions(repository, results, evaluated)
    }
    written: Sequence[Assertion] = ()
    if write and new:
        written = appending.append(repository, lambda now: _without(new, now))
    return Proposed(
        file=repository.file,
        context_files=drawn.context_files,
        results=results[: len(new)],
        known=len(drawn.assertions) - len(new),
        contradictions=list(clashes.values()),
        unread=drawn.unread,
        written=len(written),
    )


def _without(assertions: list[Assertion], known: list[Assertion]) -> list[Assertion]:
    taken = set(map(identity, known))
    return [one for one in assertions if identity(one) not in taken]
