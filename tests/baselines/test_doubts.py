"""Findings that a baseline must leave alone, or must not count."""

import json

import pytest

import stillgreen
from stillgreen.actions.baseline.applying import applied
from stillgreen.actions.model import Action
from stillgreen.actions.verdict import Finding, of_findings

ACTION = """
[actions.scan]
command = ["sh", "-c", "cp given.json out.sarif; exit 2"]
report = { format = "sarif", path = "out.sarif" }
"""


@pytest.mark.parametrize("has_ended", [False, True])
def test_sarif_after_an_exit_code_that_may_be_a_breakdown(shell, has_ended):
    place = {"physicalLocation": {"artifactLocation": {"uri": "given.json"}}}
    result = {"level": "error", "message": {"text": "No."}, "locations": [place]}
    run = {"tool": {"driver": {"name": "scan"}}, "results": [result]}
    run["invocations"] = [{"executionSuccessful": True}] * has_ended
    shell.write("given.json", json.dumps({"version": "2.1.0", "runs": [run]}))
    shell.write(".gitignore", "out.sarif\n")
    shell.write("stillgreen.toml", ACTION)
    where = {"trust_project": True, "cache_dir": shell.cache, "env": shell.env}
    edit = stillgreen.write_baseline(shell.root, **where)
    assert (edit.added, edit.exit_code) == ((1, 0) if has_ended else (0, 2))


@pytest.mark.parametrize(
    ("others", "rule", "status"),
    [([], "format", "passed"), (["a.js"], "format", "failed"), ([], "syntax", "failed")],
)
def test_the_baselines_own_layout_is_no_finding(others, rule, status):
    part = {"entries": [], "sketches": {}, "expiries": [], "file": "known.json"}
    action = Action(id="javascript.prettier", task="lint", baseline=part)
    findings = [Finding(rule, "Format it.", file) for file in ("known.json", *others)]
    assert applied(action, of_findings(findings, 1), None, 0).status == status
