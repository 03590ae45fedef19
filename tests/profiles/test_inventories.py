"""Carrying, storing and comparing inventories."""

import json
from dataclasses import replace

import pytest

import stillgreen
from stillgreen.actions.records import Evidence
from stillgreen.actions.runtime.carrying import with_inventory
from stillgreen.actions.runtime.inventory import Collection, Entry, Inventory
from stillgreen.actions.sharing.vetting import check_evidence
from stillgreen.actions.verdict import Verdict
from stillgreen.cas.atomic import DamagedError
from support.schemas import hold
from support.served import inside

A, B = {"key": "/private", "attributes": {"n": 1, "by": ["x"]}}, {"key": "/b", "attributes": {}}
BOTH = ("--before", "before.json", "--after", "after.json")


def some(*entries, kind="routes", complete=True, ordered=True):
    return {"kind": kind, "complete": complete, "ordered": ordered, "entries": list(entries)}


def inventory(*collections, **fields):
    return {
        "schemaVersion": 1,
        "format": "runtime-inventory",
        "producer": {"name": "p", "version": "1"},
        "assembly": {"name": "a", "environment": "test"},
        "sourceFingerprint": "0" * 64,
        "capturedAt": "2030-01-31T12:00:00.000Z",
        "collections": list(collections),
    } | fields


def a_with(**attributes):
    return A | {"attributes": A["attributes"] | attributes}


def write(app, before, after):
    for name, value in (("before.json", before), ("after.json", after)):
        app.write(name, value if isinstance(value, str) else json.dumps(value))


@pytest.mark.parametrize(
    ("after", "outcome"),
    [
        (inventory(some(A, B), producer={"name": "p", "version": "2"}), "passed"),
        (inventory(some(A | {"attributes": {"by": ["x"], "n": 1.0}}, B)), "passed"),
        (inventory(some(a_with(n=True), B)), "failed"),
        (inventory(some(B, A)), "failed"),
        (inventory(some(A, B, B)), "failed"),
        (inventory(some(A), some(kind="bindings")), "failed"),
        (inventory(some(A, B), some(kind="bindings")), "incomplete"),
        (inventory(some(A, complete=False)), "incomplete"),
        (inventory(some(A, B, ordered=False)), "incomplete"),
        (inventory(), "incomplete"),
        (inventory(some(A), producer={"name": "q", "version": "1"}), "incomplete"),
        (inventory(some(A), assembly={"name": "a", "environment": "live"}), "incomplete"),
    ],
)
def test_outcomes(tmp_path, after, outcome):
    (tmp_path / "a").write_text(json.dumps(inventory(some(A, B))))
    (tmp_path / "b").write_text(json.dumps(after))
    for sides in ({"before": "a", "after": "b"}, {"before": "b", "after": "a"}):
        assert stillgreen.compare_runtime(tmp_path, **sides).outcome == outcome


def test_order_counts_only_if_it_is_said_to_and_nothing_is_no_pass(app, call):
    write(app, inventory(some(A, B, ordered=False)), inventory(some(B, A, ordered=False)))
    assert call("compare-runtime", *BOTH)[0] == 0
    write(app, inventory(), inventory())
    assert call("compare-runtime", *BOTH)[0] == 2


def test_the_figures(app, call):
    before = inventory(some(A, B))
    write(app, before, inventory(some(B, B, a_with(n=2))))
    found = json.loads(call("compare-runtime", *BOTH, "--detailed")[1])
    of_collections = {"collections": 1, "compared": 1, "unverified": 0, "changed": 1}
    assert found["counts"] == of_collections | {"added": 2, "removed": 1}
    names = ("beforeCount", "afterCount", "added", "removed", "orderChanged", "changedKeys")
    assert [found["collections"][0][n] for n in names] == [2, 3, 2, 1, False, ["/b", "/private"]]
    write(app, dict(reversed(before.items())), inventory(some(B, A)))
    again = json.loads(call("compare-runtime", *BOTH)[1])
    assert again["beforeFingerprint"] == found["beforeFingerprint"] != again["afterFingerprint"]
    assert again["collections"][0]["orderChanged"]


