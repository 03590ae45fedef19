"""The judgement of a workspace, in words and as a verdict."""

from collections.abc import Iterator
from itertools import islice

from stillgreen.actions.verdict import Finding, Verdict, plural
from stillgreen.cas.codec import Json
from stillgreen.graph.architecture.judge import judged
from stillgreen.graph.architecture.model import Capture, Dependency, Judgement, Policy
from stillgreen.graph.root import CONFIG

MOST_FINDINGS, MOST_NAMED = 5000, 5


def judgement_of(data: Json) -> Judgement:
    """`data` is a survey, with what was learned from the checks."""
    projects = dict.fromkeys(data["projects"], True) | dict.fromkeys(data["broken"], False)
    edges = {
        edge.pair: edge
        for edge in (Dependency(*row) for row in (*data["unkeyed"], *data["declared"]))
        if edge.consumer in projects and edge.producer in projects
        if data["development"] or edge.kind != "development"
    }
    capture = Capture(
        projects=projects, dependencies=dict(sorted(edges.items())), is_complete=not data["broken"]
    )
    return judged(capture, Policy.from_json(data["policy"]))


def cause_of(edge: Dependency) -> str:
    """Why the edge exists. It is shown beside the edge's file and line."""
    if edge.kind == "observed":
        since = " Its files have changed since; run it again." if edge.outdated else ""
        return f"Nothing declares it, but {edge.check} read this file.{since}"
    return {
        "supplied": "",
        "declared": "It is declared here.",
        "development": "It is declared here, for development.",
        "configured": "`depends-on` declares it." if edge.file == CONFIG else "It is listed here.",
    }[edge.kind]


def reason_of(found: Judgement) -> str:
    if found.violations:
        return f"{plural(found.violation_count, 'violation')} of the architecture policy."
    if found.outcome == "passed":
        edges, projects = plural(len(found.dependencies), "edge"), len(found.projects)
        return f"No violation in {edges} among {plural(projects, 'project')}."
    if not found.projects:
        return "There is no project to judge."
    return "No violation was found, but the graph or the policy is not whole."


def gaps_of(found: Judgement) -> Iterator[str]:
    for status, gap in (
        ("unconfigured", "In no layer: {}. Add each to one."),
        ("missing", "In the policy, but not in the graph: {}."),
        ("incomplete", "With edges that are not all known: {}."),
    ):
        if names := [name for name, own in found.projects.items() if own == status]:
            more = f" and {len(names) - MOST_NAMED:,} more" if names[MOST_NAMED:] else ""
            yield gap.format(", ".join(names[:MOST_NAMED]) + more)


def basis_of(checks: dict[str, int]) -> str:
    """How far undeclared edges could show."""
    if not (total := sum(checks.values())):
        return "Only declared edges were judged."
    rest = [f"{checks[state]:,} {state}" for state in ("outdated", "unobserved") if checks[state]]
    seen = f"The reads of {checks['observed']:,} of {plural(total, 'check')} were seen"
    return f"{seen} ({', '.join(rest)}); the rest may hide an edge." if rest else f"{seen}."


def counts_of(found: Judgement) -> dict[str, int]:
    verified = sum(status == "verified" for status in found.projects.values())
    edges = list(found.dependencies.values())
    return {
        "projects": len(found.projects),
        "verifiedProjects": verified,
        "unverifiedProjects": len(found.projects) - verified,
        "dependencies": len(edges),
        **{status: edges.count(status) for status in ("allowed", "forbidden", "unverified")},
        "cycles": len(found.cycles),
    }


def check(root: str, data: Json) -> Verdict:
    """See actions.checks.own. It reads no file: its key says everything."""
    found = judgement_of(data)
    findings = tuple(islice(_findings(found), MOST_FINDINGS))
    verdict = Verdict(
        status="passed",
        reason=" ".join([reason_of(found), *gaps_of(found), basis_of(data["checks"])]),
        findings=findings,
        findings_complete=len(findings) < MOST_FINDINGS
        and len(found.violations) == found.violation_count
        and set(found.projects.values()) == {"verified"},
        details=counts_of(found) | {"reaches": found.reaches, "checks": data["checks"]},
    )
    if found.outcome == "incomplete":
        return verdict.instead("inconclusive", "architecture-incomplete", verdict.reason)
    return verdict.instead("failed", "findings", verdict.reason) if found.violations else verdict


def _findings(found: Judgement) -> Iterator[Finding]:
    """One error for each violation; a longer path is followed by a note for each of its edges."""
    for one in found.violations:
        first, said = one.steps[0], f"{' -> '.join(one.path)}: {one.message}"
        if len(one.steps) == 1:
            yield Finding(one.rule, f"{said} {cause_of(first)}", first.file, first.line)
            continue
        yield Finding(one.rule, said, first.file, first.line)
        for step in one.steps:
            note = f"{step.consumer} -> {step.producer}: {cause_of(step)}"
            yield Finding(one.rule, note, step.file, step.line, "note")
