"""Look for whatever would keep a run from passing, without running anything of the project's."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from stillgreen.actions.checks.adapter import adapter_names, load_adapter
from stillgreen.actions.model import PLAIN, Action, Plan
from stillgreen.actions.session import Session
from stillgreen.cas.errors import InputError
from stillgreen.graph.locks import outdated_installs
from stillgreen.graph.model import Project
from stillgreen.graph.root import CHECKTRAIL, CONFIG
from stillgreen.onboarding import machine, programs
from stillgreen.onboarding.issues import Area, Issue
from stillgreen.reports.plan_document import shown_projects

_CODES = {
    "missing-tool": "missing-executable",
    "missing-environment": "missing-environment",
    "variable-not-granted": "variable-not-granted",
    "variable-not-set": "variable-not-set",
}
_AREAS = {"missing-environment": "Environments", "no-environment": "Environments"}


def diagnose(session: Session, trust: Area) -> list[Area]:
    workspace = session.workspace
    observing = machine.observing(session.request.observe, workspace.environ)  # before any thread
    try:
        own = _of_plan(session, workspace.plan)
    except InputError as error:
        issue = Issue(code="configuration-error", message=str(error))
        own = [Area("Configuration", "", (issue,))]
    return [*own, machine.history(workspace.root), machine.cache(workspace), trust, observing]


def _of_plan(session: Session, plan: Plan) -> list[Area]:
    files = session.workspace.sources.files
    outdated = list(outdated_installs(files, plan.projects))
    found: dict[str, list[Issue]] = {name: [] for name in ("Tools", "Environments", "Variables")}
    actions = [action for action in plan.actions if action.skip is None]
    for action in actions:
        for issue in _of_action(session, action):
            area = "Variables" if issue.code.startswith("variable") else _AREAS.get(issue.code)
            found[area or "Tools"].append(issue)
    found["Environments"] += [Issue(code="outdated-install", message=one) for one in outdated]
    for name in session.environment.unset_grants() if plan.is_listed else ():
        message = f"--allow-env {name}: it is not set. Set it, or leave the flag out."
        found["Variables"].append(Issue(code="variable-not-set", message=message))
    configuration = [
        Issue(code="broken-manifest", message=str(p.problem), adapter=p.ecosystem, project=p.path)
        for p in plan.problems
    ]
    configuration += [
        Issue(code="discovery-warning", message=warning, blocks=False)
        for warning in plan.warnings
        if warning not in outdated
    ]
    present = [name for name in (CONFIG, CHECKTRAIL) if files.is_file(name)]
    asks = any(a.env or a.optional_env or a.pass_env for a in actions)
    count = len({action.project for action in actions})
    covered = (
        f"{len(actions)} check{'s' * (len(actions) != 1)} in {count} project{'s' * (count != 1)}"
    )
    return [
        Area(
            "Configuration", " and ".join(present) or "none, and none is needed", (*configuration,)
        ),
        Area("Projects", covered, (*_coverage(plan),), len(shown_projects(plan)), len(actions)),
        Area("Tools", "none is missing", (*found["Tools"], *_unverified(actions))),
        Area("Environments", "none is missing or outdated", (*found["Environments"],)),
        Area(
            "Variables", "none is missing" if asks else "none is asked for", (*found["Variables"],)
        ),
    ]


def _about(action: Action) -> Callable[[str, str, bool], Issue]:
    return lambda code, message, blocks: Issue(
        code=code,
        message=message,
        blocks=blocks and not action.advisory,
        adapter=action.ecosystem,
        project=action.project,
        check=action.id,
    )


def _of_action(session: Session, action: Action) -> Iterator[Issue]:
    issue, workspace = _about(action), session.workspace
    # A missing tool hides a missing variable from a run, and must not here.
    for verdict in (action.blocked, session.obstacle(replace(action, blocked=None))):
        if verdict:
            yield issue(_CODES.get(verdict.code or "", "unavailable-check"), verdict.reason, True)
    if not action.blocked:
        yield from (issue(*one) for one in programs.lacks(action, workspace.sources.files))
    if withheld := session.environment.asked_in_vain(action):
        names = ", ".join(withheld)
        message = f"{names}: set and asked for, but not granted. Run `stillgreen trust`."
        yield issue("variable-withheld", message, False)


def _coverage(plan: Plan) -> Iterator[Issue]:
    def about(project: Project, code: str, message: str, blocks: bool = True) -> Issue:
        place = project.path
        return Issue(
            code=code, message=message, blocks=blocks, adapter=project.ecosystem, project=place
        )

    step = "`stillgreen adapters` says what switches each on."
    if not any(action.skip is None for action in plan.actions):
        yield Issue(code="empty-plan", message=f"There is no check to run. {step}")
    for project in plan.unselected:
        message = f"{CHECKTRAIL} lists none of its checks, so no run covers it. List one."
        yield about(project, "unselected-project", message)
    for project in plan.unchecked:
        # A package of shared settings has nothing to check. Code that we cannot check is a gap.
        if project.ecosystem != PLAIN and adapter_names(project.ecosystem):
            yield about(project, "unchecked-project", f"No check was found. {step}", False)
        else:
            message = f"No adapter can check it. Give it a custom action in {CONFIG}."
            yield about(project, "unchecked-project", message, project.ecosystem != PLAIN)


def _unverified(actions: list[Action]) -> Iterator[Issue]:
    reasons = {
        kind.id: kind.unverified
        for ecosystem in {action.ecosystem for action in actions} - {PLAIN}
        for name in adapter_names(ecosystem)
        for kind in load_adapter(name).CHECKS
    }
    for action in actions:
        if reason := reasons.get(action.id):
            message = (
                f"Its adapter is unverified: {reason.rstrip('.')}. "
                "Compare a first result with the tool's own."
            )
            yield _about(action)("unverified-check", message, False)
