"""Which checks a checktrail.json selects, and the rules that hold for all of them."""

import json
import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

import stillgreen
from stillgreen.actions.model import Action
from stillgreen.actions.supervisor import judge
from stillgreen.actions.verdict import Tool, of_exit_code
from stillgreen.cli.guard import run_app
from stillgreen.graph.root import find_root
from stillgreen.mcp.desk import Desk, Flags
from support.schemas import hold

PYPROJECT = '[project]\nname = "py"\nversion = "1"\n'
BOTH_WAYS = [{"consumer": "a", "producer": "b"}, {"consumer": "b", "producer": "a"}]


def decisions(ws, **options):
    return {check.address: check.decision for check in ws.plan(**options).checks}


def test_only_listed_checks_and_their_builds_run(ws, capfd):
    ws.script("mkdir -p dist; echo made > dist/out", "b", "build")
    ws.script("false", "b", "test")
    ws.script("test -f ../b/dist/out", "a", needs=["b"])
    ws.write("torn/package.json", "{")
    ws.write("bare/package.json", "{}")
    ws.policy("a")
    report = ws.report()
    assert (report.outcome, report.exit_code) == ("passed", 0)
    assert sorted(one.address for one in report.checks) == ["a#script.test", "b#script.build"]
    document = report.to_json(detailed=True)
    hold("report", document)
    assert [one["path"] for one in document["unselected"]] == ["b", "bare", "torn"]
    assert document["unchecked"] == document["problems"] == []
    assert "bare" not in json.dumps(report.to_json())
    run_app(["plan", "--root", str(ws.root), "--cache-dir", str(ws.cache), "--format", "text"])
    assert "Not selected by checktrail.json" in capfd.readouterr().out
    ws.policy("a", "torn")
    assert ws.report().outcome == "incomplete"


def test_a_stored_plan_notices_the_file_come_and_go(ws):
    everything = ws.planned()
    ws.policy("a")
    assert ws.planned() == ["a#script.test"] != everything
    (ws.root / "checktrail.json").unlink()
    assert ws.planned() == everything


def test_our_own_file_adjusts_and_selects_nothing(ws):
    ws.policy("a", {"path": "b", "checks": ["script.test", "smoke"]})
    actions = "".join(
        f'[actions.{name}]\nproject = "b"\ntask = "test"\ncommand = ["true"]\n'
        for name in ("smoke", "soak")
    )
    tables = '[checks."a#script.test"]\nskip = "slow"\n[checks."a#script.lint"]\nlock = "x"\n'
    ws.write("stillgreen.toml", tables + actions)
    assert decisions(ws) == {"a#script.test": "skipped", "b#script.test": "run", "b#smoke": "run"}
    assert [text.split("`")[1] for text in ws.plan().warnings] == ["b#soak", "a#script.lint"]


def test_the_file_marks_the_root_and_makes_a_sample_a_project(ws):
    ws.script("true", "a/examples/demo")
    ws.policy("a/examples/demo")
    assert ws.planned() == ["a/examples/demo#script.test"]
    ws.write("b/deep/er/file")
    assert find_root(ws.root / "b/deep/er") == str(ws.root)
    ws.policy(".", file="b/deep/checktrail.json")
    assert find_root(ws.root / "b/deep/er") == str(ws.root / "b/deep")


def test_workspace_edges_add_to_ours_and_may_form_a_cycle(ws):
    for project in "abc":
        ws.script("true", project, "build")
    ws.script("true", "c")
    ws.policy(*"abc", workspace={"complete": False, "dependencies": BOTH_WAYS})
    ws.write("stillgreen.toml", '[impact]\nignore = ["/*.json"]\n')
    ws.commit()
    assert set(decisions(ws).values()) == {"run"}
    graph = stillgreen.project_graph(ws.root, cache_dir=ws.cache, env=ws.env)
    assert [edge.kind for edge in graph.edges] == ["configured"] * 2
    assert set(decisions(ws, base="main").values()) == {"unaffected"}
    ws.write("b/new.txt")
    found = decisions(ws, base="main")
    assert [found[f"{name}#script.test"] for name in "abc"] == ["run", "run", "unaffected"]
    hold("plan", ws.plan(base="main").to_json(detailed=True))
    ws.policy(*"abc")
    assert set(decisions(ws, base="main").values()) == {"run"}


def test_a_declared_variable_needs_a_grant_and_goes_to_no_other_project(ws):
    ws.script('test "${DSN-unset}" = ""', "a")
    ws.script('test "${DSN-unset}" = unset -a "$LOOSE" = given', "b")
    ws.policy({"path": "a", "environment": ["DSN"]}, "b")
    assert "--allow-env DSN: it is not set" in ws.refusal(allow_env=["DSN", "NO_*"])
    ws.env |= {"DSN": "", "LOOSE": "given"}
    assert ws.one(projects=["a"])["reasonCode"] == "variable-not-granted"
    assert ws.report(allow_env=["DSN", "LOOSE", "NO_*"]).outcome == "passed"


def test_a_variable_that_the_check_fixes_is_refused(ws):
    ws.policy({"path": "a", "environment": ["INIT_CWD"]})
    assert "checktrail.json: `a` asks for INIT_CWD, which script.test sets itself" in ws.refusal()


