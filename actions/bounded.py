"""Work on users' patterns, which can backtrack for years, in processes that a signal can end."""

import io
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from typing import IO, Any, Generic, NoReturn, TypeVar

GROWTH = 4
TICK_SECONDS = 0.05
_TIMERS = (signal.SIGPROF, signal.SIGALRM)
# Isolated, so that nothing in the current folder is imported: no trust is asked for here.
_BOOT = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import main; main()"
Job = TypeVar("Job", bound=Hashable)
Answer = TypeVar("Answer")


@dataclass(kw_only=True)
class Turns(Generic[Job, Answer]):
    """Jobs in forked children. Use this only in a process of our own, with one thread.

    A job that uses up its share of time goes to the back with a larger share, so that it cannot
    hide another's answer behind it. One that has no answer by the deadline gets none.
    """

    answer: Callable[[Job], Answer]  # called in a child
    crashed: Callable[[Job], Answer]
    deadline: float  # on the monotonic clock
    first_share: Callable[[Job], float] = lambda _: 0.05  # CPU seconds
    family: Callable[[Job], Hashable] = lambda _: None  # jobs that are likely to stall alike
    _stalls: Counter[Job] = field(default_factory=Counter)
    _family_stalls: Counter[Hashable] = field(default_factory=Counter)

    def take(self, jobs: list[Job]) -> Iterator[Answer]:
        """Until one stalls. Leaves those in `jobs` that have no answer yet."""
        reading, writing = os.pipe()
        if not (child := os.fork()):
            self._work(jobs, reading, writing)
        os.close(writing)
        done = 0
        with open(reading, "rb") as pipe:
            for answer in _read(pipe):
                done += 1
                yield answer
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        del jobs[:done]
        if jobs and -status in _TIMERS:
            self._stalls[jobs[0]] += 1
            self._family_stalls[self.family(jobs[0])] += 1
        elif jobs:
            yield self.crashed(jobs.pop(0))

    def finish(self, jobs: list[Job]) -> Iterator[Answer]:
        while jobs and time.monotonic() < self.deadline:
            jobs.sort(key=lambda job: (self._stalls[job], self._family_stalls[self.family(job)]))
            yield from self.take(jobs)

    def _work(self, jobs: list[Job], reading: int, writing: int) -> NoReturn:
        try:
            os.close(reading)
            for number in _TIMERS:
                signal.signal(number, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, _TIMERS)
            signal.setitimer(signal.ITIMER_REAL, max(self.deadline - time.monotonic(), 0.001))
            with open(writing, "wb") as pipe:
                for job in jobs:
                    share = self.first_share(job) * GROWTH ** self._stalls[job]
                    signal.setitimer(signal.ITIMER_PROF, share)
                    answer = self.answer(job)
                    signal.setitimer(signal.ITIMER_PROF, 0)
                    _write(pipe, answer)
        finally:
            os._exit(0)


def elsewhere(
    root: str,
    function: str,
    question: object,
    seconds: float,
    is_cancelled: Callable[[], bool],
    grace: float = 0,
) -> list[Any]:
    """What MODULE:NAME yields for `(question, deadline)`, in a process that any thread can await.

    `grace` is for that process to start in, so that a busy machine does not use up `seconds`.
    """
    from stillgreen.actions.supervisor.launch import import_path

    deadline = time.monotonic() + seconds + grace
    argv = [sys.executable, "-I", "-S", "-c", _BOOT, *import_path(root)]
    with tempfile.TemporaryFile() as file:
        pickle.dump((function, question, seconds), file)
        file.seek(0)
        process = subprocess.Popen(argv, stdin=file, stdout=subprocess.PIPE, process_group=0)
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
    return list(_read(io.BytesIO(heard)))


def main() -> None:
    """It keeps to the time limit by itself too, in case its parent is killed."""
    function, question, seconds = pickle.load(sys.stdin.buffer)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    module, _, name = function.partition(":")
    for answer in getattr(import_module(module), name)(question, time.monotonic() + seconds):
        _write(sys.stdout.buffer, answer)


def _write(pipe: IO[bytes], answer: object) -> None:
    pickle.dump(answer, pipe)
    pipe.flush()


def _read(pipe: IO[bytes]) -> Iterator[Any]:
    """Up to the first answer that is cut off."""
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield pickle.load(pipe)
