"""How a listed JavaScript check is planned and cached, beside the usual one."""

import json
import os
import subprocess
import sys

import pytest

from support.tools import need

NODE = "javascript.node-test"
TEST = 'require("node:test")("holds", () => {});'
SCRIPTED = {"package.json": {"name": "one", "scripts": {"test": "node --test"}}, "a.test.js": TEST}
SOURCES = {"a.test.js": "", "a.ts": "", "tsconfig.json": {}, "eslint.config.js": ""}
PROGRAMS = {
    "typescript": "tsc",
    "typescript-build": "tsc",
    "vue-tsc": "vue-tsc",
    "eslint": "eslint",
    "vitest": "vitest",
    "jest": "jest",
    "playwright": "playwright",
}
CHECKS = [f"javascript.{name}" for name in PROGRAMS]


def outcomes(strict):
    return {one.address: (one.status, one.reason_code) for one in strict.run().checks}


def test_a_usual_pass_is_not_a_strict_one(strict):
    need("node")
    strict.write(SCRIPTED | {"b.test.js": ""})
    assert outcomes(strict) == {f".#{NODE}": ("passed", None)}
    strict({}, NODE, "inconclusive", "scope-gap")


def test_an_empty_scope_is_unavailable(strict):
    strict.write({"package.json": {"name": "one"}})
    strict.list(NODE, *CHECKS)
    assert outcomes(strict) == {
        f".#{one}": ("unavailable", "empty-scope") for one in [NODE, *CHECKS]
    }


def test_a_tool_outside_the_root_does_not_count(strict):
    for program in PROGRAMS.values():
        name = "typescript" if program == "tsc" else program
        manifest = {"name": name, "version": "9.0.0", "bin": f"../.bin/{program}"}
        strict.write({f"../node_modules/{name}/package.json": manifest})
        strict.write({f"../node_modules/.bin/{program}": "#!/bin/sh\n"})
        (strict.root.parent / "node_modules/.bin" / program).chmod(0o755)
    strict.env["PATH"] += f"{os.pathsep}{strict.root.parent}/node_modules/.bin"
    strict.write({"package.json": {"name": "one", "scripts": {"test": "jest"}}, **SOURCES})
    strict.list(*CHECKS)
    assert outcomes(strict) == {f".#{one}": ("unavailable", "missing-tool") for one in CHECKS}


def test_a_hoisted_tool_runs_in_place_of_the_script(strict):
    need("node")
    strict.write(
        {
            "package.json": {"workspaces": ["app"]},
            "node_modules/jest/package.json": {"version": "30.0.0", "bin": "./start.js"},
            "app/package.json": {"name": "app", "scripts": {"test": "jest one"}},
            "app/a.test.js": "",
            "app/__tests__/b.js": "",
            "app/c.js": "",
        }
    )
    strict.list("javascript.jest", project="app")
    (check,) = strict.plan().to_json(detailed=True)["checks"]
    assert check["scope"] == ["__tests__/b.js", "a.test.js"]
    assert "node_modules/jest/start.js" in json.dumps(check)


@pytest.mark.parametrize(("version", "has_flag"), [("4.9.5", False), ("5.6.2", True)])
def test_only_a_compiler_that_knows_no_check_is_given_the_flag(strict, version, has_flag):
    need("node")
    compiler = {"version": version, "bin": {"tsc": "./bin/tsc"}}
    strict.write({"package.json": {}, "node_modules/typescript/package.json": compiler, **SOURCES})
    strict.list("javascript.typescript")
    planned = json.dumps(strict.plan().to_json(detailed=True)["checks"])
    assert ("--noEmit" in planned, "--noCheck" in planned) == (True, has_flag)


def test_split_is_refused(strict):
    need("node")
    settings = {"stillgreen.toml": f'[checks."{NODE}"]\nsplit = true\n'}
    assert "checktrail.json" in strict(SCRIPTED | settings, NODE, "error", "split-refused").reason


@pytest.mark.slow
def test_no_strict_code_is_loaded_without_the_file(strict):
    strict.write(SCRIPTED)
    code = (
        "import sys, stillgreen; stillgreen.plan(sys.argv[1], cache_dir=sys.argv[2]); "
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code, strict.root, strict.cache])
    assert b"javascript.script" in loaded
    assert b"javascript.strict" not in loaded
