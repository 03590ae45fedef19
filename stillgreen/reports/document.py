"""A run as JSON. A summary holds no path, command, log, message or name of a variable."""

from collections.abc import Iterable
from posixpath import relpath

from stillgreen.actions.keys import VARIABLE
from stillgreen.actions.model import Action
from stillgreen.actions.records import Evidence, Record
from stillgreen.actions.results import Result, Run
from stillgreen.actions.verdict import Tool
from stillgreen.cas.codec import Json
from stillgreen.cas.digest import digest_of_texts
from stillgreen.cas.version import VERSION
from stillgreen.reports.clock import timestamp

SCHEMA_VERSION = 1
HEADER = {"schemaVersion": SCHEMA_VERSION, "engineVersion": VERSION}
KINDS = {"test": "test", "build": "build"} | dict.fromkeys(
    ("lint", "typecheck", "quality"), "analysis"
)
DETAIL_HINT = "Pass --detailed for the projects, reasons, findings and logs."


def present(fields: Json) -> Json:
    """Optional fields are left out, not null."""
    return {name: value for name, value in fields.items() if value is not None}


def report_document(run: Run, detailed: bool) -> Json:
    document = HEADER | {
        "runId": run.id,
        "outcome": run.outcome,
        "durationMs": run.duration_ms,
        "sourceChanged": run.source_changed,
        "sourceError": bool(run.problems),
        "counts": counts_of(run),
        "checks": [(check_document if detailed else _summary)(result) for result in run.results],
        "selection": run.selection and selection_document(run.selection, detailed),
        "shard": _shard(run, detailed),
        "merged": run.merged and _merged(run.merged, detailed),
    }
    if not detailed:
        needs_a_look = run.outcome in ("failed", "incomplete") or run.warnings
        return present(document | {"hint": DETAIL_HINT if needs_a_look else None})
    details = {
        "reason": run.reason,
        "startedAt": timestamp(run.started_at),
        "commit": run.commit,
        "policyFingerprint": run.policy,
        "excluded": list(run.excluded),
        "unchecked": list(run.unchecked),
        "unselected": list(run.unselected) or None,
        "problems": list(run.problems),
        "warnings": list(run.warnings),
    }
    source = _source_fingerprint(run)
    final = None if run.source_changed else source
    return present(document | details) | {
        "sourceFingerprint": source,
        "finalSourceFingerprint": final,
    }


def shard_document(shard: Json, detailed: bool) -> Json:
    private = () if detailed else ("planned", "architecture")
    return {name: value for name, value in shard.items() if name not in private}


def _shard(run: Run, detailed: bool) -> Json | None:
    if run.shard is None:
        return None
    prerequisites = [(check_document if detailed else _summary)(r) for r in run.prerequisites]
    return shard_document(run.shard, detailed) | {"prerequisites": prerequisites}


def _merged(merged: Json, detailed: bool) -> Json:
    if detailed:
        return merged
    brief = [present({"kind": p["kind"], "shard": p.get("shard")}) for p in merged["problems"]]
    return merged | {"problems": brief}


def _source_fingerprint(run: Run) -> str:
    """Names all that the results relied on, without reading a file again."""
    sets = {digest for r in run.results if r.record for digest in r.record.fact_sets}
    return digest_of_texts(*sorted(sets))


def counts_of(run: Run) -> Json:
    cached = [r.record.duration_ms for r in run.results if r.origin == "cache" and r.record]
    return {
        "executed": sum(result.origin == "executed" for result in run.results),
        "cached": len(cached),
        "unaffected": sum(result.status == "unaffected" for result in run.results),
        "unchecked": len(run.unchecked),
        "savedMs": sum(cached),
    }


def selection_document(selection: Json, detailed: bool) -> Json:
    if detailed:
        return {name: value for name, value in selection.items() if name != "publicReason"}
    return {
        "mode": selection["mode"],
        "reason": selection["publicReason"],
        "projectCount": len(selection["selectedProjects"]),
        "changedFileCount": len(selection["changedFiles"]),
    }


def identity_of(action: Action) -> Json:
    return {
        "address": action.address,
        "adapter": action.ecosystem,
        "project": action.project,
        "task": action.task,
    }


def from_project(project: str, paths: Iterable[str]) -> list[str]:
    """A scope and a project's files are spelled from its folder. Findings start at the root."""
    if project == ".":
        return list(paths)
    start = f"{project}/"
    return [p[len(start) :] if p.startswith(start) else relpath(p, project) for p in paths]


