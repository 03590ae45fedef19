"""`check-architecture --input --policy`, and the analysis itself."""

import hashlib
import json
import random
from itertools import pairwise, permutations

import networkx as nx
import pytest
from jsonschema import Draft202012Validator

import stillgreen
from stillgreen.actions.architecture.inference import observed_edges
from stillgreen.cli.guard import run_app
from stillgreen.graph.architecture.judge import MOST_CHAINS, judged
from stillgreen.graph.architecture.model import Ban, Capture, Dependency, Policy
from support.architecture import graph, paths, policy
from support.schemas import hold, published

TWO = {"app": "top", "lib": "low"}


@pytest.fixture
def judge(tmp_path):
    def judge(given, rules):
        (tmp_path / "g.json").write_text(json.dumps(given, indent=1))
        (tmp_path / "p.json").write_text(json.dumps(rules))
        return stillgreen.check_architecture(tmp_path, input="g.json", policy="p.json")

    return judge


def analysed(edges, bans=(), acyclic=True):
    projects = dict.fromkeys((end for edge in edges for end in edge), True)
    dependencies = {edge: Dependency(*edge) for edge in edges}
    rules = Policy(layers=None, allowed=frozenset(), acyclic=acyclic, bans=tuple(bans))
    return judged(Capture(projects=projects, dependencies=dependencies, is_complete=True), rules)


@pytest.mark.parametrize(
    ("given", "rules", "code", "broken"),
    [
        (graph(TWO, "app>lib"), policy(TWO, "top>low"), 0, []),
        (graph(["app"]), policy({"app": "top"}), 0, []),
        (graph(TWO, "lib>app"), policy(TWO, "top>low"), 1, ["lib>app"]),
        (graph("ab", "a>b"), policy(dict.fromkeys("ab", "x")), 1, ["a>b"]),
        (graph("abcd", "a>b a>c b>d c>d"), policy(dict.fromkeys("abcd", "x"), "x>x"), 0, []),
        (graph("abc", "a>c c>b b>a"), policy(dict.fromkeys("abc", "x"), "x>x"), 1, ["a>c>b>a"]),
        (graph("ab", "a>b b>a"), policy(dict.fromkeys("ab", "x"), "x>x", acyclic=False), 0, []),
        (graph("a", "a>a"), policy({"a": "x"}, "x>x"), 1, ["a>a"]),
        (graph(TWO, complete=False), policy(TWO), 2, []),
        (graph(TWO, partial=["lib"]), policy(TWO), 2, []),
        (graph(["app"]), policy(TWO), 2, []),
        (graph(TWO, "app>lib app>lib"), policy(TWO, "top>low top>low"), 0, []),
        (graph([]), policy({}), 2, []),
        (graph(TWO), policy({}), 2, []),
        (graph(TWO, "app>lib"), policy({"app": "top", "l*": "low"}), 2, []),
        (graph(TWO, "lib>app", complete=False), policy(TWO), 1, ["lib>app"]),
    ],
)
def test_outcomes(judge, given, rules, code, broken):
    report = judge(given, rules)
    assert (report.exit_code, paths(report)) == (code, broken)


def test_the_fields_are_checktrails(judge):
    given = graph(["app", "lib", "né"], "lib>app app>lib app>né", partial=["lib"])
    given["projects"][0]["sourceFingerprint"] = "anything"
    rules = policy(TWO | {"gone": "low"}, "top>low")
    report = judge(given, rules)
    summary, whole = report.to_json(), report.to_json(detailed=True)
    compact = json.dumps(given, separators=(",", ":"), ensure_ascii=False)
    assert summary["artifactFingerprint"] == hashlib.sha256(compact.encode()).hexdigest()
    assert summary["counts"] == {
        "projects": 4,
        "verifiedProjects": 1,
        "unverifiedProjects": 3,
        "dependencies": 3,
        "allowed": 1,
        "forbidden": 1,
        "unverified": 1,
        "cycles": 1,
    }
    assert whole.keys() - summary.keys() == {"projects", "dependencies", "cycles", "violations"}
    statuses = [one["status"] for one in whole["projects"]]
    assert statuses == ["verified", "missing", "incomplete", "unconfigured"]
    assert [one["status"] for one in whole["dependencies"]] == [
        "forbidden",
        "allowed",
        "unverified",
    ]
    assert whole["cycles"] == [["app", "lib"]]
    assert not any(name in json.dumps(summary) for name in ("app", "lib", '"top', '"low'))
    hold("check-architecture", summary)
    hold("check-architecture", whole)
    Draft202012Validator(published("dependency-graph")).validate(given)
    Draft202012Validator(published("architecture-policy")).validate(rules)


