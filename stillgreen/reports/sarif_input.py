"""A detailed report that someone hands us for export: ours, or Checktrail's.

Only the fields that SARIF and baselines need are asked for, which both have.
"""

from jsonschema import Draft202012Validator  # type: ignore[import-untyped]

from stillgreen.actions.results import EXIT_CODES
from stillgreen.cas import codec
from stillgreen.cas.codec import Json
from stillgreen.cas.errors import InputError
from stillgreen.reports.portable import inside
from stillgreen.reports.sarif import checks_of, counts, is_setback

_TEXT, _FLAG, _COUNT = {"type": "string"}, {"type": "boolean"}, {"type": "integer", "minimum": 0}
_STATUSES = ["passed", "failed", "inconclusive", "unavailable", "error", "skipped", "unaffected"]


def _object(required: Json, optional: Json | None = None) -> Json:
    return {"type": "object", "required": list(required), "properties": required | (optional or {})}


def _list(item: Json) -> Json:
    return {"type": "array", "items": item}


_FINDINGS = ("findings", "waivedFindings")
_FINDING = _object(
    {"ruleId": _TEXT, "level": {"enum": ["error", "warning", "note"]}, "message": _TEXT},
    {"file": _TEXT, "line": {"type": "integer", "minimum": 1, "maximum": 2**31 - 1}},
)
_CHECK = _object(
    {"id": _TEXT, "project": _TEXT, "status": {"enum": _STATUSES}, "reason": _TEXT},
    dict.fromkeys(("reasonCode", "origin", "basis"), _TEXT)
    | dict.fromkeys(("advisory", "flaky", "findingsComplete"), _FLAG)
    | {"tests": _object(dict.fromkeys(("total", "passed", "failed", "skipped"), _COUNT))}
    | dict.fromkeys(_FINDINGS, _list(_FINDING))
    | {"task": _TEXT, "tools": _list(_object({"status": _TEXT}))}
    | {"baseline": _object({"nativeStatus": {"enum": ["passed", "failed"]}})},
)
_REPORT = _object(
    {
        "schemaVersion": {"const": 1},
        "engineVersion": _TEXT,
        "runId": _TEXT,
        "outcome": {"enum": list(EXIT_CODES)},
        "sourceChanged": _FLAG,
        "sourceFingerprint": _TEXT,
        "finalSourceFingerprint": {"type": ["string", "null"]},
        "checks": _list(_CHECK),
    },
    {
        "reason": _TEXT,
        "policyFingerprint": _TEXT,
        "sourceError": _FLAG,
        "shard": _object({"prerequisites": _list(_CHECK)}),
        "merged": _object({"problems": {"type": "array"}}),
    },
)


class _FaultError(Exception):
    def __init__(self, field: str, cause: str) -> None:
        super().__init__(f"{f'`{field}`' if field else 'it'} {cause}")


def read_report(name: str, data: bytes) -> Json:
    """Raises InputError, which names the field."""
    try:
        try:
            report: Json = codec.loads(data)
        except ValueError as error:
            raise _FaultError("", f"is cut off, or not JSON ({error})") from error
        _check_form(report)
        _check_checks(report["checks"], "checks")
        _check_checks(report.get("shard", {}).get("prerequisites", []), "shard.prerequisites")
        _check_outcome(report)
    except _FaultError as error:
        step = "Give the JSON of `stillgreen run --detailed` as it was printed."
        raise InputError(f"{name}: {error}. {step}") from error
    return report


def _check_form(report: object) -> None:
    error = next(Draft202012Validator(_REPORT).iter_errors(report), None)
    if error is None:
        return
    field, rule, wanted = error.json_path.removeprefix("$"), error.validator, error.validator_value
    cause = f"does not fit ({rule}: {codec.dumps(wanted).decode()})"
    if rule == "required":
        field += "." + next(name for name in wanted if name not in error.instance)
        cause = "is missing"
    raise _FaultError(field.removeprefix("."), cause)


def _check_checks(checks: list[Json], name: str) -> None:
    seen = set()
    for index, check in enumerate(checks):
        field, tests = f"{name}[{index}]", check.get("tests")
        if (address := (check["project"], check["id"])) in seen:
            raise _FaultError(field, "repeats an earlier check")
        seen.add(address)
        if tests and tests["total"] != tests["passed"] + tests["failed"] + tests["skipped"]:
            raise _FaultError(f"{field}.tests.total", "is not the sum of the other counts")
        if tests and check["status"] == "passed" and (tests["failed"] or not tests["passed"]):
            raise _FaultError(f"{field}.status", "is `passed`, which its `tests` contradict")
        paths = {"project": check["project"]} | {
            f"{kind}[{number}].file": finding["file"]
            for kind in _FINDINGS
            for number, finding in enumerate(check.get(kind, ()))
            if finding.get("file")
        }
        for part, path in paths.items():
            if inside(path) is None:
                raise _FaultError(f"{field}.{part}", "leads out of the root")


def _check_outcome(report: Json) -> None:
    checks, outcome = checks_of(report), report["outcome"]
    statuses = {check["status"] for check in checks if counts(check)}
    final, has_moved = report["finalSourceFingerprint"], report["sourceChanged"]
    is_unread = report.get("sourceError")
    if final != report["sourceFingerprint"] and not (has_moved or (is_unread and final is None)):
        raise _FaultError(
            "finalSourceFingerprint", "differs, but no source is said to have changed"
        )
    if "failed" in statuses:
        allowed = {"failed"}
    elif report.get("merged", {}).get("problems"):  # a shard may have failed, and given no detail
        allowed = {"failed", "incomplete"}
    elif has_moved or is_unread or report.get("reason") or any(map(is_setback, checks)):
        allowed = {"incomplete"}
    elif "passed" in statuses:
        allowed = {"passed"}
    else:  # Checktrail calls a run with no check incomplete, and gives no reason
        allowed = {"unaffected", "incomplete"}
    if outcome not in allowed:
        raise _FaultError("outcome", f"is `{outcome}`, which the rest of the report contradicts")