def test_the_scope_is_checktrails_inventory(ws):
    ws.write("py/pyproject.toml", PYPROJECT)
    left_out = ("build/x.py", "src/vendor/x.py", ".env.py", "tests/fixtures/p/x.py")
    for name in left_out:
        ws.write(f"py/{name}")
    ws.write("py/tests/fixtures/p/package.json", "{}")
    (ws.root / "py/link.py").symlink_to("build/x.py")
    ws.write("php/composer.json", "{}")
    ws.policy(
        {"path": "py", "checks": ["python.ruff"]},
        {"path": "a", "checks": ["script.typecheck"]},
        {"path": "php", "checks": ["php.syntax"]},
    )
    ws.env["PATH"] = f"{Path(sys.executable).parent}:{ws.env['PATH']}"
    report = ws.report()
    assert report.outcome == "incomplete"
    assert {one.status for one in report.checks} == {"unavailable"}
    assert [one.reason_code for one in report.checks if one.project != "php"] == ["empty-scope"] * 2
    ws.write("py/builder/x.py")
    (check,) = ws.plan(projects=["py"]).to_json(detailed=True)["checks"]
    assert (check["scope"], check["strict"]) == (["builder/x.py"], True)


@pytest.mark.parametrize(
    ("strict", "tools", "exit_code", "expected"),
    [
        (True, [Tool("ruff", "1.0")], 0, "passed"),
        (True, [Tool("python", "3"), Tool("ruff", None)], 0, "inconclusive"),
        (True, [], 0, "inconclusive"),
        (True, [], 1, "failed"),
        (False, [], 0, "passed"),
    ],
)
def test_a_pass_needs_the_version_of_its_tool(monkeypatch, strict, tools, exit_code, expected):
    verdict = replace(of_exit_code(exit_code), tools=tuple(tools))
    monkeypatch.setattr(judge, "load_adapter", lambda _: SimpleNamespace(verdict=lambda _: verdict))
    finished = SimpleNamespace(action=Action(id="python.ruff", task="lint", strict=strict))
    assert judge.of_finished(finished).status == expected


@pytest.mark.parametrize("file", ["checktrail.json", "packs/base.json", "extra.json"])
def test_a_policy_that_changes_during_the_run_cannot_pass(ws, file):
    ws.policy({"path": "a", "checks": [], "packs": [ws.pack(requiredChecks=["script.test"])]})
    ws.policy("a", file="extra.json")
    edit = SimpleNamespace(
        planned=lambda _: (ws.root / file).write_text("{}"),
        **dict.fromkeys(("started", "printed", "finished"), lambda *_: None),
    )
    report = ws.report(policy_overlay="extra.json", _progress=edit)
    assert [one.status for one in report.checks] == ["passed"]
    assert (report.outcome, report.source_changed) == ("incomplete", True)
    assert report.to_json(detailed=True)["reason"].startswith(f"{file} changed while")


@pytest.mark.slow
def test_the_overlay_reaches_status_tasks_and_the_server(ws):
    ws.policy("a")
    ws.policy("b", file="extra.json")
    where = {"cache_dir": ws.cache, "env": ws.env, "policy_overlay": "extra.json"}
    assert ws.report().outcome == "passed"
    assert stillgreen.status(ws.root, **where).exit_code == 2
    assert len(stillgreen.why(ws.root, **where).checks) == 2
    assert len(stillgreen.start(ws.root, trust_project=True, **where).wait().report.checks) == 2
    assert stillgreen.status(ws.root, **where).exit_code == 0
    flags = Flags(root=str(ws.root), cache_dir=str(ws.cache), policy_overlay="extra.json")
    desk = Desk(flags, ws.env)
    with desk.looking({}) as session:
        assert len(session.workspace.plan.actions) == len(desk._workspace().plan.actions) == 2


@pytest.mark.slow
def test_the_example(tmp_path):
    root = tmp_path / "example"
    shutil.copytree(Path(__file__).parents[2] / "examples/checktrail", root)
    where = {"cache_dir": tmp_path / "cache", "trust_project": True}
    assert stillgreen.run(root, **where).exit_code == 2
    where |= {"allow_env": ["LEDGER_CURRENCY"], "env": os.environ | {"LEDGER_CURRENCY": "EUR"}}
    assert [one.status for one in stillgreen.run(root, **where).checks] == ["passed"] * 2
    report = stillgreen.run(root, policy_overlay="policies/nightly.json", **where)
    assert report.outcome == "passed"
    assert [one.origin for one in report.checks] == ["cache", "cache", "executed"]


def test_a_file_that_git_ignores_is_in_scope(shell):
    shell.write("a/pyproject.toml", '[project]\nname = "a"\nversion = "1"\n')
    shell.write("a/.gitignore", "made.py\n")
    shell.write("a/kept.py")
    listed = {"schemaVersion": 1, "projects": [{"path": "a", "checks": ["python.ruff"]}]}
    shell.write("checktrail.json", json.dumps(listed))

    def scope():
        plan = stillgreen.plan(shell.root, cache_dir=shell.cache, env=shell.env)
        return plan.to_json(detailed=True)["checks"][0]["scope"]

    assert scope() == ["kept.py"]
    shell.write("a/made.py")
    assert scope() == ["kept.py", "made.py"]
