import pytest

from stillgreen.actions.instructions import digests, evaluation
from stillgreen.actions.instructions.assertions import loads
from stillgreen.actions.instructions.contradictions import contradictions
from stillgreen.actions.instructions.kinds import evaluate
from stillgreen.actions.instructions.repository import Repository
from support.instructions import ENDLESS, FILE, TRAP, assertions, claim
from support.schemas import hold


def present(pattern="Node 20", path="docs/a.md", **more):
    return claim("text_present", pattern=pattern, path=path, **more)


def absent(pattern="Node 20", **more):
    return claim("text_absent", pattern=pattern, **more)


def hidden(text, exact=False):
    return claim("text_absent", patternDigest=digests.make(text, exact=exact), label="secret")


def gone(path):
    return claim("path_absent", path=path)


REGEX, ANY_CASE = {"patternType": "regex"}, {"caseInsensitive": True}
UNSET = claim("env_var_absent", name="API_KEY")
ACROSS = claim("text_matches_across", text="Use Node 20", files=["a.md", "b.md"])
CLASHING = [
    (claim("path_exists", path="./a/"), gone("a")),
    (claim("path_exists", path="a/b/c"), gone("a/")),
    (claim("script_exists", name="x", packageJson="a/package.json"), gone("a")),
    (claim("script_exists", name="x"), absent('"x"', files=["package.json"])),
    (claim("symbol_at_path", symbol="A.run", path="a/b.py"), gone("a/b.py")),
    (claim("symbol_at_path", symbol="A.run", path="a/b.py"), absent(r"\brun\b", **REGEX)),
    (claim("workflow_trigger", workflow="ci.yml", trigger="push"), gone(".github")),
    (present(), gone("docs")),
    (ACROSS, gone("b.md")),
    (ACROSS, absent(exclude=["a.md"])),
    (present(), absent("Node")),
    (present(), absent("NODE", include=["**/*.md"], **ANY_CASE)),
    (present(**ANY_CASE), absent("node", **ANY_CASE)),
    (present(), absent(r"Node \d+", **REGEX)),
    (present(r"^v\d", **REGEX), absent(r"^v\d", **REGEX)),
    (present(**ANY_CASE), hidden("node")),
    (present("API_KEY=", ".env.example"), UNSET),
    (present('"API_KEY"', "turbo.json"), UNSET),
]
AGREEING = [
    (claim("path_exists", path="a"), gone("a/b")),
    (claim("path_exists", path="ab"), gone("a")),
    (present(path="a"), gone("a/")),
    (present("Node"), absent()),
    (present(), absent("node")),
    (present(**ANY_CASE), absent()),
    (present(), absent(exclude=["docs/**"])),
    (present(), absent(include=["*.md"])),
    (present(), absent(files=["docs/b.md"])),
    (present(path="ignored.md"), absent()),
    (present(path=FILE), absent()),
    (present(), absent("^Node", **REGEX)),
    (present(), absent(r"20\b", **REGEX)),
    (present(), absent("Node 20(?!.1)", **REGEX)),
    (present(), absent("(", **REGEX)),
    (present("Node|Bun", **REGEX), absent("Node")),
    (present(), hidden("node", exact=True)),
    (present("API_KEY_2", ".env.example"), UNSET),
    (present("API_KEY"), UNSET),
    (present("echo API_KEY", "turbo.json"), UNSET),
    (present(path="untracked.md"), absent()),  # both pass, so they can
]


def test_only_pairs_that_cannot_both_hold_are_reported(writing):
    writing.track({".gitignore": "ignored.md"})
    (writing.root / "untracked.md").write_text("Node 20")
    repository = Repository(str(writing.root))

    def untimed(where, some):
        return [evaluate(where, one) for one in some]

    def count(pair):
        results = untimed(repository, loads(assertions(*pair)).assertions)
        return len(contradictions(repository, results, untimed))

    assert [pair for pair in CLASHING if count(pair) != 1] == []
    assert [pair for pair in AGREEING if count(pair)] == []


def test_check_names_both_sources(writing):
    needs = claim("path_exists", "AGENTS.md#L1", path="a/b")
    writing.track({FILE: assertions(needs, claim("path_absent", "CLAUDE.md#L2", path="a"))})
    found = writing.json("check")
    hold("instructions-check", found)
    assert (found["contradictionCount"], found["contradictions"][0]["assertions"][0]) == (1, needs)
    code, out, _ = writing.call("check", "--format", "github")
    assert code == 1
    assert "AGENTS.md#L1 contradicts CLAUDE.md#L2" in out
    assert "Contradiction: one needs a/b, and the other forbids a" in out


@pytest.mark.slow
def test_a_regex_that_never_ends_does_not_hold_up_the_comparison(writing, monkeypatch):
    monkeypatch.setattr(evaluation, "SECONDS", 0.2)
    endless = absent(ENDLESS.strip("^$") + "b", **REGEX)
    writing.track({"a": "", FILE: assertions(present(TRAP + " ab"), absent("!", **REGEX), endless)})
    found = writing.json("check")["contradictions"]
    assert [pair["assertions"][1]["args"]["pattern"] for pair in found] == ["!"]
