"""Experiments on real test runners and compilers."""

import json
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from support import npm
from support.go_module import Module
from support.mutants import killers, mutate, origins, rulings
from support.repos import COMMAND, IS_DECLARED, JestRepo, NodeRepo, PythonRepo, VitestRepo
from support.shell import ShellRepo
from support.tools import need

pytestmark = pytest.mark.skipif(IS_DECLARED, reason="needs the observer")
slow = pytest.mark.slow
TESTS = 'import assert from "node:assert/strict";\nimport test from "node:test";\n'


@pytest.mark.slow
def test_checktrails_profile(tmp_path):
    repo = ShellRepo(tmp_path)
    repo.write("package.json", '{"type": "module", "scripts": {"test": "node --test"}}')
    repo.write("sum.js", "export const sum = (a, b) => a + b;\n")
    repo.write("spare.js", "export const spare = 1;\n")
    body = 'test("adds", () => assert.equal(sum(2, 3), 5));'
    repo.write("sum.test.js", f'{TESTS}import {{ sum }} from "./sum.js";\n{body}\n')
    edits = {"minus": "a - b", "swap": "b + a", "throw": "a.b.c", "torn": "a +"}
    mutations = {name: ("sum.js", "a + b", text) for name, text in edits.items()}
    mutations |= {"spare": ("spare.js", "1", "2"), "test": ("sum.test.js", "5", "6")}
    report = mutate(repo, mutations, "node-flat-tests")
    assert {name: (t["status"], t.get("reasonCode")) for name, t in report["trials"].items()} == {
        "minus": ("killed", None),
        "swap": ("survived", None),
        "throw": ("inconclusive", "not-an-assertion"),
        "torn": ("inconclusive", "does-not-load"),
        "spare": ("survived", "not-read"),
        "test": ("invalid", "test-file"),
    }
    assert report["runtime"]["name"] == "node"
    assert report["trials"]["minus"]["observation"]["tests"]["failed"] == 1
    assert rulings(mutate(repo, {"throw": mutations["throw"]})) == {"throw": "killed"}


@slow
@pytest.mark.parametrize("place", ["repo/.venv", "outside/venv"])
def test_pytest_imports_the_copy_through_an_editable_install(tmp_path, place):
    repo, venv = PythonRepo(tmp_path), tmp_path / place
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    (site,) = venv.glob("lib/*/site-packages")
    (site / "tools.pth").write_text(sysconfig.get_path("purelib"))
    (site / "pytest").symlink_to(Path(pytest.__file__).parent)
    (site / "money.pth").write_text(f"{repo.root}/packages/money\n")
    repo.env["VIRTUAL_ENV"] = str(venv)
    repo.replace("packages/shop/pyproject.toml", '"../money", ', "")
    source = repo.source("money")
    mutations, wanted = {"wrong": (source, "20", "21")}, {"wrong": "killed"}
    if place.startswith("repo"):
        assert repo.run().code == 0
        mutations["same"] = (source, "= 20", "=+20")  # as is its size, which bytecode goes by
        mutations |= {"import": (source, "20", "nope"), "syntax": (source, "20", "(")}
        wanted |= {"same": "survived", "import": "does-not-load", "syntax": "does-not-load"}
    report = mutate(repo, mutations, projects=["shop", "blog"])
    assert rulings(report) == wanted, report["baseline"]
    wrong = report["trials"]["wrong"]
    assert killers(wrong) == {"packages/shop#python.pytest": ["tests/test_main.py::test_main"]}
    assert wrong["spared"] == ["packages/blog#python.pytest"]
    baseline = "cache" if place.startswith("repo") else "executed"
    assert set(origins(report["baseline"]).values()) == {baseline}


@slow
def test_typescript_reaches_a_consumer_through_dist_and_an_absolute_link(tmp_path):
    repo = NodeRepo(tmp_path)
    npm.link_into(repo.root, "typescript@5.9.3")
    (repo.root / "node_modules/money").unlink()
    (repo.root / "node_modules/money").symlink_to(repo.root / "packages/money")
    shutil.rmtree(repo.root / "packages/money")
    build = "tsc src/index.ts --outDir dist --module es2022 --lib es5 --skipLibCheck"
    scripts = {"build": build}
    manifest = {"name": "money", "type": "module", "exports": "./dist/index.js", "scripts": scripts}
    repo.write("packages/money/package.json", json.dumps(manifest | {"version": "1.0.0"}))
    repo.write(source := "packages/money/src/index.ts", "export const RATE: number = 20;\n")
    repo.write(".gitignore", "node_modules/\ndist/\n")
    report = mutate(repo, {"wrong": (source, "20", "21"), "type": (source, "20", '"20"')})
    assert rulings(report) == {"wrong": "killed", "type": "build-failed"}
    assert killers(report["trials"]["wrong"]) == {"packages/shop#javascript.node-test": ["main"]}


@slow
@pytest.mark.parametrize("kind", [NodeRepo, VitestRepo, JestRepo])
def test_a_module_that_throws_while_a_test_imports_it_is_not_killed(tmp_path, kind):
    repo = kind(tmp_path)
    source = repo.source("money")
    mutations = {"wrong": (source, "20", "21"), "throws": (source, "20", "nope")}
    report = mutate(repo, mutations, projects=["shop"])
    assert rulings(report) == {"wrong": "killed", "throws": "does-not-load"}


@slow
def test_go_modules_in_a_workspace(tmp_path):
    need("go")
    repo = Module(tmp_path)
    (repo.root / "go.mod").unlink()
    repo.write("go.work", f"go 1.21\n\nuse ./app\nuse {repo.root}/lib\n")
    repo.write("lib/go.mod", "module example.com/lib\n\ngo 1.21\n")
    repo.write("lib/lib.go", "package lib\n\nfunc Rate() int { return 20 }\n")
    repo.write("app/go.mod", "module example.com/app\n\ngo 1.21\n")
    test = 'func TestRate(t *testing.T) { if lib.Rate() != 20 { t.Error("wrong") } }'
    repo.tests("app", test, "example.com/lib")
    edits = {"wrong": "return 21", "type": 'return ""', "panic": "panic(1)"}
    report = mutate(repo, {name: ("lib/lib.go", "return 20", new) for name, new in edits.items()})
    assert rulings(report) == {"wrong": "killed", "type": "does-not-load", "panic": "crashed"}
    assert killers(report["trials"]["wrong"]) == {"app#go.test": ["example.com/app.TestRate"]}


@slow
def test_the_example(tmp_path):
    repo = ShellRepo(tmp_path)
    shutil.copytree(Path(__file__).parents[2] / "examples/mutation", repo.root, dirs_exist_ok=True)
    blocks = re.findall(r"(?s)```\w+\n(.*?)```", (repo.root / "README.md").read_text())
    script = blocks[0].replace("stillgreen", shlex.join(COMMAND)).strip() + " --format text"
    env = repo.env | npm.QUIET | {"STILLGREEN_CACHE_DIR": str(repo.cache)}

    def said():
        argv = ["sh", "-ec", script]
        return subprocess.run(argv, cwd=repo.root, env=env, capture_output=True, text=True).stdout

    first = said()
    assert "Complete: 1 killed, 1 survived." in first
    assert "a small basket pays for shipping" in first
    assert "Spared: labels#javascript.node-test" in first
    with (repo.root / "basket/index.test.js").open("a") as file:
        file.write(blocks[1])
    assert "Complete: 2 killed." in said()
