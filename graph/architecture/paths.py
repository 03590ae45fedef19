"""Offending paths. Nothing here recurses, or lists all of a graph's paths or cycles."""

from collections.abc import Iterator
from typing import TypeAlias

import networkx as nx

from stillgreen.graph.architecture.model import Ban, Capture, Violation

_END = ""  # no project has this name
Graph: TypeAlias = "nx.DiGraph[str]"


def graph_of(capture: Capture) -> Graph:
    graph: Graph = nx.DiGraph()
    graph.add_nodes_from(sorted(capture.projects))
    graph.add_edges_from(sorted(capture.dependencies))
    return graph


def banned(graph: Graph, ban: Ban) -> Iterator[list[str]]:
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


def groups_in(graph: Graph) -> list[tuple[str, ...]]:
    groups = (tuple(sorted(group)) for group in nx.strongly_connected_components(graph))
    cyclic = (one for one in groups if len(one) > 1 or graph.has_edge(one[0], one[0]))
    return sorted(cyclic, key=lambda one: (one[0].casefold(), one[0].swapcase()))


def cycle_in(graph: Graph, group: tuple[str, ...], capture: Capture) -> Violation:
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
