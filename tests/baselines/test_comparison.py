"""`create-baseline` and `compare-findings`, on reports in Checktrail's shape."""

import copy
import hashlib
import json
from datetime import UTC, datetime, timedelta

import pytest
from jsonschema import validate

import stillgreen
from stillgreen.actions.baseline.document import Baseline, written
from stillgreen.actions.baseline.marks import Texts
from stillgreen.actions.verdict import Finding
from stillgreen.baselines.reported import files_in
from support.schemas import hold, published

FINDING = {"ruleId": "R1", "level": "error", "message": 'Bad "é"\n', "file": "src/a.js", "line": 2}
CHECK = {"id": "lint", "project": ".", "status": "failed", "reason": "Findings"}
REPORT = {
    "schemaVersion": 1,
    "engineVersion": "0.1.0",
    "runId": "run",
    "outcome": "failed",
    "sourceChanged": False,
    "sourceError": False,
    "sourceFingerprint": "source",
    "finalSourceFingerprint": "source",
    "policyFingerprint": "policy",
    "checks": [CHECK | {"findingsComplete": True, "findings": [FINDING]}],
}


def report(check=None, **fields):
    return REPORT | {"checks": [REPORT["checks"][0] | (check or {})]} | fields


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


@pytest.fixture
def save(tmp_path):
    def call(name, document):
        is_bytes = isinstance(document, bytes)
        (tmp_path / name).write_bytes(document if is_bytes else json.dumps(document).encode())
        return name

    return call


@pytest.fixture
def create(tmp_path, save):
    def call(document=REPORT):
        terms = {"input": save("r.json", document), "owner": "ana", "reason": "Old"}
        return stillgreen.create_baseline(tmp_path, **terms).to_json(detailed=True)

    return call


@pytest.fixture
def compare(tmp_path, save):
    def call(document, baseline, previous=None):
        found = stillgreen.compare_findings(
            tmp_path,
            input=save("r.json", document),
            baseline=save("b.json", baseline),
            previous_baseline=previous and save("p.json", previous),
        ).to_json(detailed=True)
        hold("compare-findings", found)
        shown = found["counts"] | {k: found[k] for k in ("limitExceeded", "unaccountedFailures")}
        return found["outcome"], {k: n for k, n in shown.items() if n and k != "current"}

    return call


def test_the_commands_and_the_hashes(shell, cli):
    shell.write("r.json", json.dumps(REPORT))
    words = ("create-baseline", "--input", "r.json", "--owner", "ana", "--reason", "Old")
    code, summary = cli(*words)
    hold("create-baseline", summary)
    assert (code, summary["entries"]) == (0, 1)
    _, made = cli(*words, "--detailed")
    validate(made, published("checktrail-baseline"))
    message = sha256('"Bad \\"é\\"\\n"')
    assert made["entries"][0]["id"] == sha256(f'["lint",".","R1","src/a.js",2,"error","{message}"]')
    shell.write("b.json", json.dumps(made, sort_keys=True, indent=1))
    words = ("compare-findings", "--input", "r.json", "--baseline", "b.json")
    code, found = cli(*words)
    assert (code, found["outcome"], found["validationOutcome"]) == (0, "passed", "failed")
    assert found["baselineFingerprint"] == sha256(json.dumps(made, separators=(",", ":")))
    assert "entries" not in found
    shell.write("r.json", json.dumps(report({"findings": [FINDING | {"line": 3}]})))
    code, text = cli(*words, "--format", "text")
    assert code == 1 and "src/a.js:3" in text and "1 new, 1 stale" in text


UNKNOWN_TOOL = report({"tools": [{"name": "t", "version": None, "status": "inconclusive"}]})
FAILED_TEST = report({"tests": {"total": 1, "passed": 0, "failed": 1, "skipped": 0}})
UNWAIVABLE = ("failed", {"unverified": 1, "unaccountedFailures": 1})


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        (report({"findings": [FINDING] * 2}), ("failed", {"changed": 1})),
        (
            report({"findings": [FINDING, FINDING | {"level": "note"}]}),
            ("failed", {"new": 1, "matched": 1}),
        ),
        (report({"findings": [], "status": "passed"}, outcome="passed"), ("failed", {"stale": 1})),
        (report({"findingsComplete": False}), UNWAIVABLE),
        (FAILED_TEST, UNWAIVABLE),
        (report(sourceChanged=True), ("incomplete", {"unverified": 1})),
        (report(checks=[], outcome="incomplete"), ("incomplete", {"unverified": 1})),
        (UNKNOWN_TOOL, ("incomplete", {"matched": 1})),
    ],
)
def test_states(create, compare, document, expected):
    assert compare(document, create()) == expected


