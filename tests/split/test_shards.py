import json

import pytest

import stillgreen
from stillgreen.actions.shard_timings import write_timings
from support.schemas import hold

ADDRESS = ".#javascript.node-test"


def timings(suite, letters, ms=1000):
    files = {f"{ADDRESS}[{suite.name(letter)}]": ms for letter in letters}
    write_timings(str(suite.base / "t.json"), {ADDRESS: sum(files.values()), **files})
    return suite.base / "t.json"


def shards(suite, path, **options):
    paths = [suite.base / f"shard-{index}.json" for index in (1, 2)]
    for index, one in enumerate(paths, 1):
        where = {"cache_dir": suite.base / f"cache-{index}", "timings": path}
        report = suite.report(shard=f"{index}/2", **where, **options).to_json(detailed=True)
        hold("report", report)
        one.write_text(json.dumps(report))
    return paths


def merged(paths, **options):
    document = stillgreen.merge(paths, **options).to_json(detailed=True)
    hold("report", document)
    (check,) = document["checks"]
    return document["outcome"], check


@pytest.mark.slow
def test_every_shard_takes_a_share_and_merge_shows_the_whole(suite):
    suite.use("node")
    suite.add("ac")  # the timings do not know c, and d is gone
    suite.add("b", "skip")
    path = timings(suite, "abd")
    paths = shards(suite, path)
    reports = [json.loads(one.read_text()) for one in paths]
    assert [report["checks"][0]["tests"]["total"] for report in reports] == [1, 2]
    outcome, check = merged(paths, timings=path)
    assert (outcome, check["address"], check["split"]["partCount"]) == ("passed", ADDRESS, 3)
    assert check["tests"] == {"total": 3, "passed": 2, "failed": 0, "skipped": 1}
    files = {f"{ADDRESS}[{name}]" for name in suite.names("abc")}
    assert json.loads(path.read_text())["durationsMs"].keys() == {ADDRESS, *files}

    # A share is no pass of the check.
    status = stillgreen.status(suite.root, cache_dir=suite.base / "cache-1", env=suite.env)
    assert status.checks[0].state == "stale"
    outcome, check = merged(paths[:1])
    assert (outcome, check["reasonCode"]) == ("incomplete", "shard-missing")
    assert merged([*paths, paths[0]])[0] == "incomplete"
    del reports[1]["checks"][0]["split"]["parts"][0]
    paths[1].write_text(json.dumps(reports[1]))
    outcome, check = merged(paths)
    assert (outcome, "exactly once" in check["reason"]) == ("incomplete", True)


@pytest.mark.slow
def test_a_failure_or_no_pass_at_all_shows_in_the_merge(suite):
    suite.use("node")
    suite.add("ab", "skip")
    path = timings(suite, "ab")
    outcome, check = merged(shards(suite, path))
    assert (outcome, check["reasonCode"]) == ("incomplete", "all-skipped")
    suite.add("b", "fail")
    outcome, check = merged(shards(suite, path))
    assert (outcome, check["findings"][0]["file"]) == ("failed", suite.name("b"))
    assert "Error: no" in check["processes"][0]["stdout"]
    outcome, check = merged(shards(suite, path, verify=True))
    assert (outcome, "split" in check, check["tests"]["total"]) == ("failed", False, 2)


@pytest.mark.slow
def test_without_timings_one_shard_owns_it_and_merge_writes_them(suite):
    suite.use("node")
    suite.add("ab")
    path = suite.base / "t.json"
    assert merged(shards(suite, path), timings=path)[0] == "passed"
    for one in shards(suite, path):
        assert json.loads(one.read_text())["checks"][0]["tests"]["total"] == 1


def test_a_split_suite_deserves_more_than_one_shard(suite):
    suite.use("node")
    suite.add("abc")
    path = timings(suite, "abc", 60_000)
    assert len(stillgreen.matrix(suite.root, timings=path, **suite.where).shards) == 3
