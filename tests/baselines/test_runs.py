"""A baseline in plain runs, and the commands that write it, on the real Ruff."""

import json
import time

import pytest
from jsonschema import validate

import stillgreen
from stillgreen.actions.baseline import expiry
from stillgreen.actions.baseline.marks import seconds_of
from stillgreen.actions.sharing import vetting
from stillgreen.reports.github import github_log
from stillgreen.reports.page import Page
from stillgreen.reports.run_text import write_run
from stillgreen.reports.sarif import sarif_log
from support import served
from support.schemas import hold, published

TERMS = {"owner": "ana", "reason": "Later", "expires": "2099-01-01"}


def states(repo, **options):
    checks = repo.report(**options).checks
    return {one.project: (one.status, one.origin) for one in checks}


def test_old_findings_pass_and_a_new_one_fails(linted):
    made = linted.create()
    assert (made.added, made.exit_code) == (2, 0)
    hold("baseline-edit", made.to_json(detailed=True))
    before = linted.held()
    with pytest.raises(stillgreen.InputError, match="Pass --force"):
        linted.create()
    assert states(linted) == dict.fromkeys("ab", ("passed", "executed"))
    cached = linted.report()
    assert [one.origin for one in cached.checks] == ["cache", "cache"]
    result = cached._run.results[0]  # as a shared cache would hand it over
    assert vetting.record_in(result.record.encode()).verdict.baseline["waived"] == 1
    vetting.check_evidence(result.evidence.encode())

    (linted.root / "a/a.py").unlink()
    linted.write("a/moved.py", "\n\nimport os\nimport sys\n\na = 1\nprint(a)\n")
    report = linted.report(projects=["a"])
    (check,) = report.checks
    assert [one.line for one in check.findings] == [4]
    assert [one.line for one in check.waived_findings] == [3]
    hold("report", document := report.to_json(detailed=True))
    hold("report", summary := report.to_json())
    assert summary["checks"][0]["baseline"]["waived"] == 1
    write_run(page := Page(), report._run)
    assert "`sys`" in page.text() and "`os`" not in page.text() and "1 waived" in page.text()
    assert github_log(report._run).count("::error") == 1
    (run,) = sarif_log(document)["runs"]
    assert ["suppressions" in one for one in run["results"]] == [False, True]

    pruned = stillgreen.prune_baseline(linted.root, projects=["a"], **linted.where)
    assert (pruned.added, pruned.removed, pruned.updated) == (0, 0, 1)
    after = linted.held()["checks"]
    assert list(after["a#python.ruff"]) == ["a/moved.py"]
    assert after["b#python.ruff"] == before["checks"]["b#python.ruff"]
    linted.write("a/moved.py", "a = 1\n")
    assert states(linted) == {"a": ("passed", "executed"), "b": ("passed", "cache")}


def test_an_expiry_ends_a_cached_and_a_replayed_pass(linted, cli, monkeypatch):
    for name in "ab":
        (linted.root / name / "pyproject.toml").rename(linted.root / "pyproject.toml")
    (linted.root / "b/b.py").unlink()
    soon = time.time() + 600
    stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(soon))
    terms = ("--owner", "ana", "--reason", "Later", "--trust-project")
    assert cli("baseline", "except", "a/a.py:1", *terms, "--expires", stamp)[0] == 0
    validate(linted.held(), published("baseline"))
    for origin in ("executed", "cache"):
        time.sleep(0.05)  # a younger stamp vouches for nothing
        code, report = cli("run", "--trust-project")
        assert (code, report["checks"][0]["origin"]) == (0, origin)
    with monkeypatch.context() as patch:
        patch.setattr("stillgreen.cli.app.dispatch", None)  # so only a replay can answer
        assert cli("run", "--trust-project")[0] == 0
    monkeypatch.setattr(time, "time", lambda: soon + 1)
    code, text = cli("why", "--format", "text")
    assert "stale" in text and "expired exceptions" in text
    code, text = cli("run", "--trust-project")
    assert (code, text["checks"][0]["baseline"]["expired"]) == (1, 1)


