"""What an adapter is given, and what it provides."""

import importlib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import repeat
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, cast

from stillgreen.actions.keys import LATE
from stillgreen.actions.model import Action, Basis, Task
from stillgreen.actions.verdict import Verdict
from stillgreen.cas import codec
from stillgreen.cas.codec import Json
from stillgreen.cas.digest import digest_of
from stillgreen.cas.facts import Facts
from stillgreen.cas.places import is_under
from stillgreen.graph.files import Files
from stillgreen.graph.model import Project, dependencies_of, folders_up

if TYPE_CHECKING:
    from stillgreen.actions.session import Session
    from stillgreen.graph.config import Config
    from stillgreen.graph.sources import Sources


class CheckKind(NamedTuple):
    """A row in `stillgreen adapters`."""

    id: str
    task: Task
    when: str  # what switches it on
    unverified: str | None = None  # why it has never been tried on the real tool


@dataclass(slots=True, kw_only=True)
class Context:
    """Planning executes nothing, and reads only through `files`, so that a plan can be cached."""

    files: Files
    config: "Config"
    environ: Mapping[str, str]  # only workspace.PLANNING_VARIABLES
    projects: dict[tuple[str, str], Project]  # by path and ecosystem
    needs: dict[str, set[str]]
    sources: "Sources | None" = None  # all files, whichever project has them
    warnings: list[str] = field(default_factory=list)
    memo: dict[Any, Any] = field(default_factory=dict)  # for work that projects share
    _reached: tuple[Project | None, Sequence[Project]] = (None, ())

    def above(self, project: Project) -> Iterator[Project]:
        """The projects of its ecosystem that contain it, nearest first."""
        keys = [(folder, project.ecosystem) for folder in folders_up(project.path)]
        return (self.projects[key] for key in keys[1:] if key in self.projects)

    def with_dependencies(self, project: Project) -> Iterator[Project]:
        if self._reached[0] is not project:  # each of a project's adapters asks in turn
            keys = zip(sorted(dependencies_of(project.path, self.needs)), repeat(project.ecosystem))
            self._reached = project, list(filter(None, map(self.projects.get, keys)))
        return iter(self._reached[1])

    def is_named(self, project: Project, check: str) -> bool:
        return self.config.names(project.path, check)


@dataclass(frozen=True, slots=True, kw_only=True)
class Finished:
    """A command that exited by itself. Signals and timeouts never reach an adapter."""

    action: Action
    basis: Basis
    exit_code: int
    stdout: str
    stderr: str
    truncated: bool  # the middle of stdout or stderr was dropped
    reports: dict[str, bytes]  # the files in REPORTS, by name; one that is too large is missing
    facts: Facts  # what it relied on
    files: Files  # what is read through this becomes a fact too

    def events(self, report: str) -> list[Json]:
        """A report of one JSON object a line, up to the first line that is cut off."""
        events = []
        for line in self.reports.get(report, b"").split(b"\n"):
            try:
                events.append(codec.loads(line))
            except ValueError:
                break
        return events

    def relative(self, path: str) -> str:
        """A path that the tool printed, relative to the root if it is inside."""
        root = self.files.root
        full = os.path.normpath(os.path.join(root, self.action.project, path))
        return os.path.relpath(full, root) if is_under(full, root) else full


class Adapter(Protocol):
    """A module satisfies this. Raise VERSION when the same command could get another verdict."""

    VERSION: int
    CHECKS: tuple[CheckKind, ...]

    def actions(self, project: Project, context: Context) -> Iterable[Action]:
        """May raise InputError, which makes the project broken and the run incomplete."""

    def verdict(self, finished: Finished) -> Verdict: ...


@cache
def load_adapter(name: str) -> Adapter:
    return cast(Adapter, importlib.import_module(f"{__package__}.{name}"))


def bound(action: Action, session: "Session") -> Action:
    """The adapter of a late action also has `bind(action, session) -> Json`."""
    return with_taken(action, cast(Any, load_adapter(action.adapter)).bind(action, session))


def with_taken(action: Action, taken: Json) -> Action:
    """What is under "unkeyed" may word a failure, and must have no bearing on a pass."""
    keyed = {name: value for name, value in taken.items() if name != "unkeyed"}
    identity = action.identity | {LATE: digest_of(codec.dumps(keyed))}
    found = replace(action, late=False, taken=taken, data=action.data | taken, identity=identity)
    if "native" in taken:
        found = replace(found, command=replace(action.command, native=taken["native"]))
    if "answer" not in taken:
        return found
    answer = Verdict.from_json(taken["answer"])
    return replace(
        found, blocked=answer, skip=answer.reason if answer.status == "skipped" else None
    )


def answered(verdict: Verdict) -> Json:
    """For `bind`, when there is nothing to run. A `skipped` one does not move the outcome."""
    return {"answer": verdict.to_json()}


def adapter_names(ecosystem: str) -> list[str]:
    """Each ecosystem's package lists its own in ADAPTERS."""
    if not os.path.isdir(os.path.join(os.path.dirname(__file__), ecosystem)):
        return []
    package = importlib.import_module(f"{__package__}.{ecosystem}")
    return [f"{ecosystem}.{name}" for name in package.ADAPTERS]


@cache
def support_path(name: str) -> str:
    return os.path.join(os.path.dirname(os.path.realpath(__file__)), name)
