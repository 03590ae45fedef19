"""The commands, in this process."""

import json
import os
import sys
from types import SimpleNamespace

import pytest

import stillgreen
from stillgreen.cli import options, table
from stillgreen.cli.guard import run_app

BLOG = "packages/blog#javascript.node-test"


@pytest.fixture
def cli(node, capfd, monkeypatch):
    monkeypatch.setattr(os, "environ", node.env)
    monkeypatch.chdir(node.root)

    def call(*words):
        code = run_app(["--cache-dir", str(node.cache), *words])
        return code, *capfd.readouterr()

    return call


def test_version_and_help(cli):
    assert cli("--version") == (0, f"{stillgreen.__version__}\n", "")
    assert "stillgreen run --base main" in cli("--help")[1]
    assert cli()[:2] == (2, "")


def test_every_command_takes_the_global_flags(cli):
    for name in table.COMMANDS:
        code, out, _ = cli(name, "--help")
        assert code == 0
        assert "Commands:" in out or all(flag in out for flag in table.GLOBAL_FLAGS)


def test_global_flags_go_before_or_after(cli):
    before = cli("--detailed", "--format=json", "--root", ".", "plan")
    assert before == cli("inspect", "--root=.", "--detailed")
    assert json.loads(before[1])["checks"][0]["address"] == BLOG


def test_global_flags_reach_the_commands_of_a_group(cli, monkeypatch):
    seen = []

    def command(root: options.Root = None, cache_dir: options.CacheDir = None):
        seen.append(root)

    monkeypatch.setitem(
        sys.modules,
        "stillgreen.cli.commands.some",
        SimpleNamespace(group={"one": command, "two": command}),
    )
    monkeypatch.setitem(table.COMMANDS, "some", table.Entry("some:group", ""))
    assert cli("--root", "a", "some", "one")[0] == cli("some", "--root", "b", "two")[0] == 0
    assert seen == ["a", "b"]
    assert "  two" in cli("some", "--help")[1]
    assert cli("some")[0] == cli("some", "three")[0] == 2


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("rnu", "Did you mean `stillgreen run`?"),
        ("test", "Did you mean `stillgreen run test`?"),
        ("check --json", "`stillgreen run` or `stillgreen instructions check`?"),
        ("evict", "Did you mean `stillgreen instructions evict`?"),
        ("--base main run", "--base is not a global option"),
        ("--root", "--root needs a value"),
        ("run --bsae main", "--base"),
        ("run -j 0", "--jobs"),
        ("run --timeout soon", "--timeout: `soon`"),
        ("run", "--trust-project"),
        ("run --trust-project nope", "nope"),
        ("run --trust-project -- -k x", "need a check"),
        ("plan --format xml", "--format"),
        ("plan --root caf\udce9", "caf\\xe9: not a folder"),
    ],
)
def test_bad_input(cli, words, said):
    code, out, err = cli(*words.split())
    assert (code, out) == (2, "")
    assert said in err


def test_an_internal_error_is_no_traceback(cli, monkeypatch):
    monkeypatch.setattr("stillgreen.api.validate.plan", lambda *_, **__: 1 / 0)
    code, _, err = cli("plan")
    assert code == 2
    assert "internal error (ZeroDivisionError" in err
    assert "Traceback" not in err


def test_flags_reach_the_api(cli, monkeypatch):
    seen = {}

    def run(root, **keywords):
        seen.update(keywords)
        raise stillgreen.InputError("seen")

    monkeypatch.setattr("stillgreen.api.validate.run", run)
    flags = "--base b --project p --allow-env A -j3 --timeout 2m --timeout-ms 500 --fail-fast"
    cli(*f"run test {flags} --no-cache --no-observe --require-observed -- --help --root".split())
    expected = {
        "checks": ["test"],
        "base": "b",
        "projects": ["p"],
        "allow_env": ["A"],
        "jobs": 3,
        "timeout": 120,
        "run_timeout": 0.5,
        "fail_fast": True,
        "cache": False,
        "observe": False,
        "require_observed": True,
        "trust_project": False,
        "args": ["--help", "--root"],
    }
    assert {name: seen[name] for name in expected} == expected


def test_inspect_and_plan_as_text(cli):
    out = cli("inspect", "--format", "text")[1]
    assert out.startswith("3 projects and 1 edge")
    assert "depends on  packages/money" in out
    out = cli("plan", "--format", "text")[1]
    assert out.split()[:2] == ["run", BLOG]
    assert out.endswith("3 checks: 3 to run\n")


def test_adapters_as_text(cli):
    assert "python.pytest" in cli("adapters", "--format", "text")[1]


def test_trust_shows_what_it_grants(cli, node):
    node.write("stillgreen.toml", '[projects."packages/shop"]\nenv = ["LEDGER_DSN"]\n')
    assert "LEDGER_DSN  for packages/shop" in cli("trust", "--format", "text")[1]
    assert cli("run", BLOG)[0] == 0
    assert json.loads(cli("trust", "--revoke")[1])["trusted"] is False
    assert cli("run", BLOG)[:2] == (2, "")


def test_in_ci_the_text_goes_to_stderr_and_json_stays_whole(cli, node):
    node.env["CI"] = "true"
    node.test("blog", 'console.log("::error::one ##[error]two"); assert.fail();')
    code, out, err = cli("run", BLOG, "--trust-project", "--detailed", "--stream")
    assert code == 1
    assert "##[error]two" in json.loads(out)["checks"][0]["processes"][0]["stdout"]
    assert "##[" not in out + err
    assert any(line.startswith(f"[{BLOG}] ") and "::error::one" in line for line in err.split("\n"))
    assert "To reproduce: cd packages/blog && " in err
    assert not any(line.lstrip().startswith("::") for line in err.splitlines())
