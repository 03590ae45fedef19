"""Deltas against a baseline, and each reason for having none."""

import json
from copy import deepcopy
from functools import reduce
from operator import getitem

import pytest

from stillgreen import InputError
from stillgreen.quality.baseline import read_baseline
from stillgreen.quality.comparison import compared
from stillgreen.quality.markdown import markdown_of
from support.quality import QualityRepo, measure
from support.schemas import hold

OTHER = "0" * 64
FIRST = ("measures", 0)


@pytest.fixture(scope="module")
def public(tmp_path_factory):
    repo = QualityRepo(tmp_path_factory.mktemp("baseline"))
    repo.suite("a", 3)
    return repo.quality().to_json()


def edited(report, keys, value):
    copy = deepcopy(report)
    reduce(getitem, keys[:-1], copy)[keys[-1]] = value
    return copy


def through_a_file(folder, report):
    (folder / "old.json").write_text(report if isinstance(report, str) else json.dumps(report))
    return read_baseline("old.json", str(folder))


@pytest.mark.slow
def test_deltas_are_signed_and_the_baseline_is_only_read(tmp_path):
    repo = QualityRepo(tmp_path)
    repo.suite("a", 3, 1)
    repo.commit()
    first = repo.quality()
    kept = repo.write("docs/old.json", json.dumps(first.to_json()))
    repo.write("docs/old.md", first.to_markdown())
    before = kept.stat()
    same = repo.quality(baseline="docs/old.json").to_json()
    assert same["source"] == first.to_json()["source"]  # published reports are no sources
    repo.suite("a", 5)
    repo.configure("comment", "# It changes no policy.")
    report = repo.quality(baseline=kept)
    comparison = report.to_json()["comparison"]
    deltas = {name: one["delta"] for name, one in measure(comparison, "test")["deltas"].items()}
    assert deltas == {"passPercent": 25, "total": 1, "passed": 2, "failed": -1, "skipped": 0}
    assert comparison["baseline"]["historical"] is True
    assert "| failed | 0 | 1 | -1 |" in report.to_markdown()
    assert "| 75% | +25 points |" in report.to_markdown()
    assert kept.stat().st_mtime_ns == before.st_mtime_ns
    repo.suite("b")
    wider = measure(repo.quality(baseline=kept).to_json()["comparison"], "test")
    assert wider["reasons"] == ["policy", "selected-inventory", "measured-inventory"]


@pytest.mark.parametrize(
    ("keys", "value", "reason"),
    [
        (("schemaVersion",), 2, "schema"),
        (("policyDigest",), OTHER, "policy"),
        (("environment", "architecture"), "MARK", "environment"),
        (("current",), False, "unstable-baseline"),
        (("source", "finalDigest"), OTHER, "unstable-baseline"),
        ((*FIRST, "toolsDigest"), OTHER, "tools"),
        ((*FIRST, "settingsDigest"), OTHER, "settings"),
        ((*FIRST, "scope", "selectedDigest"), OTHER, "selected-inventory"),
        ((*FIRST, "scope", "measuredDigest"), OTHER, "measured-inventory"),
        ((*FIRST, "complete"), False, "partial-baseline"),
        ((*FIRST, "id"), "MARK", "unmeasured-baseline"),
    ],
)
def test_not_comparable(public, tmp_path, keys, value, reason):
    comparison = compared(through_a_file(tmp_path, edited(public, keys, value)), public)
    (one,) = comparison["measures"] or [comparison]
    assert (one["comparable"], one["reasons"], one.get("deltas", {})) == (False, [reason], {})
    report = public | {"comparison": comparison}
    hold("quality-public", report)
    assert "not comparable: " in markdown_of(report)
    assert "MARK" not in json.dumps(report)


def test_an_audit_and_unstable_sources_get_no_delta(public):
    audit = edited(public, (*FIRST, "id"), "npm-audit")
    (one,) = compared(audit, audit | {"current": False})["measures"]
    assert (one["reasons"], one["deltas"]) == (["unstable-source", "audit"], {})


def test_fields_of_a_later_release_are_passed_over(public, tmp_path):
    later = edited(public | {"new": 1}, (*FIRST, "new"), 1)
    assert compared(through_a_file(tmp_path, later), public)["measures"][0]["comparable"]


@pytest.mark.parametrize(
    ("keys", "value", "field"),
    [
        (("format",), "stillgreen-quality-private", "private report"),
        (("format",), "other", "`format`"),
        (("schemaVersion",), "1", "`schemaVersion`"),
        (("finishedAt",), "2030-01-31|12:00", "`finishedAt`"),
        (("source",), None, "`source`"),
        (("source", "commit"), "main", "`source.commit`"),
        (("measures",), {}, "`measures`"),
        ((*FIRST, "figures", "total"), "3", "`measures[0].figures.total`"),
        ((*FIRST, "figures", "total"), float("nan"), "`measures[0].figures.total`"),
        ((*FIRST, "scope"), {}, "`measures[0].scope.selectedDigest`"),
    ],
)
def test_a_malformed_baseline_is_told_by_its_field(public, tmp_path, keys, value, field):
    with pytest.raises(InputError, match=r"--baseline: .*old\.json") as caught:
        through_a_file(tmp_path, edited(public, keys, value))
    assert field in str(caught.value)


@pytest.mark.parametrize("text", ["", "[]", "{", "[" * 100_000], ids=len)
def test_what_is_no_report(tmp_path, text):
    with pytest.raises(InputError, match="Name the public/report"):
        through_a_file(tmp_path, text)
