"""Judge contracts in another process, which any thread can wait for and end."""

import time
from collections.abc import Callable, Sequence

from stillgreen.actions.bounded import elsewhere
from stillgreen.actions.contracts.model import Contract, ContractResult, out_of_time, results_of

CANCELLED = "It was cancelled before it was checked to the end."
CRASHED = "The validator ended before its answer. See its message on stderr."


def judged(
    root: str, contracts: Sequence[Contract], timeout_ms: int, is_cancelled: Callable[[], bool]
) -> list[ContractResult]:
    seconds, function = timeout_ms / 1000, f"{__package__}.matching:answers"
    deadline = time.monotonic() + seconds
    heard = elsewhere(root, function, contracts, seconds, is_cancelled)
    why = out_of_time(timeout_ms) if time.monotonic() >= deadline else CRASHED
    return results_of(contracts, heard, CANCELLED if is_cancelled() else why)
