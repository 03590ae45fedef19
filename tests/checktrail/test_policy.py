"""checktrail.json, packs and overlays: what is read, and what is refused."""

import json

import pytest
from jsonschema import Draft202012Validator

from stillgreen.cli.guard import run_app
from support.schemas import hold, published

A = {"path": "a", "checks": ["script.test"]}
B = {"path": "b", "checks": ["script.test"]}
PIN = {"path": "p.json", "sha256": "0" * 64}
OVERLAY = {"policy_overlay": "extra.json"}


def edges(*pairs, complete=True):
    found = [{"consumer": consumer, "producer": producer} for consumer, producer in pairs]
    return {"complete": complete, "dependencies": found}


def one(**fields):
    return {"projects": [A | fields]}


MISSHAPEN = [
    (one() | {"project": []}, "unknown key `project`. Did you mean `projects`?"),
    (one(command="x"), "unknown key `projects[0].command`"),
    (one() | {"\x1b[2J": 1}, r"unknown key `\x1b[2J`"),
    (one() | {"schemaVersion": 2, "later": 1}, "`schemaVersion` must be 1"),
    (one() | {"schemaVersion": True}, "`schemaVersion` must be 1"),
    ({}, "`projects` is missing"),
    ({"projects": []}, "`projects` has 0 entries"),
    ({"projects": ["a"]}, "`projects[0]` must be an object"),
    (one(path="../a"), "must be a relative path"),
    (one(path="./a"), "must be a relative path"),
    (one(path="/a"), "must be a relative path"),
    (one(checks="script.test"), "`projects[0].checks` must be a list"),
    (one(checks=[None]), "`projects[0].checks[0]` must be a text"),
    (one(checks=["script.test"] * 2), "`projects[0].checks[1]` repeats"),
    (one(checks=[f"c{n}" for n in range(257)]), "at most 256"),
    (one(environment=["lower"]), "`projects[0].environment[0]` is `lower`"),
    (one(environment=["A", "A"]), "repeats"),
    (one(environment=["A" * 129]), "at most 128 characters"),
    (one(environment=[f"A{n}" for n in range(65)]), "at most 64"),
    (one(packs=[PIN | {"sha256": "A" * 64}]), "must be a SHA-256 digest"),
    (one(packs=[PIN, PIN]), "`projects[0].packs[1]` repeats"),
    (one(packs=[PIN | {"path": f"{n}.json"} for n in range(33)]), "at most 32"),
    (one() | {"workspace": {"complete": 1, "dependencies": []}}, "true or false"),
    ({"projects": [A, B], "workspace": edges("ab", "ab")}, "dependencies[1]` repeats"),
]
SENSELESS = [
    ({"projects": [A, A]}, "repeats the path `a`"),
    (one(checks=[]), "`projects[0].checks` is empty"),
    (one(path="aa"), "no project is at `aa`. Did you mean `a`?"),
    (one(checks=["script.tset"]), "unknown check `script.tset` for `a`. Did you mean"),
    (one(checks=["python.pytest"]), "`python.pytest` does not apply to `a`"),
    (one() | {"workspace": edges("aa")}, "on itself"),
    (one() | {"workspace": edges("ab")}, "`b`, which is not among the `projects`"),
]


def test_each_fault_is_named_with_its_file(ws):
    schema = Draft202012Validator(published("checktrail"))
    for row in (*MISSHAPEN, *SENSELESS):
        written = ws.document("checktrail.json", **row[0])
        message = ws.refusal()
        assert message.startswith("checktrail.json: ")
        assert row[1] in message
        assert schema.is_valid(json.loads(written.read_text())) == (row in SENSELESS), row


def test_what_is_not_a_json_object(ws):
    for data, words in [
        (b"", "checktrail.json:1: not valid JSON"),
        (b'{\n"projects": [],}', "checktrail.json:2: not valid JSON"),
        (b"[]", "must be an object"),
        (b'{"projects": [], "projects": []}', "`projects` is given twice"),
        (b"[" * 100_000, "nested too deeply"),
        (b"9" * 5000, "a number is too long"),
        (b'{"\xff": 1}', "not valid UTF-8"),
    ]:
        (ws.root / "checktrail.json").write_bytes(data)
        assert words in ws.refusal()
    (ws.root / "checktrail.json").unlink()
    (ws.root / "checktrail.json").symlink_to("gone")
    assert "checktrail.json: not a file" in ws.refusal()


def test_packs_add_checks_and_variables(ws):
    pack = ws.pack(requiredEnvironment=["DSN"])
    ws.policy(A | {"packs": [pack]}, B | {"checks": [], "packs": [pack]})
    document = ws.plan().to_json(detailed=True)
    hold("plan", document)
    assert ws.planned() == ["a#script.lint", "a#script.test", "b#script.lint"]
    assert [check["environment"] for check in document["checks"]] == [["DSN"]] * 3
    for name, path in (("checktrail", "checktrail.json"), ("pack", pack["path"])):
        Draft202012Validator(published(name)).validate(json.loads((ws.root / path).read_text()))


