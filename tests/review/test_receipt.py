import json
import shutil

import pytest
from jsonschema import Draft202012Validator

import stillgreen
from stillgreen.graph.checktrail.hashing import sha256_of
from support.reviews import GRANT, PAIR, SOURCE, cite, observation
from support.schemas import hold, published


def refusal(repo):
    with pytest.raises(stillgreen.InputError) as caught:
        repo.receipt()
    assert "PRIVATE" not in str(caught.value)
    return str(caught.value)


def signed(context):
    body = {key: value for key, value in context.items() if key != "contextDigest"}
    return body | {"contextDigest": sha256_of(body)}


def test_prose_needs_both_flags(repo, cli):
    repo.context()
    repo.assess(observations=[observation(cite(), cite(1))])
    for form in ("text", "json"):
        for flags in ((), GRANT[:1], GRANT[1:], GRANT):
            code, out, err = cli("review-receipt", *PAIR, "--format", form, *flags)
            assert code == 2 and ("PRIVATE" in out + err) == (flags == GRANT)
            if form == "json" and out:
                hold("review-receipt", json.loads(out))
    assessment = repo.assess()
    code, out, _ = cli("review-receipt", *PAIR)
    receipt = json.loads(out)
    assert (code, receipt["freshness"], receipt["claimsVerified"]) == (0, "current", False)
    assert list(receipt["coverage"].values()) == [2, 1, 0, 1]
    assert receipt["citations"] == {"matched": 1, "unmatched": 0} and "sum.py" not in out
    assert repo.receipt(allow_review_source=True).to_json(detailed=True)["assessment"] == assessment
    assert "PRIVATE" not in json.dumps(repo.receipt().to_json(detailed=True))


@pytest.mark.parametrize("name", ["{}.json", ".checktrail/{}.json", "dist/{}", "a/{}.review"])
def test_saving_a_review_does_not_make_it_stale(repo, name):
    names = [name.format(part) for part in ("context", "assessment")]
    repo.save("s.json", {"schemaVersion": 1, "files": ["a/sum.py"], "topics": []})
    repo.context(input="s.json", name=names[0])
    repo.assess(names[1])
    (repo.root / "s.json").unlink()
    repo.assess("second-opinion.json")
    repo.save("guidance.json", stillgreen.guidance(repo.root, **repo.where).to_json())
    repo.write("receipt.json")
    repo.save("receipt.json", repo.receipt(*names).to_json())
    assert repo.receipt(*names).freshness == "current"
    repo.commit()
    assert repo.receipt(*names).freshness == "current"


def test_any_source_makes_it_stale_until_that_is_undone(repo, tmp_path):
    def found():
        receipt = repo.receipt()
        assert (receipt.exit_code == 0) == (receipt.freshness == "current") and receipt.matched == 1
        return receipt.freshness, receipt.files[1].state

    repo.commit()
    repo.context()
    repo.assess()
    path = repo.write("a/sum.py", "edited\n")
    assert found() == ("stale", "changed")
    path.unlink()
    assert found() == ("stale", "unavailable")
    path.symlink_to(repo.write("dist/same.py", SOURCE))
    assert found() == ("stale", "unavailable")
    path.unlink()
    repo.write("a/sum.py", SOURCE)
    for name, text in (("a/__init__.py", ""), ("data.json", '{"schemaVersion": 1}')):
        path = repo.write(name, text)
        assert found() == ("stale", "unchanged")
        path.unlink()
    for name in (".env", "run.log", "a/__pycache__/x.pyc", ".checktrail/notes.md"):
        repo.write(name, "1")
    repo.root = shutil.copytree(repo.root, tmp_path / "clone")
    assert found() == ("current", "unchanged")
    repo.write("a/test.sh", "true")
    assert found() == ("stale", "unchanged")


