"""`stillgreen quality`: its outcome, and the reports that it leaves."""

import getpass
import hashlib
import json
import os
import platform
import stat
from contextlib import ExitStack

import pytest

from stillgreen import InputError
from stillgreen.cli.guard import run_app
from stillgreen.quality.folder import Folder
from support.quality import QualityRepo, gaps, measure


@pytest.fixture
def repo(tmp_path):
    return QualityRepo(tmp_path)


def test_the_public_report_holds_no_name_log_or_source(tmp_path):
    repo = QualityRepo(tmp_path / "MARKroot")
    repo.git("checkout", "-q", "-b", "MARKbranch")
    repo.suite("MARKproject", 1, 1, "echo MARKlog; echo MARKerror >&2", "MARKaction", "MARKtest")
    repo.write("MARKproject/MARKfile.py", "def MARKfunction(a):\n    return a or 'MARKsource'\n")
    repo.write("MARKtorn/package.json", "{MARKbroken")
    repo.write("MARKbare/package.json", '{"name": "MARKpackage"}')
    drivers = [{"name": "MARKtool", "version": "MARK1"}, {"name": "ruff", "version": "1.2+MARKown"}]
    found = {"ruleId": "MARKrule", "level": "error", "message": {"text": "MARKmessage"}}
    runs = [{"tool": {"driver": driver}, "results": [found]} for driver in drivers]
    repo.write("MARKproject/in.json", json.dumps({"version": "2.1.0", "runs": runs}))
    repo.write("MARKproject/lint.sh", "cp in.json lint.tap; exit 1")
    repo.configure(
        "more",
        '[actions.MARKlint]\nproject = "MARKproject"\ncommand = ["sh", "lint.sh"]\n'
        'report = { format = "sarif", path = "lint.tap" }\n'
        '[actions.MARKoff]\ncommand = ["true"]\n[checks.MARKoff]\nskip = "MARKwhy"\n'
        '[quality.complexity]\nmax-function = 1\n[quality.review]\nfile = "MARKreview.json"\n',
    )
    repo.commit()
    report = repo.quality((), output=repo.outside / "MARKout")
    public, text, private = repo.written("MARKout")
    assert (report.exit_code, public) == (1, report.to_json())
    assert report.figures["complexity"]["functionMax"] == 2
    assert measure(public, "lint")["tools"] == [{"name": "ruff", "version": "1.2"}]
    marks = "project action test log error file function torn bare tool own rule message why review"
    assert [mark for mark in marks.split() if f"MARK{mark}" not in json.dumps(private)] == []
    published = json.dumps(public) + text
    assert "mark" not in published.lower()
    assert "/" not in published
    assert not {getpass.getuser(), platform.node()} & set(published.replace('"', " ").split())
    folder = repo.outside / "MARKout"
    evidence = folder / "private/report.json"
    assert public["evidenceDigest"] == hashlib.sha256(evidence.read_bytes()).hexdigest()
    assert [stat.S_IMODE(p.stat().st_mode) for p in (evidence.parent, evidence)] == [0o700, 0o600]
    assert sorted(os.listdir(folder / "public")) == ["report.json", "report.md"]
    assert (public["reasonCode"], public["source"]["dirty"]) == ("broken-manifest", False)
    assert {("build", "switched-off"), ("sast", "not-offered")} <= gaps(public)


@pytest.mark.slow
def test_counts_are_summed_and_a_partial_reading_has_no_rate(repo):
    repo.suite("a", 9)
    repo.suite("b", 0, 1)
    repo.commit()
    report = repo.quality()
    assert report.figures["test"] == {
        "passPercent": 90,
        "total": 10,
        "passed": 9,
        "failed": 1,
        "skipped": 0,
    }
    repo.write("b/suite.sh", "kill -9 $$")
    report = repo.quality()
    tests = measure(report.to_json(), "test")
    assert (report.exit_code, report.figures, tests["figures"]) == (2, {}, {})
    assert tests["partialCounts"] == {"total": 9, "passed": 9, "failed": 0, "skipped": 0}
    assert (tests["checks"]["cached"], bool(tests["cachedSince"])) == (1, True)
    assert "1 of 2 checks, 1 cached" in report.to_markdown()
    assert "%" not in report.to_markdown()
    assert report.to_json()["source"]["dirty"] is True
    repo.suite("b", 2)
    based = repo.quality(base="main", cache=False).to_json()
    assert (based["outcome"], measure(based, "test")["status"]) == ("passed", "partial")
    assert ("test", "unaffected") in gaps(based)
    narrowed = repo.quality(projects="b")
    assert narrowed.figures["test"]["total"] == 2
    assert "1 check, 1 more left out" in narrowed.to_markdown().replace(", cached", "")
    assert ("test", "not-selected") in gaps(narrowed.to_json())


