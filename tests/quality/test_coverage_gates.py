"""The gates, on reports that an action supplies."""

import json
import re
import shutil
import tomllib

import pytest
from jsonschema import Draft202012Validator

import stillgreen
from stillgreen.cli.guard import run_app
from stillgreen.graph.changed_lines import ChangedLines
from stillgreen.graph.git import Git
from support.coverage import CHANGED, GATE, checks, counts, lcov, places, state
from support.schemas import published

TABLE = '[quality.coverage]\nreports = ["dist/lcov.info"]\n'
WRITE = "mkdir -p dist; cat hits.txt > dist/lcov.info"
FIVE = "".join(f"line{n}();\n" for n in range(1, 6))
A, TESTS = f"a#{GATE}", "a#script.test"


@pytest.fixture
def shop(shell):
    shell.script(WRITE)
    shell.write("a/main.js", FIVE)
    shell.write("a/hits.txt", lcov(main="11110"))
    shell.write("stillgreen.toml", TABLE + "lines = 80\nchanged-lines = 100\n")
    shell.commit()
    return shell


def test_a_gate_follows_the_report_and_reruns_no_test(shop):
    first = checks(shop)
    assert (first["outcome"], counts(first[A])) == ("passed", [(4, 5)])
    assert first[A]["details"]["figures"]["branchesPercent"] is None
    assert state(first[f"a#{CHANGED}"]) == ("skipped", "no-base")

    shutil.rmtree(shop.root / "a/dist")
    shop.write(
        "stillgreen.toml", TABLE + "lines = 80\n[quality.coverage.projects.a]\nlines = 80.01"
    )
    again = checks(shop)
    assert (again["outcome"], state(again[TESTS])) == ("failed", ("passed", "cache"))
    assert (state(again[A]), counts(again[A])) == (("failed", "coverage-too-low"), [(4, 5)])

    # Its writer never read the source, and must run again all the same.
    shop.write("a/main.js", "short();\n")
    stale = checks(shop)
    assert state(stale[TESTS]) == ("passed", "executed")
    assert state(stale[A]) == ("inconclusive", "coverage-outdated")


def test_status_and_plan_agree_with_a_run_on_the_gates(shop):
    shop.script("true", project="b")
    (shop.root / "a/dist").mkdir()
    assert checks(shop, projects=["a"])["outcome"] == "passed"
    where = {"cache_dir": shop.cache, "env": shop.env}
    for base, idle in ((None, "skipped"), ("HEAD", "unaffected")):
        standing = stillgreen.status(shop.root, projects=["a"], base=base, **where)
        states = {one["address"]: one["state"] for one in standing.to_json(detailed=True)["checks"]}
        assert (standing.exit_code, states[A], states[f"a#{CHANGED}"]) == (0, "green", idle)
    planned = stillgreen.plan(shop.root, **where).to_json(detailed=True)["checks"]
    decisions = {one["address"]: one["decision"] for one in planned}
    assert (decisions["b#script.test"], decisions[A]) == ("run", "cached")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "code", "observe"),
    [
        ("touch dist/lcov.info", "report-missing", True),
        ("true", "report-missing", False),
        (f"{WRITE}; exit 1", "needs-failed", True),
        ("echo SF:main.js > dist/lcov.info", "unreadable-report", False),
        (": > dist/lcov.info", "nothing-measured", True),
    ],
)
def test_bad_evidence_never_passes(shop, script, code, observe):
    shop.write("a/dist/lcov.info", lcov(main="11111"))
    shop.script(script)
    assert state(checks(shop, observe=observe)[A]) == ("inconclusive", code)


def test_an_omitted_source_is_taken_at_its_worst(shop):
    shop.write("a/spare.js", "spare();\n")
    shop.write("a/empty.js", "// Nothing yet.\n")
    found = checks(shop)[A]
    assert (state(found), counts(found)) == (("inconclusive", "coverage-incomplete"), [(4, 5)])
    assert places(found) == [("coverage-omitted", "a/spare.js", None)]
    shop.write("stillgreen.toml", TABLE + "lines = 66")
    assert checks(shop)[A]["status"] == "passed"
    shop.write("stillgreen.toml", TABLE + 'lines = 80\nbranches = 1\nexclude = ["spare.js"]')
    found = checks(shop)[A]
    assert (state(found), places(found)) == (("inconclusive", "coverage-unmeasured"), [])


def test_changed_lines_are_judged_against_the_base(shop):
    shop.script("exit 1", project="b")
    shop.write("b/main.js", FIVE)
    shop.commit()
    shop.write("a/main.js", FIVE.replace("line1", "new1") + "// note\nnew7();\nnew8();\n")
    shop.write("a/hits.txt", lcov(main="11110.00"))
    found = checks(shop, base="HEAD")
    changed = found[f"a#{CHANGED}"]
    assert state(changed) == ("failed", "coverage-too-low")
    assert counts(changed, "changedLines") == [(1, 3)]
    assert places(changed) == [("uncovered-change", "a/main.js", 7)]
    assert {one["status"] for name, one in found.items() if name[:2] == "b#"} == {"unaffected"}

    shop.commit()
    shop.write("a/main.js", (shop.root / "a/main.js").read_text().replace("note", "remark"))
    only = {"base": "HEAD", "checks": [CHANGED]}
    idle = checks(shop, **only)[f"a#{CHANGED}"]
    assert (idle["status"], "details" in idle) == ("unaffected", False)
    wider = checks(shop, base="HEAD~1", checks=[CHANGED])
    assert (state(wider[TESTS]), wider["outcome"]) == (("passed", "cache"), "failed")

    shop.write("a/new.js", "unseen();\n")
    assert state(checks(shop, **only)[f"a#{CHANGED}"]) == ("inconclusive", "coverage-incomplete")
    alone = {"checks": [f"a#{CHANGED}"]}
    assert state(checks(shop, base="nowhere", **alone)[f"a#{CHANGED}"])[1] == "no-base"
    assert checks(shop, **alone)["outcome"] == "incomplete"


