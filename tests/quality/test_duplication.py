"""`quality.duplication`, on both majors of the real jscpd."""

import json
import shutil
import subprocess

import pytest

from stillgreen.actions.quality.duplication.checking import check
from support import npm
from support.scans import configure, places, scanned, script, state

ODD = ["-a.js", "b c.js", "[d]*{e,f}.js", "é.js", "g\\h.js", "i:j/k.js", "bad\udce9.js", "l\nm.js"]


@pytest.fixture
def shop(shell):
    for name in ("a", "b"):
        shell.script("true", project=name)
        shell.write(f"{name}/index.js", script(name))
    shell.write(".gitignore", "node_modules\n")
    configure(shell, "duplication", "max-percent = 0")
    shell.commit()
    return shell


def test_without_jscpd_it_says_how_to_install_it(shop):
    (shop.outside / "git").symlink_to(shutil.which("git"))
    shop.env["PATH"] = str(shop.outside)
    found = scanned(shop)
    assert (found["status"], found["reasonCode"]) == ("unavailable", "missing-tool")
    assert "npm install --save-dev jscpd@5" in found["reason"]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("exit 127", "missing-tool"),
        ("echo 3.5.10", "unsupported-check"),
        ('echo 5.4.3; [ "$1" = --version ]', "tool-crashed"),
        ("echo 5.4.3; mkdir report; echo '{}' > report/jscpd-report.json", "tool-crashed"),
        ("echo 5.4.3", "nothing-measured"),
    ],
)
def test_a_jscpd_that_does_not_scan_is_no_pass(tmp_path, text, code):
    (tmp_path / "a.js").write_text(script("a"))
    (tmp_path / "jscpd").write_text(f"#!/bin/sh\n{text}\n")
    (tmp_path / "jscpd").chmod(0o755)
    data = {
        "inventory": {"selected": ["a.js"], "excluded": {}},
        "settings": {"mode": "mild", "minLines": 5, "minTokens": 50, "exclude": []},
        "limit": None,
        "program": "jscpd",
        "install": "",
    }
    assert check(str(tmp_path), data).code == code
    if text.startswith("echo 5"):  # with no source, it is not asked to scan
        data["inventory"]["selected"] = []
        assert check(str(tmp_path), data).code == "nothing-measured"


@pytest.mark.slow
def test_a_clone_across_projects_fails_the_gate_and_only_sources_rerun_it(shop):
    shop.env["PATH"] += f":{npm.installed('jscpd@5.4.3')}/.bin"
    assert state(shop) == ("passed", "executed")
    shop.write("README.md", script("a"))
    shop.write(".jscpd.json", '{"minTokens": 9999}')
    assert state(shop) == ("passed", "cache")
    shop.write("b/index.js", script("b") + script("a"))
    found = scanned(shop, base="HEAD")
    assert (found["status"], places(found)) == ("failed", [("b/index.js", 13)])
    assert found["findings"][0]["message"] == "Lines 13-24 repeat a/index.js:1-12."

    argv = ["jscpd", "--reporters", "json", "--output", ".", shop.root / "a", shop.root / "b"]
    subprocess.run([*argv, "--format", "javascript"], cwd=shop.outside, env=shop.env, check=True)
    native = json.loads((shop.outside / "jscpd-report.json").read_text())["statistics"]["total"]
    native["percent"] = round(native["percentage"], 2)
    assert found["details"]["figures"].items() <= native.items()

    configure(shop, "duplication", "max-percent = 34")
    assert state(shop) == ("passed", "executed")


@pytest.mark.slow
@pytest.mark.parametrize("version", ["4.3.0", "5.4.3"])
def test_no_name_encoding_size_or_local_setting_hides_a_file(shop, version):
    npm.link_into(shop.root, f"jscpd@{version}")
    for name in ODD:
        shop.write(f"b/{name}", script("a"))
    (shop.root / "b/latin.js").write_bytes(b"// caf\xe9\n" + script("a").encode())
    (shop.root / "b/wide.js").write_bytes(script("a").encode("utf-16"))
    shop.write("b/mac.js", script("a").replace("\n", "\r"))
    shop.write("b/large.js", script("a") + f"/*{' ' * 400}*/\n" * 2700)
    shop.write("b/view.vue", f"<template><p/></template>\n<script>\n{script('a')}</script>\n")
    shop.write("b/tiny.js", "a();\n")
    shop.write("package.json", '{"workspaces": ["*"], "jscpd": {"minTokens": 9999}}')
    shop.write(".jscpd.json", '{"ignore": ["**"]}')
    shop.commit()
    shop.write(".gitignore", "node_modules\nlatin.js\n")  # Git tracks it all the same
    details = scanned(shop)["details"]
    assert details["files"]["unmeasured"] == {"b/tiny.js": "too-short"}
    assert (details["scope"]["selected"], details["scope"]["measured"]) == (16, 15)
    files = {one[side]["file"] for one in details["clones"] for side in ("first", "second")}
    assert files == set(details["files"]["measured"]) - {"b/index.js"}
