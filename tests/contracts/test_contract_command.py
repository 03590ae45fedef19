"""`check-contracts`, from the command line, the API and MCP."""

import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from jsonschema import Draft202012Validator

import stillgreen
from stillgreen.cli.guard import run_app
from support import served
from support.contracts import ENDLESS, TRAP, bundle, contract
from support.schemas import hold, published

AMOUNT = {"type": "object", "properties": {"cents": {"type": "integer"}}}
GOOD = contract("good-one", AMOUNT, {"cents": 1})
BAD = contract("bad-one", AMOUNT, {"cents": 1}, {"cents": "PRIVATE"})


def checked(root, *contracts, **options):
    (root / "c.json").write_text(bundle(*contracts))
    return stillgreen.check_contracts(root, input="c.json", **options)


def test_outcomes_and_counts(tmp_path):
    chain = {f"n{n}": {"$ref": f"#/$defs/n{n + 1}"} for n in range(600)} | {"n600": {}}
    report = checked(
        tmp_path,
        GOOD,
        BAD,
        contract("partial-bad", AMOUNT, [], complete=False),
        contract("partial", AMOUNT, {}, complete=False),
        contract("empty", AMOUNT),
        contract("odd", {"type": "object", "\ud800": 1}, {}),
        contract("half", ENDLESS, "\ud800"),
        contract("long", {"type": "null", "$ref": "#/$defs/n0", "$defs": chain}, None),
    )
    outcomes = [one.outcome for one in report.contracts]
    assert outcomes == ["passed", "failed", "failed", *["incomplete"] * 5]
    assert (report.outcome, report.exit_code) == ("failed", 1)
    assert list(report.counts.values()) == [8, 1, 2, 5, 4, 2, 2]
    assert "nest too deeply" in report.contracts[-1].reason
    summary, details = report.to_json(), report.to_json(detailed=True)
    hold("check-contracts", summary)
    hold("check-contracts", details)
    error = {"keyword": "type", "instancePath": "/cents", "schemaPath": "#/properties/cents/type"}
    assert details["contracts"][1]["samples"][1] == {
        "name": "sample-1",
        "accepted": False,
        "errors": [error],
    }
    assert "PRIVATE" not in repr([details, report.contracts])
    assert not any(word in json.dumps(summary) for word in ("-one", "sample-", "cents"))


def test_the_command(tmp_path, capfd):
    def run(*flags):
        code = run_app(["check-contracts", "--root", str(tmp_path), "--input", "c.json", *flags])
        return code, *capfd.readouterr()

    (tmp_path / "c.json").write_text("\ufeff" + bundle(GOOD))
    Draft202012Validator(published("contract-samples")).validate(json.loads(bundle(GOOD)))
    code, out, _ = run()
    assert (code, json.loads(out)["outcome"]) == (0, "passed")
    code, out, _ = run("--timeout-ms", "1")
    assert (code, json.loads(out)["counts"]["unverified"]) == (2, 1)
    code, _, err = run("--timeout-ms", "30001")
    assert (code, "at most 30000" in err) == (2, True)
    (tmp_path / "c.json").write_text(bundle(BAD | {"id": "\x1b[2Jx"}))
    code, out, _ = run("--format", "text")
    assert (code, "sample-1: /cents must be of type integer" in out) == (1, True)
    assert "PRIVATE" not in out
    assert "\x1b" not in out


def payload(text):
    return bundle(contract("a", AMOUNT, "HERE")).replace('"HERE"', text)


MALFORMED = {
    "`schemaVersion` must be 1": bundle(GOOD, schemaVersion=2),
    "`format` must be": bundle(GOOD, format="other"),
    "`capturedAt` must be a time": bundle(GOOD, capturedAt="today"),
    "needs at least 1": bundle(),
    "`contracts` has 101 entries": bundle(*[GOOD] * 101),
    "`contracts[0].samples` has 1001": bundle(contract("a", AMOUNT, *[1] * 1001)),
    "`contracts[1].id` repeats": bundle(GOOD, GOOD),
    "`contracts[0].samples[1].name` repeats": bundle(GOOD | {"samples": GOOD["samples"] * 2}),
    "`contracts[0].samples[0].payload` is missing": bundle(GOOD | {"samples": [{"name": "a"}]}),
    "`contracts[0].schema` must be an object": bundle(GOOD | {"schema": True}),
    "unknown key `contracts[0].extra`": bundle(GOOD | {"extra": 1}),
    "`NaN` is not a number": payload("NaN"),
    "given twice": payload('{"a": 1, "a": 2}'),
    "a number is too long": payload("1e" + "9" * 30),
    "`contracts[0].samples[0].payload` leads more than 32": payload("[" * 29 + "]" * 29),
    "32 levels deep": payload("[" * 50_000 + "]" * 50_000),
    "100,000 values": payload(str([0] * 100_000)),
    "c.json:1: not valid JSON": "{",
}


