"""A graph's judgement, as JSON and as text. A summary names no project and no layer."""

from typing import NamedTuple

from stillgreen.actions.architecture.answer import basis_of, cause_of, counts_of, gaps_of, reason_of
from stillgreen.cas.codec import Json
from stillgreen.graph.architecture.model import Dependency, Judgement, Violation
from stillgreen.reports.document import HEADER, present
from stillgreen.reports.page import Page, Span
from stillgreen.reports.run_text import OUTCOME_STYLES

MOST_SHOWN = 20


class Answer(NamedTuple):
    judgement: Judgement
    graph_fingerprint: str
    policy_fingerprint: str
    checks: dict[str, int] | None = None  # by their state; only for the workspace's own graph
    warnings: tuple[str, ...] = ()


def architecture_document(answer: Answer, detailed: bool) -> Json:
    found, checks = answer.judgement, answer.checks
    summary = HEADER | {
        "provenance": "imported-dependency-graph" if checks is None else "workspace-graph",
        "outcome": found.outcome,
        "reason": reason_of(found) + ("" if checks is None else f" {basis_of(checks)}"),
        "artifactFingerprint": answer.graph_fingerprint,
        "policyFingerprint": answer.policy_fingerprint,
        "captureComplete": found.is_capture_complete,
        "counts": counts_of(found) | ({} if checks is None else {"reaches": found.reaches}),
        "checks": checks,
    }
    if not detailed:
        return present(summary)
    details = {
        "projects": [{"id": name, "status": status} for name, status in found.projects.items()],
        "dependencies": [
            {"consumer": consumer, "producer": producer, "status": status}
            for (consumer, producer), status in found.dependencies.items()
        ],
        "cycles": list(map(list, found.cycles)),
        "violations": list(map(violation_document, found.violations)) or None,
    }
    return present(summary | details)


def violation_document(one: Violation) -> Json:
    steps = [present(step._asdict() | {"outdated": step.outdated or None}) for step in one.steps]
    return {"rule": one.rule, "message": one.message, "path": list(one.path), "steps": steps}


def write_architecture(page: Page, answer: Answer) -> None:
    found = answer.judgement
    shown = found.violations if page.detailed else found.violations[:MOST_SHOWN]
    for one in shown:
        page.gap()
        page.line((" -> ".join(one.path), "red"))
        page.prose(one.message)
        is_alone = len(one.steps) == 1
        rows = [_row(step, is_alone) for step in one.steps if step.kind != "supplied"]
        page.listing(rows, MOST_SHOWN)
    page.gap()
    if more := len(found.violations) - len(shown):
        page.line((f"and {more:,} more; --detailed shows them", "dim"))
    for gap in gaps_of(found):
        page.line((gap, "yellow"))
    page.line((f"{found.outcome.capitalize()}: ", OUTCOME_STYLES[found.outcome]), reason_of(found))
    if answer.checks is not None:
        page.line((basis_of(answer.checks), "dim"))


def _row(step: Dependency, is_alone: bool) -> list[Span]:
    place = f"{step.file}:{step.line}" if step.line else step.file
    edge = "" if is_alone else f"{step.consumer} -> {step.producer}: "
    return [(f"{place}: " if place else "", "cyan"), edge, cause_of(step)]
