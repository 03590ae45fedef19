"""Judge samples in forked children. Call this only in a process of our own, with one thread."""

import time
from collections.abc import Callable, Iterator, Sequence

from stillgreen.actions.bounded import Turns
from stillgreen.actions.contracts.dialect import SchemaError
from stillgreen.actions.contracts.model import Answer, Contract
from stillgreen.actions.contracts.schema import Schema

CRASHED = "The validator crashed on a sample. Make it smaller."
Job = tuple[int, int]  # a contract and a sample, by position


def answers(
    contracts: Sequence[Contract],
    deadline: float,
    prepare: Callable[[Contract], Schema] = lambda contract: Schema(contract.schema),
) -> Iterator[Answer]:
    """As they are found, until the deadline on the monotonic clock."""
    schemas: dict[int, Schema] = {}
    waiting: list[Job] = []
    turns = Turns[Job, Answer](
        answer=lambda job: _answer(job, schemas[job[0]], contracts[job[0]].samples[job[1]].payload),
        crashed=lambda job: Answer(*job, doubt=CRASHED),
        family=lambda job: job[0],
        deadline=deadline,
    )
    for index, contract in enumerate(contracts):
        if time.monotonic() >= deadline:
            return
        try:
            schemas[index] = prepare(contract)
        except SchemaError as error:
            yield Answer(index, None, doubt=str(error))
            continue
        if jobs := [(index, sample) for sample in range(len(contract.samples))]:
            yield from turns.take(jobs)
            waiting += jobs
    yield from turns.finish(waiting)


def _answer(job: Job, schema: Schema, payload: object) -> Answer:
    try:
        return Answer(*job, schema.violations(payload))
    except RecursionError:
        return Answer(*job, doubt="The schema's references nest too deeply. Flatten them.")
    except UnicodeError:
        return Answer(*job, doubt="A pattern met half of a surrogate pair. Fix the payload's text.")
