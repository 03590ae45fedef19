import json

import pytest

from support.served import inside

SELECTION = {"schemaVersion": 1, "files": ["a/sum.py", "a/other.py"], "topics": []}
PAIR = {"context": "context.json", "input": "assessment.json"}


@pytest.mark.parametrize("detailed", [False, True])
@pytest.mark.parametrize("granted", [False, True])
def test_only_the_servers_flags_let_source_out(repo, detailed, granted):
    repo.write("a/other.py", "# A line that no limit cuts.\n" * 1000)
    context = repo.context()
    repo.assess()
    flags = {"detailed": detailed, "allow_review_source": granted, "allow_execution": False}
    with inside(repo, **flags) as server:
        items = server.call("review_guidance", topics=["python-imports"])["items"]
        assert [item["id"] for item in items] == ["review.test-lifecycle", "review.python-imports"]
        answers = [
            server.call("review_context", **SELECTION),
            server.call("review_receipt", **PAIR),
        ]
        assert answers[0]["contextDigest"] == context["contextDigest"]
        assert (answers[0] == context) == (detailed and granted)
        assert answers[1]["freshness"] == "current"
        for text in map(json.dumps, answers):
            assert ("PRIVATE" in text, "sum.py" in text) == (detailed and granted, detailed)
        repo.write("a/sum.py", "edited")
        assert server.call("review_receipt", **PAIR)["freshness"] == "stale"
        repo.assess(createdAt="PRIVATE")
        errors = {
            "`createdAt`": server.refusal("review_receipt", **PAIR),
            "`context`": server.refusal("review_receipt", **PAIR | {"context": "a/sum.py"}),
            "leads out": server.refusal("review_receipt", **PAIR | {"input": "../sum.py"}),
            "`files[0]`": server.refusal(
                "review_context", **SELECTION | {"files": ["dist/sum.py"]}
            ),
            "not an argument": server.refusal(
                "review_context", **SELECTION, allowReviewSource=True
            ),
        }
    for field, error in errors.items():
        assert field in error and "PRIVATE" not in error and (detailed or "sum.py" not in error)
