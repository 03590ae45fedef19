"""A report read back from its JSON: held to its schema, then turned into results again."""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

from stillgreen.actions.model import Action
from stillgreen.actions.records import Evidence, Record
from stillgreen.actions.results import Result, Verification
from stillgreen.actions.verdict import Counts, Finding, Verdict
from stillgreen.cas import codec
from stillgreen.cas.codec import Json
from stillgreen.cas.digest import Digest, digest_of
from stillgreen.cas.errors import InputError
from stillgreen.cas.places import join
from stillgreen.reports.split_document import split_from


@cache
def _validator() -> Any:
    from jsonschema import Draft202012Validator  # type: ignore[import-untyped]

    schema = files("stillgreen") / "schemas/report.schema.json"
    return Draft202012Validator(codec.loads(schema.read_bytes()))


def malformed(path: str, field: str, cause: str) -> InputError:
    subject = f"`{field}`" if field else "it"
    return InputError(
        f"{path}: {subject} {cause}. Give the JSON of `stillgreen run --shard I/N --detailed` "
        "as it was printed."
    )


def check_report(path: str, document: object) -> None:
    """Raises InputError. The schema's own messages would repeat whole logs."""
    error = next(_validator().iter_errors(document), None)
    if error is None:
        return
    field, rule, wanted = error.json_path.removeprefix("$"), error.validator, error.validator_value
    if rule == "required":
        field += "." + next(name for name in wanted if name not in error.instance)
        cause = "is missing"
    else:
        cause = f"does not fit the report's schema ({rule}: {codec.dumps(wanted).decode()})"
    raise malformed(path, field.removeprefix("."), cause)


def action_from(check: Json) -> Action:
    return Action(
        id=check["id"],
        project=check["project"],
        ecosystem=check["adapter"],
        task=check["task"],
        advisory=check.get("advisory", False),
        skip=check["reason"] if is_off(check) else None,
        external=check.get("external"),
        go_policy={name: check[name] for name in ("goScope", "goBuild") if name in check},
    )


def verdict_from(check: Json) -> Verdict:
    tests = check.get("tests")
    return Verdict(
        status=check["status"],
        code=check.get("reasonCode"),
        reason=check["reason"],
        tests=tests and Counts(tests["passed"], tests["failed"], tests["skipped"]),
        exit_code_only=check.get("evidence") == "exit-code",
        findings_complete=check.get("findingsComplete", False),
        baseline=check.get("baseline"),
        unverifiable=check.get("unverifiable"),
    )


def findings_from(listed: Iterable[Json]) -> tuple[Finding, ...]:
    return tuple(
        Finding(
            one["ruleId"],
            one["message"],
            one.get("file"),
            one.get("line"),
            one["level"],
            one.get("endLine"),
        )
        for one in listed
    )


def result_from(check: Json, report: Json) -> Result:
    """Enough of one for every other form of a report. Its JSON stays as the shard wrote it."""
    verdict, verification = verdict_from(check), check.get("verification")
    evidence = _evidence_from(check).encode() if check["processes"] else None
    return Result(
        action=action_from(check),
        verdict=verdict,
        origin=check.get("origin"),
        record=_record_from(check, report, verdict, evidence) if "basis" in check else None,
        evidence_bytes=evidence,
        why=tuple(check["why"]),
        changed_sources=tuple(check.get("changedSources", ())),
        flaky=check.get("flaky", False),
        verification=verification
        and Verification(verification["claim"], verification.get("difference")),
        attempts=tuple(result_from(earlier, report) for earlier in check.get("attempts", ())),
        reported=check,
    )


def _record_from(check: Json, report: Json, verdict: Verdict, evidence: bytes | None) -> Record:
    return Record(
        address=check["address"],
        key=check.get("key", ""),
        parts={},
        basis=check["basis"],
        verdict=verdict,
        fact_sets=(Digest(report["sourceFingerprint"]),),
        evidence=digest_of(evidence or b""),
        outputs=None,
        obstacles=tuple(check.get("notReusableBecause", ())),
        skip_words=(),
        notes=tuple(check.get("notes", ())),
        run_id=report["runId"],
        commit=report.get("commit"),
        finished_at=0,
        worker=check.get("worker"),
        split=split_from(check["split"], report["runId"]) if "split" in check else None,
        duration_ms=int(check.get("durationMs", 0)),
    )


def _evidence_from(check: Json) -> Evidence:
    process = check["processes"][-1]
    stopped = "timeout" if process["timedOut"] else "cancelled" if process["cancelled"] else None
    return Evidence(
        argv=(process["command"]["executable"], *process["command"]["args"]),
        native=check.get("reproduce", ""),
        variables=tuple(check.get("environment", {}).get("names", ())),
        scope=tuple(join(check["project"], path) for path in check["scope"]),
        exit_code=process["exitCode"],
        signal=process["signal"],
        stopped=stopped,
        stdout=process["stdout"],
        stderr=process["stderr"],
        truncated=process["truncated"],
        findings=findings_from(check.get("findings", ())),
        waived=findings_from(check.get("waivedFindings", ())),
        cases=(),
    )


def is_off(check: Json) -> bool:
    """Whether it was skipped in a way that does not move the outcome."""
    is_skipped = check.get("status") == "skipped"
    return is_skipped and check.get("reasonCode") in ("switched-off", "no-base")
