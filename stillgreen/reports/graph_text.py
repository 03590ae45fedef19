"""The project graph as text."""

from stillgreen.actions.edges import Edge, Graph
from stillgreen.actions.reads import Read
from stillgreen.actions.verdict import plural
from stillgreen.reports.page import Page, Span, column


def write_graph(page: Page, graph: Graph) -> None:
    edges: dict[str, list[Edge]] = {}
    for edge in graph.edges:
        edges.setdefault(edge.project, []).append(edge)
    for node in graph.projects:
        page.line((node.path, "bold"), (f"  {node.name} ({', '.join(node.adapters)})", "dim"))
        own = edges.get(node.path, [])
        for edge, name in zip(own, column([edge.dependency for edge in own]), strict=True):
            label: Span = ("observed, not declared", "red") if edge.missing else (edge.kind, "dim")
            page.line("  -> ", name, label)
            for read in edge.reads if page.detailed else ():
                page.line("       ", (_told(read), "dim"))
    write_findings(page, graph)


def write_findings(page: Page, graph: Graph) -> None:
    page.section("Cycles", [[" -> ".join(cycle)] for cycle in graph.cycles], "yellow")
    page.section(
        "Read, though [impact] ignore covers it, so --base misses a change to it",
        [[_told(read)] for read in graph.ignored_reads],
        "yellow",
    )
    page.section("Not observed, so edges are unknown", [[a] for a in graph.unobserved], "yellow")
    page.section("Observed before their files changed", [[a] for a in graph.outdated], "yellow")
    page.section("Added to stillgreen.toml", list(map(_row, graph.added or ())), "green")
    page.section("Observed, and not declared", list(map(_row, graph.missing)), "red")
    page.gap()
    size = f"{plural(len(graph.projects), 'project')} and {plural(len(graph.edges), 'edge')}. "
    page.line((size, "bold"), conclusion(graph))


def conclusion(graph: Graph) -> str:
    if graph.missing and graph.added is not None:
        return f"{plural(len(graph.missing), 'edge')} still missing."
    if graph.missing:
        return f"{plural(len(graph.missing), 'edge')} missing: run `stillgreen graph --fix`."
    if not graph.observed:
        return "No check has an observed record here, so none was compared. Run `stillgreen run`."
    known = f"No edge is missing for the {plural(len(graph.observed), 'observed check')}."
    if unsure := len(graph.unobserved) + len(graph.outdated):
        return f"{known} Unproven for the files as they are: {plural(unsure, 'check')}."
    return known


def _row(edge: Edge) -> list[Span]:
    return [f"{edge.project} -> {edge.dependency}  ", (_told(edge.reads[0]), "dim")]


def _told(read: Read) -> str:
    first, *more = read.files
    verb = "read" if read.is_opened else "only looked up (stat)"
    return f"{read.check} {verb} {first}" + (f" and {len(more):,} more" if more else "")
