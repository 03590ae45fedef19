"""Which measures a request comes to, and how several checks' figures make one."""

import json

import pytest

from stillgreen.actions.model import Action, Plan
from stillgreen.actions.request import Request, chosen
from stillgreen.quality.choosing import choose, names_in, tables_for
from stillgreen.quality.measures import FIGURES
from stillgreen.quality.totals import combined
from support.audits import Planted, Service
from support.quality import QualityRepo, gaps, measure

CHECKS = {
    "dotnet.build": "typecheck",
    "dotnet.test": "test",
    "javascript.typescript": "typecheck",
    "javascript.vitest": "test",
    "quality.complexity": "quality",
    "quality.npm-audit": "quality",
    "quality.pip-audit": "quality",
}


def picked(text, tables=()):
    actions = tuple(
        Action(
            id=one,
            task=task,
            ecosystem=one.partition(".")[0],
            adapter="workspace.some" if task == "quality" else one,
        )
        for one, task in CHECKS.items()
    )
    plan = Plan(projects=(), actions=actions, ignore=(), excluded=(), warnings=(), policy="")
    patterns = choose(plan, names_in([text]), (), tables).patterns
    return " ".join(action.id for action in chosen(plan, Request(checks=patterns)))


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("dotnet-build, typescript-tests", "dotnet.build javascript.vitest"),
        ("dotnet-tests,typescript", "dotnet.test javascript.typescript"),
        ("{dotnet,none}.test", "dotnet.test"),
        ("audit", "quality.npm-audit quality.pip-audit"),
        (".#quality.complexity,coverage", "quality.complexity"),
        ("npm-audit,quality", "quality.complexity quality.npm-audit"),
    ],
)
def test_names(text, ids):
    assert picked(text) == ids


def test_only_its_name_or_its_table_asks_for_an_audit():
    assert "quality.audit" not in tables_for(["quality", "quality.*", "*"])
    assert "quality.audit" in tables_for(["a#quality.pip-audit"])
    assert "pip-audit" in picked("quality", ["quality.audit"])


def test_percents_come_from_summed_counts():
    small = {"linesCovered": 0, "linesTotal": 1, "linesPercent": 0, "branchesTotal": None}
    large = {"linesCovered": 99_999, "linesTotal": 99_999, "linesPercent": 100, "MARK": 1}
    large |= {"branchesCovered": 4, "branchesTotal": 4, "branchesPercent": 100}
    assert combined(FIGURES["coverage"], [small, large]) == {
        "linesPercent": 99.99,
        "linesCovered": 99_999,
        "linesTotal": 100_000,
    }
    assert "MARK" not in combined(FIGURES["coverage"], [large])
    assert combined(FIGURES["complexity"], [{"fileMedian": 1}, {"fileMedian": 9}]) == {}


@pytest.mark.slow
def test_an_audit_is_sent_only_when_asked_for_and_gets_no_delta(tmp_path):
    repo = QualityRepo(tmp_path)
    repo.suite("a")
    manifest = {"name": "top", "dependencies": {"markpad": "1.0.0"}}
    packages = {"": manifest, "node_modules/markpad": {"version": "1.0.0"}}
    repo.write("package.json", json.dumps(manifest))
    repo.write("package-lock.json", json.dumps({"lockfileVersion": 3, "packages": packages}))
    with Service(Planted("markpad", "1.0.0")) as service:
        repo.env["PATH"] = service.tools(tmp_path / "bin", "npm")
        unasked = repo.quality("test,quality", output=repo.outside / "out").to_json()
        assert (("npm-audit", "not-requested") in gaps(unasked), service.asked) == (True, [])
        report = repo.quality("test,npm-audit", baseline=repo.outside / "out")
        assert repo.quality("npm-audit").exit_code == 1
    with Service(Planted("markpad", "0.9.0")) as service:
        repo.env["PATH"] = service.tools(tmp_path / "other", "npm")
        assert repo.quality("npm-audit").exit_code == 0
    public = report.to_json()
    assert (report.exit_code, measure(public, "npm-audit")["status"]) == (0, "failed")
    assert report.figures["npm-audit"]["high"] == 1
    assert "audit" in measure(public["comparison"], "npm-audit")["reasons"]
    assert "markpad" not in json.dumps(public)
