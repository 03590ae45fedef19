"""The examples do what their READMEs say."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.repos import COMMAND
from support.tools import missing

pytestmark = pytest.mark.slow

TOP = Path(__file__).parents[1]
EXAMPLES = sorted(path.parent.name for path in TOP.glob("examples/*/README.md"))
PYTHON = ("packages/catalog", "packages/checkout", "packages/money")
CHECKS = {
    *(f"{project}#python.{tool}" for project in PYTHON for tool in ("pytest", "ruff", "mypy")),
    *(f"web/{name}#javascript.node-test" for name in ("cart", "format")),
}
# The edit, the projects whose tests run, and whether those fail.
THINGS_TO_TRY = [
    ("README.md", "Storefront", "Shop", set(), False),
    ("packages/money/src/money/__init__.py", "+ 50", "+ 0", {"money", "checkout"}, True),
    ("packages/money/src/money/instalments.py", "def ", "# Note\ndef ", {"money"}, False),
    ("packages/checkout/src/checkout/tax_rates.json", "19", "7", {"checkout"}, True),
    ("web/format/src/index.js", "toFixed(2)", "toFixed(1)", {"format", "cart"}, True),
]


def run(*argv, cwd, cache):
    env = os.environ | {"STILLGREEN_CACHE_DIR": str(cache)}
    return subprocess.run(argv, cwd=cwd, env=env, capture_output=True, text=True)


def names(report, field, value):
    return {Path(c["project"]).name for c in report["checks"] if c.get(field) == value}


def test_every_example_is_run_here():
    assert EXAMPLES == [
        "architecture",
        "baseline",
        "checktrail",
        "ci",
        "contracts",
        "external-adapter",
        "instructions",
        "ledger",
        "mutation",
        "pnpm-typescript",
        "quality",
        "review",
        "routes",
        "schema-codegen",
        "storefront",
    ]


def test_the_readme_command_runs_every_check_and_then_none(tmp_path):
    argv = (TOP / "scripts/example", "--format", "json", "--detailed")
    done = run(*argv, cwd=tmp_path, cache=tmp_path / "cache")
    assert done.returncode == 0, done.stdout + done.stderr
    reports = map(json.loads, re.split(r"(?m)(?<=}\n)(?={)", done.stdout))
    for report, origin in zip(reports, ("executed", "cache"), strict=True):
        found = {c["address"]: (c["status"], c["origin"]) for c in report["checks"]}
        assert found.keys() >= CHECKS
        assert set(found.values()) == {("passed", origin)}


def test_the_things_to_try(tmp_path):
    root, cache = tmp_path / "storefront", tmp_path / "cache"
    installed = shutil.ignore_patterns(".venv", "node_modules", "__pycache__", ".*_cache")
    shutil.copytree(TOP / "examples/storefront", root, ignore=installed)
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    subprocess.run([TOP / "scripts/setup", root], check=True)

    def check():
        done = run(*COMMAND, "run", "test", "--trust-project", "--detailed", cwd=root, cache=cache)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    assert check()["outcome"] == "passed"
    for name, old, new, rerun, fails in THINGS_TO_TRY:
        before = (root / name).read_text()
        assert old in before
        (root / name).write_text(before.replace(old, new))
        report = check()
        assert names(report, "origin", "executed") == rerun, name
        assert names(report, "status", "failed") == (rerun if fails else set()), name
        (root / name).write_text(before)
        assert names(check(), "origin", "executed") == set(), name


def test_the_ledger_against_postgresql(tmp_path):
    if not (shutil.which("initdb") or any(Path("/usr/lib/postgresql").glob("*/bin/initdb"))):
        missing("PostgreSQL")
    root, cache = tmp_path / "ledger", tmp_path / "cache"
    shutil.copytree(TOP / "examples/ledger", root)
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)

    def check(*grant):
        argv = (*COMMAND, "run", "--trust-project", "--detailed", *grant)
        done = run(root / "with-postgres", *argv, cwd=root, cache=cache)
        assert done.stdout, done.stderr
        report = json.loads(done.stdout)
        assert (done.returncode == 0) == (report["outcome"] == "passed")
        return report

    both, grant = {"accounts", "statements"}, ("--allow-env", "PG*")
    assert names(check(), "reasonCode", "variable-not-granted") == both
    first = check(*grant)
    assert names(first, "status", "passed") == both
    assert names(first, "reusable", False) == {"accounts"}
    assert "ignore-services" in first["checks"][0]["notReusableBecause"][0]
    second = check(*grant)
    assert names(second, "origin", "executed") == {"accounts"}
    assert names(second, "origin", "cache") == {"statements"}
    query = root / "statements/balances.sql"
    query.write_text(query.read_text().replace("sum(", "max("))
    assert names(check(*grant), "status", "failed") == {"statements"}
