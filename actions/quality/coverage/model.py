"""What a report says of one file, whatever its format."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

from stillgreen.cas.codec import Json

Spans = list[list[int]]  # each a first and a last line


class Share(NamedTuple):
    covered: int = 0
    total: int = 0

    @property
    def percent(self) -> float | None:
        """Rounded down, so that it never shows a gate as met that is not."""
        return self.covered * 10_000 // self.total / 100 if self.total else None

    def meets(self, percent: float) -> bool:
        return self.covered * 100 >= Fraction(str(percent)) * self.total

    def said(self, noun: str) -> str:
        return f"{self.percent:g}% of {noun} ({self.covered:,} of {self.total:,})"

    def figures(self, name: str) -> Json:
        return {
            f"{name}Covered": self.covered,
            f"{name}Total": self.total,
            f"{name}Percent": self.percent,
        }


def summed(shares: Iterable[Iterable[int]]) -> Share:
    return Share(*map(sum, zip(*shares, strict=True)))


@dataclass(slots=True)
class Covered:
    """Lines, branches and blocks each map to whether they ran."""

    lines: dict[int, bool] = field(default_factory=dict)
    branches: dict[Hashable, bool] = field(default_factory=dict)
    blocks: dict[tuple[str, int], bool] = field(default_factory=dict)  # Go's, with their statements
    stated: Share | None = None  # the tool's own count of lines

    def add_branches(self, place: Hashable, covered: int, total: int) -> None:
        """Where only counts are known, the best of several runs is all that is proven."""
        for index in range(total):
            mark(self.branches, (place, index), index < covered)

    def merge(self, other: "Covered") -> None:
        for own, more in zip(self._marks(), other._marks(), strict=True):
            for key, ran in more.items():
                mark(own, key, ran)
        self.stated = None

    def to_json(self) -> Json:
        lines = Share(sum(self.lines.values()), len(self.lines))
        if self.blocks:
            lines = summed((count * ran, count) for (_, count), ran in self.blocks.items())
        # A summary that hides a missed line is not believed.
        elif self.stated and self.stated.total - self.stated.covered >= lines.total - lines.covered:
            lines = self.stated
        return {
            "lines": list(lines),
            "branches": [sum(self.branches.values()), len(self.branches)],
            "hit": spans_of(line for line, ran in self.lines.items() if ran),
            "missed": spans_of(line for line, ran in self.lines.items() if not ran),
        }

    def _marks(self) -> tuple[dict, ...]:  # type: ignore[type-arg]
        return self.lines, self.branches, self.blocks


@dataclass(slots=True)
class Report:
    files: dict[str, Covered] = field(default_factory=dict)  # by the names that it uses
    roots: list[str] = field(default_factory=list)  # the folders that those may start from
    lacks_branches: bool = False  # it counts more of them than it lists

    def add(self, name: str, covered: Covered) -> None:
        if name in self.files:
            self.files[name].merge(covered)
        else:
            self.files[name] = covered


def mark(marks: dict, key: Hashable, ran: bool) -> None:  # type: ignore[type-arg]
    marks[key] = ran or marks.get(key, False)


def spans_of(lines: Iterable[int]) -> Spans:
    runs = (list(run) for _, run in groupby(enumerate(sorted(lines)), lambda p: p[1] - p[0]))
    return [[run[0][1], run[-1][1]] for run in runs]


def lines_in(spans: Spans) -> Iterator[int]:
    return (line for first, last in spans for line in range(first, last + 1))
