import json

import pytest

import stillgreen
from stillgreen.graph.checktrail.check_ids import CHECK_IDS
from stillgreen.review.questions import TOPICS
from support.schemas import hold


def test_every_check_of_an_ecosystem_raises_a_question():
    known = CHECK_IDS.union(*(adapter.checks for adapter in stillgreen.adapters()))
    named = {check for topic in TOPICS.values() for check in topic.checks.split()}
    ecosystems = {check.partition(".")[0] for check in named}
    assert named == {check for check in known if check.partition(".")[0] in ecosystems}


def test_the_plan_the_base_and_topics_choose_the_questions(repo):
    def topics(**asked):
        return list(stillgreen.guidance(repo.root, **asked, **repo.where).questions)

    repo.script("true", project="b", task="lint")
    repo.commit()
    assert topics() == ["test-lifecycle", "analysis-scope"]
    assert topics(base="main") == []
    repo.write("b/new.js", "1")
    assert topics(base="main", topics=["python-imports"]) == ["analysis-scope", "python-imports"]
    with pytest.raises(stillgreen.InputError, match=r"--topic.*Did you mean `python-imports`"):
        topics(topics=["python-import"])


def test_a_file_stands_in_for_the_plan(repo, cli):
    asked = {"schemaVersion": 1, "checks": ["ruby.syntax", "own.x"], "topics": ["python-imports"]}
    repo.save("asked.json", asked)
    repo.write("stillgreen.toml", "broken = [")
    summary, whole = (
        json.loads(cli("guidance", "--input", "asked.json", *flags)[1])
        for flags in ((), ("--detailed",))
    )
    for document in (summary, whole):
        hold("guidance", document)
        ids = [item["id"] for item in document["items"]]
        assert ids == ["review.python-imports", "review.execution-depth"]
    assert whole["items"][1]["matched"]["checks"] == ["ruby.syntax"]
    assert "own.x" not in json.dumps(summary)
    assert cli("guidance", "--input", "asked.json", "--topic", "python-imports")[0] == 2
    repo.save("asked.json", asked | {"topics": ["style"]})
    assert "`topics[0]`" in cli("guidance", "--input", "asked.json")[2]
