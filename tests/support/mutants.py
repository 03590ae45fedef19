"""Run mutation experiments, and hold each to what all of them promise."""

import glob
import json
import os
import tempfile

import stillgreen
from stillgreen.cas.digest import digest_of_texts
from support.schemas import hold


def recipe_of(mutations, profile="workspace-tests"):
    """`mutations` has the file, the expected text and its replacement for each ID."""
    fields = ("id", "file", "expected", "replacement")
    listed = [dict(zip(fields, (name, *one), strict=True)) for name, one in mutations.items()]
    return json.dumps({"schemaVersion": 1, "profile": profile, "mutations": listed})


def stamps(root):
    found = ((path, path.lstat()) for path in (root, *root.rglob("*")))
    return {path: (one.st_size, one.st_mtime_ns, one.st_ctime_ns) for path, one in found}


def copy_of(repo):
    name = digest_of_texts(str(repo.root), os.path.realpath(repo.env["HOME"]))[:7]
    return glob.glob(f"{tempfile.gettempdir()}/sg-m{name}")


def mutate(repo, mutations, profile="workspace-tests", **options):
    """The detailed report, with `trials` by ID."""
    (repo.root / "recipe.json").write_text(recipe_of(mutations, profile))
    before = stamps(repo.root)
    where = {"cache_dir": repo.root.parent / "cache", "env": repo.env, "trust_project": True}
    report = stillgreen.mutate(repo.root, input="recipe.json", **where, **options)
    assert stamps(repo.root) == before
    assert not copy_of(repo)
    document = report.to_json(detailed=True)
    hold("mutate", document)
    hold("mutate", summary := report.to_json())
    assert not any(one[0] in json.dumps(summary) for one in mutations.values())
    assert report.exit_code == (0 if document["complete"] else 2)
    return document | {"trials": {trial["id"]: trial for trial in document["trials"]}}


def rulings(report):
    return {name: t.get("reasonCode", t["status"]) for name, t in report["trials"].items()}


def killers(trial):
    return {c["address"]: c["killedBy"] for c in trial["checks"] if "killedBy" in c}


def origins(entry):
    return {check["address"]: check.get("origin") for check in entry["checks"]}
