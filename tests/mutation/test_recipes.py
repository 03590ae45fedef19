"""Recipes and targets that are refused before anything runs."""

import json

import pytest
from jsonschema import Draft202012Validator

import stillgreen
from stillgreen.actions.mutation.recipe import read_recipe
from support.mutants import mutate, recipe_of, rulings
from support.schemas import published
from support.shell import ShellRepo

ONE = {"id": "a", "file": "a/x.js", "expected": "1", "replacement": "2"}
FLAT = {"profile": "node-flat-tests"}


@pytest.fixture
def repo(tmp_path):
    made = ShellRepo(tmp_path)
    made.script("true")
    return made


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"schemaVersion": 2}, "schemaVersion"),
        ({"profile": "all"}, "profile"),
        ({"mutations": []}, "mutations"),
        ({"mutations": [ONE | {"file": "../x.js"}]}, "mutations[0].file"),
        ({"mutations": [ONE | {"file": "/x.js"}]}, "mutations[0].file"),
        ({"mutations": [ONE | {"expected": ""}]}, "mutations[0].expected"),
        ({"mutations": [ONE | {"replacement": None}]}, "mutations[0].replacement"),
        ({"mutations": [ONE | {"line": 1}]}, "mutations[0].line"),
        (FLAT | {"mutations": [ONE | {"id": f"m{n}"} for n in range(9)]}, "mutations"),
        ({"mutations": [ONE | {"file": "./../x.js"}]}, "mutations[0].file"),
        ({"mutations": [ONE | {"id": ""}]}, "mutations[0].id"),
    ],
)
def test_the_reader_names_the_field_and_the_schema_agrees(repo, change, field):
    good = {"schemaVersion": 1, "profile": "workspace-tests", "mutations": [ONE]}
    validator = Draft202012Validator(published("mutation-recipe"))
    assert validator.is_valid(good)
    assert not validator.is_valid(good | change)
    assert f"`{field}`" in refusal(repo, json.dumps(good | change))


def test_free_spellings(tmp_path):
    given = {"schemaVersion": 1, "mutations": [ONE | {"id": "Add_1 b", "file": "./a/x.js"}]} | FLAT
    Draft202012Validator(published("mutation-recipe")).validate(given)
    (tmp_path / "r.json").write_text(json.dumps(given))
    assert read_recipe(str(tmp_path), "r.json", "").mutations == (("Add_1 b", "a/x.js", "1", "2"),)


def refusal(repo, text, **options):
    repo.write("r.json", text)
    options = {"trust_project": True, "cache_dir": repo.cache, "env": repo.env} | options
    with pytest.raises(stillgreen.InputError) as error:
        stillgreen.mutate(repo.root, input="r.json", **options)
    return str(error.value)


def test_what_else_is_refused(repo):
    one = {"a": ("a/x.js", "1", "2")}
    twice = json.loads(recipe_of(one)) | {"mutations": [ONE, ONE]}
    assert "`mutations[1].id` repeats" in refusal(repo, json.dumps(twice))
    assert "--trust-project" in refusal(repo, recipe_of(one), trust_project=False)
    assert "workspace-tests" in refusal(repo, recipe_of(one, "node-flat-tests"))
    assert "--allow-env" in refusal(repo, recipe_of(one, "node-flat-tests"), allow_env=["HOME"])
    repo.script("true", task="lint")
    assert "no test check" in refusal(repo, recipe_of(one), checks=["lint"])


def test_invalid_targets(repo):
    for name in ("a/x.js", "a/x.test.js", "a/tests/help.js", "a/dist/x.js", "../outside/x.js"):
        repo.write(name, "aaa 1\r\nb\r\n")
    (repo.root / "a/out.js").symlink_to(repo.outside / "x.js")
    (repo.root / "a/far").symlink_to(repo.outside)
    (repo.root / "a/bytes.js").write_bytes(b"1\xff")
    cases = {
        "gone": ("a/gone.js", "1", "2", "not-a-source"),
        "folder": ("a/tests", "1", "2", "not-a-source"),
        "link": ("a/out.js", "1", "2", "not-a-source"),
        "behind": ("a/far/x.js", "1", "2", "not-a-source"),
        "ignored": ("a/dist/x.js", "1", "2", "not-a-source"),
        "test": ("a/x.test.js", "1", "2", "test-file"),
        "helper": ("a/tests/help.js", "1", "2", "test-file"),
        "bytes": ("a/bytes.js", "1", "2", "not-text"),
        "missing": ("a/x.js", "1\nb", "2", "no-match"),
        "overlapping": ("a/x.js", "aa", "", "ambiguous"),
        "same": ("a/x.js", "1", "1", "unchanged"),
    }
    report = mutate(repo, {name: case[:3] for name, case in cases.items()})
    assert rulings(report) == {name: case[3] for name, case in cases.items()}
    assert (report["counts"]["invalid"], report["complete"]) == (len(cases), False)
    assert "\\r\\n" in report["trials"]["missing"]["reason"]
    assert "baseline" not in report
