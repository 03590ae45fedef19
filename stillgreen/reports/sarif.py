"""A detailed report as SARIF 2.1.0: one run for each check, with no snippet, command or log."""

import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

from stillgreen.cas.codec import Json
from stillgreen.reports.document import present
from stillgreen.reports.page import plain
from stillgreen.reports.portable import inside, paragraph
from stillgreen.reports.reading import is_off

SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
SOURCE_ROOT = "%SRCROOT%"
WAIVED = {"suppressions": [{"kind": "external", "status": "accepted"}]}
MOVED = "A source changed while the run went on, or could not be read again. Run it again."
_OF_THE_RUN = (
    *("runId", "outcome", "selection", "sourceFingerprint", "finalSourceFingerprint"),
    *("policyFingerprint", "sourceChanged", "sourceError"),
)
_OF_THE_CHECK = ("project", "status", "tests", "environment", "reasonCode", "origin", "basis")


def sarif_log(report: Json) -> Json:
    checks = checks_of(report)
    runs = [_run(check, report) for check in checks]
    is_explained = any(map(is_setback, checks)) or (checks and _has_moved(report))
    if report["outcome"] in ("failed", "incomplete") and not is_explained:
        reason = report.get("reason") or f"The run's outcome is {report['outcome']}."
        invocations = [_invocation([reason])]
        run = {"tool": _tool(report, {}), "invocations": invocations, "results": []}
        runs.append(run | {"properties": _picked(report, _OF_THE_RUN)})
    properties = {"runId": plain(report["runId"]), "outcome": report["outcome"]}
    return {"$schema": SCHEMA, "version": "2.1.0", "runs": runs, "properties": properties}


def checks_of(report: Json) -> list[Json]:
    """A shard also answers for the prerequisites that held it back."""
    prerequisites = report.get("shard", {}).get("prerequisites", ())
    return [*report["checks"], *filter(is_setback, prerequisites)]


def counts(check: Json) -> bool:
    return not (check.get("advisory") or is_off(check))


def is_setback(check: Json) -> bool:
    return counts(check) and check["status"] not in ("passed", "unaffected")


def _has_moved(report: Json) -> bool:
    differs = report["finalSourceFingerprint"] != report["sourceFingerprint"]
    # Ours names the broken manifests. Checktrail's means that it could not read the sources again.
    is_unread = report.get("sourceError") and not report.get("problems")
    return bool(report["sourceChanged"] or differs or is_unread)


def _run(check: Json, report: Json) -> Json:
    found, waived = check.get("findings", ()), check.get("waivedFindings", ())
    results = [_result(check["id"], finding) for finding in found]
    results += [_result(check["id"], finding) | WAIVED for finding in waived]
    rules = {_rule(check["id"], one): plain(one["ruleId"]) for one in (*found, *waived)}
    places = {rule: index for index, rule in enumerate(rules)}
    status, doubts = check["status"], [MOVED] if _has_moved(report) else []
    if status != "passed" and not (status == "failed" and check.get("findingsComplete") and found):
        doubts.append(f"{status}: {check['reason']}")
    return {
        "tool": _tool(report, rules),
        # GitHub takes all before the last slash as the category, which no two runs may share.
        "automationDetails": {"id": plain(f"stillgreen/{check['project']}#{check['id']}/")},
        "originalUriBaseIds": {SOURCE_ROOT: {"description": {"text": "The workspace's root."}}},
        "invocations": [_invocation(doubts)],
        "results": [one | {"ruleIndex": places[one["ruleId"]]} for one in results],
        "properties": _properties(check, report),
    }


def _properties(check: Json, report: Json) -> Json:
    tools = check.get("tools", ())
    return {
        **_picked(report, _OF_THE_RUN),
        "checkId": plain(check["id"]),
        **_picked(check, _OF_THE_CHECK),
        "normalizedFindingsAvailable": "findings" in check,
        "tools": [_picked(tool, ("name", "version", "status", "source")) for tool in tools],
        **{mark: True for mark in ("advisory", "flaky") if check.get(mark)},
    }


def _picked(document: Json, names: Iterable[str]) -> Json:
    return {name: _plain(document[name]) for name in names if name in document}


def _plain(value: Any, levels: int = 2) -> Any:
    """A report that is handed to us may nest without end, and no real one goes deeper."""
    if isinstance(value, dict):
        return {plain(k): _plain(v, levels - 1) for k, v in value.items()} if levels else None
    if isinstance(value, list):
        return [_plain(item, levels - 1) for item in value] if levels else None
    return plain(value) if isinstance(value, str) else value


def _rule(check_id: str, finding: Json) -> str:
    """Each part is encoded, since SARIF reads a slash as a step in a hierarchy."""
    parts = filter(None, (check_id, finding["ruleId"]))
    return "/".join(quote(_bytes_of(part), safe="!'()*") for part in parts)


def _tool(report: Json, rules: dict[str, str]) -> Json:
    driver = {"name": "stillgreen", "version": plain(report["engineVersion"])}
    return {
        "driver": driver | {"rules": [{"id": id, "name": name or id} for id, name in rules.items()]}
    }


def _invocation(doubts: list[str]) -> Json:
    notifications = [{"level": "error", "message": _message(doubt)} for doubt in doubts]
    return {"executionSuccessful": not doubts, "toolExecutionNotifications": notifications}


def _result(check_id: str, finding: Json) -> Json:
    file, line, text = finding.get("file"), finding.get("line"), finding["message"]
    path, locations = file and inside(file), None
    if path:
        place = {"uri": quote(_bytes_of(path)), "uriBaseId": SOURCE_ROOT}
        region = {"startLine": int(line)} if line else None
        if region and type(end := finding.get("endLine")) is int and end > region["startLine"]:
            region["endLine"] = end
        locations = [{"physicalLocation": present({"artifactLocation": place, "region": region})}]
    elif file:
        text = f"{file}: {text}"
    return present(
        {
            "ruleId": _rule(check_id, finding),
            "level": finding["level"],
            "message": _message(text),
            "locations": locations,
        }
    )


def _bytes_of(path: str) -> bytes:
    try:
        return path.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        return path.encode(errors="backslashreplace")


def _message(text: str) -> Json:
    """SARIF reads `[text](target)` as a link and `{0}` as a placeholder, even in plain text."""
    text = paragraph(text) or "No message."
    if "](" in text:
        text = re.sub(r"[\\\[\]]", r"\\\g<0>", text)
    return {"text": re.sub(r"\{\d+\}", r"{\g<0>}", text)}
