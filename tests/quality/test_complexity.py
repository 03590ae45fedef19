"""`quality.complexity`, on the real lizard."""

import json
import tomllib

import jsonschema
import pytest

import stillgreen
from stillgreen.actions.quality.complexity.checking import check, spread
from stillgreen.actions.quality.inventory import LANGUAGES
from support import pypi
from support.scans import branchy, configure, places, scanned, state
from support.schemas import published


def measured(folder, sources, limit=None):
    for name, text in sources.items():
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    inventory = {"selected": sorted(sources), "excluded": {}}
    data = {"inventory": inventory, "settings": {"exclude": []}, "environment": None}
    return check(str(folder), data | {"limit": limit})


def test_every_file_counts_whatever_its_name_or_encoding(tmp_path):
    names = ["-a.py", "b c.py", "[d]*.py", "é.py", "bad\udce9.py", "new\nline.py"]
    sources = dict.fromkeys(names, branchy())  # lizard's own walk would keep one of these
    sources["latin.py"] = branchy("café", 4).encode("latin-1")
    sources["wide.py"] = branchy("wide", 5).replace("\n", "\r\n").encode("utf-16")
    sources["module.mts"] = "export function f(a: number) { return a ? 1 : 2; }\n"
    (tmp_path / "whitelizard.txt").write_text("wide\n")
    found = measured(tmp_path, sources, limit=4)
    figures = found.details["figures"]
    assert (figures["totalComplexity"], figures["functions"], figures["functionMax"]) == (29, 9, 5)
    assert (found.status, [one.file for one in found.findings]) == ("failed", ["wide.py"])
    assert measured(tmp_path, sources, limit=5).status == "passed"


def test_a_file_that_lizard_passes_over_shows_and_leaves_a_gate_unproven(tmp_path):
    sources = {"a.py": branchy(), "b.vb": "Module M\n", "c.py": "# GENERATED CODE\n" + branchy()}
    found = measured(tmp_path, sources)
    assert found.status == "passed"
    assert "in 1 of 3 files (1 cut short, 1 unsupported)" in found.reason
    assert found.details["files"]["unmeasured"] == {"b.vb": "unsupported", "c.py": "cut-short"}
    assert measured(tmp_path, sources, limit=3).code == "partly-measured"
    failed = measured(tmp_path, sources, limit=2)
    assert (failed.status, failed.findings_complete) == ("failed", False)


@pytest.mark.parametrize("sources", [{}, {"b.vb": "Module M\n"}])
def test_nothing_measured_is_no_pass(tmp_path, sources):
    found = measured(tmp_path, sources)
    assert (found.status, found.code) == ("inconclusive", "nothing-measured")
    assert set(found.details["figures"].values()) == {None}


def test_only_visual_basic_goes_unmeasured(tmp_path):
    found = measured(tmp_path, {f"a.{extension}": "x\n" for extension in LANGUAGES})
    assert found.details["files"]["unmeasured"] == {"a.vb": "unsupported"}


def test_the_percentile_is_by_nearest_rank():
    assert spread("file", range(1, 21)) == {"fileMedian": 10.5, "fileP95": 19, "fileMax": 20}
    assert spread("file", range(1, 22))["fileP95"] == 20


@pytest.mark.parametrize(
    ("scan", "line"),
    [
        ("complexity", "max-function = 0"),
        ("complexity", "max-function = true"),
        ("complexity", 'exclude = "a"'),
        ("duplication", "max-percent = nan"),
        ("duplication", "max-percent = 101"),
        ("duplication", "min-tokens = 1.5"),
        ("duplication", 'mode = "loose"'),
    ],
)
def test_a_bad_setting_is_named(shell, scan, line):
    configure(shell, scan, line)
    with pytest.raises(stillgreen.InputError, match=f"stillgreen.toml.*2.*`{line.split()[0]}`"):
        shell.report()


def test_the_schema_knows_every_setting():
    shared = 'advisory = true\ninclude = ["a"]\nexclude = ["b"]\n'
    text = f"[quality.complexity]\n{shared}max-function = 9\n[quality.duplication]\n{shared}"
    text += 'mode = "weak"\nmin-lines = 3\nmin-tokens = 9\nmax-percent = 1.5\n'
    jsonschema.validate(tomllib.loads(text), published("config"))


@pytest.fixture
def shop(shell):
    shell.script("true", project="a")
    shell.write("a/main.py", branchy())
    shell.write("a/tests/test_main.py", branchy(complexity=9))
    (shell.root / "a/link.py").symlink_to("main.py")
    configure(shell, "complexity", "max-function = 3")
    shell.commit()
    return shell


def test_it_reruns_for_sources_alone(shop):
    first = scanned(shop)
    assert first["details"]["files"]["excluded"] == {
        "a/link.py": "link",
        "a/tests/test_main.py": "test",
    }
    for name in ("README.md", "a/tests/test_main.py", "dist/built.py"):
        shop.write(name, branchy(complexity=8))
    again = scanned(shop)
    assert (again["status"], again["origin"]) == ("passed", "cache"), again["why"]
    assert again["details"] == first["details"]
    extra = shop.write("loose/new.py", "\n" + branchy(complexity=4))  # in no project
    assert places(scanned(shop)) == [("loose/new.py", 2)]
    extra.unlink()
    assert state(shop) == ("passed", "cache")


@pytest.mark.slow
def test_base_and_declared_mode_see_an_edit_in_any_project(shop):
    shop.env["STILLGREEN_OBSERVE"] = "0"
    shop.write("a/README.md", "Words")
    assert state(shop, base="HEAD")[0] == "unaffected"
    shop.write("a/main.py", branchy(complexity=2))
    assert state(shop, base="HEAD") == ("passed", "executed")
    assert state(shop) == ("passed", "cache")
    shop.write("a/main.py", branchy(complexity=4))
    assert state(shop) == ("failed", "executed")


@pytest.mark.slow
def test_a_baseline_lets_a_function_get_simpler_and_never_worse(shop):
    options = {"trust_project": True, "cache_dir": shop.cache, "env": shop.env}
    shop.write("a/main.py", branchy(complexity=6))
    assert stillgreen.write_baseline(shop.root, **options).added == 1
    shop.write("a/main.py", "\n\n" + branchy(complexity=5))
    waived = scanned(shop)
    assert (waived["status"], waived["details"]["figures"]["functionMax"]) == ("passed", 5)
    pruned = stillgreen.prune_baseline(shop.root, **options)
    assert pruned.updated == 1
    assert "complexity of 5" in json.dumps(json.loads((shop.root / pruned.path).read_text()))
    shop.write("a/main.py", branchy(complexity=6))
    assert places(scanned(shop)) == [("a/main.py", 1)]


@pytest.mark.slow
def test_the_workspaces_own_lizard_comes_first(shop):
    site = pypi.environment_in(shop.root)
    for entry in pypi.installed("lizard==1.17.31").glob("lizard*"):
        (site / entry.name).symlink_to(entry)
    configure(shop, "complexity", "max-function = 2\nadvisory = true")
    found = scanned(shop)
    assert (found["tools"][0]["version"], found["advisory"]) == ("1.17.31", True)
    assert places(found) == [("a/main.py", 1)]
