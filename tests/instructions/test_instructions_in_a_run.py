"""`.#instructions.check` in a plain run."""

import json
import shutil
from pathlib import Path

import pytest

from stillgreen.cli.guard import run_app
from stillgreen.reports.github import github_log
from stillgreen.reports.sarif import sarif_log
from support.instructions import ENDLESS, FILE, TRAP, assertions, claim
from support.schemas import hold

ADDRESS = ".#instructions.check"
GONE = claim("path_absent", "AGENTS.md#L2-3", "No dist", path="dist/old")
UNKNOWN = claim("env_var_absent", says="Hush", name="KEY")
SCRIPT = claim("script_exists", name="go", packageJson="a/package.json")
ABSENT = claim("text_absent", pattern="stripe", include=["docs/**"])
DECLARED = '[checks."instructions.check"]\nobserve = false\n'


@pytest.fixture
def repo(shell):
    shell.script("true")
    shell.write("AGENTS.md", "# Rules\nNo\ndist\n")
    shell.write("docs/a.md", "fine")
    return shell


def run(shell, **options):
    report = shell.report(checks=[ADDRESS], **options).to_json(detailed=True)
    hold("report", report)
    return report["checks"][0]


def state(shell, **options):
    check = run(shell, **options)
    return check["status"], check.get("origin")


def test_unverifiable_is_always_shown_and_a_failure_marks_its_claim(repo):
    repo.write(FILE, assertions(GONE, UNKNOWN))
    for origin in ("executed", "cache"):
        report = repo.report(checks=[ADDRESS])
        (check,) = report.to_json()["checks"]
        assert (check["status"], check["origin"], check["unverifiable"]) == ("passed", origin, 1)
        log = github_log(report._run)
        assert "::warning file=AGENTS.md," in log
        assert 'Unverifiable: "Hush"' in log.partition("Passed, with warnings")[2]
    repo.write("dist/old")
    report = repo.report(checks=[ADDRESS])
    log = github_log(report._run)
    assert "::error file=AGENTS.md,line=2,endLine=3," in log
    assert "  AGENTS.md:2-3: " in log
    found = sarif_log(report.to_json(detailed=True))["runs"][0]["results"][0]
    assert found["locations"][0]["physicalLocation"]["region"] == {"startLine": 2, "endLine": 3}


@pytest.mark.parametrize("config", ["", pytest.param(DECLARED, marks=pytest.mark.slow)], ids=bool)
def test_what_reruns_it(repo, config):
    repo.write("stillgreen.toml", config)
    repo.write(FILE, assertions(GONE, ABSENT))
    repo.commit()
    assert state(repo) == ("passed", "executed")
    repo.write("a/test.sh", "true # another")
    repo.commit()
    assert state(repo) == ("passed", "cache")
    repo.write("docs/new.log", "stripe")
    assert state(repo) == ("passed", "executed" if config else "cache")
    repo.git("add", "-f", "docs/new.log")
    assert state(repo) == ("failed", "executed")
    repo.git("rm", "-qf", "docs/new.log")
    assert state(repo) == ("passed", "cache")
    if config:
        repo.write("dist/old")
        assert state(repo) == ("failed", "executed")


@pytest.mark.slow
def test_base_on_a_cold_cache(repo):
    repo.script("true", task="go")
    repo.write("stillgreen.toml", '[impact]\nignore = ["*.md"]\n[instructions]\nfile = "c.json"\n')
    repo.write("c.json", assertions(SCRIPT))
    repo.commit()
    repo.write("docs/a.md", "other")
    assert run(repo, base="main")["status"] == "unaffected"
    repo.write("AGENTS.md", "other")
    assert state(repo, base="main") == ("passed", "executed")
    repo.write("a/package.json", '{"name": "a", "scripts": {"test": "true"}}')
    assert state(repo, base="main") == ("failed", "executed")


@pytest.mark.slow
def test_what_is_no_pass(repo):
    for text, config, expected in [
        (assertions(UNKNOWN), "", ("inconclusive", "nothing-verified")),
        ("{", "", ("error", "bad-configuration")),
        (assertions(GONE), 'file = "none"', ("error", "bad-configuration")),
        (assertions(UNKNOWN), "fail-on-unverifiable = true", ("failed", "unverifiable-assertions")),
        (
            assertions(GONE | {"claim": "Else"}),
            "strict-sources = true",
            ("failed", "stale-sources"),
        ),
    ]:
        repo.write(FILE, text)
        repo.write("stillgreen.toml", f"[instructions]\n{config}\n")
        check = run(repo)
        assert (check["status"], check["reasonCode"]) == expected


@pytest.mark.slow
def test_a_regex_is_timed_and_observed(repo):
    def regex(pattern):
        return claim("text_absent", pattern=pattern, patternType="regex", files=["docs/a.md"])

    repo.write("stillgreen.toml", '[checks."instructions.check"]\ntimeout = "4s"\n')
    repo.write(FILE, assertions(regex(ENDLESS), regex("^b")))
    assert run(repo)["reusable"]
    repo.write("docs/a.md", TRAP)
    check = run(repo)
    assert (check["status"], check["unverifiable"], check["reusable"]) == ("passed", 1, False)


@pytest.mark.slow
def test_the_example(shell, capfd):
    shutil.copytree(
        Path(__file__).parents[2] / "examples/instructions", shell.root, dirs_exist_ok=True
    )
    shell.git("add", "-A")
    assert run_app(["instructions", "check", "--repo", str(shell.root), "--strict-sources"]) == 0
    found = json.loads(capfd.readouterr().out)
    assert (found["passing"], found["unverifiable"]) == (5, 1)
    assert shell.report().outcome == "passed"
    for path in (shell.root / "src").iterdir():
        path.write_text(path.read_text().replace("formatPrice", "format"))
    (failed,) = (check for check in shell.run().values() if check["status"] != "passed")
    assert (failed["address"], failed["findings"][0]["endLine"]) == (ADDRESS, 5)
