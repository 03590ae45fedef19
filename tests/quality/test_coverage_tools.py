"""With no configuration, each project is measured by its own real tools."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import npm, pypi
from support.coverage import CHANGED, GATE, checks, counts, places, state
from support.go_repo import build_cache
from support.repos import COMMAND
from support.tools import need

pytestmark = pytest.mark.slow

A = f"a#{GATE}"
PYTHON_TOOLS = ("pytest==8.3.4", "coverage==7.10.7", "pytest-cov==6.2.1", "pytest-xdist==3.8.0")
PYTHON = "def sign(n):\n    if n < 0:\n        return -1\n    return 1\n"
PYTHON_TEST = """\
import unittest
from calc import sign
class Signs(unittest.TestCase):
    def test_sign(self):
        self.assertEqual(sign(2), 1)
"""
JS = "exports.sign = (n) => {\n  if (n < 0) {\n    return -1;\n  }\n  return 1;\n};\n"
ASSERTION = 'require("node:assert").equal(require("../sign.js").sign(2), 1)'


def leftovers(shell):
    asked = ["git", "status", "--porcelain", "--ignored"]
    said = subprocess.run(asked, cwd=shell.root, capture_output=True, text=True, check=True).stdout
    tools = (".venv", "node_modules", "__pycache__")
    return [line for line in said.splitlines() if not any(one in line for one in tools)]


def measured(shell, table="", **options):
    shell.write(".gitignore", "node_modules/\n__pycache__/\n")
    shell.write("stillgreen.toml", f"[quality.coverage]\n{table}")
    shell.commit()
    found = checks(shell, checks=["quality"], **options)
    assert leftovers(shell) == []
    return found


def python_project(shell, settings, tools=PYTHON_TOOLS):
    pypi.environment_in(shell.root, *tools)
    shell.write("a/pyproject.toml", f'[project]\nname = "calc"\nversion = "1"\n{settings}')
    shell.write("a/calc/__init__.py", PYTHON)
    shell.write("a/calc/spare.py", "SPARE = 1\n")
    shell.write("a/tests/test_calc.py", PYTHON_TEST)


PYTEST = '[tool.pytest.ini_options]\npythonpath = ["."]\n'
OWN = '[tool.coverage.run]\nsource = ["calc", "tests"]\n[tool.coverage.report]\nfail_under = 100\n'


@pytest.mark.parametrize(
    ("settings", "table", "expected"),
    [
        ("", "", [(3, 5), (1, 2)]),
        (
            PYTEST + OWN,
            '[checks."python.pytest"]\nargs = ["-n1"]\nobserve = false',
            [(8, 10), (None, None)],
        ),
        (
            PYTEST + 'addopts = "--cov=calc --cov-branch --cov-report=xml --cov-fail-under=99"',
            "",
            [(3, 5), (1, 2)],
        ),
    ],
    ids=["unittest", "xdist", "pytest-cov"],
)
def test_python_is_measured_with_its_own_settings(shell, settings, table, expected):
    python_project(shell, settings)
    found = measured(shell, table)
    assert counts(found[A], "lines", "branches") == expected
    assert "coverage.py" in [tool["name"] for tool in found[A]["tools"]]
    if "observe" in table:
        assert found[f"{A}.python"]["basis"] == "declared"


def test_a_template_that_ran_as_code_does_not_cost_the_report(shell):
    python_project(shell, PYTEST + OWN)
    shell.write("a/tests/page", "{{ no Python }}")
    code = 'exec(compile("x = 1", __file__.replace("test_page.py", "page"), "exec"), {})'
    shell.write("a/tests/test_page.py", f"def test_page():\n    {code}\n")
    assert counts(measured(shell)[A]) == [(10, 12)]


def test_python_reruns_only_for_its_sources_and_needs_passing_tests(shell):
    python_project(shell, PYTEST)
    assert state(measured(shell, "lines = 60")[A]) == ("passed", "executed")
    again = measured(shell, "lines = 61")
    assert (state(again[f"{A}.python"]), again[A]["status"]) == (("passed", "cache"), "failed")
    shell.write("a/calc/__init__.py", PYTHON.replace("1\n", "2\n"))
    broken = measured(shell)
    assert (broken["outcome"], state(broken[A])) == ("failed", ("inconclusive", "needs-failed"))


def test_an_installed_copy_is_not_taken_for_code_that_never_ran(shell):
    python_project(
        shell, '[build-system]\nrequires = []\n[tool.pytest.ini_options]\naddopts = "-q"'
    )
    (site,) = shell.root.glob(".venv/lib/*/site-packages")
    shutil.copytree(shell.root / "a/calc", site / "calc")
    (shell.root / "a/src").mkdir()
    (shell.root / "a/calc").rename(shell.root / "a/src/calc")
    assert "an installed copy of a/src/calc" in measured(shell, "lines = 1")[A]["reason"]


def test_a_missing_coverage_py_is_named_with_its_command(shell):
    python_project(shell, "", tools=())
    found = measured(shell)[A]
    assert state(found) == ("unavailable", "missing-tool")
    assert "pip install" in found["reason"]


def node_project(shell, script, *tools, head="", **manifest):
    need("node")
    if tools:
        npm.link_into(shell.root, *tools)
    shell.write("a/package.json", json.dumps({"scripts": {"test": script}} | manifest))
    shell.write("a/sign.js", JS)
    shell.write("a/test/sign.test.js", f'{head}it("signs", () => {{ {ASSERTION}; }});\n')


NODE = 'const { it } = require("node:test");\n'
TAPE = 'const it = (name, f) => require("tape")(name, (t) => { f(); t.pass(); t.end(); });\n'
C8 = ("c8@10.1.3", "mocha@11.8.0", "tape@5.9.0")
STRICT = {"jest": {"coverageThreshold": {"global": {"lines": 100}}, "coverageReporters": ["html"]}}


@pytest.mark.parametrize(
    ("script", "tools", "more", "expected"),
    [
        ("node --test && tsd", (), {"head": NODE}, [(4, 6), (2, 3)]),
        ("c8 --100 -r html node --test", C8, {"head": NODE, "c8": {"100": True}}, [(4, 6), (2, 3)]),
        ("mocha", C8, {}, [(4, 6), (2, 3)]),
        ("tape test/*.js", C8, {"head": TAPE}, [(4, 6), (2, 3)]),
        ("jest --coverageDirectory out", ("jest@30.5.2",), STRICT, [(3, 4), (1, 2)]),
    ],
    ids=["node", "c8", "mocha", "tape", "jest"],
)
def test_javascript_is_measured_by_its_runner(shell, script, tools, more, expected):
    node_project(shell, script, *tools, **more)
    assert counts(measured(shell)[A], "lines", "branches") == expected


def test_vitest_at_the_root_measures_its_members(shell):
    need("node")
    npm.link_into(shell.root, "vitest@4.1.12")
    shell.write("package.json", '{"workspaces": ["*"], "scripts": {"test": "vitest --coverage"}}')
    settings = "export default { test: { coverage: { thresholds: { lines: 100 } } } };"
    shell.write("vitest.config.mjs", settings)
    shell.write("a/package.json", '{"type": "module"}')
    shell.write("a/sign.js", JS.replace("exports.", "export const "))
    head = 'import { it } from "vitest";\nimport { sign } from "./sign.js";\n'
    shell.write("a/sign.test.js", f'{head}it("signs", () => sign(2));\n')
    assert "--save-dev @vitest/coverage-v8@4.1.12" in measured(shell)[A]["reason"]
    shutil.rmtree(shell.root / "node_modules")
    npm.link_into(shell.root, "vitest@4.1.12", "@vitest/coverage-v8@4.1.12")
    assert counts(measured(shell)[A], "lines", "branches") == [(3, 4), (1, 2)]


def test_an_empty_suite_gives_no_figure(shell):
    node_project(shell, "node --test")
    shell.write("a/test/sign.test.js", ASSERTION)
    found = measured(shell)
    assert (state(found[f"{A}.javascript"])[1], found[A]["status"]) == ("no-tests", "inconclusive")


def test_go_counts_statements_as_its_own_tool_does(shell):
    shell.env["GOCACHE"] = build_cache()
    source = (
        "package a\n\nfunc Sign(n int) int {\n\tif n < 0 {\n\t\treturn -1\n\t}\n\treturn 1\n}\n"
    )
    shell.write("a/go.mod", "module example.com/a\n\ngo 1.21\n")
    shell.write("a/sign.go", source)
    shell.write("a/names.go", "package a\n\nconst Name = 1\n")
    test = 'package a\n\nimport "testing"\n\nfunc TestSign(t *testing.T) { Sign(1) }\n'
    shell.write("a/sign_test.go", test)
    shell.write("stillgreen.toml", "[quality.coverage]\nlines = 66")
    shell.commit()
    shell.write("a/sign.go", source.replace("-1", "-2"))
    found = checks(shell, checks=["quality"], base="HEAD")
    assert (found["outcome"], counts(found[A])) == ("passed", [(2, 3)])
    assert places(found[f"a#{CHANGED}"]) == [("uncovered-change", "a/sign.go", 5)]
    assert leftovers(shell) == [" M a/sign.go"]


def test_the_example_s_commands(shell):
    need("node")
    shutil.copytree(Path(__file__).parents[2] / "examples/quality", shell.root, dirs_exist_ok=True)
    block = re.search(
        r"(?s)## Coverage\n.*?```sh\n(.*?)```", (shell.root / "README.md").read_text()
    )
    shell.git("config", "user.name", "Test")
    shell.git("config", "user.email", "test@example.com")
    define = f'set -e; stillgreen() {{ command {shlex.join(COMMAND)} "$@" --detailed; }}\n'
    env = shell.env | {"PATH": f"{Path(sys.executable).parent}:{shell.env['PATH']}"}
    done = subprocess.run(
        ["sh", "-c", define + block[1]], cwd=shell.root, env=env, capture_output=True
    )
    reports = map(json.loads, done.stdout.splitlines())
    whole, changed = ({one["address"]: one for one in report["checks"]} for report in reports)
    assert (done.returncode, counts(whole[f"labels#{GATE}"])) == (1, [(11, 13)])
    assert places(changed[f"labels#{CHANGED}"]) == [("uncovered-change", "labels/src/index.js", 10)]
    assert changed[f"pricing#{CHANGED}"]["status"] == "unaffected"