@pytest.mark.slow
def test_a_measure_that_cannot_be_had_blocks_only_if_it_was_asked_for(repo):
    folders = repo.env["PATH"].split(os.pathsep)
    repo.env["PATH"] = os.pathsep.join(one for one in folders if not os.path.exists(f"{one}/jscpd"))
    repo.suite("a")
    bare = repo.quality(()).to_json()
    assert (bare["outcome"], bare["reasonCode"]) == ("incomplete", "nothing-measured")
    repo.write("a/sum.py", "def total():\n    return 1\n")
    report = repo.quality(())
    assert (report.exit_code, list(report.figures)) == (0, ["test", "complexity"])
    assert report.to_json(detailed=True)["run"]["outcome"] == "passed"
    wanting = {("duplication", "missing-tool"), ("npm-audit", "not-requested")}
    assert wanting | {("spec-review", "review-missing")} <= gaps(report.to_json())
    assert repo.quality("test,duplication").exit_code == 2
    assert repo.quality("test,changed-coverage").exit_code == 2
    repo.configure("table", "[quality.duplication]\n")
    assert measure(repo.quality(()).to_json(), "duplication")["status"] == "unavailable"


def test_sources_that_move_keep_their_numbers_and_fail(repo):
    repo.suite("a", first="echo new > ../late.txt")
    report = repo.quality(output=repo.root / "reports/one")
    public = report.to_json()
    assert (report.exit_code, report.current, public["reasonCode"]) == (1, False, "source-changed")
    assert public["source"]["digest"] != public["source"]["finalDigest"]
    assert measure(public, "test")["partialCounts"] or report.figures["test"]
    assert report.to_json(detailed=True)["changedSources"] == ["late.txt"]
    assert "not current" in (repo.root / "reports/one/public/report.md").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("code", ["cancelled", "timeout"])
def test_a_run_that_is_stopped_keeps_its_finished_results(repo, code):
    repo.suite("a", 3)
    repo.quality()
    repo.suite("b", first=f"touch {repo.outside}/begun; sleep 60")
    how = {"cancelled": (repo.outside / "begun").exists} if code == "cancelled" else {}
    repo.quality(output=repo.outside / "out", **how or {"run_timeout": 0.5})
    public, _, _ = repo.written()
    assert (public["outcome"], measure(public, "test")["partialCounts"]["passed"]) == (
        "incomplete",
        3,
    )
    assert ("test", code) in gaps(public)


def test_a_broken_configuration_still_leaves_both_reports(repo):
    repo.configure("more", "[MARK]\n")
    with pytest.raises(InputError, match="MARK"):
        repo.quality(output=repo.outside / "out")
    public, text, private = repo.written()
    assert (public["outcome"], public["reasonCode"]) == ("incomplete", "bad-input")
    assert "MARK" in private["error"]
    assert "MARK" not in json.dumps(public) + text


def test_a_wrong_argument_is_refused_before_anything_runs_or_is_made(repo):
    repo.suite("a", first=f"touch {repo.outside}/ran")
    (repo.outside / "empty").mkdir()
    (repo.outside / "dangling").symlink_to("nowhere")
    (repo.outside / "inward").symlink_to(repo.root)
    kept, new = repo.write("kept.txt", "kept"), repo.outside / "new"
    for options, message in [
        ({"output": repo.outside / "empty"}, "exists already"),
        ({"output": f"{repo.outside}/dangling/"}, "exists already"),
        ({"output": kept}, "exists already"),
        ({"output": repo.root / "out"}, "in the checkout"),
        ({"output": repo.root / ".git/out"}, "in the checkout"),
        ({"output": repo.outside / "inward/out"}, "in the checkout"),
        ({"output": "/dev/null/out"}, "cannot be made"),
        ({"output": ""}, "not a path"),
        ({"output": new, "checks": "test,covrage"}, "Did you mean `coverage`"),
        ({"output": new, "checks": "dotnet-tests"}, "matches no check"),
        ({"output": new, "checks": ","}, "names nothing"),
        ({"output": new, "projects": "z"}, "matches no project"),
        ({"output": new, "baseline": kept}, "not valid JSON"),
    ]:
        with pytest.raises(InputError, match=message):
            repo.quality(**options)
    assert sorted(os.listdir(repo.outside)) == ["dangling", "empty", "home", "inward"]
    assert (os.listdir(repo.outside / "empty"), kept.read_text()) == ([], "kept")


def test_of_two_that_found_a_name_free_only_one_gets_it(tmp_path):
    with ExitStack() as held:
        first = Folder(str(tmp_path / "out"), held)
        with pytest.raises(InputError, match="exists already"):
            Folder(str(tmp_path / "out"), held)
        (tmp_path / "out/public").rmdir()
        with pytest.raises(InputError, match="cannot be written"):
            first.write({"public/report.md": b""})


def test_the_command(repo, capfd, monkeypatch):
    monkeypatch.setattr(os, "environ", repo.env)
    monkeypatch.chdir(repo.outside)
    repo.script("true", "web")
    repo.suite("a", 2)
    where = ["--repository", str(repo.root), "--cache-dir", str(repo.cache)]
    words = ["quality", *where, "--checks", "typescript-tests,unit-a", "--timeout-ms", "60000"]
    assert run_app([*words, "--output", "out"]) == 2
    assert "not trusted" in capfd.readouterr().err
    words.append("--trust-project")
    assert run_app([*words, "--output", "out"]) == 0
    assert json.loads(capfd.readouterr().out) == repo.written()[0]
    assert run_app([*words, "--baseline", "out", "--format", "text"]) == 0
    text = capfd.readouterr().out
    for said in ("partial: 2 of 2", "1 of 2 checks, cached", "historical", "(in web)", "sast"):
        assert said in text
    assert run_app([*words, "--root", "."]) == 2
    assert "different folders" in capfd.readouterr().err
