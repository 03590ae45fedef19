"""A detailed report as SARIF 2.1.0: one run for each check, with no snippet, command or log."""

import re
from urllib.parse import quote

from stillgreen.cas.codec import Json
from stillgreen.reports.document import present
from stillgreen.reports.page import plain
from stillgreen.reports.portable import inside, paragraph

SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
SOURCE_ROOT = "%SRCROOT%"
WAIVED = {"suppressions": [{"kind": "external", "status": "accepted"}]}
MOVED = "A source changed while the run went on. Run it again."


def sarif_log(report: Json) -> Json:
    checks = checks_of(report)
    runs = [_run(check, report) for check in checks]
    is_explained = any(map(is_setback, checks)) or (checks and _has_moved(report))
    if report["outcome"] in ("failed", "incomplete") and not is_explained:
        reason = report.get("reason") or f"The run's outcome is {report['outcome']}."
        invocations = [_invocation([reason])]
        runs.append({"tool": _tool(report, []), "invocations": invocations, "results": []})
    properties = {"runId": plain(report["runId"]), "outcome": report["outcome"]}
    return {"$schema": SCHEMA, "version": "2.1.0", "runs": runs, "properties": properties}


def checks_of(report: Json) -> list[Json]:
    """A shard also answers for the prerequisites that held it back."""
    prerequisites = report.get("shard", {}).get("prerequisites", ())
    return [*report["checks"], *filter(is_setback, prerequisites)]


def counts(check: Json) -> bool:
    return not check.get("advisory") and check.get("reasonCode") != "switched-off"


def is_setback(check: Json) -> bool:
    return counts(check) and check["status"] not in ("passed", "unaffected")


def _has_moved(report: Json) -> bool:
    differs = report["finalSourceFingerprint"] != report["sourceFingerprint"]
    return bool(report["sourceChanged"] or differs)


def _run(check: Json, report: Json) -> Json:
    results = [_result(check["id"], finding) for finding in check.get("findings", ())]
    results += [_result(check["id"], one) | WAIVED for one in check.get("waivedFindings", ())]
    rules = {rule: i for i, rule in enumerate(dict.fromkeys(one["ruleId"] for one in results))}
    status, doubts = check["status"], [MOVED] if _has_moved(report) else []
    if status != "passed" and not (status == "failed" and check.get("findingsComplete")):
        doubts.append(f"{status}: {check['reason']}")
    told = ("id", "project", "status", "reasonCode", "origin", "basis")
    return {
        "tool": _tool(report, list(rules)),
        # GitHub takes all before the last slash as the category, which no two runs may share.
        "automationDetails": {"id": plain(f"stillgreen/{check['project']}#{check['id']}/")},
        "originalUriBaseIds": {SOURCE_ROOT: {"description": {"text": "The workspace's root."}}},
        "invocations": [_invocation(doubts)],
        "results": [one | {"ruleIndex": rules[one["ruleId"]]} for one in results],
        "properties": {name: plain(check[name]) for name in told if name in check}
        | {mark: True for mark in ("advisory", "flaky") if check.get(mark)},
    }


def _tool(report: Json, rules: list[str]) -> Json:
    driver = {"name": "stillgreen", "version": plain(report["engineVersion"])}
    return {"driver": driver | {"rules": [{"id": rule} for rule in rules]}}


def _invocation(doubts: list[str]) -> Json:
    notifications = [{"level": "error", "message": _message(doubt)} for doubt in doubts]
    return present(
        {"executionSuccessful": not doubts, "toolExecutionNotifications": notifications or None}
    )


def _result(check_id: str, finding: Json) -> Json:
    file, line, text = finding.get("file"), finding.get("line"), finding["message"]
    path, locations = file and inside(file), None
    rule = finding["ruleId"].removeprefix(f"{check_id}/")  # an external check's has it already
    if path:
        place = {"uri": quote(_bytes_of(path)), "uriBaseId": SOURCE_ROOT}
        region = {"startLine": int(line)} if line else None
        locations = [{"physicalLocation": present({"artifactLocation": place, "region": region})}]
    elif file:
        text = f"{file}: {text}"
    return present(
        {
            "ruleId": plain(f"{check_id}/{rule}".rstrip("/")),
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