def test_only_details_and_text_hold_entries(app, call):
    write(app, inventory(some(A, B)), inventory(some(a_with(n=2), B | {"key": "\x1b[2J/c"})))
    for flags in ((), ("--detailed",)):
        code, out, _ = call("compare-runtime", *BOTH, *flags)
        hold("compare-runtime", json.loads(out))
        assert (code, "/private" in out) == (1, bool(flags))
    rows = call("compare-runtime", *BOTH, "--format=text")[1].splitlines()[1:4]
    assert rows == ["  ~ /private  n: 1 -> 2", "  - /b", "  + /c"]


@pytest.mark.parametrize(
    ("after", "said"),
    [
        (lambda: "", "is empty"),
        (lambda: "{", "not valid JSON"),
        (lambda: "x" * (8 << 20) + "{}", "8 MiB"),
        (lambda: inventory(format="report"), "`format`"),
        (lambda: inventory(capturedAt="today"), "`capturedAt`"),
        (lambda: inventory(some(), some()), "`collections[1].kind`"),
        (lambda: inventory(some(a_with(n={}))), "`collections[0].entries[0].attributes.n`"),
        (lambda: inventory(some(a_with(n=float("nan")))), "attributes.n`"),
        pytest.param(lambda: inventory(some(*[B] * 20_001)), "20000", marks=pytest.mark.slow),
    ],
)
def test_errors_name_the_flag_and_the_field(app, call, after, said):
    write(app, inventory(), after())
    code, out, err = call("compare-runtime", *BOTH)
    assert (code, out) == (2, "")
    assert "--after: after.json" in err and said in err


def test_files_are_inside_the_root(app, call):
    (app.outside / "x.json").write_text(json.dumps(inventory()))
    (app.root / "link").symlink_to(app.outside / "x.json")
    for name in ("../outside/x.json", "link"):
        assert "leads out of the root" in call("compare-runtime", "--before", name, "--after=x")[2]
    assert "cannot be read" in call("compare-runtime", "--before=.", "--after=x")[2]


def test_export_needs_a_run_with_an_inventory(app, call):
    code, out, err = call("export-runtime")
    assert (code, out) == (2, "")
    assert "run" in err.lower()


@pytest.mark.slow
@pytest.mark.parametrize("detailed", [False, True])
def test_the_mcp_tool(app, detailed):
    write(app, inventory(some(A, B)), inventory(some(B)))
    app.write("bad.json", '{"/private": 1}')
    with inside(app, detailed=detailed, allow_execution=False) as server:
        answer = server.call("runtime_comparison", before="before.json", after="after.json")
        bad = server.refusal("runtime_comparison", before="before.json", after="bad.json")
        assert "`before` leads out" in server.refusal(
            "runtime_comparison", before="../x", after="y"
        )
        assert "`after` is required" in server.refusal("runtime_comparison", before="x")
    assert (answer["outcome"], answer["collections"][0]["removed"]) == ("failed", 1)
    assert "`after`" in bad
    assert ("/private" in json.dumps(answer)) == ("/private" in bad) == detailed


def carried(status, entries, complete=True):
    routes = Collection("routes", tuple(entries), complete, ordered=True)
    return with_inventory(Verdict(status=status), Inventory("p", "1", "a", "test", (routes,)))


def test_a_partial_inventory_undoes_a_pass_but_not_a_failure():
    assert carried("passed", [], complete=False).code == "inventory-gap"
    assert carried("failed", [], complete=False).status == "failed"
    cut = carried("passed", [Entry(**B)] * 20_001)
    assert (cut.status, cut.runtime.collections[0].complete) == ("inconclusive", False)


def test_evidence_opens_with_and_without_one():
    plain = Evidence.decode(
        b'{"version":1,"argv":[],"native":"","variables":[],"scope":[],"exitCode":0,"signal":null,'
        b'"stopped":null,"stdout":"","stderr":"","truncated":false,"findings":[],"cases":[]}'
    )
    assert plain.runtime is None and b"runtime" not in plain.encode()
    whole = replace(plain, runtime=carried("passed", [Entry(**A)]).runtime.to_json())
    assert Evidence.decode(whole.encode()) == whole
    check_evidence(whole.encode())
    with pytest.raises(DamagedError, match="inventory"):
        check_evidence(replace(plain, runtime={"collections": 1}).encode())
