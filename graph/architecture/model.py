"""A policy, the graph that is held to it, and what comes of that."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from stillgreen.cas.codec import Json

Pair = tuple[str, str]  # a consumer, and the producer that it depends on
Kind = Literal["supplied", "declared", "development", "configured", "observed"]
ProjectStatus = Literal["verified", "missing", "unconfigured", "incomplete"]
EdgeStatus = Literal["allowed", "forbidden", "unverified"]


class Dependency(NamedTuple):
    """An edge, and why it exists."""

    consumer: str
    producer: str
    kind: Kind = "supplied"
    file: str | None = None  # that declares it, or that `check` read
    line: int | None = None
    check: str | None = None
    outdated: bool = False  # what `check` read has changed since

    @property
    def pair(self) -> Pair:
        return self.consumer, self.producer


class Ban(NamedTuple):
    consumers: tuple[str, ...]
    producers: tuple[str, ...]
    transitive: bool
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Policy:
    layers: Mapping[str, str] | None  # by project; None if it has no layers at all
    allowed: frozenset[Pair]  # of layers
    acyclic: bool
    bans: tuple[Ban, ...] = ()

    def to_json(self) -> Json:
        return {
            "layers": self.layers,
            "allowed": sorted(map(list, self.allowed)),
            "acyclic": self.acyclic,
            "bans": [[list(a), list(b), *rest] for a, b, *rest in self.bans],
        }

    @classmethod
    def from_json(cls, data: Json) -> "Policy":
        return cls(
            layers=data["layers"],
            allowed=frozenset((a, b) for a, b in data["allowed"]),
            acyclic=data["acyclic"],
            bans=tuple(Ban(tuple(a), tuple(b), *rest) for a, b, *rest in data["bans"]),
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Capture:
    projects: Mapping[str, bool]  # whether all of each one's dependencies are known
    dependencies: Mapping[Pair, Dependency]
    is_complete: bool

    def along(self, path: list[str]) -> tuple[Dependency, ...]:
        return tuple(map(self.dependencies.__getitem__, pairwise(path)))


class Violation(NamedTuple):
    rule: Literal["layer", "forbidden", "cycle"]
    message: str  # without the path
    steps: tuple[Dependency, ...]

    @property
    def path(self) -> tuple[str, ...]:
        return self.steps[0].consumer, *(step.producer for step in self.steps)


@dataclass(frozen=True, slots=True, kw_only=True)
class Judgement:
    projects: Mapping[str, ProjectStatus]
    dependencies: Mapping[Pair, EdgeStatus]
    cycles: tuple[tuple[str, ...], ...]  # each group of projects that depend on each other
    reaches: int  # forbidden chains of more than one edge
    violations: tuple[Violation, ...]  # not every such chain, if there are very many
    is_capture_complete: bool

    @property
    def violation_count(self) -> int:
        forbidden = sum(status == "forbidden" for status in self.dependencies.values())
        return forbidden + self.reaches + len(self.cycles)

    @property
    def outcome(self) -> Literal["passed", "failed", "incomplete"]:
        if self.violations:
            return "failed"
        is_whole = all(status == "verified" for status in self.projects.values())
        return "passed" if is_whole and self.is_capture_complete and self.projects else "incomplete"
