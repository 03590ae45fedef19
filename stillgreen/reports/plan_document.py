"""A plan as JSON. A summary holds no path, command or name of a variable."""

from stillgreen.actions.agenda import project_entry, unselected_entries
from stillgreen.actions.forecast import Forecast, Outlook
from stillgreen.actions.model import Plan
from stillgreen.cas.codec import Json
from stillgreen.cas.places import join
from stillgreen.graph.checktrail import check_ids
from stillgreen.graph.model import Project
from stillgreen.reports.document import (
    DETAIL_HINT,
    HEADER,
    KINDS,
    command_document,
    from_project,
    go_counts,
    identity_of,
    present,
    selection_document,
    shard_document,
)


def shown_projects(plan: Plan) -> list[Project]:
    """A root that only declares members is no project, unless a check runs there."""
    checked = {action.project for action in plan.actions}
    return [p for p in plan.projects if not p.virtual or p.path in checked]


def plan_document(outlook: Outlook, detailed: bool) -> Json:
    plan, agenda = outlook.plan, outlook.agenda
    projects = shown_projects(plan)
    document = HEADER | {
        "projectCount": len(projects),
        "adapters": sorted({project.ecosystem for project in projects}),
        "excludedCount": len(plan.excluded),
        "sourceError": bool(agenda.problems),
        "checks": [_check(forecast, detailed) for forecast in outlook.forecasts],
        "selection": agenda.selection and selection_document(agenda.selection, detailed),
        "shard": agenda.share and shard_document(agenda.share.to_json(), detailed),
    }
    if not detailed:
        return present(document | {"hint": DETAIL_HINT if agenda.gap or outlook.warnings else None})
    files = outlook.files()
    details = {
        "reason": agenda.gap,
        "sourceFingerprint": outlook.fingerprint(),
        "policyFingerprint": plan.policy,
        "workspace": plan.workspace,
        "projects": [_project(p, files[p.path, p.ecosystem]) for p in projects],
        "excluded": list(plan.excluded),
        "unchecked": [project_entry(project) for project in agenda.unchecked],
        "unselected": list(unselected_entries(plan)) or None,
        "problems": [project_entry(project) for project in agenda.problems],
        "warnings": list(outlook.warnings),
    }
    return present(document | details)


def _project(project: Project, files: list[str]) -> Json:
    return {
        "path": project.path,
        "name": project.name,
        "adapter": project.ecosystem,
        "markers": [join(project.path, name) for name in project.markers],
        "dependencies": list(project.needs),
        "files": from_project(project.path, files),
    }


def check_summary(forecast: Forecast) -> Json:
    action = forecast.action
    kind = action.data["kind"] if action.external else check_ids.KINDS.get(action.id)
    return {
        "id": action.id,
        "kind": kind or KINDS[action.task],
        "ready": forecast.decision != "unavailable",
        "decision": forecast.decision,
        **present(go_counts(action)),
    }


def _check(forecast: Forecast, detailed: bool) -> Json:
    action, summary = forecast.action, check_summary(forecast)
    if not detailed:
        return summary
    argv, asked = action.command.argv, {*action.env, *action.optional_env, *action.pass_env}
    details = {
        "scope": from_project(action.project, action.scope),
        "parser": action.id,
        "strict": action.strict or None,
        "needs": list(action.needs),
        "commands": [command_document(argv, action.project)] if argv else [],
        "reproduce": action.command.native or None,
        "reason": " ".join(forecast.reasons),
        "unavailableReason": None if summary["ready"] else " ".join(forecast.reasons),
        "environment": sorted(asked) or None,
        "advisory": action.advisory or None,
        "external": action.external,
        **(action.go_policy or {}),
    }
    return present(summary | identity_of(action) | details)
