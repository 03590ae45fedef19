"""`--shard` and `--matrix` on real workspaces."""

import json
import random
import shutil

import pytest

import stillgreen
from stillgreen.cli.guard import run_app
from support.schemas import hold


def plan(shell, **options):
    return stillgreen.plan(shell.root, **{"cache_dir": shell.cache, "env": shell.env} | options)


def matrix(shell, **options):
    found = stillgreen.matrix(shell.root, cache_dir=shell.cache, env=shell.env, **options)
    hold("matrix", found.to_json())
    return found.shards


def identity(shell, **options):
    return plan(shell, shard="1/2", **options).to_json()["shard"]


def merged(shell, count, **options):
    paths = [shell.outside / f"{index}.json" for index in range(1, count + 1)]
    for path in paths:
        document = shell.report(shard=f"{path.stem}/{count}", **options).to_json(detailed=True)
        hold("report", document)
        path.write_text(json.dumps(document))
    return stillgreen.merge(paths)


def timings(shell, **seconds):
    path = shell.outside / "timings.json"
    addresses = {check.project: check.address for check in plan(shell).checks}
    durations = {addresses[project]: 1000 * value for project, value in seconds.items()}
    path.write_text(json.dumps({"schemaVersion": 1, "durationsMs": durations}))
    return path


@pytest.fixture
def three(shell):
    for name in "abc":
        shell.script("true", project=name)
    shell.commit()
    return shell


@pytest.fixture
def built(shell):
    """a and b need lib's build."""
    shell.script("mkdir -p dist; echo 1 > dist/out", project="lib", task="build")
    for name in "ab":
        shell.script("cat ../lib/dist/out", project=name, needs=["lib"])
    shell.commit()
    return shell


@pytest.mark.slow
def test_each_check_is_in_one_shard_whatever_each_machine_has_cached(built):
    """c learns here that it reads the build, and d fails: neither may move a check."""
    built.script("cat ../lib/dist/out", project="c")
    built.script("false", project="d")
    built.commit()
    caches = [built.outside / "cold", built.outside / "partly", built.cache]
    built.report(projects=["a"])
    shutil.copytree(built.cache, caches[1])
    built.report()
    built.write("b/note", "")
    rng = random.Random(1)
    for asked in ({}, {"base": "main"}, {"projects": ["a", "c"], "base": "main"}):
        whole = sorted(check.address for check in plan(built, cache_dir=caches[0], **asked).checks)
        for count in (2, 3):
            shards = [
                plan(built, shard=f"{i + 1}/{count}", cache_dir=cache, **asked)
                for i, cache in enumerate(rng.sample(caches, count))
            ]
            assert sorted(check.address for one in shards for check in one.checks) == whole
            assert len({one.to_json()["shard"]["splitDigest"] for one in shards}) == 1
    hold("plan", shards[0].to_json())
    hold("plan", shards[0].to_json(detailed=True))


def test_a_build_runs_where_it_is_needed_and_is_accounted_once(built):
    built.report(shard="1/2")
    shutil.rmtree(built.cache)
    shutil.rmtree(built.root / "lib/dist")
    second = built.report(shard="2/2").to_json(detailed=True)
    (build,) = second["shard"]["prerequisites"]
    assert (build["project"], build["origin"]) == ("lib", "executed")
    assert [(c["project"], c["status"]) for c in second["checks"]] == [("b", "passed")]
    report = merged(built, 2)
    assert (report.outcome, [c.project for c in report.checks]) == ("passed", ["a", "b", "lib"])


@pytest.mark.slow
def test_a_build_that_fails_only_away_from_its_owner_fails_the_run(built):
    built.script('test ! -e "$HOME/broken"; mkdir -p dist; echo > dist/out', "lib", "build")
    paths = [built.outside / "1.json", built.outside / "2.json"]
    for path, outcome in zip(paths, ("passed", "failed"), strict=True):
        report = built.report(shard=f"{path.stem}/2")
        assert report.outcome == outcome
        path.write_text(json.dumps(report.to_json(detailed=True)))
        (built.outside / "home/broken").touch()
    report = stillgreen.merge(paths)
    statuses = {check.project: check.status for check in report.checks}
    assert (report.outcome, statuses) == (
        "failed",
        {"a": "passed", "b": "skipped", "lib": "failed"},
    )


def test_a_shard_that_owns_nothing_claims_no_pass(three):
    report = three.report(shard="4/4")
    assert (report.outcome, report.exit_code, report.checks) == ("unaffected", 0, ())


@pytest.mark.slow
def test_shards_of_nothing_but_advisory_checks_are_incomplete(shell):
    shell.script("true")
    shell.write("stillgreen.toml", "[checks.test]\nadvisory = true\n")
    assert merged(shell, 2).outcome == "incomplete"


