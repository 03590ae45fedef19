"""`[contracts]`: contracts as checks in a plain run."""

import json
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

import stillgreen
from stillgreen.cli.guard import run_app
from support.contracts import ENDLESS, TRAP, bundle, contract
from support.schemas import hold, published

ORDER = ".#contracts.order"
PAIR = '[contracts.order]\nschema = "web/order.json"\npayloads = ["api/dist/*.json"]\n'
CAPTURE = """
[actions.capture]
project = "api"
command = ["sh", "capture.sh"]
outputs = ["dist"]
"""


@pytest.fixture
def shop(shell):
    """Nothing but the contract joins the producer, `api`, and the consumer, `web`."""
    for name in ("api", "web", "shared"):
        shell.script("true", project=name)
    produce(shell, "0")
    order = {"type": "object", "properties": {"cents": {"$ref": "../shared/cents.json"}}}
    shell.write("web/order.json", json.dumps(order))
    shell.write("shared/cents.json", '{"type": "integer"}')
    shell.write("stillgreen.toml", CAPTURE + PAIR)
    shell.commit()
    return shell


def produce(shell, cents, script="capture.sh", name="a"):
    line = f"mkdir -p dist; printf '{{\\n\"cents\": {cents}}}' > dist/{name}.json"
    shell.write(f"api/{script}", line)


def run(shell, **options):
    report = shell.report(**options).to_json(detailed=True)
    hold("report", report)
    return {check["address"]: check for check in report["checks"]}


def state(shell, **options):
    check = run(shell, **options)[ORDER]
    return check["status"], check.get("origin")


def places(check):
    return [(one["ruleId"], one["file"], one["line"]) for one in check["findings"]]


def test_it_follows_its_producer_and_reruns_only_for_what_it_read(shop):
    assert state(shop, checks=[ORDER]) == ("passed", "executed")
    shutil.rmtree(shop.root / "api/dist")
    assert state(shop, checks=[ORDER]) == ("passed", "cache")
    assert (shop.root / "api/dist/a.json").exists()
    produce(shop, "%d")  # other code for the same bytes
    shop.write("web/other.json", "{}")
    assert state(shop, checks=[ORDER]) == ("passed", "cache")
    shop.write("shared/cents.json", '{"minimum": 1}')
    check = run(shop, checks=[ORDER])[ORDER]
    assert check["reasonCode"] == "contract-broken"
    assert places(check) == [("minimum", "api/dist/a.json", 2)]
    assert "shared/cents.json#/minimum" in check["findings"][0]["message"]


def test_base_on_a_cold_cache(shop):
    def decision(path, text):
        shop.write(path, text)
        plan = stillgreen.plan(shop.root, base="main", cache_dir=shop.cache, env=shop.env)
        shop.commit()
        return next(check.decision for check in plan.checks if check.address == ORDER)

    assert decision("web/page.js", "") == "unaffected"
    assert decision("api/code.js", "") == "run"
    assert decision("web/order.json", (shop.root / "web/order.json").read_text() + "\n") == "run"
    assert decision("shared/cents.json", "{}") == "run"


def test_payload_files_and_sample_files(shell):
    shell.write("schema.json", '{"type": "integer"}')
    shell.write("lines/deep/a.jsonl", '1\r\n\r\n"PRIVATE"\r\n{\r\n')
    shell.write("one.json", "1")
    shell.write("link.json").unlink()
    (shell.root / "link.json").symlink_to(shell.write("../outside/s.json", "{}"))
    shell.write("escape.json", '{"type": "integer", "$ref": "link.json"}')
    text = bundle(contract("none", {"type": "null"}), contract("id", {"type": "null"}, None, 7))
    shell.write("captured/a.json", text)
    pairs = {
        "lines": ("schema.json", ["lines/**"]),
        "gap": ("schema.json", ["one.json", "none/*.json"]),
        "escape": ("escape.json", ["one.json"]),
        "lost": ("lost.json", ["one.json"]),
    }
    tables = (f"{n} = {{ schema = '{s}', payloads = {p} }}\n" for n, (s, p) in pairs.items())
    config = '[contracts]\nsamples = ["captured/*.json"]\n' + "".join(tables)
    Draft202012Validator(published("config")).validate(tomllib.loads(config))
    shell.write("stillgreen.toml", config)
    found = {address.rpartition(".")[2]: check for address, check in run(shell).items()}
    assert places(found["lines"]) == [("type", "lines/deep/a.jsonl", 3)]
    assert "a.jsonl:4: not valid JSON" in found["lines"]["reason"]
    line = text[: text.index('"payload": 7')].count("\n") + 1
    assert places(found["samples"]) == [("type", "captured/a.json", line)]
    assert "none: It has no sample" in found["samples"]["reason"]
    assert found["gap"]["reasonCode"] == "no-payloads"
    assert "leads out of the root" in found["escape"]["reason"]
    assert "lost.json cannot be read" in found["lost"]["reason"]
    statuses = [found[name]["status"] for name in ("gap", "escape", "lost")]
    assert statuses == ["inconclusive", "inconclusive", "error"]
    assert "PRIVATE" not in json.dumps(found)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[contracts]", "names nothing to check"),
        ("[contracts]\nsamples = []", "at least one"),
        ('[contracts]\nschema = "a"', "belongs to one contract"),
        ('[contracts]\nsample = ["a"]', "Did you mean `samples`"),
        ('[contracts.a]\nschema = "a"', "has no `payloads`"),
        ('[contracts."a#b"]', "cannot be a contract's name"),
        ('[contracts]\nsamples = ["{a,..}/b"]', "without `..`"),
        (PAIR + 'needs = ["api#nothing"]', "stillgreen.toml:4: .#contracts.order needs"),
    ],
)
def test_bad_settings(text, said, shell):
    shell.write("stillgreen.toml", text)
    with pytest.raises(stillgreen.InputError, match=re.escape(said)):
        stillgreen.plan(shell.root, cache_dir=shell.cache, env=shell.env)