def test_a_packs_path_may_be_spelled_in_any_way(ws):
    pack = ws.pack(description=" ")
    for path in ("./packs/base.json", "a/../packs//base.json"):
        ws.policy(A | {"packs": [pack | {"path": path}]})
        assert ws.planned() == ["a#script.lint", "a#script.test"]


def test_an_edge_may_name_a_project_of_the_overlay(ws):
    ws.policy(A, workspace=edges("ab"))
    ws.policy(B, file="extra.json")
    assert ws.planned(**OVERLAY) == ["a#script.test", "b#script.test"]


def test_a_bad_pack_stops_planning(ws):
    def refusal(*packs, other=()):
        ws.policy(A | {"packs": list(packs)}, B | {"packs": list(other)})
        return ws.refusal()

    good = ws.pack()
    assert "p.json: checktrail.json names it, but there is no such file" in refusal(PIN)
    assert "p.json: unknown key `commands`" in refusal(ws.pack("p.json", commands=[]))
    assert "p.json: unknown check `x`" in refusal(ws.pack("p.json", requiredChecks=["x"]))
    assert "outside the root" in refusal(PIN | {"path": "../p.json"})
    assert "64 KiB" in refusal(ws.pack("p.json", description="x" * 65536))
    assert "the pack `base` twice" in refusal(good, ws.pack("p.json"))
    assert "both are the pack `base`" in refusal(good, other=[ws.pack("p.json", version="2.0.0")])
    (ws.root / "p.json").unlink()
    (ws.root / good["path"]).rename(ws.outside / "p.json")
    (ws.root / "p.json").symlink_to(ws.outside / "p.json")
    assert "outside the root" in refusal(good | {"path": "p.json"})


def test_an_overlay_adds_and_is_never_loaded_unasked(ws):
    ws.policy("a")
    ws.policy(A | {"checks": ["script.lint"]}, "b", file=".checktrail.local.json")
    seen = []
    for overlay in (None, ".checktrail.local.json", None, ws.root / ".checktrail.local.json"):
        document = ws.plan(policy_overlay=overlay, shard="1/1").to_json(detailed=True)
        addresses = sorted(check["address"] for check in document["checks"])
        seen.append((addresses, document["policyFingerprint"], document["shard"]["planDigest"]))
    assert seen[0][0] == ["a#script.test"]
    assert seen[1][0] == ["a#script.lint", "a#script.test", "b#script.test"]
    assert seen[:2] == seen[2:]
    assert all(plain != added for plain, added in zip(*seen[:2], strict=True))


def test_a_bad_overlay_stops_planning(ws):
    ws.policy("a", file="extra.json")
    assert "extra.json: an overlay adds to a checktrail.json" in ws.refusal(**OVERLAY)
    ws.policy("a", "b", workspace=edges("ab"))
    assert "no such file" in ws.refusal(policy_overlay="none.json")
    assert "outside the root" in ws.refusal(policy_overlay="../outside/extra.json")
    assert "is not a path" in ws.refusal(policy_overlay="")
    for workspace, words in [
        (edges("ab", complete=False), "`workspace.complete` contradicts"),
        (edges("ab", "ba"), "adds the dependency of `b` on `a`"),
    ]:
        ws.policy("a", file="extra.json", workspace=workspace)
        assert words in ws.refusal(**OVERLAY)
    ws.policy("a", file="extra.json", workspace=edges("ab"))
    assert ws.planned(**OVERLAY) == ws.planned()


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("digest", "packs/base.json: its SHA-256 digest is"),
        ("edge", "extra.json: `workspace` removes the dependency of `a` on `b`"),
        ("checks", "extra.json: `projects[0].checks` is empty, but an overlay only adds"),
        ("key", "extra.json: unknown key `projects[0].exclude`"),
    ],
)
def test_a_stored_plan_hides_no_fault(ws, capfd, fault, words):
    ws.policy(A | {"packs": [ws.pack()]}, "b", workspace=edges("ab"))
    ws.policy("a", file="extra.json")
    flags = ["--root", str(ws.root), "--cache-dir", str(ws.cache), "--policy-overlay", "extra.json"]
    assert run_app(["plan", *flags]) == 0
    capfd.readouterr()
    if fault == "digest":
        ws.pack(description="Edited.")
    elif fault == "edge":
        ws.policy("a", file="extra.json", workspace=edges())
    else:
        ws.policy(A | ({"exclude": []} if fault == "key" else {"checks": []}), file="extra.json")
    for command in (["plan"], ["inspect"], ["status"], ["why"], ["run", "--trust-project"]):
        assert run_app([*command, *flags]) == 2
        out, error = capfd.readouterr()
        assert (out, words in error) == ("", True), error