@pytest.mark.slow
def test_what_only_a_record_selects_is_counted_and_run(three):
    three.write("a/data", "good")
    three.script("grep good ../a/data", project="c")
    three.commit()
    assert matrix(three, base="main") == ()
    assert merged(three, 2, base="main").outcome == "unaffected"
    three.report()
    assert matrix(three) == ()
    three.write("a/data", "bad")
    assert matrix(three, base="main") == ("1/1",)
    report = merged(three, 3, base="main")
    assert [check.project for check in report.checks if check.status == "failed"] == ["c"]


def test_timings_balance_the_shards_and_size_the_matrix(three):
    path = timings(three, a=100, b=100, c=200)
    assert [check.project for check in plan(three, shard="1/2", timings=path).checks] == ["c"]
    assert matrix(three) == ("1/1",)
    assert matrix(three, timings=path) == ("1/2", "2/2")
    assert matrix(three, timings=path, max_shards=1) == ("1/1",)
    assert "does not exist" in plan(three, shard="1/2", timings=three.outside / "no").warnings[0]


def test_a_run_that_cannot_pass_gets_a_shard_to_say_so(shell):
    shell.write("a/package.json", "{")
    assert matrix(shell) == ("1/1",)


@pytest.mark.slow
def test_digests_agree_between_clones_with_other_homes_and_tools(py, tmp_path):
    clone, home = tmp_path / "else/where", tmp_path / "home2"
    home.mkdir()
    py.git("clone", "-q", ".", str(clone))
    for root in (py.root, clone):
        (root / "packages/money/money/unused.py").write_text("SPARE = 2\n")
    asked = {"shard": "1/2", "base": "main"}
    here = stillgreen.plan(py.root, cache_dir=py.cache, env=py.env, **asked)
    there = stillgreen.plan(
        clone, cache_dir=home / "c", env={"HOME": str(home), "PATH": ""}, **asked
    )
    assert "run" in {check.decision for check in here.checks}
    assert "unavailable" in {check.decision for check in there.checks}
    assert here.to_json(detailed=True)["shard"] == there.to_json(detailed=True)["shard"]


@pytest.mark.slow
def test_digests_differ_for_another_tree_or_other_filters(three):
    seen = [identity(three)]
    assert identity(three, projects=["a", "b"])["planDigest"] != seen[0]["planDigest"]
    three.write("a/ignored.log", "x")
    three.write("shard-1.json", json.dumps(plan(three).to_json()))
    three.write("shard-2.json", "")
    assert identity(three) == seen[0]
    for change in (
        lambda: three.write("a/test.sh", "false"),
        lambda: three.write("a/new.json", "{}"),
        lambda: (three.root / "b/test.sh").chmod(0o755),
        (three.root / "c/test.sh").unlink,
    ):
        change()
        seen.append(identity(three))
    assert len({one["sourcesDigest"] for one in seen}) == 5


@pytest.mark.parametrize("text", ["", "0/2", "3/2", "1", "1/0", "a/b", "1/2/3", "1/99999"])
def test_a_bad_shard_is_refused(shell, text):
    with pytest.raises(stillgreen.InputError, match="--shard"):
        plan(shell, shard=text)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("{", "not JSON"),
        ("[]", "schemaVersion"),
        ('{"schemaVersion": 1}', "durationsMs"),
        ('{"schemaVersion": 1, "durationsMs": {"a#b": -1}}', "durationsMs.a#b"),
    ],
)
def test_bad_timings_are_refused(shell, text, named):
    with pytest.raises(stillgreen.InputError, match=f"bad.json.*{named}"):
        plan(shell, shard="1/2", timings=shell.write("bad.json", text))


def test_the_command_line(three, capfd):
    def call(*words):
        code = run_app([*words, "--root", str(three.root), "--cache-dir", str(three.cache)])
        return code, "".join(capfd.readouterr())

    one = '{"include":[{"shard":"1/1","index":1}]}\n'
    assert call("plan", "--matrix", "--max-shards", "3") == (0, one)
    assert "owns 2 of 3 checks" in call("plan", "--shard", "1/2", "--format", "text")[1]
    code, text = call("run", "--trust-project", "--shard", "4/4", "--format", "text")
    assert (code, "owns none of 3 checks" in text, "Passed" in text) == (0, True, False)
    for words in (["--matrix", "--shard", "1/2"], ["--max-shards", "2"], ["--timings", "x"]):
        assert call("plan", *words)[0] == 2


def test_a_project_is_also_named_by_its_folder(shell):
    shell.write("package.json", '{"workspaces": ["libs/*"]}')
    for folder, name in (("cart", "@shop/basket"), ("old", "till"), ("till", "@shop/till")):
        manifest = {"name": name, "scripts": {"test": "true"}}
        shell.write(f"libs/{folder}/package.json", json.dumps(manifest))
    for pattern, path in (("cart", "libs/cart"), ("till", "libs/old")):
        assert [check.project for check in plan(shell, projects=pattern).checks] == [path]