def go_counts(action: Action) -> Json:
    policy = action.go_policy or {}
    scope, build = policy.get("goScope"), policy.get("goBuild")
    return {
        "goBuildTagCount": build and len(build["tags"]),
        "goExcludedFileCount": scope and len(scope["excludedFiles"]),
    }


def _summary(result: Result) -> Json:
    verdict = result.verdict
    return present(
        {
            "id": result.action.id,
            "status": verdict.status,
            "reasonCode": verdict.code,
            "origin": result.origin,
            "basis": result.record and result.record.basis,
            "tests": verdict.tests and verdict.tests.to_json(),
            "baseline": verdict.baseline,
            "unverifiable": verdict.unverifiable,
            "advisory": result.action.advisory or None,
            "flaky": result.flaky or None,
            "split": _split(result, detailed=False),
            "attemptCount": len(result.attempts) + 1 if result.attempts else None,
            "verification": _verification(result, detailed=False),
            **go_counts(result.action),
        }
    )


def _split(result: Result, *, detailed: bool) -> Json | None:
    if not (result.record and result.record.split):
        return None
    from stillgreen.reports.split_document import split_document

    return split_document(result, detailed)


def _verification(result: Result, *, detailed: bool) -> Json | None:
    if result.verification is None:
        return None
    claim, difference = result.verification
    told = difference if detailed else None
    return present({"claim": claim, "differs": difference is not None, "difference": told})


def check_document(result: Result) -> Json:
    if result.reported:
        return result.reported
    record, evidence = result.record, result.evidence
    document = _summary(result) | identity_of(result.action)
    document |= {
        "scope": from_project(result.action.project, (evidence or result.action).scope),
        "reason": result.verdict.reason,
        "why": list(result.why),
        "processes": [],
        "tools": [],
        "verification": _verification(result, detailed=True),
        "split": _split(result, detailed=True),
        "attempts": [check_document(earlier) for earlier in result.attempts] or None,
        "external": _external(result),
        **(result.action.go_policy or {}),
    }
    if record and evidence:
        document |= {
            "key": record.key,
            "durationMs": record.duration_ms,
            "evidence": "exit-code" if result.verdict.exit_code_only else "report",
            "reusable": result.status == "passed" and not (record.obstacles or result.flaky),
            "notReusableBecause": list(record.obstacles) or None,
            "notes": list(record.notes) or None,
            "worker": record.worker,
            "reproduce": evidence.native,
            "processes": [_process(result, record, evidence)],
            "findings": [finding.to_json() for finding in evidence.findings],
            "waivedFindings": [finding.to_json() for finding in evidence.waived] or None,
            "findingsComplete": result.verdict.findings_complete,
            "runtime": runtime_of(result, evidence),
            "details": evidence.details,
            "tools": [_tool(tool, result.action) for tool in result.verdict.tools],
            "environment": {
                "names": list(evidence.variables),
                "fingerprint": _variables_fingerprint(record),
            },
            "changedSources": list(result.changed_sources) or None,
        }
    return present(document)


def _external(result: Result) -> Json | None:
    if not (identity := result.action.external):
        return None
    tools = [
        {"name": tool.name, "version": tool.version, "source": "adapter-reported"}
        for tool in result.verdict.tools
    ]
    return identity | present({"tools": tools or None})


def runtime_of(result: Result, evidence: Evidence | None) -> Json | None:
    if result.reported:
        return result.reported.get("runtime")
    if not (evidence and evidence.runtime and result.record):
        return None
    from stillgreen.reports.runtime_document import inventory_document

    return inventory_document(evidence.runtime, result.record)


def _variables_fingerprint(record: Record) -> str:
    """Of the keyed variables. A record holds only salted digests of their values."""
    parts = sorted(record.parts.items())
    return digest_of_texts(*(part for name, part in parts if name.startswith(VARIABLE)))


def command_document(argv: tuple[str, ...], project: str) -> Json:
    return {"executable": argv[0], "args": list(argv[1:]), "cwd": project}


def _process(result: Result, record: Record, evidence: Evidence) -> Json:
    return {
        "command": command_document(evidence.argv, result.action.project),
        "exitCode": evidence.exit_code,
        "signal": evidence.signal,
        "stdout": evidence.stdout,
        "stderr": evidence.stderr,
        "durationMs": record.duration_ms,
        "timedOut": evidence.stopped == "timeout",
        "cancelled": evidence.stopped == "cancelled",
        "truncated": evidence.truncated,
    }


def _tool(tool: Tool, action: Action) -> Json:
    source = "adapter-reported" if action.external else "check-run"
    status = "identified" if tool.version else "inconclusive"
    known = {"name": tool.name, "source": source, "version": tool.version, "status": status}
    return known | present({"path": tool.path})
