import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from stillgreen.actions.instructions import appending, digests
from stillgreen.actions.instructions.assertions import Assertion, load, loads
from stillgreen.actions.instructions.repository import Repository
from support.instructions import FILE, assertions, claim
from support.schemas import hold

FACT = "Project Zürich"
HIDE = ("evict", "--redact", "--write", "--label", "codename")
OLD = json.dumps(claim("path_exists", says='Odd: ], // "x" /* */', path="a"))
NEW = Assertion("New.", "path_absent", {"path": "b"}, "AGENTS.md#L1")


def test_evict_fails_until_the_fact_is_gone_and_check_keeps_it_out(writing):
    writing.track({"a.md": "one\r\nsee PROJECT ZÜRICH\r\n", "logo.png": "\0"})
    code, out, err = writing.call("evict", "--write", stdin=f"{FACT}\r\n")
    assert code == 1
    assert "a.md#L2: see PROJECT ZÜRICH\n" in out
    assert "logo.png is binary" in out
    assert "git history" in out
    assert "--source" in err
    assert writing.call("check")[0] == 1

    writing.track({"a.md": ""})
    found = writing.json("evict", "--write", stdin=FACT.upper())
    hold("instructions-evict", found)
    assert (found["outcome"], found["assertion"]) == ("passed", "already-there")
    assert writing.json("check")["passing"] == 1


def test_a_redacted_fact_is_in_no_output_and_no_file(writing):
    writing.track({f"{FACT}.md": f"x\n{FACT}", f"{FACT}.png": "\0"})
    answers = [
        writing.call(*HIDE, "--source", "docs/decisions.md#L3", stdin=FACT),
        writing.call(*HIDE, "--json", stdin=FACT),
        writing.call("evict", "--write", stdin=FACT.lower())[:1],
        writing.call(*HIDE, "--source", f"{FACT}.md", stdin=FACT),
        writing.call("evict", "--redact", "--label", FACT.upper(), stdin=FACT),
        writing.call(*HIDE, "--file", f"../{FACT}", stdin=FACT),
    ]
    assert [answer[0] for answer in answers] == [1, 1, 1, 2, 2, 2]
    assert "***.md#L2\n" in answers[0][1]
    hold("instructions-evict", json.loads(answers[1][1]))
    (written,) = load(str(writing.root)).assertions
    assert (written.source, written.args["label"]) == ("docs/decisions.md#L3", "codename")
    assert "rich" not in (str(answers) + (writing.root / FILE).read_text()).lower()
    assert writing.call("check")[0] == 1


def test_redaction_covers_the_file_of_assertions(writing):
    writing.track({"a.md": "", FILE: assertions(claim("text_absent", pattern="Orchid"))})
    hits = writing.json(*HIDE, stdin="orchid")["hits"]
    assert hits == [{"file": FILE, "line": 2, "text": None}]

    writing.track({FILE: assertions(claim("x" * 197 + "Orchid"))})  # an error would cut it short
    code, _, err = writing.call(*HIDE, stdin="Orchid")
    assert (code, f"{FILE}:2" in err, "Orc" in err) == (2, True, False)


@pytest.mark.parametrize(
    ("words", "stdin", "cause"),
    [
        (["digest"], " \n", "empty"),
        (["digest"], b"\xff", "UTF-8"),
        (["evict"], "a".encode("utf-16-le"), "UTF-8"),
        (["evict"], "a" * 70_000, "64 KiB"),
        (["evict"], "a\nb", "several lines"),
        (["evict", "--redact", "--write"], "a", "--label"),
        (["evict", "--write"], "a", f"{FILE}:1: not valid JSON"),
    ],
    ids=range(7),
)
def test_bad_input_is_refused_and_nothing_is_lost(writing, words, stdin, cause):
    writing.track({FILE: "{ broken"})
    code, out, err = writing.call(*words, stdin=stdin)
    assert (code, out, cause in err) == (2, "", True)
    assert (writing.root / FILE).read_text() == "{ broken"


def test_a_search_of_nothing_is_no_clean_bill(writing):
    assert writing.json("evict", stdin=FACT)["outcome"] == "incomplete"


@pytest.mark.parametrize(("flags", "lines"), [([], [1, 2]), (["--exact", "--stdin"], [2])])
def test_a_digest_matches_its_text(writing, flags, lines):
    code, out, _ = writing.call("digest", *flags, stdin=f"{FACT}\n")
    hold("instructions-digest", found := json.loads(out))
    assert code == 0
    assert list(digests.match(found["patternDigest"], f"{FACT.upper()}\n{FACT}")) == lines


@pytest.mark.parametrize(
    "text",
    [
        "",
        "// only a note",
        '{"assertions": [ /* none yet */ ]}',
        f'{{"assertions":[{OLD}]}}',
        f'// top\n{{\n\t"assertions": [\n\t\t{OLD} // why\n\t\t// more\n\t] // end\n}}',
        f'{{\r\n  "notes": {{"assertions": []}},\r\n'
        f'  "assertions" /* x */: [\r\n    {OLD}, // why\r\n  ],\r\n}}\r\n',
    ],
    ids=range(6),
)
def test_appending_only_inserts(text):
    added = appending.with_entries(text, [NEW, NEW])
    expected = [json.loads(OLD)] * (OLD in text) + [NEW.to_json()] * 2
    assert [one.to_json() for one in loads(added).assertions] == expected
    rest = iter(added)
    assert all(letter in rest for letter in text)
    assert added.count("\r") == (added.count("\n") if "\r" in text else 0)
    assert "// why" not in text or re.search(r"\}, // why", added)
    assert "\t" not in text or '\n\t\t\t"claim": "New."' in added


def test_writers_at_once_lose_nothing_and_the_file_keeps_its_link_mode_and_mark(tmp_path):
    real = tmp_path / "real.jsonc"
    real.write_text('{"assertions": []}', "utf-8-sig")
    real.chmod(0o640)
    (tmp_path / FILE).symlink_to(real.name)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: appending.append(Repository(tmp_path), lambda _: [NEW]), range(6)))
    assert len(load(str(tmp_path)).assertions) == 6
    assert real.read_bytes().startswith(b"\xef\xbb\xbf{")
    assert real.stat().st_mode & 0o777 == 0o640
    assert sorted(path.name for path in tmp_path.iterdir()) == [FILE, real.name]
