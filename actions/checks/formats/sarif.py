"""SARIF 2.1.0, as linters write it."""

from dataclasses import dataclass
from typing import Literal
from urllib.parse import unquote, urljoin, urlsplit

from stillgreen.actions.verdict import Finding, Tool
from stillgreen.cas import codec
from stillgreen.cas.codec import Json

MOST_RESULTS = 100_000
_LEVELS: dict[str, Literal["error", "warning", "note"]] = {
    "error": "error",
    "warning": "warning",
    "note": "note",
    "none": "note",
}


@dataclass(frozen=True, slots=True)
class Report:
    findings: list[Finding]  # `file` is as the report spells it
    tools: list[Tool]
    doubts: list[str]  # why it cannot pass, even with no finding
    finished: list[bool]  # for each run, whether it says that it got to its end


def parse(data: bytes) -> Report:
    """Raises ValueError for what is not a whole SARIF log within the limits."""
    try:
        log = codec.loads(data.removeprefix(b"\xef\xbb\xbf"))
    except ValueError as error:
        raise ValueError("it is cut off, or not JSON") from error
    report = Report([], [], [], [])
    try:
        if log["version"] != "2.1.0" or not log["runs"]:
            raise ValueError("it holds no run of SARIF 2.1.0")
        for run in log["runs"]:
            _read_run(run, report)
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError("it does not have the form of SARIF 2.1.0") from error
    return report


def _read_run(run: Json, report: Report) -> None:
    driver = run["tool"]["driver"]
    version = driver.get("version") or driver.get("semanticVersion")
    report.tools.append(Tool(str(driver["name"]), str(version) if version else None))
    ends = [one.get("executionSuccessful") for one in run.get("invocations") or ()]
    report.finished.append(bool(ends) and all(end is True for end in ends))
    if any(end is False for end in ends):
        report.doubts.append("it says that the tool did not finish")
    results = run.get("results")
    if not isinstance(results, list):  # an empty list is a clean scan; none at all is no scan
        report.doubts.append("a run has no list of results")
        return
    if len(results) + len(report.findings) > MOST_RESULTS:
        raise ValueError(f"it has more than {MOST_RESULTS:,} results")
    rules = driver.get("rules") or []
    by_id = {rule.get("id"): rule for rule in rules}
    for result in filter(_stands, results):
        index = result.get("ruleIndex", -1)
        rule = by_id.get(result.get("ruleId")) or (rules[index] if 0 <= index < len(rules) else {})
        report.findings.append(_finding(result, rule, run))


def _stands(result: Json) -> bool:
    states = [one.get("status", "accepted") for one in result.get("suppressions") or ()]
    is_suppressed = set(states) == {"accepted"} or result.get("baselineState") == "absent"
    return not is_suppressed and result.get("kind") not in ("pass", "notApplicable")


def _finding(result: Json, rule: Json, run: Json) -> Finding:
    usual = rule.get("defaultConfiguration", {}).get("level", "warning")
    level = result.get("level") or (usual if result.get("kind", "fail") == "fail" else "none")
    place = (result.get("locations") or [{}])[0].get("physicalLocation") or {}
    line = (place.get("region") or {}).get("startLine")
    message = result["message"]
    return Finding(
        rule=str(result.get("ruleId") or rule.get("id") or "finding"),
        message=str(message.get("text") or message.get("id") or ""),
        file=_path(place.get("artifactLocation") or {}, run),
        line=line if type(line) is int and line > 0 else None,
        level=_LEVELS[level],
    )


def _path(location: Json, run: Json) -> str | None:
    if not location.get("uri"):
        return None
    base = (run.get("originalUriBaseIds") or {}).get(location.get("uriBaseId"), {})
    address = urlsplit(urljoin(base.get("uri", ""), location["uri"]))
    return unquote(address.path) if address.scheme in ("", "file") else None