@pytest.mark.parametrize("said", MALFORMED)
def test_malformed_input(said, tmp_path):
    (tmp_path / "c.json").write_text(MALFORMED[said])
    with pytest.raises(stillgreen.InputError) as refusal:
        stillgreen.check_contracts(tmp_path, input="c.json")
    assert said in str(refusal.value)


@pytest.mark.parametrize("limit", [0, 30_001, 1.5, True])
def test_the_time_limit_is_bounded(limit, tmp_path):
    with pytest.raises(stillgreen.InputError, match="timeout_ms"):
        checked(tmp_path, GOOD, timeout_ms=limit)


@pytest.mark.slow
def test_an_endless_pattern_hides_no_failure_in_any_thread(tmp_path):
    stuck, mixed = contract("stuck", ENDLESS, *[TRAP] * 500), contract("mixed", ENDLESS, TRAP, "b")
    with ThreadPoolExecutor() as pool:
        report = pool.submit(checked, tmp_path, stuck, mixed, BAD, GOOD, timeout_ms=2500).result()
    assert [one.outcome for one in report.contracts] == ["incomplete", "failed", "failed", "passed"]
    assert "within 2500 ms" in report.contracts[0].reason
    assert "1 could not be checked" in report.contracts[1].reason


def matchers(parent):
    """The worker and the child that it forked, once both are there."""
    found = psutil.Process(parent.pid).children(recursive=True)
    return found if len(found) > 1 else None


def test_a_signal_cancels(tmp_path):
    (tmp_path / "c.json").write_text(bundle(contract("stuck", ENDLESS, TRAP)))
    (tmp_path / "pickle.py").write_text("raise SystemExit('the workspace was imported')")
    argv = [sys.executable, "-P", "-m", "stillgreen", "check-contracts", "--input", "c.json"]
    with subprocess.Popen([*argv, "--detailed"], cwd=tmp_path, stdout=subprocess.PIPE) as process:
        children = served.until(lambda: matchers(process))
        process.send_signal(signal.SIGTERM)
        assert "cancelled" in json.load(process.stdout)["contracts"][0]["reason"]
    assert process.returncode == 2
    served.until(lambda: not any(map(served._is_alive, children)))


def test_mcp(shell):
    shell.write("c.json", bundle(GOOD, contract("bad-one", AMOUNT, {}, *["PRIVATE"] * 6)))
    shell.write("broken.json", bundle(GOOD | {"secret": 1}))
    with served.inside(shell, allow_execution=False) as client:
        bad, good = client.call("contract_validation", input="c.json")["contracts"]
        assert (bad["omitted"], good["outcome"]) == ({"samples": 2}, "passed")
        error = {"keyword": "type", "instancePath": "", "schemaPath": "#/type"}
        assert bad["samples"][0]["errors"] == [error]
        assert "secret" in client.refusal("contract_validation", input="broken.json")
    with served.inside(shell, detailed=False) as client:
        answer = client.call("contract_validation", input="c.json")
        assert (answer["outcome"], "contracts" in answer) == ("failed", False)
        said = client.refusal("contract_validation", input="broken.json")
        assert "secret" not in said
        assert "broken" not in said
        assert "leads out" in client.refusal("contract_validation", input="../c.json")
        assert "30000" in client.refusal("contract_validation", input="c.json", timeoutMs=30_001)


@pytest.mark.slow
def test_mcp_outlives_an_endless_pattern(shell):
    shell.write("c.json", bundle(contract("stuck", ENDLESS, TRAP)))
    with served.Child(shell) as client:
        answer = client.call("contract_validation", input="c.json", timeoutMs=400)
        assert answer["outcome"] == "incomplete"
        asked = {"input": "c.json", "timeoutMs": 30_000}
        call = {"name": "contract_validation", "arguments": asked}
        client.send(id=0, method="tools/call", params=call)
        children = served.until(lambda: matchers(client.process))
        assert client.request("ping", {})["result"] == {}
        client.send(method="notifications/cancelled", params={"requestId": 0})
        served.until(lambda: not any(map(served._is_alive, children)))
        assert not any("result" in one for one in client.seen if one.get("id") == 0)
