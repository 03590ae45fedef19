"""Answers on their way between two of our own processes."""

import pickle
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from stillgreen.actions.contracts.model import Answer


def write_answer(pipe: IO[bytes], answer: Answer) -> None:
    pickle.dump(answer, pipe)
    pipe.flush()


def read_answers(pipe: IO[bytes]) -> Iterator[Answer]:
    """Up to the first that is cut off."""
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield pickle.load(pipe)
