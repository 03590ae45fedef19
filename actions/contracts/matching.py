"""Judge samples in forked children. Call this only in a process of our own, with one thread.

A pattern can backtrack for years, and only a signal stops it. A sample that uses up its share of
time goes to the back with a larger share, so that it cannot hide a failure behind it.
"""

import os
import signal
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NoReturn

from stillgreen.actions.contracts.dialect import SchemaError
from stillgreen.actions.contracts.model import Answer, Contract
from stillgreen.actions.contracts.schema import Schema
from stillgreen.actions.contracts.wire import read_answers, write_answer

FIRST_SHARE = 0.05  # CPU seconds
GROWTH = 4
_TIMERS = (signal.SIGPROF, signal.SIGALRM)
Job = tuple[int, int]  # a contract and a sample, by position


def answers(
    contracts: Sequence[Contract],
    deadline: float,
    prepare: Callable[[Contract], Schema] = lambda contract: Schema(contract.schema),
) -> Iterator[Answer]:
    """As they are found, until the deadline on the monotonic clock."""
    schemas: dict[int, Schema] = {}
    waiting: list[Job] = []
    stalls: Counter[Job | int] = Counter()

    def turn(jobs: list[Job]) -> Iterator[Answer]:
        """Leaves those in `jobs` that have no answer yet."""
        reading, writing = os.pipe()
        if not (child := os.fork()):
            shares = {job: FIRST_SHARE * GROWTH ** stalls[job] for job in jobs}
            _work(contracts, schemas, shares, deadline, reading, writing)
        os.close(writing)
        done = 0
        with open(reading, "rb") as pipe:
            for answer in read_answers(pipe):
                done += 1
                yield answer
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        del jobs[:done]
        if jobs and -status in _TIMERS:
            stalls.update([jobs[0], jobs[0][0]])
        elif jobs:
            yield Answer(*jobs.pop(0), doubt="The validator crashed on a sample. Make it smaller.")

    for index, contract in enumerate(contracts):
        if time.monotonic() >= deadline:
            return
        try:
            schemas[index] = prepare(contract)
        except SchemaError as error:
            yield Answer(index, None, doubt=str(error))
            continue
        if jobs := [(index, sample) for sample in range(len(contract.samples))]:
            yield from turn(jobs)
            waiting += jobs
    while waiting and time.monotonic() < deadline:
        waiting.sort(key=lambda job: (stalls[job], stalls[job[0]]))
        yield from turn(waiting)


def _work(
    contracts: Sequence[Contract],
    schemas: dict[int, Schema],
    shares: dict[Job, float],
    deadline: float,
    reading: int,
    writing: int,
) -> NoReturn:
    try:
        os.close(reading)
        for number in _TIMERS:
            signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _TIMERS)
        signal.setitimer(signal.ITIMER_REAL, max(deadline - time.monotonic(), 0.001))
        with open(writing, "wb") as pipe:
            for job, share in shares.items():
                signal.setitimer(signal.ITIMER_PROF, share)
                answer = _answer(job, schemas[job[0]], contracts[job[0]].samples[job[1]].payload)
                signal.setitimer(signal.ITIMER_PROF, 0)
                write_answer(pipe, answer)
    finally:
        os._exit(0)


def _answer(job: Job, schema: Schema, payload: object) -> Answer:
    try:
        return Answer(*job, schema.violations(payload))
    except RecursionError:
        return Answer(*job, doubt="The schema's references nest too deeply. Flatten them.")
    except UnicodeError:
        return Answer(*job, doubt="A pattern met half of a surrogate pair. Fix the payload's text.")