@pytest.mark.slow
def test_a_payload_that_a_test_no_longer_writes_is_no_pass(shop):
    shop.write("stillgreen.toml", PAIR + 'needs = ["api#test"]')
    notes = shop.write("api/dist/notes.txt")
    for origin in ("executed", "cache"):
        produce(shop, "1", "test.sh")
        assert state(shop, checks=[ORDER]) == ("passed", origin)
        shop.write("api/test.sh", "true")
        found = run(shop, checks=[ORDER])
        assert found.pop(ORDER)["reasonCode"] == "no-payloads"
        assert [check["origin"] for check in found.values()] == [origin]
    assert notes.exists()


@pytest.mark.slow
def test_payloads_from_tests_in_shards(shop, tmp_path):
    shop.write("stillgreen.toml", PAIR + 'needs = ["api#test"]')
    produce(shop, "1", "test.sh")
    shop.commit()
    produce(shop, "true", "test.sh")
    reports = [tmp_path / "1.json", tmp_path / "2.json"]
    for shard, report in zip(("1/2", "2/2"), reports, strict=True):
        shutil.rmtree(shop.root / "api/dist", ignore_errors=True)
        shop.cache = tmp_path / shard[0]
        report.write_text(json.dumps(shop.report(shard=shard, base="main").to_json(detailed=True)))
    merged = stillgreen.merge(reports)
    assert [check.address for check in merged.checks if check.status == "failed"] == [ORDER]
    assert not merged.to_json(detailed=True).get("problems")


@pytest.mark.slow
def test_declared_mode(shop):
    shop.env["STILLGREEN_OBSERVE"] = "0"
    shop.write("web/order.json", '{"type": "object", "$ref": "dist/ignored.json"}')
    shop.write("web/dist/ignored.json", "{}")
    check = run(shop)[ORDER]
    assert (check["status"], check["basis"]) == ("passed", "declared")
    shop.write("web/page.js")
    assert state(shop) == ("passed", "cache")
    shop.write("web/dist/ignored.json", "false")
    assert state(shop) == ("failed", "executed")


@pytest.mark.slow
def test_a_known_failure_outlasts_the_timeout(shell):
    shell.write("c.json", bundle(contract("stuck", ENDLESS, TRAP, "b")))
    config = '[contracts]\nsamples = ["c.json"]\n[checks."contracts.*"]\ntimeout = "4s"'
    shell.write("stillgreen.toml", config)
    assert shell.one()["reasonCode"] == "contract-broken"


@pytest.mark.slow
def test_the_example(shell, capfd):
    shutil.rmtree(shell.root)
    shutil.copytree(Path(__file__).parents[2] / "examples/contracts", shell.root)
    subprocess.run(["git", "init", "-q"], cwd=shell.root, check=True)
    assert shell.report().outcome == "passed"
    code = (shell.root / "orders/order.js").read_text()
    shell.write("orders/order.js", code.replace("2026-01-31T12:00:00Z", "31/01/2026"))
    found = run(shell)
    assert [address for address, check in found.items() if check["status"] != "passed"] == [ORDER]
    assert [line for *_, line in places(found[ORDER])] == [3, 3]
    assert run_app(["check-contracts", "--root", str(shell.root), "--input", "samples.json"]) == 1
    assert json.loads(capfd.readouterr().out)["counts"]["rejected"] == 1
