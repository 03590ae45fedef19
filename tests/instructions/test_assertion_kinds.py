"""Each kind of assertion: true, false, and neither."""

import hashlib
import os
import random
import re

import pytest

from stillgreen.actions.instructions import digests
from stillgreen.actions.instructions.assertions import Assertion
from stillgreen.actions.instructions.kinds import evaluate
from stillgreen.actions.instructions.repository import Repository
from stillgreen.actions.instructions.wildcards import Glob
from support.instructions import FILE

P, F, U = "passing", "failing", "unverifiable"


def result(root, kind, **args):
    return evaluate(Repository(str(root)), Assertion("A claim.", kind, args, "AGENTS.md"))


def lay_out(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())


ENV, SCRIPT, PRESENT, ACROSS = (
    ("env_var_absent", {"name": "KEY"}),
    ("script_exists", {"name": "go"}),
    ("text_present", {"path": "a"}),
    ("text_matches_across", {"files": ["a", "b"], "text": "one two"}),
)
REGEX = {"patternType": "regex"}
CASES = [
    (("path_exists", {"path": "a/"}), {}, {"a/b": ""}, P),
    (("path_exists", {"path": "/a/./b"}), {}, {"a/b": ""}, P),
    (("path_exists", {"path": "a/"}), {}, {"a": ""}, F),
    (("path_exists", {"path": "x" * 300}), {}, {}, F),
    (("path_absent", {"path": "a/b"}), {}, {"a": ""}, P),
    (("path_absent", {"path": "a"}), {}, {"a/b": ""}, F),
    (ENV, {}, {}, U),
    (ENV, {"files": []}, {".env.example": ""}, U),
    (ENV, {}, {"turbo.json": '{"globalEnv": ["KEY"]}'}, F),
    (ENV, {}, {"turbo.json": '{"a": [{"KEY": 1}]}'}, F),
    (ENV, {}, {"turbo.json": '{"a": "no KEY here"}', ".env.example": "KEY_2=\nMY_KEY="}, P),
    (ENV, {}, {"turbo.json": '{"env": ["KEY"]} // a comment'}, F),
    (ENV, {"files": ["gone", "x.env"]}, {"x.env": "# KEY=1"}, F),
    (SCRIPT, {}, {"package.json": '\ufeff{"scripts": {"go": ""}}'}, P),
    (SCRIPT, {}, {"package.json": '{"scripts": {"go": 1}}'}, F),
    (SCRIPT, {}, {"package.json": "{}"}, F),
    (SCRIPT, {}, {"package.json": "{"}, U),
    (SCRIPT, {"packageJson": "a/package.json"}, {"package.json": '{"scripts": {"go": "x"}}'}, U),
    (("symbol_at_path", {"symbol": "f", "path": "a.ts"}), {}, {"a.ts": "export const f = 1"}, P),
    (("symbol_at_path", {"symbol": "f", "path": "a.ts"}), {}, {}, F),
    (PRESENT, {"pattern": "a.c"}, {"a": "abc"}, F),
    (PRESENT, {"pattern": "a.c"}, {}, F),
    (PRESENT, {"pattern": "Éa"}, {"a": "éA"}, F),
    (PRESENT, {"pattern": "Éa", "caseInsensitive": True}, {"a": b"\xff\n" + "éA".encode()}, P),
    (PRESENT, {"pattern": "ss", "caseInsensitive": True}, {"a": "ß"}, F),
    (PRESENT, {"pattern": "a\nb"}, {"a": "a\nb"}, U),
    (PRESENT, {"pattern": "^(?<x>b)\\k<x>\\-{$", **REGEX}, {"a": "a\r\nbb-{\r\n"}, P),
    (PRESENT, {"pattern": "^\\d$", **REGEX}, {"a": "٣"}, F),
    (PRESENT, {"pattern": "a\\sb", **REGEX}, {"a": "a\nb"}, F),
    (PRESENT, {"pattern": "^A", "caseInsensitive": True, **REGEX}, {"a": "a"}, P),
    (PRESENT, {"pattern": "(?P<x>a)", **REGEX}, {"a": "a"}, U),
    (ACROSS, {}, {"a": "one\n  two", "b": "x one two y"}, P),
    (ACROSS, {}, {"a": "one two"}, F),
    (ACROSS, {}, {"a": "one two", "b": "> **one**\n> two"}, F),
    (ACROSS, {"normalize": ["whitespace", "markdown"]}, {"a": "one two", "b": "> *one*\n> two"}, P),
    (ACROSS, {"normalize": ["markdown"]}, {"a": "one two", "b": "_one_\ntwo"}, F),
    (ACROSS, {"normalize": []}, {"a": "one two", "b": "one  two"}, F),
    (ACROSS, {"text": "**", "normalize": ["markdown"]}, {"a": "", "b": ""}, U),
    (("text_absent", {"pattern": "x"}), {}, {"a": "y"}, U),  # no Git
    (("text_absent", {"pattern": "x"}), {"files": ["a", "gone"]}, {"a": "y"}, P),
    (("text_absent", {"pattern": "x"}), {"files": ["./a"]}, {"a": "x"}, F),
    (("text_absent", {"pattern": "x"}), {"files": ["gone"]}, {}, U),
]


def test_kinds(tmp_path):
    for index, ((kind, args), more, files, status) in enumerate(CASES):
        (root := tmp_path / str(index)).mkdir()
        lay_out(root, files)
        found = result(root, kind, **args | more)
        assert found.status == status, (found, files)


