"""Pair findings with entries. An entry answers for one finding only, so a copy is always new."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import takewhile
from operator import eq

from stillgreen.actions.baseline.marks import SAMPLE_DIGITS, Entry, gist, likeness, without_names
from stillgreen.actions.baseline.measures import measure_of

Lines = Callable[[str], set[str] | None]  # as Texts.lines
ALIKE = 0.5  # as for Git, a file was renamed if half of it is the same
TELLING = 3  # so many shared findings show a rename too, when a sketch is out of date
MOST_NAMESAKES = 20
MOST_TWINS = 100  # beyond this, twins pair up in their order
_is_about_file = re.compile(r"(?i)\b(file|module|package)\b").search


def paired(
    entries: Sequence[Entry], found: Sequence[Entry], sketches: Mapping[str, str], lines: Lines
) -> dict[int, int]:
    """Within one check: for each finding that has an entry, their two positions."""
    old, new = _by_file(entries), _by_file(found)
    pairs: dict[int, int] = {}
    for file in old.keys() & new.keys():
        if same := _within(old[file], new[file], gist, lines):
            pairs |= same
            del old[file], new[file]
    vacated = {
        file: left
        for file, left in old.items()
        if new and ((now := lines(file)) is None or likeness(sketches.get(file, ""), now) < ALIKE)
    }
    for before, after, same in _renames(vacated, new, sketches, lines):
        if before in vacated and after in new:
            pairs |= same
            del vacated[before], new[after]
    return pairs


def _by_file(entries: Sequence[Entry]) -> dict[str, dict[int, Entry]]:
    groups: dict[str, dict[int, Entry]] = {}
    for position, entry in enumerate(entries):
        groups.setdefault(entry.file, {})[position] = entry
    return groups


def _renames(
    old: Mapping[str, dict[int, Entry]],
    new: Mapping[str, dict[int, Entry]],
    sketches: Mapping[str, str],
    lines: Lines,
) -> list[tuple[str, str, dict[int, int]]]:
    """The likeliest first."""
    rules = {file: {one.rule for one in group.values()} for file, group in new.items() if file}
    ranked = []
    for before, entries in old.items():
        wanted = {one.rule for one in entries.values()}
        sources = {one.source for one in entries.values()}
        for after in (file for file in rules if not wanted.isdisjoint(rules[file])):
            share = likeness(sketches.get(before, ""), lines(after) or set())
            is_telling = len(sources.intersection(o.source for o in new[after].values())) >= TELLING
            if share < ALIKE and not is_telling:
                continue
            names = (before, after)
            same = _within(entries, new[after], lambda m, n=names: without_names(m, *n), lines)
            is_most = 2 * len(same) >= max(len(entries), len(new[after]))
            if same and (share >= ALIKE or is_most):
                ranked.append((-share, -len(same), -_common_end(*names), before, after, same))
    return [one[3:] for one in sorted(ranked, key=lambda one: one[:5])]


def _within(
    entries: dict[int, Entry], found: dict[int, Entry], told: Callable[..., str], lines: Lines
) -> dict[int, int]:
    """Of one file. `told` takes from a message what need not be equal."""
    pairs = _alike(entries, found, lambda one: (one.rule, told(one.message), one.source))
    pairs |= _eased(entries, found, pairs)
    taken = set(pairs.values())
    # What a tool says of a whole file stays on line 1, whatever comes to stand there.
    tops = {i: one for i, one in found.items() if one.is_first and i not in pairs}
    now = (lines(next(iter(tops.values())).file) or ()) if tops else ()
    were_tops = {
        i: one
        for i, one in entries.items()
        if one.is_first
        and i not in taken
        and (_is_about_file(one.message) or one.source[:SAMPLE_DIGITS] in now)
    }
    return pairs | _alike(were_tops, tops, lambda one: (one.rule, told(one.message)))


def _eased(
    entries: dict[int, Entry], found: dict[int, Entry], pairs: dict[int, int]
) -> dict[int, int]:
    """Findings whose measure fell. Within each subject, the highest takes the highest entry."""
    groups: dict[Hashable, list[list[tuple[int, int]]]] = defaultdict(lambda: [[], []])
    for side, (items, taken) in enumerate(((found, set(pairs)), (entries, set(pairs.values())))):
        for position, one in items.items():
            if position not in taken and (measure := measure_of(one.rule, one.message)):
                groups[one.rule, measure[0], one.source][side].append((measure[1], position))
    eased = {}
    for news, olds in groups.values():
        olds.sort()
        for measure_now, new in sorted(news, reverse=True):
            if olds and measure_now <= olds[-1][0]:
                eased[new] = olds.pop()[1]
    return eased


def _alike(
    entries: dict[int, Entry], found: dict[int, Entry], key: Callable[[Entry], Hashable]
) -> dict[int, int]:
    """Among twins the surroundings decide, so that the one which is shown as new really is."""
    groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, items in enumerate((found, entries)):
        for position, one in items.items():
            groups[key(one)][side].append(position)
    pairs: dict[int, int] = {}
    for news, olds in groups.values():
        if max(len(news), len(olds)) > MOST_TWINS:
            pairs.update(zip(news, olds, strict=False))
            continue
        choices = ((-_nearness(found[n].near, entries[o].near), n, o) for n in news for o in olds)
        taken: set[int] = set()
        for _, new, old in sorted(choices):
            if new not in pairs and old not in taken:
                pairs[new] = old
                taken.add(old)
    return pairs


def _nearness(one: str, other: str) -> int:
    return sum(one[i : i + 2] == other[i : i + 2] for i in range(0, len(one), 2))


def _common_end(one: str, other: str) -> int:
    return sum(takewhile(bool, map(eq, one.split("/")[::-1], other.split("/")[::-1])))


def after_moves(
    entries: Sequence[Entry],
    sketches: Mapping[str, str],
    is_there: Callable[[str], bool],
    namesakes: Callable[[str, str], Iterable[tuple[str, str]]],
    lines: Lines,
) -> list[Entry]:
    """Hand the entries of a file that left for another project to that project's check.

    `namesakes` takes a check's ID and a file's name, and gives addresses, each with a path.
    """
    held = Counter((one.check, one.file) for one in entries)
    ranked = []
    for place in held:
        check, file = place
        if is_there(file):
            continue
        others = namesakes(check.rpartition("#")[2], posixpath.basename(file))
        near = sorted((-_common_end(file, one[1]), one) for one in others if one not in held)
        for distance, other in near[:MOST_NAMESAKES]:
            share = likeness(sketches.get(file, ""), lines(other[1]) or set())
            if share >= ALIKE:
                ranked.append((-share, distance, place, other))
    moves: dict[tuple[str, str], tuple[str, str]] = {}
    taken = set()
    for _, _, place, other in sorted(ranked):
        if place not in moves and other not in taken:
            moves[place] = other
            taken.add(other)
    # The file keeps its old path here, and `paired` finds the new one.
    return [
        one._replace(check=moves[place][0]) if (place := (one.check, one.file)) in moves else one
        for one in entries
    ]
