import hashlib
import json
import os

import pytest

import stillgreen
from support.reviews import GRANT, SOURCE
from support.schemas import hold


def refusal(repo, *files, **options):
    with pytest.raises(stillgreen.InputError) as caught:
        repo.context(*files, **options)
    assert "PRIVATE" not in str(caught.value)
    return str(caught.value)


def test_the_digests_can_be_checked_by_anyone(repo):
    context = repo.context(files=["a/sum.py", "a/other.py"], topics=["test-lifecycle"])
    hold("review-context", context)
    assert context == repo.context(files=["a/other.py", "./a/sum.py"], topics=["test-lifecycle"])
    digest = hashlib.sha256(SOURCE.encode()).hexdigest()
    assert context["files"][1] == {"path": "a/sum.py", "sha256": digest, "content": SOURCE}
    assert [item["id"] for item in context["guidance"]["items"]] == ["review.test-lifecycle"]
    digest = context.pop("contextDigest")
    text = json.dumps(context, ensure_ascii=False, separators=(",", ":"))
    assert digest == hashlib.sha256(text.encode()).hexdigest()


def test_only_plain_sources_can_be_selected(repo):
    private = [".env", "a/.env.local", ".envrc", "TLS.PEM", "a/id_rsa", ".checktrail.local.json"]
    aside = [".checktrail/x.py", "node_modules/x/i.js", "build/x.py", "dist/x.js", "run.log"]
    for name in (*private, *aside):
        repo.write(name, "PRIVATE")
    repo.write("deploy", "-----BEGIN OPENSSH PRIVATE KEY-----\n")
    (repo.root / "latin.py").write_bytes(b"PRIVATE \xe9")
    (repo.root / "wide.py").write_bytes("PRIVATE".encode("utf-16-le"))
    (repo.outside / "x.py").write_text("PRIVATE")
    (repo.root / "link.py").symlink_to("a/sum.py")
    (repo.root / "out").symlink_to(repo.outside)
    os.mkfifo(repo.root / "pipe")
    odd = ["deploy", "latin.py", "wide.py", "link.py", "out/x.py", "pipe", "a", "no.py", ".git"]
    paths = [".git/config", "../outside/x.py", str(repo.outside / "x.py"), "./a/other.py", "a\nb"]
    for name in (*private, *aside, *odd, *paths, "a/other.py"):
        assert "`files[1]`" in refusal(repo, "a/other.py", name), name
    repo.git("add", "-f", "build/x.py", ".env")
    assert repo.context("build/x.py")["files"][0]["content"] == "PRIVATE"
    assert "secrets" in refusal(repo, ".env")


def test_the_caps_count_bytes(repo):
    for name in ("one", "two"):
        repo.write(name, "é" * 32768)
    assert len(repo.context("one", "two")["files"]) == 2
    assert "128 KiB" in refusal(repo, "one", "two", "a/other.py")
    repo.write("one", "é" * 32768 + "\n")
    assert "64 KiB" in refusal(repo, "one")
    assert "at most 16" in refusal(repo, *map(str, range(17)))


def test_the_base_selects_what_changed(repo):
    repo.commit()
    assert "no file" in refusal(repo, base="main")
    repo.write("a/sum.py", "changed\n")
    repo.write("a/new.py")
    repo.write(".env", "PRIVATE")
    (repo.root / "a/other.py").unlink()
    assert repo.context(base="main")["selection"] == {
        "schemaVersion": 1,
        "files": ["a/new.py", "a/sum.py"],
        "topics": repo.made["guidance"]["context"]["topics"],
    }
    assert "test-lifecycle" in repo.made["selection"]["topics"]
    again = stillgreen.review_context(repo.root, base="main", **repo.where)
    assert again.digest == repo.made["contextDigest"]
    assert [warning.split()[0] for warning in again.warnings] == [".env", "a/other.py"]


def test_source_needs_both_flags_and_stays_text(repo, cli):
    repo.write("a/sum.py", SOURCE + "\x1b]0;hidden\x07\x1b[2J\rx\u202e\n##[error]y\n")
    repo.save("s.json", {"schemaVersion": 1, "files": ["a/sum.py", "a/other.py"], "topics": []})
    command = ("review-context", "--input", "s.json")
    for form in ("json", "text"):
        for flags in ((), GRANT[:1], GRANT[1:], GRANT):
            code, out, err = cli(*command, "--format", form, *flags)
            assert code == (2 if flags == GRANT[1:] else 0)
            assert ("PRIVATE" in out + err) == (flags == GRANT)
            assert ("sum.py" in out) == (not code and (form == "text" or bool(flags)))
            if form == "json" and not code:
                hold("review-context", json.loads(out))
    assert r"\x1b]0;hidden\x07\x1b[2J\rx\u202e" in out and "##[" not in out
    ungranted = stillgreen.review_context(repo.root, input="s.json", **repo.where)
    assert ungranted.to_json(detailed=True)["sourceIncluded"] is False


def test_readers_are_named_but_move_no_digest(repo):
    def look():
        made = stillgreen.review_context(repo.root, files=["a/other.py", "a/sum.py"], **repo.where)
        files = made.to_json(detailed=True)["files"]
        return made.digest, [(one.get("readers"), one.get("unknownCount")) for one in files]

    digest, readers = look()
    assert readers == [([], 1), ([], 1)]
    assert repo.report().outcome == "passed"
    assert look() == (digest, [([], 0), (["a#script.test"], 0)])
    repo.write("stillgreen.toml", "broken = [")
    assert look()[1] == [(None, None), (None, None)]