@pytest.mark.parametrize(
    ("given", "rules", "message"),
    [
        ({"schemaVersion": 2}, {}, "--input: g.json: `schemaVersion`"),
        ({"capturedAt": "soon"}, {}, "`capturedAt`"),
        (graph(["app", "app"]), {}, r"`projects\[1\].id` repeats"),
        (graph(map(str, range(1001))), {}, "at most 1000"),
        (graph(TWO, "app>lob"), {}, r"`dependencies\[0\].producer` is `lob`.*mean `lib`"),
        ({}, graph(TWO), "--policy: p.json: `format`"),
        ({}, {"layers": ["top"]}, r"`projects\[1\].layer` is `low`"),
        ({}, policy(TWO, "top>mid"), r"`allowedDependencies\[0\].producer`"),
        ({}, {"requireAcyclic": 1}, "`requireAcyclic`"),
        ({}, {"forbid": []}, "unknown key `forbid`"),
    ],
)
def test_bad_input_names_its_field(judge, given, rules, message):
    with pytest.raises(stillgreen.InputError, match=message):
        judge(graph(TWO) | given, policy(TWO) | rules)


def test_the_command(judge, tmp_path, capfd):
    names = ["a", "b\x1b[31m"]
    judge(graph(names, "a>b\x1b[31m b\x1b[31m>a"), policy(dict.fromkeys(names, "x"), "x>x"))
    argv = ["check-architecture", "--root", str(tmp_path), "--input", "g.json"]
    assert run_app([*argv, "--policy", "p.json", "--format", "text"]) == 1
    assert capfd.readouterr().out.startswith("a -> b -> a\n  It is a cycle.")
    assert run_app([*argv, "--policy", "../p.json"]) == run_app(argv) == 2
    complaints = capfd.readouterr().err
    assert "leads out of the root" in complaints
    assert "--input needs --policy" in complaints


def test_a_dense_graph_gives_one_short_cycle():
    (one,) = analysed(list(permutations(map(str, range(100)), 2))).violations
    assert (one.path, one.message) == (
        ("0", "1", "0"),
        "It is one of the cycles among 100 projects.",
    )


def test_a_long_chain_is_shown_whole():
    names = [f"{number:04}" for number in range(4000)]
    ban = Ban((names[0],), (names[-1],), True, "")
    chain, cycle = analysed([*pairwise(names), (names[-1], names[0])], [ban]).violations
    assert (chain.path, cycle.path) == (tuple(names), (*names, names[0]))


def test_chains_beyond_the_limit_are_counted():
    many = tuple(map(str, range(MOST_CHAINS + 5)))
    found = analysed(
        [*((one, "mid") for one in many), ("mid", "end")], [Ban(many, ("end",), True, "")]
    )
    assert (len(found.violations), found.reaches) == (MOST_CHAINS, len(many))


def test_a_ban_fails_exactly_where_there_is_a_path():
    dice, names = random.Random(1), "abcdef"
    for _ in range(300):
        edges = dice.sample(list(permutations(names, 2)), dice.randint(4, 9))
        whole = nx.DiGraph(edges)
        starts, ends = (tuple(dice.sample(sorted(whole), 2)) for _ in range(2))
        found = analysed(edges, [Ban(starts, ends, True, "")], acyclic=False).violations
        assert bool(found) == any(nx.descendants(whole, start) & set(ends) for start in starts)
        for one in found:
            assert nx.is_simple_path(whole, list(one.path))
            assert (one.path[0] in starts, one.path[-1] in ends) == (True, True)


@pytest.mark.parametrize(
    ("reads", "edges"),
    [
        ({"a": "bc", "b": "c"}, "ab bc"),
        ({"a": "bc", "c": "b"}, "ac cb"),
        ({"a": "c", "b": "c"}, "ac bc"),
        ({"a": "bcd", "b": "cd", "c": "bd"}, "ab ac bc bd cb cd"),
    ],
)
def test_what_came_through_another_project_is_no_edge(reads, edges):
    def use(owners):
        return {"reads": dict.fromkeys(owners, "file"), "touched": list(owners), "expected": []}

    seen = {p: {"project": p, "state": "observed", "use": use(one)} for p, one in reads.items()}
    found = {"".join(edge.pair) for edge in observed_edges({"declared": []}, seen)}
    assert found == set(edges.split())
