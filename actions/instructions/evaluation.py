"""Evaluate all assertions. Only a user's regular expression can take for ever, so it is timed."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from stillgreen.actions.instructions.assertions import Assertion, Result
from stillgreen.actions.instructions.kinds import evaluate
from stillgreen.actions.instructions.repository import Repository, UnverifiableError
from stillgreen.actions.instructions.search import MOST_BYTES, scope_of
from stillgreen.cas.errors import InputError

SECONDS = 3.0  # for all patterns together, beyond their shares
OUT_OF_TIME = "the regex ran out of time; rewrite it without repetitions that overlap or nest"
CRASHED = "the regex is too much for the matcher; make it simpler"
_START_SECONDS = 20
Timed = dict[int, tuple[Assertion, float]]  # by position, each with its share of CPU seconds


def evaluated(
    repository: Repository,
    assertions: Sequence[Assertion],
    *,
    is_cancelled: Callable[[], bool] = bool,
    may_fork: bool = False,
    most_seconds: float = float("inf"),
) -> list[Result]:
    """In their order. `may_fork` is for a process of our own, with one thread."""
    timed = {
        at: (one, _share(repository, one))
        for at, one in enumerate(assertions)
        if one.args.get("patternType") == "regex"
    }
    seconds = min(SECONDS + 4 * sum(share for _, share in timed.values()), most_seconds)
    found: dict[int, Result] = {}
    if timed and may_fork:
        found.update(answers((repository, timed), time.monotonic() + seconds))
    elif timed:
        from stillgreen.actions.bounded import elsewhere

        asked = (repository.root, f"{__name__}:answers", (repository, timed), seconds)
        found.update(elsewhere(*asked, is_cancelled, _START_SECONDS))
    for at, one in enumerate(assertions):
        if is_cancelled():
            raise InputError("It was cancelled before all was checked. Run it again.")
        if at not in timed:
            found[at] = evaluate(repository, one)
        elif at not in found:
            found[at] = Result(one, "unverifiable", OUT_OF_TIME)
    return [found[at] for at in sorted(found)]


def _share(repository: Repository, assertion: Assertion) -> float:
    """Enough for an ordinary pattern on so many files and bytes."""
    args, seconds, names = assertion.args, 0.05, list[str]()
    with suppress(UnverifiableError):
        names = [args["path"]] if "path" in args else scope_of(repository, args)
    for name in names:
        with suppress(UnverifiableError):
            if found := repository.status(name):
                seconds += 1e-4 + 5e-8 * min(found.st_size, MOST_BYTES)
    return seconds


def answers(question: tuple[Repository, Timed], deadline: float) -> Iterator[tuple[int, Result]]:
    import regress  # noqa: F401 - once, and not in each child's share

    from stillgreen.actions.bounded import Turns

    repository, timed = question
    turns = Turns[int, tuple[int, Result]](
        answer=lambda at: (at, evaluate(repository, timed[at][0])),
        crashed=lambda at: (at, Result(timed[at][0], "unverifiable", CRASHED)),
        first_share=lambda at: timed[at][1],
        deadline=deadline,
    )
    return turns.finish(list(timed))
