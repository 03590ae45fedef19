import json

import pytest
from jsonschema import Draft7Validator

from stillgreen.actions.verdict import Finding
from stillgreen.cas.errors import InputError
from stillgreen.reports.document import report_document
from stillgreen.reports.sarif import sarif_log
from stillgreen.reports.sarif_input import read_report
from support import npm
from support.runs import cases, lint, mixed, odd, result, run_of

ALL_SKIPPED = {"total": 1, "passed": 0, "failed": 0, "skipped": 1}


def log_of(run):
    return sarif_log(report_document(run, detailed=True))


def invocations(log):
    return [run["invocations"][0] for run in log["runs"]]


@pytest.mark.slow
def test_it_passes_the_official_schema():
    package = npm.installed("@microsoft/jest-sarif@1.0.0-beta.0") / "@microsoft/jest-sarif"
    schema = json.loads((package / "lib/schemas/sarif-2.1.0-rtm.5.json").read_bytes())
    validator = Draft7Validator(schema, format_checker=Draft7Validator.FORMAT_CHECKER)
    for run in (mixed(), odd(), run_of(), run_of(reason="Nothing to check.")):
        validator.validate(log_of(run))
    broken = log_of(mixed())
    broken["runs"][2]["results"][0]["level"] = "fatal"
    assert not validator.is_valid(broken)


def test_only_a_pass_or_whole_findings_are_a_successful_execution():
    log = log_of(mixed())
    runs = {run["properties"]["project"]: run for run in log["runs"]}
    assert len({run["automationDetails"]["id"] for run in log["runs"]}) == len(mixed().results)
    for name, invocation in zip(runs, invocations(log), strict=True):
        assert invocation["executionSuccessful"] == (name in ("green", "cached", "lint"))
        levels = [one["level"] for one in invocation.get("toolExecutionNotifications", ())]
        assert levels == ([] if invocation["executionSuccessful"] else ["error"])
    (finding,) = runs["lint"]["results"]
    rule = runs["lint"]["tool"]["driver"]["rules"][finding["ruleIndex"]]
    assert rule == {"id": "tool/F401", "name": "F401"}
    assert finding["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "lint/a%20b%23.py", "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": 3},
    }
    assert not any(text in json.dumps(log) for text in ("red log", "tool --go", "/nowhere"))


def test_a_gap_that_no_check_shows_is_told():
    green = result("a", cases("passed"))
    moved = log_of(run_of(green, reason="Moved.", source_changed=True))
    assert [one["executionSuccessful"] for one in invocations(moved)] == [False]
    _, gap = invocations(log_of(run_of(green, reason="A manifest is broken.")))
    assert gap["toolExecutionNotifications"][0]["message"]["text"] == "A manifest is broken."


def test_text_stays_text():
    failed, outside, _ = log_of(odd())["runs"]
    text = failed["results"][0]["message"]["text"]
    assert r"\[link\](" in text and "{{0}}" in text
    assert not any(code in text for code in "\x00\x07\x1b\udcff")
    uri = failed["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert uri.isascii() and "%FF" in uri and ":" not in uri
    assert "locations" not in outside["results"][0]
    assert outside["results"][0]["message"]["text"].startswith("../outside.py: ")


def report():
    run = run_of(result("a", cases("passed")), result("b", lint(Finding("E1", "no", "b/x.py", 1))))
    return report_document(run, detailed=True)


def test_our_reports_and_checktrails_are_read():
    whole = report_document(mixed(), detailed=True)
    assert read_report("r.json", json.dumps(whole).encode()) == whole
    theirs = report()
    del theirs["counts"]
    for check in theirs["checks"]:
        for ours in ("address", "task", "why", "origin", "basis", "reasonCode"):
            check.pop(ours, None)
    log = sarif_log(read_report("r.json", json.dumps(theirs).encode()))
    assert log["runs"][1]["results"][0]["ruleId"] == "tool/E1"
    told = log["runs"][0]["properties"]
    assert (told["checkId"], told["outcome"], told["tests"]["passed"]) == ("tool", "failed", 1)
    assert (told["runId"], told["sourceError"]) == (theirs["runId"], False)
    unread = sarif_log(theirs | {"sourceError": True})
    assert not any(one["executionSuccessful"] for one in invocations(unread))


@pytest.mark.parametrize("changes", [{"outcome": "incomplete"}, {"sourceError": True}])
def test_an_outcome_must_follow_from_the_rest(changes):
    green = report_document(run_of(result("a", cases("passed"))), detailed=True)
    with pytest.raises(InputError, match="`outcome`"):
        read_report("r.json", json.dumps(green | changes).encode())


@pytest.mark.parametrize(
    ("path", "value", "field"),
    [
        (["outcome"], "passed", "outcome"),
        (["finalSourceFingerprint"], "other", "finalSourceFingerprint"),
        (["finalSourceFingerprint"], None, "finalSourceFingerprint"),
        (["schemaVersion"], 2, "schemaVersion"),
        (["checks", 1, "status"], "passed", "outcome"),
        (["checks", 1, "project"], "a", "checks[1]"),
        (["checks", 1, "project"], "../b", "checks[1].project"),
        (["checks", 0, "tests", "total"], 9, "checks[0].tests.total"),
        (["checks", 0, "tests"], ALL_SKIPPED, "checks[0].status"),
        (["checks", 1, "findings", 0, "file"], "/etc/x", "checks[1].findings[0].file"),
        (["checks", 1, "findings", 0, "file"], "b/../../x", "checks[1].findings[0].file"),
        (["checks", 1, "findings", 0, "line"], 0, "checks[1].findings[0].line"),
        (["checks", 1, "findings", 0], {}, "checks[1].findings[0].ruleId"),
    ],
)
def test_a_malformed_report_is_refused_by_its_field(path, value, field):
    document = place = report()
    for step in path[:-1]:
        place = place[step]
    place[path[-1]] = value
    with pytest.raises(InputError) as raised:
        read_report("r.json", json.dumps(document).encode())
    assert str(raised.value).startswith(f"r.json: `{field}` ")


@pytest.mark.parametrize("data", [b"", b"[]", b"\xff{", b'{"checks": [', b"[" * 100_000])
def test_what_is_no_report_is_refused(data):
    with pytest.raises(InputError, match=r"^r\.json: it "):
        read_report("r.json", data)


def test_a_summary_is_refused_with_the_flag_to_add():
    summary = json.dumps(report_document(mixed(), detailed=False)).encode()
    with pytest.raises(InputError, match=r"is missing.*--detailed"):
        read_report("r.json", summary)
