"""The `architecture` check, with the edges that other checks show."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import stillgreen
from support.architecture import LAYERS, errors, judge, layered, manifest, paths
from support.repos import COMMAND
from support.schemas import hold

OURS = ".#lint"
SITE = ".venv/lib/python3.11/site-packages"


def state(shell, root=None):
    found = stillgreen.status(root or shell.root, cache_dir=shell.cache, env=shell.env)
    return next(one.state for one in found.checks if one.id == "architecture")


@pytest.mark.slow
def test_an_undeclared_read_fails_the_run_that_first_saw_it(shell):
    check = layered(shell).run()[OURS]
    assert (check["status"], check["details"]["checks"]["observed"]) == ("passed", 3)
    shell.write("core/lib", "# An ordinary edit\n")
    assert state(shell) == "stale"
    assert "3 outdated" in judge(shell).to_json()["reason"]
    assert shell.run()[OURS]["origin"] == "cache"

    shell.write("core/lib", "cat ../web/data\n")
    check = shell.run()[OURS]
    assert errors(check) == ["core>web", "core>web>service>core"]
    finding = check["findings"][0]
    assert (finding["file"], "core#script.test read" in finding["message"]) == ("web/data", True)

    shell.write("core/lib", "# Removed\n")
    assert judge(shell).violations[0].steps[0].outdated
    assert (shell.run()[OURS]["origin"], state(shell)) == ("cache", "green")
    clone = shutil.copytree(shell.root, shell.root.with_name("clone"), symlinks=True)
    assert state(shell, clone) == "green"


def test_reads_that_are_no_edge(shell):
    layered(shell, f'{LAYERS}[[architecture.ignore]]\nfrom = "service"\nto = "web"\n')
    shell.script("test -r ../web/data; ls ../web; cat ../web/package.json", project="core")
    shell.script("cat ../web/data", project="service", needs=["core"])
    shell.report(checks=["test"])
    assert judge(shell).to_json()["counts"]["dependencies"] == 2
    # It reads core without going through service, so its declared edge explains nothing.
    shell.script("cat ../core/data", project="web", needs=["service"])
    shell.report(checks=["test"])
    assert paths(judge(shell)) == ["web>core"]


@pytest.mark.parametrize(
    ("file", "loaded", "needs"),
    [
        ("node_modules/tool/package.json", "node_modules/tool/package.json", '{"%s": {"b": "*"}}'),
        (f"{SITE}/t-1.dist-info/METADATA", f"{SITE}/tool/main.py", "Requires-Dist: B>=1 %s\n"),
    ],
)
def test_what_an_installed_package_loads_is_no_edge(shell, file, loaded, needs):
    shell.write(".gitignore", "node_modules/\n.venv/\n")
    shell.write("stillgreen.toml", '[[architecture.forbid]]\nfrom = "a"\nto = "b"\n')
    shell.write("b/pyproject.toml", '[project]\nname = "b"\n')
    shell.write(f"{SITE}/t-1.dist-info/RECORD", "tool/main.py,,\n")
    shell.script("true", project="b")
    shell.script(f"cat ../b/test.sh ../{loaded}")
    shell.write(loaded)
    always, seldom = ("dependencies", "devDependencies") if "{" in needs else ("", "; extra == 'x'")
    shell.write(file, needs % always)
    shell.report(projects=["a"])
    assert paths(judge(shell)) == []
    shell.write(file, needs % seldom)
    assert paths(judge(shell)) == ["a>b"]


@pytest.mark.slow
def test_an_import_from_warm_bytecode_is_an_edge_and_a_plug_in_is_not(py):
    py.write("stillgreen.toml", '[[architecture.forbid]]\nfrom = "blog"\nto = ["money", "shop"]')
    py.test("blog", "import sys; sys.path += ['../money', '../shop']; import shop")
    subprocess.run([sys.executable, "-m", "compileall", "-q", py.root], check=True)
    stillgreen.run(py.root, projects="blog", trust_project=True, cache_dir=py.cache, env=py.env)
    (one,) = judge(py).violations
    assert one.steps[0].file == "packages/shop/shop/__init__.py"
    entry = '[project.entry-points.pytest11]\nshop = "shop"\n[dependency-groups]'
    py.replace("packages/shop/pyproject.toml", "[dependency-groups]", entry)
    assert judge(py).outcome == "passed"


@pytest.mark.slow
def test_under_a_base_with_a_cold_cache(shell):
    layered(shell).commit()
    assert shell.run(base="main")[OURS]["status"] == "unaffected"
    shell.script("cat ../core/data", project="web", needs=["service"])
    plan = stillgreen.plan(shell.root, base="main", cache_dir=shell.cache, env=shell.env)
    assert [one.id for one in plan.checks if one.decision == "run"] == [
        "script.test",
        "architecture",
    ]
    check = shell.run(base="main")[OURS]
    assert (errors(check), "(2 unobserved)" in check["reason"]) == (["web>core"], True)
    # On another branch nothing reruns web's test, so its old reads must not count.
    shell.git("checkout", "-q", ".")
    shell.write("core/data", "")
    assert shell.run(base="main")[OURS]["status"] == "passed"


@pytest.mark.slow
def test_in_declared_mode_it_says_that_nothing_was_seen(shell):
    layered(shell).write("core/lib", "cat ../web/data\n")
    check = shell.run(observe=False)[OURS]
    assert (check["status"], "0 of 3 checks" in check["reason"]) == ("passed", True)
    manifest(shell, "new")
    check = shell.run(observe=False, checks=["architecture"])[OURS]
    assert (check["reasonCode"], "In no layer: new." in check["reason"]) == (
        "architecture-incomplete",
        True,
    )


@pytest.mark.slow
def test_merge_finds_a_cycle_that_no_shard_saw_whole(shell):
    shell.write("stillgreen.toml", "[architecture]")
    shell.script("cat ../b/test.sh", project="a")
    shell.script("cat ../a/test.sh", project="b")
    files = [shell.outside / f"{index}.json" for index in (1, 2, 3)]
    for index, file in enumerate(files, 1):
        shell.cache = shell.outside / f"cache-{index}"
        report = shell.report(shard=f"{index}/3")
        assert (report.outcome, "b/test.sh" in json.dumps(report.to_json())) == ("passed", False)
        file.write_text(json.dumps(report.to_json(detailed=True)))
    merged = stillgreen.merge(files).to_json(detailed=True)
    hold("report", merged)
    (check,) = (one for one in merged["checks"] if one["id"] == "architecture")
    assert (merged["outcome"], errors(check)) == ("failed", ["a>b>a"])
    assert check["details"]["checks"] == {"observed": 2, "outdated": 0, "unobserved": 0}


@pytest.mark.slow
def test_the_example(shell):
    example = Path(__file__).parents[2] / "examples/architecture"
    root = shutil.copytree(example, shell.outside / "example")
    text = (root / "README.md").read_text()
    first, second, third = (one.splitlines() for one in re.findall(r"(?s)```sh\n(.*?)```", text))
    env = shell.env | {"STILLGREEN_CACHE_DIR": str(shell.cache), "NO_UPDATE_NOTIFIER": "1"}

    def run(line):
        name, *words = line.split()
        argv = [*COMMAND, *words, "--format", "text"] if name == "stillgreen" else [name, *words]
        return subprocess.run(argv, cwd=root, env=env, capture_output=True, text=True)

    assert [run(line).returncode for line in (*first, *third)] == [0] * 4
    with (root / "packages/orders/index.js").open("a") as file:
        file.write('require("mailer");\n')
    for done in map(run, second):
        assert (done.returncode, "packages/orders -> packages/mailer" in done.stdout) == (1, True)
