"""The one place where the clock enters a key: an exception that lapses must end a cached pass."""

import time
from collections.abc import Iterable
from math import inf

from stillgreen.actions.model import Action


def now() -> float:
    return time.time()


def last_passed(action: Action) -> float | None:
    """The latest of its expiries that has passed. It changes only when one more does."""
    moments = action.baseline["expiries"] if action.baseline else ()
    return max((moment for moment in moments if moment <= now()), default=None)


def next_among(actions: Iterable[Action]) -> float:
    moments = (moment for one in actions if one.baseline for moment in one.baseline["expiries"])
    return min((moment for moment in moments if moment > now()), default=inf)