def test_uncovered_changes_are_listed_without_a_gate(shop, capfd):
    shop.write("stillgreen.toml", TABLE)
    shop.write("a/main.js", FIVE.replace("line5", "new5"))
    where = ["--root", str(shop.root), "--cache-dir", str(shop.cache), "--trust-project"]
    asked = ["--checks", "changed-coverage", "--base", "HEAD", "--format", "text"]
    assert run_app(["quality", *where, *asked]) == 0
    assert "a/main.js:5: warning: No test ran the changed line 5." in capfd.readouterr().out


def test_lines_are_followed_through_moves_and_the_index(shell):
    text = "".join(f"statement number {n} of a long file;\n" for n in range(20))
    for name in ("staged", "loose", "edited", "crlf"):
        shell.write(f"inner/{name}.js", text.replace("file", name * 9))
    shell.commit()
    shell.git("mv", "inner/staged.js", "inner/staged2.js")
    (shell.root / "inner/loose.js").rename(shell.root / "inner/loose2.js")
    for name in ("staged2", "loose2", "edited"):
        path = shell.root / f"inner/{name}.js"
        path.write_text(f"first();\n{path.read_text()}last();")
    path = shell.root / "inner/crlf.js"
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    shell.write("inner/new.js", FIVE)
    lines = ChangedLines(Git(str(shell.root / "inner")), "HEAD")
    found = {name: lines.of(f"{name}.js") for name in ("staged2", "loose2", "edited")}
    assert found == {name: [[1, 1], [22, 22]] for name in found}
    assert (lines.of("crlf.js"), lines.of("new.js")) == ([], [[1, 5]])


@pytest.mark.slow
def test_one_report_serves_every_project_on_any_shard(shop):
    shop.script("true", project="b")
    shop.write("b/main.js", FIVE)
    shop.write("hits.txt", lcov(**{"a/main": "11110", "b/main": "11100"}))
    action = f'[actions.measure]\ncommand = ["sh", "-c", "{WRITE}"]\ntask = "test"\n'
    shop.write("stillgreen.toml", f'{action}{TABLE}needs = ["measure"]\nchanged-lines = 70')
    found = {}
    for shard in ("1/2", "2/2"):
        found |= checks(shop, base="HEAD", shard=shard)
    assert [counts(found[f"{one}#{GATE}"]) for one in "ab"] == [[(4, 5)], [(3, 5)]]
    assert [found[f"{one}#{CHANGED}"]["status"] for one in "ab"] == ["unaffected", "failed"]
    paths = [shop.outside / f"{index}.json" for index in (1, 2)]
    for index, path in enumerate(paths, 1):
        path.write_text(json.dumps(shop.report(shard=f"{index}/2").to_json(detailed=True)))
    assert stillgreen.merge(paths).outcome == "passed"  # without a base, no changed line is judged


def test_what_cannot_be_measured_stays_visible(shop):
    shop.write("stillgreen.toml", "[quality.coverage]")
    found = checks(shop, checks=["quality"])
    assert (found["outcome"], state(found[A])) == (
        "incomplete",
        ("unavailable", "coverage-unmeasured"),
    )
    assert "`reports`" in found[A]["reason"]
    shop.write("stillgreen.toml", '[quality.coverage]\nexclude = ["*"]')
    assert state(checks(shop, checks=["quality"])[f".#{GATE}"]) == ("unavailable", "empty-scope")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("lines = 101", "`lines` must be a number from 0 to 100"),
        ("changed-lines = nan", "`changed-lines` must be a number"),
        ("branches = true", "`branches` must be a number"),
        ('reports = ["../x"]', "`reports` must name files"),
        ('needs = ["test"]', "`needs` says what writes"),
        ('reports = ["x"]\nneeds = ["tset"]', "`tset` names no check"),
        ("projects.z.lines = 1", "no project with production sources is at `z`"),
        ("projects.a.line = 1", "unknown key `line`"),
    ],
)
def test_a_faulty_table_is_refused_by_its_key(shop, text, said):
    shop.write("stillgreen.toml", f"[quality.coverage]\n{text}")
    with pytest.raises(stillgreen.InputError, match=re.escape(said)):
        shop.report()


def test_the_schema_knows_the_table():
    schema = Draft202012Validator(published("config"))
    table = f'{TABLE}needs = ["x"]\nchanged-lines = 1\nexclude = []\nprojects.a.branches = '
    assert schema.is_valid(tomllib.loads(table + "2.5"))
    assert not schema.is_valid(tomllib.loads(table + "101"))