def test_expiry_limits_and_growth(create, compare):
    first, empty = create(), create(report({"findings": [], "status": "passed"}, outcome="passed"))
    edited = copy.deepcopy(first)
    edited["entries"][0]["expiresAt"] = "2020-01-01T00:00:00.000Z"
    assert compare(REPORT, edited) == ("failed", {"expired": 1})
    edited["entries"][0]["expiresAt"] = "2099-01-01T00:00:00Z"
    assert compare(REPORT, edited) == ("passed", {"matched": 1})
    assert compare(REPORT, edited, first) == ("failed", {"matched": 1, "modified": 1})
    edited["entries"][0]["kind"] = "exception"
    assert compare(REPORT, edited) == ("failed", {"matched": 1, "limitExceeded": True})
    assert compare(REPORT, first, empty)[1] == {"matched": 1, "expanded": 1, "limitExceeded": True}


def test_our_format_follows_a_rename_and_does_not_grow_by_it(tmp_path, compare):
    def baseline(path, *lines):
        texts = Texts(files_in(str(tmp_path)))
        findings = [Finding("R1", FINDING["message"], path, line) for line in lines]
        entries = [texts.entry(".#lint", one) for one in findings]
        return written(Baseline(entries, {path: texts.sketch(path)}))

    (tmp_path / "src").mkdir()
    (tmp_path / "old.js").write_text("bad\ngood\n")
    before = baseline("old.js", 1)
    (tmp_path / "old.js").unlink()
    (tmp_path / "src/a.js").write_text("\nbad\ngood\n")
    assert compare(REPORT, before) == ("passed", {"matched": 1})
    assert compare(REPORT, baseline("src/a.js", 2), before) == ("passed", {"matched": 1})
    grown = compare(REPORT, baseline("src/a.js", 2, 3), before)
    assert grown == ("failed", {"matched": 1, "stale": 1, "expanded": 1})


@pytest.mark.parametrize(
    ("document", "told"),
    [
        (FAILED_TEST, "tests cannot be waived"),
        (report({"id": "python.pytest"}), "tests cannot be waived"),
        (UNKNOWN_TOOL, "not conclusive"),
        (report({"findingsComplete": False}), "may not be whole"),
        (
            report({"findings": [{"ruleId": "R", "level": "error", "message": "m"}]}),
            "without a file",
        ),
        (report(sourceChanged=True), "sourceChanged"),
        (report(finalSourceFingerprint="other"), "finalSourceFingerprint"),
        (report(outcome="passed"), "`outcome`"),
        (report(schemaVersion=2), "`schemaVersion`"),
        pytest.param(b" " * (8 << 20) + b"{}", "larger than 8 MiB", id="large"),
    ],
)
def test_a_report_that_gives_no_baseline(create, document, told):
    with pytest.raises(stillgreen.InputError, match=f"--input: r.json.*{told}"):
        create(document)


@pytest.mark.parametrize(
    ("change", "told"),
    [
        (lambda entries: entries[0].update(line=3), r"entries\[0\].id` is not the hash"),
        (lambda entries: entries.append(entries[0]), r"entries\[1\].id` repeats"),
        (lambda entries: entries[0].update(file="../a.js"), r"entries\[0\].file"),
        (lambda entries: entries[0].update(expiresAt="2099-02-30"), r"entries\[0\].expiresAt"),
        (lambda entries: entries[0].pop("owner"), r"entries\[0\].owner` is missing"),
        (lambda entries: entries.extend(entries * 10_000), "at most 10000"),
    ],
)
def test_a_malformed_baseline(create, compare, change, told):
    change((made := create())["entries"])
    with pytest.raises(stillgreen.InputError, match=f"--baseline: b.json.*{told}"):
        compare(REPORT, made)


@pytest.mark.parametrize(("zone", "expired"), [("Z", 0), ("+05:00", 1), ("-05:00", 0), ("", 0)])
def test_an_expiry_may_have_a_zone(create, compare, zone, expired):
    soon = datetime.now(UTC) + timedelta(hours=2)
    (made := create())["entries"][0]["expiresAt"] = f"{soon:%Y-%m-%dT%H:%M:%S}{zone}"
    assert compare(REPORT, made)[0] == ("failed" if expired else "passed")
