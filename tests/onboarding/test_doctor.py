import json
import sys
import threading

import pytest

import stillgreen
from stillgreen.actions.checks.javascript import script
from stillgreen.actions.observer import probe
from stillgreen.onboarding import machine


def codes(issues):
    return sorted(issue.code for issue in issues)


def test_a_sound_workspace_runs_nothing(ws, cli):
    ws.script("touch ran")
    ws.commit()
    code, out = cli("doctor")
    document = json.loads(out)
    assert (code, document["status"], document["issues"]) == (0, "no-static-blockers", [])
    assert document["validationPerformed"] is False
    assert {"code": "not-trusted"} in document["notices"]
    stillgreen.trust(**ws.where)
    assert set(codes(ws.doctor().notices)) <= {"declared-mode", "no-fast-path"}
    assert cli("doctor", "--base", "main")[0] == 2
    assert not list(ws.root.rglob("ran"))


def test_each_lack_has_its_fix_and_a_summary_no_names(ws, cli):
    ws.package("hidden", {"test": "X=1 absent-runner", "lint": "absent-linter || true"})
    ws.package("idle", {})
    ws.write("py/pyproject.toml", '[project]\nname = "py"\n[tool.pytest.ini_options]\n')
    ws.write("py/test_a.py")
    ws.write("py/.venv/pyvenv.cfg")
    ws.write("py/.venv/bin/python", "#!/bin/sh\ntouch ran\n").chmod(0o755)
    ws.write("stillgreen.toml", '[projects.py]\nenv = ["LEDGER_DSN"]\n')
    code, summary = cli("doctor")
    assert code == 2 and not any(w in summary for w in ("hidden", "LEDGER", "absent", str(ws.root)))
    found = ws.doctor()
    assert codes(found.issues) == ["missing-executable"] * 2 + ["variable-not-granted"]
    assert "unchecked-project" in codes(found.notices)
    text = cli("doctor", "--format=text")[1]
    for fix in ("`absent-runner`", "pytest is not installed", "--allow-env LEDGER_DSN", "3 things"):
        assert fix in text
    assert "variable-not-set" in codes(ws.doctor(allow_env=["LEDGER_DSN"]).issues)
    ws.write("node_modules/.bin/absent-runner")
    ws.write("py/.venv/lib/python3.12/site-packages/pytest/__init__.py")
    ws.env["LEDGER_DSN"] = "x"
    assert ws.doctor(allow_env=["LEDGER_DSN"]).issues == ()
    assert not list(ws.root.rglob("ran"))


def test_an_outdated_install(ws):
    ws.script("true")
    for path, version in (("package-lock.json", "2"), ("node_modules/.package-lock.json", "1")):
        packages = {"": {}, "node_modules/dep": {"version": version}}
        ws.json(path, {"lockfileVersion": 3, "packages": packages})
    found = ws.doctor()
    assert codes(found.issues) == ["outdated-install"] and "npm ci" in found.issues[0].message
    assert "discovery-warning" not in codes(found.notices)


def test_bad_settings_are_findings(ws):
    assert "empty-plan" in codes(ws.doctor().issues)
    ws.script("true")
    ws.write("b/package.json", "{")
    assert codes(ws.doctor().issues) == ["broken-manifest"]
    ws.write("stillgreen.toml", "private = 1\n")
    assert ws.doctor().to_json()["issues"] == [{"code": "configuration-error"}]
    ws.write("../outside/home/.config/stillgreen/trust.json", "{")
    ws.cache = ws.write("../outside/file") / "cache"
    assert codes(ws.doctor().issues) == [
        "cache-unwritable",
        "configuration-error",
        "unreadable-trust",
    ]


def test_an_overlay_selects_what_the_list_left_out(ws):
    for name, file in (("a", "checktrail.json"), ("b", "more.json")):
        ws.script("true", project=name)
        ws.json(file, {"schemaVersion": 1, "projects": [{"path": name, "checks": ["script.test"]}]})
    assert [(i.code, i.project) for i in ws.doctor().issues] == [("unselected-project", "b")]
    assert ws.doctor(policy_overlay="more.json").issues == ()


def test_history(ws):
    def found(root=ws.root):
        return codes(machine.history(str(root)).issues)

    assert (found(ws.outside), found()) == (["no-repository"], ["no-commit"])
    ws.commit()
    ws.commit()
    assert found() == []
    ws.git("clone", "-q", "--depth=1", ws.root.as_uri(), ws.outside / "clone")
    assert found(ws.outside / "clone") == ["shallow-clone"]
    ws.git("switch", "-q", "--orphan", "apart")
    ws.commit()
    assert found() == ["no-merge-base"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can observe")
@pytest.mark.slow
def test_observing(monkeypatch):
    stop = threading.Event()
    (thread := threading.Thread(target=stop.wait)).start()
    try:
        assert machine._obstacle() == probe.obstacle()  # a caller's thread changes no answer
    finally:
        stop.set()
        thread.join()
    assert codes(machine.observing(False, {}).issues) == ["declared-mode"]
    monkeypatch.setattr(machine, "_obstacle", lambda: None)
    for environ in ({"STILLGREEN_FAST_PATH": "0"}, {"PATH": "/bin:."}):
        assert codes(machine.observing(True, environ).issues) == ["no-fast-path"]
    monkeypatch.setattr(machine, "_obstacle", lambda: "it is refused")
    assert "it is refused" in machine.observing(True, {}).issues[0].message


def test_an_unverified_check_is_shown(ws, cli, monkeypatch):
    kinds = [
        k._replace(unverified="No licence") if k.id == "script.test" else k for k in script.CHECKS
    ]
    monkeypatch.setattr(script, "CHECKS", kinds)
    ws.script("true")
    found = ws.doctor()
    assert not found.issues and "unverified-check" in codes(found.notices)
    assert "unverified: No licence" in cli("adapters", "--format=text")[1]
    (row,) = (one for one in json.loads(cli("adapters")[1]) if one["id"] == "javascript")
    assert {"check": "script.test", "reason": "No licence"} in row["unverified"]
