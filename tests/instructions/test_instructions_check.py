"""`stillgreen instructions check`, and the file that it reads."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from jsonschema import Draft202012Validator

import stillgreen
from stillgreen.actions.instructions import digests, evaluation
from stillgreen.cli.guard import run_app
from support.instructions import ENDLESS, FILE, TRAP, assertions, claim
from support.schemas import hold, published

TRUE, FALSE = claim("path_exists", path="AGENTS.md"), claim("path_absent", path="AGENTS.md")
UNKNOWN = claim("script_exists", name="build")
DIGEST = digests.make("private")


@pytest.fixture
def check(tmp_path, capfd, monkeypatch):
    """In a folder that is no workspace, and is not trusted."""
    (tmp_path / "AGENTS.md").write_text("# Rules\n\nBuild with make,\nand never by hand.\n")
    monkeypatch.chdir(tmp_path)
    for name in ("CI", "GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY"):
        monkeypatch.delenv(name, raising=False)

    def run(text, *flags):
        if text is not None:
            (tmp_path / FILE).write_text(text)
        code = run_app(["instructions", "check", *flags])
        out, err = capfd.readouterr()
        if out.startswith("{"):
            hold("instructions-check", out := json.loads(out))
        return code, out or err

    return run


def test_statuses_order_and_exit_codes(check):
    code, found = check(assertions(TRUE, UNKNOWN, FALSE), "--json")
    assert (code, found["contextFiles"]) == (1, ["AGENTS.md"])
    assert [one["assertion"] for one in found["results"]] == [TRUE, UNKNOWN, FALSE]
    assert (found["passing"], found["failing"], found["unverifiable"]) == (1, 1, 1)
    text = check(None, "--format", "text")[1]
    assert text.index("failing ") < text.index("unverifiable ") < text.index("passing ")
    summary = check(None)[1]
    assert summary["unverifiable"] == 1
    assert "AGENTS" not in json.dumps(summary)
    assert check(assertions(TRUE, UNKNOWN))[0] == 0
    assert check(None, "--fail-on-unverifiable")[0] == 1
    code, found = check(assertions(UNKNOWN))
    assert (code, found["outcome"]) == (0, "incomplete")


def test_finding_the_file(check, tmp_path, monkeypatch):
    assert check(None)[0] == 2
    assert "--repo" in check(None, "--repo", "none")[1]
    os.mkfifo(tmp_path / "pipe")
    assert "not a regular file" in check(None, "--file", "pipe")[1]
    (inner := tmp_path / "sub").mkdir()
    (inner / "own.jsonc").write_text(assertions(TRUE, UNKNOWN))
    assert check(None, "--file", "sub/own.jsonc")[0] == 0
    assert check(None, "--repo", "sub", "--file", str(inner / "own.jsonc"))[0] == 1
    assert "leads out" in check(assertions(TRUE), "--repo", "sub", "--file", f"../{FILE}")[1]
    monkeypatch.chdir(inner)
    assert check(None)[0] == 0
    settings = '[instructions]\nfile = "sub/own.jsonc"\nfail-on-unverifiable = true\n'
    (tmp_path / "stillgreen.toml").write_text(settings)
    assert check(None, "--repo", "..")[0] == 1


def test_the_file_is_read_as_it_is(check):
    text = """\ufeff// A comment, with "quotes".
    {"$schema": "https://example.com/s.json", /* and
    another */ "assertions": [
      {"claim": "// ,]", "kind": "text_present", "source": "AGENTS.md", "note": 1,
       "args": {"path": "AGENTS.md", "pattern": "make",
                "caseInsensitve": true,},},
    ],}"""
    code, found = check(text, "--json")
    assert (code, found["results"][0]["assertion"]["claim"]) == (0, "// ,]")
    (warning,) = found["warnings"]
    assert warning.startswith(f"{FILE}:6: `assertions[0].args.caseInsensitve` means nothing")


MALFORMED = [
    (TRUE | {"kind": "path"}, "kind"),
    (TRUE | {"kind": []}, "kind"),
    (TRUE | {"claim": ""}, "claim"),
    ({key: TRUE[key] for key in ("claim", "kind", "args")}, "source"),
    (TRUE | {"args": []}, "args"),
    (claim("path_exists", pth="a"), "args.path"),
    (claim("env_var_absent", name="a", files=["a", 1]), "args.files[1]"),
    (claim("text_present", path="a", pattern="a", patternType="glob"), "args.patternType"),
    (claim("text_absent"), "args.pattern"),
    (claim("text_absent", pattern="a", files=["a"], include=["a"]), "args.include"),
    (claim("text_absent", patternDigest=DIGEST), "args.label"),
    (claim("text_absent", patternDigest=DIGEST, label="a", pattern="private"), "args.pattern"),
    (
        claim("text_absent", patternDigest=DIGEST | {"digest": "private"}, label="a"),
        "args.patternDigest.digest",
    ),
    (claim("text_absent", patternDigest=DIGEST | {"rk": -1}, label="a"), "args.patternDigest.rk"),
    (claim("text_matches_across", text="a", files=[]), "args.files"),
    (claim("text_matches_across", text="a", files=["a"], normalize=["x"]), "args.normalize[0]"),
]


def test_errors_name_the_field_and_the_line(tmp_path):
    schema = Draft202012Validator(published("instructions"))
    redacted = claim("text_absent", patternDigest=DIGEST, label="a")
    schema.validate({"assertions": [TRUE, FALSE, UNKNOWN, redacted]})
    texts = {assertions(TRUE, one): f":3: `assertions[1].{field}` " for one, field in MALFORMED}
    assert not any(schema.is_valid(json.loads(text)) for text in texts)
    texts |= {
        '{\n"assertions": []}': ":2: `assertions` has 0",
        "{}": ":1: `assertions` is missing",
        "[]": ":1: the top level",
        '/*\n*/{\n"a" 1}': ":3: not valid JSON",
        "[" * 100_000: ": nested too deeply",
    }
    for text, expected in texts.items():
        (tmp_path / FILE).write_text(text)
        with pytest.raises(stillgreen.InputError) as error:
            stillgreen.check_instructions(tmp_path)
        assert str(error.value).startswith(FILE + expected)
        assert "private" not in str(error.value)


def test_citations(check):
    def citing(source, text="Build with make, and never by hand."):
        return claim("path_exists", source, text, path="AGENTS.md")

    fine = [
        citing("AGENTS.md#L3-4"),
        citing("AGENTS.md#L3-L4"),
        citing("AGENTS.md", "Something else"),
        citing("AGENTS.md#L3", "build WITH make or ninja"),  # three words in five
        citing("AGENTS.md#L3", "Build with make ... as we have always done here"),
    ]
    assert check(assertions(*fine), "--strict-sources")[0] == 0
    stale = [
        citing("AGENTS.md#L1-2"),
        citing("AGENTS.md#L9", "Never by hand"),
        citing("AGENTS.md#L3", "build with cmake today"),
        *[citing("GONE.md#L1")] * 3,
    ]
    code, found = check(assertions(*stale), "--json")
    told = [(one.get("suggestion"), one.get("alsoAffects")) for one in found["sourceWarnings"]]
    assert told == [("AGENTS.md#L3-4", None), ("AGENTS.md#L4", None), (None, None), (None, 2)]
    assert (code, check(None, "--strict-sources")[0]) == (0, 1)


def test_annotations(check, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path.parent))
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary := tmp_path / "summary.md"))
    hostile = FALSE | {"source": "AGENTS.md#L3-4", "claim": "Build with make\n::error::\x1b[2J"}
    code, text = check(assertions(UNKNOWN, hostile, FALSE | {"source": "../x#L7"}))
    folder = tmp_path.name
    assert [line.partition(",title")[0] for line in text.split("\n") if line[:2] == "::"] == [
        f"::error file={folder}/AGENTS.md,line=3,endLine=4",
        f"::error file={folder}/{FILE},line=4",
        f"::warning file={folder}/AGENTS.md",
        f"::warning file={folder}/{FILE},line=4",
    ]
    assert (code, "\x1b" in text) == (1, False)
    assert check(None, "--json")[1]["failing"] == 2
    head, listing, _ = summary.read_text().split("```")
    assert ("**Failed: 2 failing" in head, "Build with make" in listing) == (True, True)


def test_a_folder_among_the_files_is_not_passed_over_in_silence(check, tmp_path):
    (tmp_path / "docs").mkdir()
    searched = claim("text_absent", pattern="gone", files=["AGENTS.md", "docs"])
    assert "(skipped: docs is a folder)" in check(assertions(searched), "--format", "text")[1]


def test_a_regex_cannot_hang_or_crash_any_thread(tmp_path, monkeypatch):
    monkeypatch.setattr(evaluation, "SECONDS", 0.3)
    (tmp_path / "a").write_text(TRAP)
    patterns = (ENDLESS, "(" * 100_000 + ")" * 100_000, "^a+!$", "^b")
    entries = [claim("text_present", path="a", pattern=p, patternType="regex") for p in patterns]
    (tmp_path / FILE).write_text(assertions(*entries, FALSE))
    with ThreadPoolExecutor() as pool:
        found = pool.submit(stillgreen.check_instructions, tmp_path).result().results
    statuses = ["unverifiable", "unverifiable", "passing", "failing", "passing"]
    assert [one.status for one in found] == statuses
    assert "out of time" in found[0].detail
