"""Markers, scopes and configuration. Nothing here runs an adapter."""

import json

import pytest

import stillgreen
from stillgreen.cas.places import join
from support.external import CHECK, ID, check_entry, write_adapter
from support.schemas import hold


def scopes(plan):
    return {
        check["address"]: [join(check["project"], path) for path in check["scope"]]
        for check in plan["checks"]
    }


def listing(*checks, path="a"):
    return json.dumps({"schemaVersion": 1, "projects": [{"path": path, "checks": checks}]})


def test_markers_make_projects_and_nothing_runs(marked):
    scope = {"extensions": [".txt"], "names": ["NOTES", ".env"]}
    script = {"main.sh": f"#!/bin/sh\n: >{marked.outside}/ran"}
    marked.pin = write_adapter(marked.bundle, script, checks=[check_entry(scope=scope)])
    names = "NOTES MORE-NOTES deep/NOTES two.TXT .env dist/x.txt inner/words.cfg inner/x.txt"
    for name in (*names.split(), "fixtures/bad/words.cfg"):
        marked.write(f"a/{name}", "")
    marked.write("dist/words.cfg", "")
    marked.write("empty/words.cfg", "")
    (marked.root / "a/link.txt").symlink_to("one.txt")
    plan = marked.planned()
    hold("plan", plan)
    assert scopes(plan) == {
        f"a#{CHECK}": ["a/NOTES", "a/deep/NOTES", "a/one.txt"],
        f"a/inner#{CHECK}": ["a/inner/x.txt"],
        f"b#{CHECK}": ["b/one.txt"],
        f"empty#{CHECK}": [],
    }
    assert plan["excluded"] == ["a/fixtures/bad/words.cfg", "dist/words.cfg"]
    assert [check["ready"] for check in plan["checks"]] == [True, True, True, False]
    assert plan["checks"][0]["kind"] == "syntax"
    assert plan["checks"][0]["external"] == {
        "id": ID,
        "version": "1.0.0",
        "sha256": marked.pin[-64:],
    }
    assert not (marked.outside / "ran").exists()


def test_the_stored_plan_follows_the_flag_and_the_files(marked):
    without = marked.planned(adapters=())
    assert without["checks"] == []
    assert marked.planned()["policyFingerprint"] != without["policyFingerprint"]
    marked.write("b/new/two.txt", "")
    assert scopes(marked.planned())[f"b#{CHECK}"] == ["b/new/two.txt", "b/one.txt"]
    marked.write("b/new/words.cfg", "")
    assert scopes(marked.planned())[f"b#{CHECK}"] == ["b/one.txt"]
    (marked.bundle / "main.sh").write_text("edited")
    with pytest.raises(stillgreen.InputError, match=r"main\.sh: its SHA-256 digest"):
        marked.planned()
    assert marked.planned(adapters=())["checks"] == []


def test_a_marker_takes_nothing_from_a_built_in_project(marked):
    marked.write("app/package.json", '{"name": "app", "scripts": {"test": "node --test"}}')
    marked.write("app/notes/words.cfg", "")
    marked.write("app/notes/one.txt", "")
    marked.write("app/notes/one.test.js", "")
    marked.write("words.cfg", "")
    marked.commit()
    before = scopes(marked.planned(adapters=()))
    assert before and before.items() <= scopes(marked.planned()).items()
    marked.write("app/notes/one.txt", "edited")
    assert marked.planned(base="main")["selection"]["selectedProjects"] == ["app", "app/notes"]
    marked.write("banned.cfg", "edited")
    assert marked.planned(base="main")["selection"]["mode"] == "full"


def test_base_reaches_a_marked_folder_between_two_packages(marked):
    for name in ("app", "app/notes/tool"):
        marked.write(f"{name}/package.json", "{}")
    marked.write("app/notes/words.cfg", "")
    marked.commit()
    marked.write("app/notes/new.txt", "")
    assert "app/notes" in marked.planned(base="main")["selection"]["selectedProjects"]


def test_checktrail_json_lists_a_check_and_cannot_load_it(marked):
    marked.write("checktrail.json", listing(CHECK))
    marked.write(".gitignore", "ignored.txt\n")
    for name in ("ignored.txt", "inner/words.cfg", "inner/x.txt"):
        marked.write(f"a/{name}", "")
    assert scopes(marked.planned()) == {f"a#{CHECK}": ["a/ignored.txt", "a/one.txt"]}
    with pytest.raises(stillgreen.InputError, match=r"not loaded\. Pass `--adapter"):
        marked.planned(adapters=())
    assert stillgreen.trust(marked.root, **marked.where()) == ()
    marked.write("checktrail.json", listing(f"{ID}.baned"))
    with pytest.raises(stillgreen.InputError, match=f"unknown check.*{CHECK}"):
        marked.planned()


def test_stillgreen_toml_adjusts_a_check_and_cannot_load_it(marked):
    marked.write("stillgreen.toml", f'[checks."a#{CHECK}"]\nadvisory = true\n')
    assert [check.get("advisory") for check in marked.planned()["checks"]] == [True, None]
    assert "runs only with --adapter" in marked.planned(adapters=())["warnings"][0]
    marked.write("stillgreen.toml", f'[checks."a#{ID}.baned"]\nadvisory = true\n')
    with pytest.raises(stillgreen.InputError, match="no check is named"):
        marked.planned()
    marked.write("stillgreen.toml", f"adapters = [{json.dumps(marked.pin)}]\n")
    with pytest.raises(stillgreen.InputError, match="adapters"):
        marked.planned(adapters=())


def test_doctor_names_a_missing_runtime(marked):
    assert stillgreen.doctor(marked.root, **marked.where()).exit_code == 0
    marked.pin = write_adapter(marked.bundle, runtime="php")
    found = stillgreen.doctor(marked.root, **marked.where(env=marked.env | {"PATH": "/nowhere"}))
    assert found.exit_code == 2
    assert any("needs php" in issue.message for issue in found.issues)
