"""Hold a graph to a policy. Nothing here recurses, or lists all of a graph's paths or cycles."""

from collections.abc import Iterator
from typing import TypeAlias

import networkx as nx

from stillgreen.graph.architecture.model import (
    Ban,
    Capture,
    EdgeStatus,
    Judgement,
    Pair,
    Policy,
    ProjectStatus,
    Violation,
)

MOST_CHAINS = 100
_END = ""  # no project has this name
Graph: TypeAlias = "nx.DiGraph[str]"


def judged(capture: Capture, policy: Policy) -> Judgement:
    graph: Graph = nx.DiGraph()
    graph.add_nodes_from(sorted(capture.projects))
    graph.add_edges_from(sorted(capture.dependencies))
    broken = dict(_across_layers(capture, policy))
    chains: dict[Pair, Violation | None] = {}
    for ban in policy.bans:
        message = f"It is forbidden: {ban.reason}" if ban.reason else "A `forbid` rule bans it."
        for path in _banned(graph, ban):
            if len(path) == 2:
                broken[path[0], path[1]] = Violation("forbidden", message, capture.along(path))
            elif len(chains) < MOST_CHAINS:
                chains[path[0], path[-1]] = Violation("forbidden", message, capture.along(path))
            else:
                chains.setdefault((path[0], path[-1]))
    groups = _groups(graph) if policy.acyclic else []
    cycles = (_cycle(graph, group, capture) for group in groups)
    return Judgement(
        projects=dict(_projects(capture, policy)),
        dependencies={
            pair: "forbidden" if pair in broken else _unbroken(pair, policy)
            for pair in capture.dependencies
        },
        cycles=tuple(groups),
        reaches=len(chains),
        violations=(
            *map(broken.__getitem__, sorted(broken)),
            *filter(None, chains.values()),
            *cycles,
        ),
        is_capture_complete=capture.is_complete,
    )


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


def _banned(graph: Graph, ban: Ban) -> Iterator[list[str]]:
    """Each direct edge; else a shortest chain, unless another consumer's is the end of it."""
    consumers, producers = set(ban.consumers), set(ban.producers)
    toward = _next_steps(graph, ban.producers) if ban.transitive else {}
    nearness = {node: rank for rank, node in enumerate(toward)}
    for start in ban.consumers:
        if direct := [end for end in graph[start] if end in producers]:
            yield from ([start, end] for end in direct)
        elif onward := [step for step in graph[start] if step in toward]:
            path = _followed([start, min(onward, key=nearness.__getitem__)], toward)
            if path[-1] == start:  # a cycle led back to it, and may hide a way to another
                others = _next_steps(graph, tuple(one for one in ban.producers if one != start))
                path = _followed([start], others) if start in others else []
            if path and consumers.isdisjoint(path[1:-1]):
                yield path


def _next_steps(graph: Graph, ends: tuple[str, ...]) -> dict[str, str]:
    """For all that reach one of `ends`, nearest first, the next step there."""
    graph.add_node(_END)
    graph.add_edges_from((end, _END) for end in ends)
    steps = {node: after for after, node in nx.bfs_edges(graph, _END, reverse=True)}
    graph.remove_node(_END)
    return steps


def _followed(path: list[str], toward: dict[str, str]) -> list[str]:
    while (step := toward[path[-1]]) != _END:
        path.append(step)
    return path


def _groups(graph: Graph) -> list[tuple[str, ...]]:
    groups = (tuple(sorted(group)) for group in nx.strongly_connected_components(graph))
    cyclic = (one for one in groups if len(one) > 1 or graph.has_edge(one[0], one[0]))
    return sorted(cyclic, key=lambda one: (one[0].casefold(), one[0].swapcase()))


def _cycle(graph: Graph, group: tuple[str, ...], capture: Capture) -> Violation:
    """A shortest cycle through the edge that is likeliest to be the mistake."""
    members = set(group)
    inner = [(node, end) for node in group for end in graph[node] if end in members]
    suspicion = {"observed": 0, "development": 1}
    first, second = min(inner, key=lambda pair: suspicion.get(capture.dependencies[pair].kind, 2))
    path = [first, *nx.shortest_path(nx.DiGraph(inner), second, first)]
    message = "It is a cycle."
    if len(group) >= len(path):
        message = f"It is one of the cycles among {len(group):,} projects."
    return Violation("cycle", message, capture.along(path))
