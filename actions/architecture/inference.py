"""From what checks read to edges. A check also reads all that its dependencies load.

A run with nothing to do comes through here, so it does without networkx.
"""

from collections.abc import Callable, Iterable, Iterator, Set
from functools import lru_cache

from stillgreen.cas.codec import Json
from stillgreen.graph.architecture.model import Dependency, Pair

Needs = dict[str, set[str]]
STATES = ("observed", "outdated", "unobserved")  # of a check; the best first


def declared_needs(survey: Json, *, development: bool) -> Needs:
    needs: Needs = {}
    for consumer, producer, kind, *_ in survey["declared"]:
        if development or kind != "development":
            needs.setdefault(consumer, set()).add(producer)
    return needs


def reached(starts: Iterable[str], needs: Needs, within: Set[str]) -> set[str]:
    """Those of `within` that `starts` lead to without leaving it."""
    pending = [start for start in starts if start in within]
    left = set(within).difference(pending)
    while pending and left:
        more = left.intersection(needs.get(pending.pop(), ()))
        left -= more
        pending += more
    return set(within) - left


def observed_edges(survey: Json, seen: Json, *, is_partial: bool = False) -> list[Dependency]:
    """`is_partial`: other shards may yet explain a read, so a doubtful one is left to `merge`."""
    users = {address: one for address, one in seen.items() if "use" in one}
    needs_for = _explainer(declared_needs(survey, development=False), users.values())
    unknown = {one["project"] for one in seen.values() if one["state"] != "observed"}
    found: dict[Pair, Dependency] = {}
    for address in sorted(users, key=lambda one: (STATES.index(users[one]["state"]), one)):
        project, use = users[address]["project"], users[address]["use"]
        touched, reads, needs = set(use["touched"]), use["reads"], needs_for(project)
        explained = reached(use["expected"], needs, touched)
        unsure = unknown & (explained | reads.keys()) if is_partial else set()
        for producer in _first(reads.keys() - explained, needs, touched - explained):
            if unsure <= {producer}:
                is_outdated = users[address]["state"] == "outdated"
                file = reads[producer]
                edge = Dependency(project, producer, "observed", file, None, address, is_outdated)
                found.setdefault(edge.pair, edge)
    return [found[pair] for pair in sorted(found)]


def _explainer(declared: Needs, users: Iterable[Json]) -> Callable[[str], Needs]:
    """For a project, the edges that may explain its reads.

    The reads of those that loaded it do not: two projects would each blame the other.
    """
    everything = {project: set(needs) for project, needs in declared.items()}
    loaders: Needs = {}
    for one in users:
        everything.setdefault(one["project"], set()).update(one["use"]["reads"])
        for other in one["use"]["touched"]:
            loaders.setdefault(other, set()).add(one["project"])

    @lru_cache(maxsize=4)
    def needs_for(project: str) -> Needs:
        behind = reached([project], loaders, everything.keys())
        return everything | {other: declared.get(other, set()) for other in behind}

    return needs_for


def _first(read: set[str], needs: Needs, within: set[str]) -> Iterator[str]:
    """Those that no other of `read` leads to. On a cycle any may be the way in, so all count."""
    starts, left = [], set(within)
    for node in sorted(read):
        if node in left:
            starts.append(node)
            left -= reached([node], needs, left)
    left = set(within)
    for node in reversed(starts):  # none of them reaches a later one
        if node in left:
            led_to = reached([node], needs, left)
            left -= led_to
            users: Needs = {}
            for one in led_to if any(node in needs.get(one, ()) for one in led_to) else ():
                for need in needs.get(one, ()):
                    users.setdefault(need, set()).add(one)
            yield from read & reached([node], users, led_to)


def coverage_of(seen: Json) -> dict[str, int]:
    states = [one["state"] for one in seen.values()]
    return {state: states.count(state) for state in STATES}


def learned(survey: Json, seen: Json, *, is_partial: bool = False) -> Json:
    """What completes the survey. Which file showed an edge is in no key."""
    edges = observed_edges(survey, seen, is_partial=is_partial)
    return {
        "observed": [list(edge.pair) for edge in edges],
        "checks": coverage_of(seen),
        "unkeyed": list(map(list, edges)),
    }