def test_base_sees_the_baseline_and_an_expiry(linted, monkeypatch):
    stillgreen.add_exception(linted.root, place="a/a.py", projects=["a"], **TERMS, **linted.where)
    linted.write("a/test_a.py", "def test_a():\n    pass\n")
    linted.write("stillgreen.toml", '[impact]\nignore = ["*.json"]\n')
    linted.commit()

    def selected():
        where = {"cache_dir": linted.outside / "cold", "env": linted.env}
        checks = stillgreen.plan(linted.root, base="HEAD", **where).checks
        return {one.address for one in checks if one.decision != "unaffected"}

    assert selected() == set()
    monkeypatch.setattr(expiry, "now", lambda: seconds_of(TERMS["expires"]))
    assert selected() == {"a#python.ruff"}
    (linted.root / "stillgreen-baseline.json").unlink()
    assert selected() == {"a#python.ruff", "b#python.ruff"}


def test_a_file_may_move_to_another_project(linted):
    linted.write("stillgreen.toml", '[baseline]\npath = "ci/known.json"\n')
    assert linted.create().path == "ci/known.json"
    (linted.root / "a/a.py").rename(linted.root / "b/a.py")
    linted.write("a/rest.py")
    assert linted.report().outcome == "passed"
    assert stillgreen.prune_baseline(linted.root, **linted.where).updated == 1
    held = json.loads((linted.root / "ci/known.json").read_text())["checks"]
    assert {name: list(files) for name, files in held.items()} == {
        "b#python.ruff": ["b/a.py", "b/b.py"]
    }


def test_a_syntax_error_is_left_out_and_an_exception_outlives_force(linted):
    linted.write("b/broken.py", "def (\n")
    stillgreen.add_exception(linted.root, place="a/a.py:1", projects="a", **TERMS, **linted.where)
    linted.write("a/more.py", "import sys\n")
    made = linted.create(force=True)
    assert (made.added, made.exit_code, list(made.left_out)) == (1, 2, ["b#python.ruff"])
    (row,) = linted.held()["checks"]["a#python.ruff"]["a/a.py"]["findings"]
    assert row["expiresAt"] == TERMS["expires"]


def test_checktrails_file_in_a_run_and_a_report_of_that_run(linted, cli):
    def save(name, document):
        linted.write(name, json.dumps(document))

    def draft():
        return stillgreen.create_baseline(linted.root, input="r.log", owner="o", reason="r")

    save("r.log", linted.report().to_json(detailed=True))
    save("stillgreen-baseline.json", first := draft().to_json(detailed=True))
    linted.write("b/b.py", "\n")
    report = linted.report()
    assert [one.reason_code for one in report.checks] == [None, "baseline-outdated"]
    save("r.log", report.to_json(detailed=True))
    assert draft().to_json(detailed=True)["entries"] == first["entries"][:1]
    assert "only read" in cli("baseline", "prune", "--trust-project")[1]

    asked = {"runId": report.run_id, "baseline": "stillgreen-baseline.json"}
    with served.inside(linted) as client:
        answer = client.call("finding_comparison", **asked)
        assert [one["status"] for one in answer["entries"]] == ["stale", "matched"]
    with served.inside(linted, detailed=False) as client:
        answer = client.call("finding_comparison", **asked)
        assert (answer["outcome"], answer["counts"]["stale"]) == ("failed", 1)
        assert "b.py" not in json.dumps(answer)
        assert "r.log" not in client.refusal("finding_comparison", **asked | {"baseline": "r.log"})


@pytest.mark.parametrize(
    ("changes", "told"),
    [
        ({"expires": "2020-01-01"}, "has passed"),
        ({"expires": "2099-02-30"}, "`--expires` is `2099-02-30`, which is no date"),
        ({"owner": " "}, "`--owner` must be a text"),
    ],
)
def test_an_exception_needs_its_terms(tmp_path, changes, told):
    with pytest.raises(stillgreen.InputError, match=told):
        stillgreen.add_exception(tmp_path, place="a.py", **TERMS | changes)


@pytest.mark.parametrize(
    ("row", "told"),
    [
        ({"rule": 1}, r'checks\["a#x"\]\["a.py"\].findings\[0\].rule'),
        ({"owner": "ana", "reason": "Later"}, r"expiresAt` is missing"),
        ({"at": "7"}, r"\.at` is `7`"),
    ],
)
def test_a_malformed_baseline_stops_a_run(linted, row, told):
    files = {"a.py": {"findings": [{"rule": "F401", "message": "Unused"} | row]}}
    document = {"schemaVersion": 1, "format": "stillgreen-baseline", "checks": {"a#x": files}}
    linted.write("stillgreen-baseline.json", json.dumps(document))
    with pytest.raises(stillgreen.InputError, match=f"stillgreen-baseline.json.*{told}"):
        linted.report()
