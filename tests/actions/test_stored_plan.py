"""A stored plan is kept through changes that cannot alter it, and is never other than a new one."""

import json
import shutil

import pytest

import stillgreen
from stillgreen.actions import planner
from stillgreen.actions.workspace import Workspace

FILES = {
    "package.json": '{"workspaces": ["js/*"]}',
    ".gitignore": "hidden/\n",
    "tsconfig.base.json": '{"compilerOptions": {"paths": {"@x/*": ["js/*/src"]}}}',
    "js/a/package.json": json.dumps({"name": "a", "scripts": {"test": "node --test"}}),
    "js/a/src/one.js": "",
    "js/a/test/one.js": "",
    "js/b/package.json": json.dumps({"name": "b", "scripts": {"build": "true"}}),
    "js/b/src/one.js": "",
    "js/c/package.json": json.dumps({"name": "c", "scripts": {"test": "true"}}),
    "js/c/tsconfig.json": '{"extends": "../../tsconfig.base.json"}',
    "js/c/index.ts": "",
    "py/pyproject.toml": '[project]\nname = "py"\n',
    "py/tests/test_a.py": "import unittest\n",
    "hidden/pyproject.toml": '[project]\nname = "hidden"\n',
}


@pytest.fixture
def replans(shell, monkeypatch):
    for path, text in FILES.items():
        shell.write(path, text)
    shell.commit()
    calls, make_plan = [], planner.make_plan
    monkeypatch.setattr(planner, "make_plan", lambda *a: calls.append(1) or make_plan(*a))

    def ask():
        workspace = Workspace(str(shell.root), str(shell.cache), shell.env)
        calls.clear()
        plan = workspace.plan
        assert plan == make_plan(workspace.sources, workspace.planning_environ)
        return bool(calls)

    assert ask()
    return ask


def test_ordinary_work_keeps_the_plan(shell, replans):
    for path, text in {
        "js/a/src/two.js": "",
        "js/a/README.md": "",
        "js/a/src/deep/er/three.js": "",
        "js/c/index.ts": "let edited",
        "py/tests/test_a.py": "import unittest  # edited\n",
    }.items():
        shell.write(path, text)
        assert not replans(), path
    shell.commit()
    assert not replans()
    shutil.rmtree(shell.root / "js/a/src/deep")
    assert not replans()


def test_whatever_alters_the_plan_renews_it(shell, replans):
    shell.write("js/a/src/new/plain.js")
    assert not replans()
    for path, text in {
        "js/a/src/new/x.test.js": "",
        "js/a/other/deep/y.test.js": "",
        "js/a/test/.gitignore": "one.js",
        "js/a/src/chart/Chart.yaml": "name: chart\n",
        "js/a/node_modules/x": "",
        "js/c/index.ts": 'import "@x/b"',
        "py/tests/test_a.py": "def test_a(): pass\n",
    }.items():
        shell.write(path, text)
        assert replans(), path
    shutil.rmtree(shell.root / "js/a/other")
    assert replans()
    shell.git("add", "--force", "hidden")
    assert replans()
    shell.git("rm", "-rq", "--cached", "hidden")
    assert replans()


def test_a_kept_plan_lists_the_files_as_they_are_now(shell, replans):
    shell.write("js/b/src/two.js")
    plan = stillgreen.plan(shell.root, cache_dir=shell.cache, env=shell.env)
    files = {one["path"]: one["files"] for one in plan.to_json(detailed=True)["projects"]}
    assert files["js/b"] == ["package.json", "src/one.js", "src/two.js"]
