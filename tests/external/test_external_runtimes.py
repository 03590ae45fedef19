"""One adapter in each runtime, on the real one: a defect, its fix and a near miss."""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from support.external import check_entry, states, write_adapter
from support.repos import COMMAND
from support.schemas import published
from support.tools import need

pytestmark = pytest.mark.slow

# Each takes a file for a test that fails on "TODO", and copies its request to stderr.
NODE = """
import fs from "node:fs";
import { fails } from "./lib/rule.mjs";
const request = JSON.parse(fs.readFileSync(process.argv[2]));
console.error(JSON.stringify(request));
const { protocolVersion, identity, checkId, sourceFingerprint } = request;
const files = request.scope.map((path) => {
  const failed = Number(fails(fs.readFileSync(path, "utf8")));
  return { path, status: "checked", tests: { total: 1, passed: 1 - failed, failed, skipped: 0 } };
});
const tools = [{ name: "node", version: process.version }];
const rest = { files, findings: [], findingsComplete: true, tools };
console.log(JSON.stringify({ protocolVersion, identity, checkId, sourceFingerprint, ...rest }));
process.exitCode = Number(files.some((file) => file.tests.failed));
"""
PYTHON = """
import json, sys
assert sys.flags.isolated and sys.dont_write_bytecode and len(sys.argv) == 2
request = json.load(open(sys.argv[1]))
print(json.dumps(request), file=sys.stderr)
(path,) = request["scope"]
failed = int("TODO" in open(path).read())
tests = {"total": 1, "passed": 1 - failed, "failed": failed, "skipped": 0}
echo = {k: request[k] for k in ("protocolVersion", "identity", "checkId", "sourceFingerprint")}
files = [{"path": path, "status": "checked", "tests": tests}]
echo["tools"] = [{"name": "python", "version": "3"}]
print(json.dumps(echo | {"files": files, "findings": [], "findingsComplete": True}))
sys.exit(failed)
"""
PHP = """<?php
if (php_ini_loaded_file()) exit(3);
fwrite(STDERR, $text = file_get_contents($argv[1]));
$request = json_decode($text, true);
$failed = (int) str_contains(file_get_contents($path = $request["scope"][0]), "TODO");
$tests = ["total" => 1, "passed" => 1 - $failed, "failed" => $failed, "skipped" => 0];
$echoed = array_flip(["protocolVersion", "identity", "checkId", "sourceFingerprint"]);
echo json_encode(array_intersect_key($request, $echoed) + [
    "files" => [["path" => $path, "status" => "checked", "tests" => $tests]],
    "findings" => [], "findingsComplete" => true,
    "tools" => [["name" => "php", "version" => PHP_VERSION]],
]);
exit($failed);
"""
C = r"""
#include <stdio.h>
#include <string.h>
static char request[4096], text[4096], path[256], identity[512], check[256], print[128];
int main(int count, char **words) {
  fread(request, 1, sizeof request - 1, fopen(words[1], "r"));
  fputs(request, stderr);
  sscanf(strstr(request, "\"scope\""), "\"scope\": [\"%255[^\"]", path);
  sscanf(strstr(request, "\"identity\""), "%511[^}]", identity);
  sscanf(strstr(request, "\"checkId\""), "%255[^,]", check);
  sscanf(strstr(request, "\"sourceFingerprint\""), "%127[^}]", print);
  fread(text, 1, sizeof text - 1, fopen(path, "r"));
  int failed = strstr(text, "TODO") != NULL;
  printf("{\"protocolVersion\":1,%s},%s,%s,\"findings\":[],\"findingsComplete\":true,"
         "\"tools\":[{\"name\":\"c\",\"version\":\"1\"}],"
         "\"files\":[{\"path\":\"%s\",\"status\":\"checked\",\"tests\":{\"total\":1,\"passed\":%d,"
         "\"failed\":%d,\"skipped\":0}}]}", identity, check, print, path, !failed, failed);
  return failed;
}
"""
RULE = 'export const fails = (text) => text.includes("TODO");'
SOURCES = {
    "node": {"main.mjs": NODE, "lib/rule.mjs": RULE},
    "python3": {"main.py": PYTHON},
    "php": {"main.php": PHP},
}


def compiled(folder):
    argv = [need("cc"), "-static", "-x", "c", "-", "-o", folder / "program"]
    subprocess.run(argv, input=C, text=True, check=True)
    return {"bin/program": (folder / "program").read_bytes()}


@pytest.mark.parametrize("runtime", [*SOURCES, "native"])
def test_each_runtime(marked, runtime):
    sources = (
        compiled(marked.outside) if runtime == "native" else need(runtime) and SOURCES[runtime]
    )
    checks = [check_entry(kind="test")]
    marked.pin = write_adapter(marked.bundle, sources, runtime=runtime, checks=checks)
    marked.write("a/one.txt", "todo\n")
    marked.write("b/one.txt", "TODO\n")
    report = marked.checked()
    assert states(report) == {"a": ("passed", "executed"), "b": ("failed", "executed")}
    (process,) = report["checks"][0]["processes"]
    for name, stream in (("request", "stderr"), ("response", "stdout")):
        Draft202012Validator(published(f"external-{name}")).validate(json.loads(process[stream]))
    request = json.loads(process["stderr"])
    assert (request["root"], request["project"]) == (str(marked.root), "a")
    assert (request["scope"], request["runtime"]) == (["one.txt"], runtime)
    marked.write("b/one.txt", "done\n")
    assert states(marked.checked()) == {"a": ("passed", "cache"), "b": ("passed", "executed")}


def test_the_example(marked, tmp_path):
    root = shutil.copytree(Path(__file__).parents[2] / "examples/external-adapter", tmp_path / "ex")
    line = re.search(r"(?m)^stillgreen (.*)", (root / "README.md").read_text())[1]

    def run():
        argv = [*COMMAND, *shlex.split(line), "--detailed", "--cache-dir", marked.cache]
        done = subprocess.run(argv, cwd=root, env=marked.env, capture_output=True, text=True)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    assert states(run()) == {"handbook": ("passed", "executed")}
    assert states(run()) == {"handbook": ("passed", "cache")}
    (root / "handbook/guides/checklist.txt").unlink()
    (finding,) = run()["checks"][0]["findings"]
    assert (finding["file"], finding["line"]) == ("handbook/guides/releasing.md", 3)
