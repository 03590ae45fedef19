"""Trimming and verifying the cache."""

import json
import shutil
import subprocess
import time
from importlib.resources import files

import pytest
from jsonschema import validate

import stillgreen
from stillgreen.actions.upkeep import DAY, Limits
from stillgreen.actions.upkeep_survey import Survey
from stillgreen.actions.upkeep_trim import trim
from stillgreen.actions.upkeep_verify import verify
from stillgreen.cas.leases import lease
from stillgreen.cas.store import Store
from stillgreen.cli.commands.cache import cache

BIG = "mkdir -p dist; cat n >dist/n; head -c 100000 /dev/urandom >dist/out"


@pytest.fixture
def store(shell):
    return Store(str(shell.cache))


@pytest.mark.slow
def test_the_cache_stays_bounded_and_the_latest_result_hits(shell, store):
    shell.env["STILLGREEN_CACHE_MAX_SIZE"] = "350KB"
    shell.script(BIG, task="build")
    for number in range(6):
        shell.write("a/n", str(number))
        shell.expect("passed", "executed")
        assert Survey(store.folder).size <= 350 << 10
    shutil.rmtree(shell.root / "a/dist")
    shell.expect("passed", "cache")
    assert not verify(store, repair=False).damage


def test_age_spares_live_runs_edits_and_foreign_files(shell, store):
    shell.script("true")
    shell.expect("passed", "executed")
    spared = [shell.cache / "v1" / name for name in ("rescued/a/edit", "blobs/aa/notes", "mine")]
    for path in (*spared, shell.cache / "v1/blobs/aa/.stillgreen-tmp-1"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("text")
    assert trim(store, Limits()).removed_files == 0
    later = time.time() + 31 * DAY
    with lease(store):
        assert trim(store, Limits(), now=later).removed_files == 0
    assert trim(store, Limits(), now=later).size == 0
    assert all(path.exists() for path in spared)


def test_a_vanished_checkout_is_forgotten_but_not_its_results(shell, store):
    shell.script("true")
    shell.expect("passed", "executed")
    shell.root = shell.root.rename(shell.root.with_name("moved"))
    trim(store, Limits())
    assert not Survey(store.folder).names("history")
    shell.expect("passed", "cache")


@pytest.mark.slow
def test_no_limit_keeps_a_flaky_pass_without_its_failure(shell, store):
    shell.script("[ ! -e /proc/$(cat pid) ]")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
        shell.write("a/pid", str(process.pid))
        shell.expect("failed", "executed")
    shell.expect("passed", "executed")
    (key,) = Survey(store.folder).names("keys")
    seen = set()
    for size in range(Survey(store.folder).size, -200, -200):
        trim(store, Limits(size=size))
        seen.add(tuple(entry.status for entry in Survey(store.folder).entries(key)))
    assert ("passed", "failed") in seen
    assert ("passed",) not in seen


def test_the_commands(shell, store, capfd):
    def call(name, **options):
        code = cache[name](cache_dir=store.folder, format="json", **options)
        document = json.loads(capfd.readouterr().out)
        schema = files("stillgreen") / f"schemas/cache-{name}.schema.json"
        validate(document, json.loads(schema.read_text()) | {"additionalProperties": False})
        return code or 0, document

    shell.script("mkdir -p dist; echo made >dist/out", task="build")
    shell.expect("passed", "executed")
    assert call("info")[1]["results"] == 1
    digest = store.put(b"made\n")
    (shell.cache / store.blob_path(digest)).write_text("torn\n")
    code, document = call("verify")
    assert code == 1
    assert digest in str(document["damaged"])
    assert call("verify", repair=True)[0] == 0
    assert call("verify")[1]["damaged"] == []
    assert call("trim", max_age="7d")[1]["bytes"] > 0
    assert call("trim", everything=True)[1]["bytes"] == 0
    with pytest.raises(stillgreen.InputError, match="--max-size"):
        call("trim", max_size="lots")
