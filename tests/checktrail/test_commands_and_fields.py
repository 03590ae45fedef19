"""Checktrail's command lines parse, and its scripts find the fields that they read."""

import hashlib
import json
from importlib import import_module

import pytest

from stillgreen.cli import parser
from stillgreen.cli.guard import run_app
from stillgreen.cli.table import COMMANDS
from support.schemas import hold
from support.tools import need

PLAN = "--policy-overlay o.json --adapter a#sha256=0 --adapter b#sha256=0 --allow-env A"
LINES = {
    "inspect": f"{PLAN} --base main",
    "plan": f"{PLAN} --base main",
    "run": f"{PLAN} --base main --trust-project --timeout-ms 120000",
    "serve": f"{PLAN} --base main --allow-execution --allow-review-source",
    "adapters": "--adapter a#sha256=0",
    "init": "--write --check a#go.vet --check a#go.test",
    "doctor": PLAN,
    "mcp-config": "--client codex",
    "export-sarif": "--input r.json",
    "import-junit": "--input r.xml",
    "create-baseline": "--input r.json --owner me --reason old",
    "compare-findings": "--input r.json --baseline b.json --previous-baseline p.json",
    "compare-runtime": "--before a.json --after b.json",
    "check-contracts": "--input c.json --timeout-ms 1",
    "check-architecture": "--input g.json --policy p.json",
    "guidance": f"{PLAN} --base main --topic test-lifecycle --topic python-imports",
    "mutate": "--input m.json --trust-project --timeout-ms 1",
    "review-context": "--input s.json --allow-review-source",
    "review-receipt": "--context c.json --input a.json --allow-review-source",
    "fetch-pack": "--url u --sha256 0 --output p.json --timeout-ms 1",
}


@pytest.mark.parametrize("name", LINES)
def test_each_command_takes_its_flags(name):
    module, _, attribute = COMMANDS[name].place.partition(":")
    command = getattr(import_module(f"stillgreen.cli.commands.{module}"), attribute)
    values = parser.read(command, name, [*LINES[name].split(), "--root", "here", "--detailed"])
    assert (values["root"], values["detailed"]) == ("here", True)


@pytest.fixture
def ask(ws, capfd, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "settings"))

    def answer(name, *flags):
        run_app([name, *flags, "--root", str(ws.root), "--cache-dir", str(ws.cache)])
        hold(name, document := json.loads(capfd.readouterr().out))
        return document

    return answer


def test_where_a_plans_paths_start(ws, ask):
    ws.write("py/requirements.txt", "")
    ws.write("py/lib/x.py", "")
    ws.policy({"path": "py", "checks": ["python.ruff"]})
    plan = ask("plan", "--detailed")
    (project,) = (one for one in plan["projects"] if one["path"] == "py")
    assert project["markers"] == ["py/requirements.txt"]
    assert project["files"] == ["lib/x.py", "requirements.txt"]
    assert plan["checks"][0]["scope"] == ["lib/x.py"]


def test_the_answers_of_the_set_up_commands(ws, ask):
    assert "go.vet" in next(one for one in ask("adapters") if one["id"] == "go")["checks"]
    assert ask("mcp-config", "--client", "cursor")["executionEnabled"] is False
    ws.write("py/pyproject.toml", '[project]\nname = "py"\nversion = "1"\n')
    (unresolved,) = ask("init", "--check", "a#script.test")["unresolved"]
    assert "python.pytest" in unresolved["choices"]
    ws.policy("a", "b")
    found = ask("doctor", "--detailed")
    assert (found["projects"], found["checks"]) == (ask("plan")["projectCount"], 2)
    assert any("lists none" in issue["detail"] for issue in found["issues"])


def test_go_tools_are_given_arguments_before_their_paths(ws, ask):
    need("go")
    ws.write("svc/go.mod", "module example.com/svc\n")
    ws.write("svc/a.go", "package svc\n")
    ws.write("stillgreen.toml", '[checks."svc#go.*"]\nargs = ["-x"]\n')
    lines = {one["id"]: one.get("reproduce") for one in ask("plan", "--detailed")["checks"]}
    assert (lines["go.vet"], lines["go.format"]) == ("go vet -x ./...", "gofmt -l -x .")


def test_what_a_listed_check_refuses_while_it_is_planned(ws, ask):
    def reason(path, check):
        ws.policy({"path": path, "checks": [check]})
        return ask("plan", "--detailed")["checks"][0]["unavailableReason"]

    ws.write(".github/workflows/ci.yml", "on: push\n")
    ws.document("checktrail.actionlint.json", runnerLabels=["*"], variables=[])
    assert "`runnerLabels[0]` is `*`" in reason(".", "infrastructure.actionlint")
    ws.write("j/build.gradle.kts", "")
    ws.write("j/A.java", "")
    (ws.root / "j/a.jar").symlink_to(ws.write("real.jar", ""))
    jars = [{"path": "a.jar", "sha256": hashlib.sha256().hexdigest()}]
    ws.document("j/checktrail.java.json", release=17, warningsAsErrors=False, classPath=jars)
    assert "is behind a link" in reason("j", "jvm.javac")
    ws.write("j/run.kts", "")
    assert "such as j/run.kts" in reason("j", "jvm.javac")
