"""Hold a graph to a policy."""

from collections.abc import Iterator

from stillgreen.graph.analysis import has_cycle
from stillgreen.graph.architecture.model import (
    Capture,
    EdgeStatus,
    Judgement,
    Pair,
    Policy,
    ProjectStatus,
    Violation,
)

MOST_CHAINS = 100


def judged(capture: Capture, policy: Policy) -> Judgement:
    broken = dict(_across_layers(capture, policy))
    chains: dict[Pair, Violation | None] = {}
    for path, message in _banned(capture, policy):
        ends = path[0], path[-1]
        if len(path) == 2:
            broken[ends] = Violation("forbidden", message, capture.along(path))
        elif len(chains) < MOST_CHAINS:
            chains[ends] = Violation("forbidden", message, capture.along(path))
        else:
            chains.setdefault(ends)
    cycles = _cycles(capture) if policy.acyclic else {}
    direct = (broken[pair] for pair in sorted(broken))
    return Judgement(
        projects=dict(_projects(capture, policy)),
        dependencies={
            pair: "forbidden" if pair in broken else _unbroken(pair, policy)
            for pair in capture.dependencies
        },
        cycles=tuple(cycles),
        reaches=len(chains),
        violations=(*direct, *filter(None, chains.values()), *cycles.values()),
        is_capture_complete=capture.is_complete,
    )


def _banned(capture: Capture, policy: Policy) -> Iterator[tuple[list[str], str]]:
    if not policy.bans:
        return
    from stillgreen.graph.architecture import paths

    graph = paths.graph_of(capture)
    for ban in policy.bans:
        message = f"It is forbidden: {ban.reason}" if ban.reason else "A `forbid` rule bans it."
        yield from ((path, message) for path in paths.banned(graph, ban))


def _cycles(capture: Capture) -> dict[tuple[str, ...], Violation]:
    """By group. Most graphs have none, and are spared the import of networkx."""
    needs: dict[str, list[str]] = {name: [] for name in capture.projects}
    for consumer, producer in capture.dependencies:
        needs[consumer].append(producer)
    if not has_cycle(needs):
        return {}
    from stillgreen.graph.architecture import paths

    graph = paths.graph_of(capture)
    return {group: paths.cycle_in(graph, group, capture) for group in paths.groups_in(graph)}


def _projects(capture: Capture, policy: Policy) -> Iterator[tuple[str, ProjectStatus]]:
    for name in sorted({*capture.projects, *(policy.layers or ())}):
        if name not in capture.projects:
            yield name, "missing"
        elif policy.layers is not None and name not in policy.layers:
            yield name, "unconfigured"
        else:
            yield name, "verified" if capture.projects[name] else "incomplete"


def _unbroken(pair: Pair, policy: Policy) -> EdgeStatus:
    is_placed = policy.layers is None or all(end in policy.layers for end in pair)
    return "allowed" if is_placed else "unverified"


def _across_layers(capture: Capture, policy: Policy) -> Iterator[tuple[Pair, Violation]]:
    layers = policy.layers or {}
    for pair, edge in capture.dependencies.items():
        user, used = map(layers.get, pair)
        if user and used and (user, used) not in policy.allowed:
            what = "itself" if user == used else f"`{used}`"
            yield pair, Violation("layer", f"Layer `{user}` may not use {what}.", (edge,))
