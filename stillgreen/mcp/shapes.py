"""The tools' output schemas. They stand alone and use no `format`, which some clients warn of."""

from typing import Any, get_args

from stillgreen.actions import results, verdict
from stillgreen.actions.forecast import Decision
from stillgreen.api import tasks
from stillgreen.cas.codec import Json
from stillgreen.evidence import model

TEXT, COUNT, FLAG = {"type": "string"}, {"type": "integer"}, {"type": "boolean"}
COUNTS = {"type": "object", "additionalProperties": COUNT}
OPEN = {"type": "object", "additionalProperties": True}


def _record(*required: str, **fields: Json) -> Json:
    """Later releases may add fields."""
    has_list = any(field.get("type") == "array" for field in fields.values())
    schema = {"type": "object", "properties": fields | ({"omitted": COUNTS} if has_list else {})}
    return schema | {"required": list(required)} if required else schema


def _many(item: Json) -> Json:
    return {"type": "array", "items": item}


def _one_of(literal: Any) -> Json:
    return {"type": "string", "enum": list(get_args(literal))}


def _texts(names: str) -> dict[str, Json]:
    return dict.fromkeys(names.split(), TEXT)


def _answer(*required: str, **fields: Json) -> Json:
    common = {"schemaVersion": COUNT, "engineVersion": TEXT, "nextOffset": COUNT, "hint": TEXT}
    return _record(*required, **common, warnings=_many(TEXT), **fields)


_OF_CHECKS: dict[str, Json] = {
    "checkCount": COUNT,
    "reason": TEXT,
    "sourceError": FLAG,
    "problems": _many(OPEN),
    "selection": _record(**_texts("mode reason"), projectCount=COUNT, changedFileCount=COUNT),
}
_GO_COUNTS = {"goBuildTagCount": COUNT, "goExcludedFileCount": COUNT}
_RESULT = _record(
    "id",
    "status",
    **_texts("address project id reasonCode reason origin basis reproduce logTail"),
    status=_one_of(verdict.Status),
    tests=COUNTS,
    **_GO_COUNTS,
    baseline=OPEN,
    unverifiable=COUNT,
    advisory=FLAG,
    flaky=FLAG,
    split=OPEN,
    attemptCount=COUNT,
    verification=OPEN,
    changedSources=_many(TEXT),
    findings=_many(_record(**_texts("ruleId level message file"), line=COUNT, endLine=COUNT)),
)
RUN = _answer(
    "runId",
    "state",
    runId=TEXT,
    state=_one_of(tasks.State),
    progress=_record("done", done=COUNT, total=COUNT, running=_many(TEXT)),
    outcome=_one_of(results.Outcome),
    checks=_many(_RESULT),
    durationMs=COUNT,
    sourceChanged=FLAG,
    statuses=COUNTS,
    counts=COUNTS,
    **_OF_CHECKS,
)
PLAN = _answer(
    "checks",
    "checkCount",
    "projectCount",
    projectCount=COUNT,
    excludedCount=COUNT,
    adapters=_many(TEXT),
    decisions=COUNTS,
    checks=_many(
        _record(
            "id",
            "decision",
            **_texts("id kind address project reason reproduce"),
            ready=FLAG,
            decision=_one_of(Decision),
            **_GO_COUNTS,
        )
    ),
    projects=_many(_record("path", **_texts("path name adapter"), dependencies=_many(TEXT))),
    nextProjectOffset=COUNT,
    unchecked=_many(OPEN),
    **_OF_CHECKS,
)
_STANDING: dict[str, Json] = {
    "commit": TEXT,
    "states": COUNTS,
    "uncheckedCount": COUNT,
    **_OF_CHECKS,
}
_STATE: dict[str, Json] = {
    **_texts("address id"),
    "state": _one_of(model.State),
    "flaky": FLAG,
    "advisory": FLAG,
    "reasons": _many(TEXT),
    "changes": _many(_record(**_texts("kind name how"))),
    "changeCounts": COUNTS,
}
_RECORDED = _record(**_texts("runId finishedAt commit key"))
STATUS = _answer(
    "outcome",
    "checks",
    outcome=_one_of(model.Outcome),
    checks=_many(_record("id", "state", **_STATE)),
    **_STANDING,
)
_CAUSES = {"ranBecause": _many(TEXT), "result": _RECORDED, "lastPass": _RECORDED}
WHY = _answer(
    "checks",
    checks=_many(
        _record("id", "state", **_STATE, **_texts("project basis selectedBecause"), **_CAUSES)
    ),
    **_STANDING,
)
IMPACT = _answer(
    "checks",
    "checkCount",
    "unknownCount",
    **_texts("path kind"),
    checks=_many(_record("id", "use", **_texts("address id use basis"), changed=FLAG)),
    checkCount=COUNT,
    unknownCount=COUNT,
    unknown=_many(TEXT),
)
EVIDENCE = _answer(
    "runs",
    "more",
    runs=_many(
        _record(
            "runId",
            "outcome",
            **_texts("runId startedAt outcome commit"),
            statuses=COUNTS,
            checks=_many(_record("id", "status", **_texts("address id status origin"))),
        )
    ),
    more=FLAG,
)
COMPARISON = _answer(
    "outcome",
    "counts",
    **_texts("provenance outcome reason beforeFingerprint afterFingerprint"),
    counts=COUNTS,
    collections=_many(
        _record(
            "kind",
            "status",
            **_texts("kind status reason"),
            **dict.fromkeys(("beforeCount", "afterCount", "added", "removed"), COUNT),
            orderChanged=FLAG,
            changedKeys=_many(TEXT),
        )
    ),
    entries=_many(_record("kind", "change", **_texts("kind change key attributes"))),
)
_SAMPLE = _record(
    "name",
    "accepted",
    name=TEXT,
    accepted=FLAG,
    errors=_many(_record(**_texts("keyword instancePath schemaPath"))),
)
CONTRACTS = _answer(
    "outcome",
    "counts",
    **_texts("provenance outcome reason artifactFingerprint"),
    counts=COUNTS,
    contracts=_many(
        _record("id", "outcome", **_texts("id outcome reason"), samples=_many(_SAMPLE))
    ),
)
_STEP = _record(**_texts("consumer producer kind file check"), line=COUNT, outdated=FLAG)
ARCHITECTURE = _answer(
    "outcome",
    "counts",
    **_texts("provenance outcome reason artifactFingerprint policyFingerprint"),
    captureComplete=FLAG,
    counts=COUNTS,
    checks=COUNTS,
    projects=_many(_record("id", "status", **_texts("id status"))),
    dependencies=_many(_record(**_texts("consumer producer status"))),
    cycles=_many(_many(TEXT)),
    violations=_many(
        _record("rule", **_texts("rule message"), path=_many(TEXT), steps=_many(_STEP))
    ),
)
_PLACED = {**_texts("address ruleId level message file"), "line": COUNT}
FINDINGS = _answer(
    "outcome",
    "counts",
    **_texts("provenance outcome validationOutcome reason baselineFingerprint"),
    sourceVerified=FLAG,
    counts=COUNTS,
    limitExceeded=FLAG,
    unaccountedFailures=COUNT,
    entries=_many(_record("id", "status", **_texts("id status"), occurrences=COUNT, **_PLACED)),
    newFindingIds=_many(TEXT),
    newFindings=_many(_record(**_PLACED)),
)
LOG = _record(
    "text",
    "offset",
    "length",
    **_texts("runId address status text"),
    offset=COUNT,
    nextOffset=COUNT,
    length=COUNT,
    truncated=FLAG,
)