WORKFLOWS = [
    ("on: push", "main", P),
    ("'on': [pull_request, push]", None, P),
    ("true:\n  push:", "main", P),
    ("on: pull_request", None, F),
    ("yes: push\nname: x", None, F),
    ("", None, F),
    ("on: {push: {branches: main}}", "main", P),
    ("on: {push: {branches: [dev]}}", "main", F),
    ("on: {push: {branches: [dev]}}", None, P),
    ("on: {push: {branches: [1.10, no]}}", "1.10", P),
    ("x: &b [main]\non: {push: {branches: *b}}", "main", P),
    ("on: {push: {branches: ['release/**']}}", "release/1/x", P),
    ("on: {push: {branches: ['**', '!main']}}", "main", F),
    ("on: {push: {branches-ignore: [main]}}", "main", F),
    ("on: [push", None, U),
    ("on: &a [*a]", None, U),
    ("on: " + "[" * 5000, None, U),
    (None, None, F),
]


@pytest.mark.parametrize(("text", "target", "status"), WORKFLOWS, ids=range(len(WORKFLOWS)))
def test_workflows(tmp_path, text, target, status):
    lay_out(tmp_path, {} if text is None else {".github/workflows/ci.yml": text})
    args = {"workflow": "ci.yml", "trigger": "push"} | ({"target": target} if target else {})
    assert result(tmp_path, "workflow_trigger", **args).status == status


def test_tracked_files(shell):
    files = {FILE: "old", "a/[id].ts": "\nold old", "b.bin": b"\0old", "gone": "old", "c.md": "new"}
    lay_out(shell.root, files | {"big": b"old" * (2 << 20)})
    (shell.outside / "secret").write_text("old")
    (shell.root / "out").symlink_to(shell.outside / "secret")
    shell.git("add", "-A")
    (shell.root / "gone").unlink()
    shell.write("untracked", "old")
    found = result(shell.root, "text_absent", pattern="old")
    assert (found.status, found.detail) == (
        F,
        "the pattern is at a/[id].ts#L2 (skipped: big is larger than 5 MiB; "
        "out leads out of the root; b.bin is binary)",
    )
    assert found.brief == found.detail
    longer = found._replace(detail=found.detail.replace("binary)", "binary; x; y)"))
    assert longer.brief.endswith("b.bin is binary and 2 more)")
    for scope, status in [
        ({"exclude": ["**/[id].ts"]}, P),
        ({"include": ["*.md", "*.ts"]}, P),
        ({"include": ["a/**"]}, F),
        ({"include": ["*.nothing"]}, U),
        ({"files": ["b.bin"]}, U),
        ({"files": ["untracked"]}, F),
    ]:
        assert result(shell.root, "text_absent", pattern="old", **scope).status == status, scope
    assert "is at [id].ts#L2" in result(shell.root / "a", "text_absent", pattern="old").detail
    found = result(shell.root, "text_absent", patternDigest=digests.make("OLD"), label="it")
    assert found.detail.startswith('"it" is at a/[id].ts#L2 ')


def test_links_and_pipes(tmp_path):
    lay_out(tmp_path, {"outside": "x", "root/a": "x"})
    root = tmp_path / "root"
    for name, target in {"up": "..", "near": "a", "loop": "loop", "dangling": "none"}.items():
        (root / name).symlink_to(target)
    os.mkfifo(root / "pipe")
    for path in ("../outside", "up/outside", "a/../../outside", "../root/a"):
        for kind in ("path_exists", "path_absent", "text_present"):
            assert result(root, kind, path=path, pattern="x").status == U, path
    for path, status in {"near": P, "loop": F, "dangling": F, "pipe": U, ".": F}.items():
        assert result(root, "text_present", path=path, pattern="x").status == status, path
    for name in ("pipe", "../outside"):
        assert result(root, "script_exists", name="x", packageJson=name).status == U
        assert result(root, "env_var_absent", name="y", files=["a", name]).status == U
        assert result(root, "text_absent", pattern="y", files=["a", name]).status == U
        assert result(root, "text_matches_across", text="x", files=["a", name]).status == U


def test_globs_agree_with_a_regex_and_never_backtrack():
    meaning = {"**/": "(?:[^/]*/)*", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    chance = random.Random(1)
    for _ in range(400):
        pattern = "".join(chance.choices(["a", "/", "*", "**/", "?", "["], k=chance.randint(1, 6)))
        regex = re.sub(r"\*\*/|\*\*|.", lambda m: meaning.get(m[0], re.escape(m[0])), pattern)
        for _ in range(15):
            path = "".join(chance.choices("aa/[", k=chance.randint(1, 6)))
            assert Glob(pattern).fits(path) == bool(re.fullmatch(regex, path)), (pattern, path)
    assert not Glob("**a*" * 500 + "b").fits("a" * 250)
    assert not Glob("**/" * 500 + "b").fits("a/" * 250)


def test_a_digest_is_groundtruths():
    assert digests.make("AB", salt="s") == {
        "algo": "sha256",
        "salt": "s",
        "digest": hashlib.sha256(b"sab").hexdigest(),
        "rk": 97 * 257 + 98,
        "length": 2,
        "normalize": "lower",
    }
    assert not list(digests.match(digests.make("AB", exact=True), "ab"))


@pytest.mark.parametrize("length", [1, 2, 7, 128, 129, 257, 258, 515, 3000, 20_000])
def test_a_digest_is_found_wherever_it_is(length):
    """High bytes make the sums carry, and the places straddle the chunks."""
    chance = random.Random(length)
    secret = "Ω" + "".join(chance.choices("\uffff\U0010ffffz", k=length // 3)) if length > 2 else ""
    secret = secret or "!?"[:length]
    digest = digests.make(secret)
    for before in (0, 32_767 - digest["length"] // 2, 32_768):
        text = "\n" * before + secret + "\uffff" * 300 + "\n" + secret.lower()
        assert list(digests.match(digest, text)) == [before + 1, before + 2]
    assert not list(digests.match(digest, secret[:-1]))
