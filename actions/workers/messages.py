"""What a run and its remote workers tell each other."""

import pickle
from dataclasses import dataclass
from typing import Generic, TypeVar, cast

import zstandard

from stillgreen.actions.request import Request
from stillgreen.actions.supervisor.messages import Execution, Stop
from stillgreen.actions.verdict import Verdict, not_run
from stillgreen.cas.codec import Json
from stillgreen.cas.digest import Digest

Value = TypeVar("Value")
Blobs = dict[Digest, bytes]


class Parcel(Generic[Value]):
    """Compressed, and opaque to Dask, which would write a task's arguments into its logs."""

    def __init__(self, value: Value) -> None:
        self._data = zstandard.compress(pickle.dumps(value, 5))

    def open(self) -> Value:
        return cast(Value, pickle.loads(zstandard.decompress(self._data)))


@dataclass(frozen=True, slots=True, kw_only=True)
class Order:
    """One check to settle. The worker works out its command."""

    address: str
    run_id: str
    commit: str | None
    request: Request
    overlay: str | None  # --policy-overlay
    pins: tuple[str, ...] = ()  # each --adapter
    policy: str  # the digest that the worker's own plan must come to
    variables: dict[str, str]
    install: Digest  # names the set-up command and the lock files
    sources: Digest  # a Snapshot
    built: tuple[tuple[str, Digest], ...]  # each settled build, with its list of outputs
    made_before: Digest | None
    most_output: int | None
    obstacles: tuple[str, ...]
    taken: Json | None = None  # for a late action, since the worker lacks the run's results


@dataclass(frozen=True, slots=True)
class Lacks:
    """Send these blobs, and the order again."""

    digests: tuple[Digest, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Reply:
    execution: Execution
    blobs: Blobs  # all that its record names, except the files among its outputs
    is_reused: bool  # from the worker's own cache
    chunks: int = 0  # how many pieces of its output were streamed


class LacksError(Exception):
    def __init__(self, digests: list[Digest]) -> None:
        self.lacks = Lacks(tuple(dict.fromkeys(digests)))


class EndedError(Exception):
    """The check comes to this verdict without running."""

    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict


def stopped(stop: Stop) -> EndedError:
    return EndedError(not_run("inconclusive", stop.code, stop.reason))


def topic_of(run_id: str) -> str:
    return f"stillgreen-{run_id}"
