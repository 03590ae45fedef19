"""The project graph: the edges that are declared, and those that checks were seen to have."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from stillgreen.actions.model import Plan
from stillgreen.actions.reads import Read, reads_in
from stillgreen.actions.workspace import Workspace
from stillgreen.graph import analysis
from stillgreen.graph.config_file import load_config
from stillgreen.graph.files import Files
from stillgreen.graph.model import Project, dependencies_of, needs_by_path

EdgeKind = Literal["declared", "development", "configured", "observed"]


@dataclass(frozen=True, slots=True)
class Node:
    """A project's folder, which several ecosystems may share."""

    path: str
    name: str
    adapters: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Edge:
    """`project` depends on `dependency`. An edge of any kind may have `reads`."""

    project: str
    dependency: str
    kind: EdgeKind
    missing: bool  # it was observed, and the other edges do not imply it
    reads: tuple[Read, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Graph:
    """The projects and their edges, with the checks that the observed ones rest on."""

    projects: tuple[Node, ...]
    edges: tuple[Edge, ...]
    cycles: tuple[tuple[str, ...], ...]
    observed: tuple[str, ...]
    outdated: tuple[str, ...]  # observed, but files that they read have changed since
    unobserved: tuple[str, ...]
    ignored_reads: tuple[Read, ...]  # of files that `[impact] ignore` covers
    warnings: tuple[str, ...]
    added: tuple[Edge, ...] | None = None  # by `fix`

    @property
    def missing(self) -> tuple[Edge, ...]:
        return tuple(edge for edge in self.edges if edge.missing)


def graph_of(workspace: Workspace) -> Graph:
    plan, reads = workspace.plan, reads_in(workspace)
    kinds, needs = _declared_kinds(workspace), needs_by_path(plan.projects)
    edges = tuple(
        Edge(
            *pair,
            kind=kinds.get(pair, "observed"),
            missing=pair not in kinds and pair[1] not in dependencies_of(pair[0], needs),
            reads=tuple(sorted(reads.between.get(pair, ()), key=lambda one: not one.is_opened)),
        )
        for pair in sorted(kinds.keys() | reads.between.keys())
    )
    shown = {p.path for p in plan.projects if not p.virtual}
    shown |= {action.project for action in plan.actions if not action.is_extra}
    all_needs: dict[str, set[str]] = {}
    for edge in edges:
        shown |= {edge.project, edge.dependency}
        # A stat can sway a check, so --base needs the edge. It loads no code, so it is no cycle.
        if edge.kind != "observed" or edge.reads[0].is_opened:
            all_needs.setdefault(edge.project, set()).add(edge.dependency)
    at: dict[str, list[Project]] = {}
    for project in plan.projects:
        at.setdefault(project.path, []).append(project)
    problems = (project.problem for project in plan.projects if project.problem)
    return Graph(
        projects=tuple(
            Node(path, at[path][0].name, tuple(one.ecosystem for one in at[path]))
            for path in sorted(shown)
        ),
        edges=edges,
        cycles=tuple(sorted(set(map(tuple, analysis.cycles(all_needs).values())))),
        observed=tuple(reads.observed),
        outdated=tuple(reads.outdated),
        unobserved=tuple(reads.unobserved),
        ignored_reads=tuple(reads.ignored),
        warnings=(*plan.warnings, *problems, *workspace.warnings),
    )


def declarable(plan: Plan, missing: Iterable[Edge]) -> Iterator[Edge]:
    """Those that close no cycle through two projects' builds, which could then never run."""
    building = {one.project for one in plan.actions if one.builds and one.skip is None}
    needs: dict[str, set[str]] = {}
    for project in plan.projects:
        needs.setdefault(project.path, set()).update(set(project.needs) - set(project.dev_needs))
    for edge in missing:
        reached = dependencies_of(edge.dependency, needs)
        on_cycle = (p for p in building & reached if edge.project in dependencies_of(p, needs))
        if edge.project not in reached or len(list(on_cycle)) < 2:
            needs[edge.project].add(edge.dependency)
            yield edge


def _declared_kinds(workspace: Workspace) -> dict[tuple[str, str], EdgeKind]:
    config = load_config(Files(workspace.tree), workspace.overlay, workspace.pins)
    kinds: dict[tuple[str, str], EdgeKind] = {}
    for project in workspace.plan.projects:
        configured = config.project(project.path).depends_on
        for need in project.needs:
            if need in config.producers(project.path):
                kinds[project.path, need] = "configured"
            elif need in project.dev_needs:
                kinds.setdefault((project.path, need), "development")
            else:
                kinds[project.path, need] = "configured" if need in configured else "declared"
    return kinds
