"""Real output against schemas/."""

import json
import tomllib

import pytest
from jsonschema import Draft202012Validator

import stillgreen
from stillgreen.cli.guard import run_app
from stillgreen.graph import config_file
from support.repos import NodeRepo
from support.schemas import SCHEMAS, closed, hold, published

CONFIG = """
version = 1
[impact]
ignore = ["*.md"]
[projects."packages/blog"]
depends-on = ["packages/money"]
env = ["LEDGER_DSN"]
pass-env = ["NPM_TOKEN"]
[checks."packages/money#*"]
args = []
timeout = "1h30m"
lock = "db"
cache = "off"
observe = false
advisory = true
[checks."packages/off#*"]
skip = "it is slow"
"""


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """A workspace with a bit of everything, and its plans and reports."""
    repo = NodeRepo(tmp_path_factory.mktemp("mixed"))
    repo.write("stillgreen.toml", CONFIG)
    repo.manifest("off", [])
    repo.test("off", "")
    repo.write("packages/bare/package.json", '{"name": "bare"}')
    repo.write("packages/torn/package.json", "{")
    repo.test("shop", 'console.log("PRIVATE LOG"); assert.fail("PRIVATE MESSAGE");')
    repo.commit()
    repo.write("unowned.cfg", "")
    where = {"cache_dir": repo.cache, "env": repo.env, "base": "main"}
    plan = stillgreen.plan(repo.root, **where)
    return repo, plan, stillgreen.run(repo.root, trust_project=True, **where)


@pytest.mark.parametrize("name", sorted(f.name for f in SCHEMAS.iterdir() if ".json" in f.name))
def test_each_schema_is_valid(name):
    Draft202012Validator.check_schema(json.loads((SCHEMAS / name).read_text()))


@pytest.mark.parametrize("detailed", [False, True])
def test_plans_and_reports(mixed, detailed):
    _, plan, report = mixed
    assert {c.status for c in report.checks} == {"passed", "failed", "unavailable", "skipped"}
    hold("plan", plan.to_json(detailed=detailed))
    hold("report", report.to_json(detailed=detailed))


def test_cached_and_unaffected_reports(node):
    where = {"cache_dir": node.cache, "env": node.env, "trust_project": True}
    stillgreen.run(node.root, projects="packages/blog", **where)
    node.write(node.source("money", "new"), "")
    node.write("stillgreen.toml", '[checks."packages/shop#*"]\nskip = "off"\n')
    node.commit()
    node.write("packages/shop/README.md", "Edited.\n")
    report = stillgreen.run(node.root, base="main", **where)
    assert [(c.status, c.origin) for c in report.checks[:2]] == [
        ("passed", "cache"),
        ("unaffected", None),
    ]
    hold("report", report.to_json())
    hold("report", report.to_json(detailed=True))


def test_an_undocumented_field_is_caught(mixed):
    document = mixed[2].to_json()
    document["checks"][0]["surprise"] = 1
    assert not Draft202012Validator(closed(published("report"))).is_valid(document)


def test_summaries_hold_no_path_command_log_or_variable(mixed):
    repo, plan, report = mixed
    summaries = json.dumps([plan.to_json(), report.to_json()])
    details = json.dumps([plan.to_json(detailed=True), report.to_json(detailed=True)])
    private = ["packages/", "shop", "torn", "unowned.cfg", "main.test.js", "--test"]
    for text in (*private, "PRIVATE LOG", "PRIVATE MESSAGE", "LEDGER_DSN", "NPM_TOKEN"):
        assert text in details
        assert text not in summaries
    assert str(repo.root) not in summaries
    assert "--detailed" in report.to_json()["hint"]


@pytest.mark.parametrize("name", ["adapters", "trust"])
def test_other_commands(name, mixed, capfd, monkeypatch, tmp_path):
    repo = mixed[0]
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert run_app([name, "--root", str(repo.root), "--cache-dir", str(repo.cache)]) == 0
    hold(name, json.loads(capfd.readouterr().out))


def test_the_configuration_schema_has_the_keys_that_are_read():
    schema = published("config")
    Draft202012Validator(schema).validate(tomllib.loads(CONFIG))
    assert set(schema["properties"]) == set(config_file.TOP)
    assert set(schema["properties"]["impact"]["properties"]) == set(config_file.IMPACT)
    assert set(schema["$defs"]["project"]["properties"]) == set(config_file.PROJECT)
    assert set(schema["$defs"]["check"]["properties"]) == set(config_file.CHECK)


@pytest.mark.parametrize(
    "text",
    [
        "version = 2",
        "colour = 1",
        '[checks.test]\ntimeout = "soon"',
        '[checks.test]\ncache = "yes"',
        '[projects."*"]\nenv = ["A=1"]',
    ],
)
def test_schema_and_reader_refuse_the_same(text, tmp_path):
    assert not Draft202012Validator(published("config")).is_valid(tomllib.loads(text))
    (tmp_path / "repo").mkdir()
    (tmp_path / "repo/stillgreen.toml").write_text(text)
    with pytest.raises(stillgreen.InputError, match=r"stillgreen\.toml"):
        stillgreen.plan(tmp_path / "repo", cache_dir=tmp_path / "cache", env={})
