"""Real tools: their findings are waived, unless they stopped early. Also the example and watch."""

import json
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import stillgreen
from support.npm import link_into
from support.tools import need

pytestmark = pytest.mark.slow


def left_out(repo, *checks):
    where = {"trust_project": True, "cache_dir": repo.cache, "env": repo.env}
    return stillgreen.write_baseline(repo.root, force=True, checks=checks, **where).left_out


def test_the_example(linted, tmp_path):
    root = tmp_path / "example"
    shutil.copytree(Path(__file__).parents[2] / "examples/baseline", root)
    blocks = re.findall(r"(?s)```sh\n(.*?)```", (root / "README.md").read_text())
    for line in "".join(blocks).splitlines():
        done = subprocess.run(line, shell=True, cwd=root, env=linted.env, capture_output=True)
        assert done.returncode == int(line.endswith("# fails")), (line, done)
    held = json.loads((root / "stillgreen-baseline.json").read_text())["checks"]
    assert list(held[".#python.ruff"]) == ["shop/sales.py"]


def test_mypy(linted):
    linted.write("a/mypy.ini", "[mypy]\n")
    code = "def f() -> None: ...\ndef f() -> None: ...\nclass C: ...\nx: int = C()\n"
    linted.write("a/a.py", code)
    assert left_out(linted, "python.mypy") == {}
    (linted.root / "a/a.py").unlink()
    linted.write("a/other.py", f"\n\n{code}")
    assert linted.one(checks=["python.mypy"])["baseline"]["waived"] == 2
    linted.write("a/other.py", f"{code}break\n")  # no syntax error by its code, yet mypy stops
    assert "may not be whole" in left_out(linted, "python.mypy")["a#python.mypy"]


@pytest.mark.parametrize(
    ("check", "settings"),
    [
        ("python.ruff", '[tool.ruff]\nexclude = ["other.py"]\n'),
        ("python.mypy", '[[tool.mypy.overrides]]\nmodule = "other"\nignore_errors = true\n'),
    ],
    ids=["ruff", "mypy"],
)
def test_waiving_hides_no_gap_of_a_check_that_checktrail_lists(linted, check, settings):
    policy = {"schemaVersion": 1, "projects": [{"path": "a", "checks": [check]}]}
    linted.write("checktrail.json", json.dumps(policy))
    linted.write("a/a.py", "import os\n\nn: int = ''\n")
    linted.write("a/other.py", "n = 1\n")
    assert left_out(linted) == {}
    linted.write("a/pyproject.toml", f'[project]\nname = "a"\n{settings}')
    found = linted.one()
    assert found["status"] == "failed" and "may not be whole" in found["reason"]


def test_eslint_and_tsc_in_scripts(shell):
    def scripts(**texts):
        shell.write("package.json", json.dumps({"name": "one", "scripts": texts}))

    link_into(shell.root, "eslint@10.17.0")
    link_into(shell.root, "typescript@5.9.3")
    shell.write(".gitignore", "node_modules/\n")
    shell.write("eslint.config.js", 'module.exports = [{ rules: { "no-debugger": "error" } }];')
    options = {"noEmit": True, "lib": ["es5"], "types": [], "skipLibCheck": True}
    shell.write("tsconfig.json", json.dumps({"compilerOptions": options}))
    shell.write("a.js", "debugger;\n")
    shell.write("b.ts", "const n: number = '';\n")
    scripts(lint="npm run lint:js", typecheck="tsc", **{"lint:js": "eslint"})
    assert left_out(shell) == {}
    assert {check["status"] for check in shell.run().values()} == {"passed"}
    scripts(lint="eslint && node -e 'process.exit(1)'")
    check = shell.one(checks=["lint"])
    assert check["status"] == "failed" and "may not be whole" in check["reason"]


@pytest.mark.parametrize(
    ("package", "script"),
    [("@biomejs/biome@2.6.11", "biome check ."), ("prettier@3.10.3", "prettier --check .")],
)
def test_a_formatter_does_not_fail_on_the_baseline_itself(shell, package, script):
    link_into(shell.root, package)
    shell.write(".gitignore", "node_modules/\n")
    shell.write("package.json", json.dumps({"name": "one", "scripts": {"lint": script}}))
    shell.write("a.js", "export const  a = 1;\n")
    assert left_out(shell) == {}
    check = shell.one()
    assert (check["status"], check["baseline"]["waived"]) == ("passed", 2)
    shell.write("b.js", "export const  b = 1;\n")
    assert [one["file"] for one in shell.one()["findings"]] == ["b.js"]


def test_go_vet(shell):
    shell.env["GOCACHE"] = subprocess.getoutput(f"{need('go')} env GOCACHE")
    (shell.root / "package.json").unlink()
    shell.write("go.mod", "module m\n\ngo 1.20\n")
    shell.write("a.go", "package m\n\nfunc F(n int) {\n\tn = n\n}\n")
    assert left_out(shell, "go.vet") == {}
    assert shell.one(checks=["go.vet"])["baseline"]["waived"] == 1
    shell.write("b/b.go", "packag b\n")
    assert "may not be whole" in left_out(shell, "go.vet")[".#go.vet"]


def test_watch_runs_a_check_again_when_its_exception_expires(linted):
    terms = {"owner": "ana", "reason": "Later", "expires": "2099-01-01"}
    stillgreen.add_exception(linted.root, place="a/a.py", projects="a", **terms, **linted.where)
    late = linted.outside / "late"
    code = (
        "import os\nfrom stillgreen.actions.baseline import expiry\n"
        f"expiry.now = lambda: 1e10 * os.path.exists({str(late)!r})\n"
        "from stillgreen.cli import main\nmain()"
    )
    argv = [sys.executable, "-c", code, "watch", "--trust-project", "--project", "a"]
    with subprocess.Popen(argv, cwd=linted.root, env=linted.env, stdout=subprocess.PIPE) as watch:
        deadline = threading.Timer(60, watch.kill)
        deadline.start()
        try:
            assert json.loads(watch.stdout.readline())["outcome"] == "passed"
            late.touch()
            assert json.loads(watch.stdout.readline())["outcome"] == "failed"
        finally:
            deadline.cancel()
            watch.terminate()