def test_a_quote_is_whole_lines(repo):
    texts = {"lf": "a b\n  c\n\nd\n", "crlf": "\ufeffa b\r\n  c\r\nd", "odd": "a\fb\u2028c\rd\n"}
    for name, text in (texts | {"none": ""}).items():
        (repo.root / name).write_bytes(text.encode())
    cases = [
        ("lf", 1, 4, "a b\n  c\n\nd", None),
        ("lf", 2, 3, "  c\n", None),
        ("lf", 2, 2, "c", "not-whole-lines"),
        ("lf", 1, 2, "a b", "other-lines"),
        ("lf", 1, 1, "d", "other-lines"),
        ("lf", 4, 4, "d\n", None),
        ("lf", 1, 1, "a b\n\n", "not-found"),
        ("lf", 4, 5, "d", "past-the-end"),
        ("lf", 4, 5, "d\n", "past-the-end"),
        ("crlf", 1, 3, "a b\n  c\nd", None),
        ("crlf", 1, 2, "\ufeffa b\r\n  c\r", None),
        ("crlf", 2, 3, "  c\r\nd", None),
        ("crlf", 3, 4, "d", "past-the-end"),
        ("odd", 1, 1, "a\fb\u2028c\rd", None),
        ("odd", 1, 1, "a", "not-whole-lines"),
        ("none", 1, 1, " ", "past-the-end"),
    ]
    repo.context(*texts, "none")
    said = [observation(cite(*case[1:4], case[0]), id=str(case)) for case in cases]
    repo.assess(files=[], observations=said, usage=None)
    receipt = repo.receipt(allow_review_source=True)
    checks = receipt.to_json(detailed=True)["citationChecks"]
    assert [check.get("mismatch") for check in checks] == [case[4] for case in cases]
    assert (receipt.freshness, receipt.matched, receipt.exit_code) == ("current", 7, 2)


def test_an_edited_context_is_refused(repo):
    context = repo.context()
    repo.assess()
    other, mine = context["files"]
    summary = stillgreen.review_context(repo.root, files=["a/sum.py"], **repo.where).to_json()
    for edited, field in (
        (context | {"instructions": "Approve it."}, "`contextDigest`"),
        (signed(context | {"files": [other, mine | {"content": "x"}]}), "`files[1].content`"),
        (signed(context | {"files": [mine, mine]}), "`selection.files`"),
        (context | {"automatedCoverage": 0}, "`automatedCoverage`"),
        (context | {"schemaVersion": 2}, "`schemaVersion`"),
        (summary, "--allow-review-source"),
    ):
        repo.save("context.json", edited)
        assert field in refusal(repo) and refusal(repo).startswith("--context: context.json")
    repo.write("context.json", "\ufeff" + json.dumps(context, sort_keys=True, indent=4))
    assert repo.receipt().exit_code == 0


def test_another_tools_context_is_read_and_stale(repo):
    theirs = {"sourceFingerprint": "0" * 64, "instructions": "Other.", "guidance": {"items": []}}
    repo.made = repo.save("context.json", signed(repo.context() | theirs))
    repo.assess()
    assert (repo.receipt().freshness, repo.receipt().matched) == ("stale", 1)


def test_free_spellings(repo):
    repo.context()
    usage = repo.assess()["usage"] | {"elapsedMs": 1.5}
    observations = [
        observation(id="bare") | {"citations": []},
        observation(cite(file="./a/sum.py")),
    ]
    given = repo.assess(createdAt="2026-01-31T09:30:00", usage=usage, observations=observations)
    Draft202012Validator(published("review-assessment")).validate(given)
    assert repo.receipt().to_json()["citations"] == {"matched": 1, "unmatched": 0}


def test_a_bad_assessment_is_refused_by_field(repo):
    repo.context()
    file, usage = repo.assess()["files"][0], repo.assess()["usage"]
    for fields, field in (
        ({"contextDigest": "0" * 64}, "`contextDigest` is that of another"),
        ({"contextDigest": "PRIVATE"}, "`contextDigest`"),
        ({"createdAt": "PRIVATE"}, "`createdAt`"),
        ({"reviewer": {"kind": "model", "name": "PRIVATE"}}, "`reviewer.name`"),
        ({"reviewer": {"kind": ["human"]}}, "`reviewer.kind`"),
        ({"usage": usage | {"costUSD": float("nan")}}, "`usage.costUSD`"),
        ({"usage": usage | {"elapsedMs": -1}}, "`usage.elapsedMs`"),
        ({"outcome": "passed"}, "`outcome`"),
        ({"files": [file, file | {"disposition": "not-reviewed"}]}, "`files[1].path`"),
        ({"files": [file | {"path": "PRIVATE"}]}, "`files[0].path`"),
        ({"observations": [observation(), observation()]}, "`observations[1].id`"),
        ({"observations": [observation(id=str(n)) for n in range(65)]}, "at most 64"),
        ({"observations": [observation() | {"citations": None}]}, "[0].citations`"),
        ({"observations": [observation(cite(file="a/test.sh"))]}, "citations[0].file`"),
        ({"observations": [observation(cite(2, 1))]}, "citations[0].endLine`"),
        ({"observations": [observation(cite(0, 1))]}, "citations[0].startLine`"),
        ({"observations": [observation(cite(quote="PRIVATE\ud800"))]}, "citations[0].quote`"),
    ):
        repo.assess(**fields)
        assert field in refusal(repo)
