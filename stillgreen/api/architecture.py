"""Hold a dependency graph to an architecture policy. Nothing of the project's is executed."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from stillgreen.actions.architecture.answer import judgement_of
from stillgreen.actions.results import EXIT_CODES
from stillgreen.api.opening import Place, open_workspace
from stillgreen.cas.codec import Json
from stillgreen.cas.errors import InputError
from stillgreen.graph.architecture import documents
from stillgreen.graph.architecture.judge import judged
from stillgreen.graph.architecture.model import Policy
from stillgreen.graph.checktrail.hashing import sha256_of
from stillgreen.graph.checktrail.strict_json import shown
from stillgreen.graph.input_file import read_json
from stillgreen.graph.root import CONFIG, checked_root
from stillgreen.reports.architecture import Answer, architecture_document

if TYPE_CHECKING:
    from stillgreen.actions.session import Session


class ArchitectureReport:
    """Each of `violations` has `rule`, `message`, `path`, and `steps` that say why it exists."""

    def __init__(self, answer: Answer) -> None:
        self._answer = answer
        self.outcome: str = answer.judgement.outcome
        self.exit_code: int = EXIT_CODES[answer.judgement.outcome]
        self.violations = answer.judgement.violations
        self.warnings = answer.warnings

    def to_json(self, *, detailed: bool = False) -> dict[str, Any]:
        """As schemas/check-architecture.schema.json describes it."""
        return architecture_document(self._answer, detailed)

    def __repr__(self) -> str:
        return f"<ArchitectureReport {self.outcome}>"


def check_architecture(
    root: Place = None,
    *,
    input: Place = None,
    policy: Place = None,
    policy_overlay: Place = None,
    adapters: Sequence[str] = (),
    cache_dir: Place = None,
    env: Mapping[str, str] | None = None,
) -> ArchitectureReport:
    """Both files are relative to the root, and inside it.

    Without `input` the graph is the workspace's own, as declared and as its checks last showed
    it. Without `policy` the rules are those of `[architecture]` in stillgreen.toml.
    """
    file = None if policy is None else os.fspath(policy)
    if input is not None:
        if file is None:
            raise InputError("--input needs --policy. Name an `architecture-policy` file.")
        top = checked_root(None if root is None else os.fspath(root))
        return ArchitectureReport(of_supplied(top, os.fspath(input), file))
    from stillgreen.actions.session import Session
    from stillgreen.api.asking import request_of

    workspace = open_workspace(root, cache_dir, env, policy_overlay, adapters)
    with Session(workspace, request_of(workspace)) as session:
        return ArchitectureReport(of_workspace(session, file))


def of_supplied(root: str, graph: str, policy: str, label: str = "--{}") -> Answer:
    """`label` spells an argument's name in errors."""
    document = read_json(root, graph, label.format("input"), documents.GRAPH)
    capture = documents.capture_from(document, f"{label.format('input')}: {shown(graph)}")
    rules, _, digest = _read_policy(root, policy, label)
    return Answer(judged(capture, rules), sha256_of(document), digest)


def of_workspace(session: "Session", policy: str | None, label: str = "--{}") -> Answer:
    from stillgreen.actions.architecture.inference import learned
    from stillgreen.actions.architecture.seen import seen_in
    from stillgreen.graph.architecture.survey import surveyed
    from stillgreen.graph.config_file import load_config
    from stillgreen.graph.files import Files
    from stillgreen.graph.settings.architecture import TABLE, Settings

    workspace = session.workspace
    given = None if policy is None else _read_policy(workspace.root, policy, label)
    plan, files = workspace.plan, Files(workspace.tree)
    config = load_config(files, workspace.overlay, workspace.pins)
    settings: Settings | None = config.section(TABLE)
    if settings is None and given is None:
        raise InputError(
            f"There is no policy. Add `[{TABLE}]` to {CONFIG}, or name an `architecture-policy` "
            f"file with {label.format('policy')}."
        )
    if given and settings:  # how to read the graph still holds, but no rule does
        settings = replace(settings, forbid=())
    survey = surveyed(plan.projects, config, files, settings or Settings(), given and given[:2])
    data = survey | learned(survey, seen_in(session, survey))
    found = judgement_of(data)
    graph: Json = {"projects": data["projects"], "dependencies": list(found.dependencies)}
    problems = (project.problem for project in plan.problems if project.problem)
    return Answer(
        found,
        sha256_of(graph),
        given[2] if given else sha256_of(data["policy"]),
        data["checks"],
        (*plan.warnings, *problems, *workspace.warnings),
    )


def _read_policy(root: str, name: str, label: str) -> tuple[Policy, str, str]:
    """With what errors call it, and its fingerprint."""
    document = read_json(root, name, label.format("policy"), documents.POLICY)
    subject = f"{label.format('policy')}: {shown(name)}"
    return documents.policy_from(document, subject), subject, sha256_of(document)
