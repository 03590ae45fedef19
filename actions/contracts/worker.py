"""Judge contracts in another process, which any thread can wait for and end."""

import io
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from stillgreen.actions.contracts.model import Contract, ContractResult, out_of_time, results_of
from stillgreen.actions.contracts.wire import read_answers, write_answer

TICK_SECONDS = 0.05
CANCELLED = "It was cancelled before it was checked to the end."
CRASHED = "The validator ended before its answer. See its message on stderr."
# Isolated, so that nothing in the current folder is imported: no trust is asked for here.
_BOOT = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import main; main()"


def judged(
    root: str, contracts: Sequence[Contract], timeout_ms: int, is_cancelled: Callable[[], bool]
) -> list[ContractResult]:
    from stillgreen.actions.supervisor.launch import import_path

    deadline = time.monotonic() + timeout_ms / 1000
    argv = [sys.executable, "-I", "-S", "-c", _BOOT, *import_path(root)]
    with tempfile.TemporaryFile() as question:
        pickle.dump((contracts, timeout_ms / 1000), question)
        question.seek(0)
        process = subprocess.Popen(argv, stdin=question, stdout=subprocess.PIPE, process_group=0)
    try:
        while not is_cancelled() and (left := deadline - time.monotonic()) > 0:
            with suppress(subprocess.TimeoutExpired):
                heard = process.communicate(timeout=min(left, TICK_SECONDS))[0]
                break
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):  # it has just ended
                os.killpg(process.pid, signal.SIGKILL)
            heard = process.communicate()[0]
    why = out_of_time(timeout_ms) if time.monotonic() >= deadline else CRASHED
    return results_of(
        contracts, read_answers(io.BytesIO(heard)), CANCELLED if is_cancelled() else why
    )


def main() -> None:
    """It keeps to the time limit by itself too, in case its parent is killed."""
    contracts, seconds = pickle.load(sys.stdin.buffer)
    deadline = time.monotonic() + seconds
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    from stillgreen.actions.contracts.matching import answers

    for answer in answers(contracts, deadline):
        write_answer(sys.stdout.buffer, answer)
