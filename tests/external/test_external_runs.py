"""External checks in the engine: the cache, `--base`, shards and the command line."""

import json
import shutil
import subprocess
import sys
import time

import pytest

import stillgreen
from stillgreen.reports.sarif import sarif_log
from support.external import CHECK, ID, SHELL, states, write_adapter
from support.schemas import hold

RAN, CACHED, FAILED = ("passed", "executed"), ("passed", "cache"), ("failed", "executed")


def test_a_check_is_cached_by_what_it_read(marked, tmp_path):
    assert states(marked.checked()) == {"a": RAN, "b": RAN}
    marked.write("a/README.md", "Unread.\n")
    marked.write("b/one.txt", "TODO\n")
    report = stillgreen.run(marked.root, trust_project=True, **marked.where())
    details = report.to_json(detailed=True)
    hold("report", details)
    assert states(details) == {"a": CACHED, "b": FAILED}
    failed = details["checks"][1]
    place = {"file": "b/one.txt", "line": 1}
    assert failed["findings"] == [
        {"ruleId": f"{CHECK}/word", "level": "error", "message": "PRIVATE", **place}
    ]
    tools = [{"name": "SECRET-TOOL", "version": "1", "source": "adapter-reported"}]
    identity = {"id": ID, "version": "1.0.0", "sha256": marked.pin[-64:]}
    assert failed["external"] == identity | {"tools": tools}
    assert failed["tools"][0]["source"] == "adapter-reported"
    assert sarif_log(details)["runs"][1]["results"][0]["ruleId"] == f"{CHECK}/{CHECK}%2Fword"
    plan = stillgreen.plan(marked.root, **marked.where())
    summaries = json.dumps([report.to_json(), plan.to_json()])
    for private in ("PRIVATE", "SECRET-TOOL", "one.txt", "adapter.json", marked.pin[-64:]):
        assert private in json.dumps(details) and private not in summaries
    marked.git("checkout", "b")
    marked.root = shutil.copytree(marked.root, tmp_path / "clone")
    marked.pin = write_adapter(tmp_path / "elsewhere")
    assert states(marked.checked()) == {"a": CACHED, "b": CACHED}
    marked.write("banned.cfg", "fine\n")  # in no scope and no project
    assert states(marked.checked(projects="a")) == {"a": FAILED}


@pytest.mark.slow
def test_base_selects_by_project_and_by_the_adapter(marked):
    marked.write("a/one.txt", "edited\n")
    assert states(marked.checked(base="main")) == {"a": RAN, "b": ("unaffected", None)}
    marked.commit()
    marked.pin = write_adapter(marked.bundle, version="1.0.1")
    report = marked.checked(base="main")
    assert states(report)["a"] == RAN
    assert "external adapter changed" in " ".join(report["checks"][0]["why"])
    marked.pin = write_adapter(marked.root / "a/tool")
    assert marked.planned(base="main")["selection"]["mode"] == "full"


@pytest.mark.slow
def test_declared_mode(marked):
    assert states(marked.checked(observe=False)) == {"a": RAN, "b": RAN}
    marked.write("b/one.txt", "TODO\n")
    assert states(marked.checked(observe=False)) == {"a": CACHED, "b": FAILED}
    marked.write("banned.cfg", "fine\n")
    assert states(marked.checked(observe=False)) == {"a": FAILED, "b": RAN}


@pytest.mark.slow
def test_an_old_answer_does_not_pass_for_a_new_one(marked):
    kept = marked.outside / "answer"
    script = f'#!/bin/sh\n[ -f {kept} ] || "${{0%/*}}/real.sh" "$1" >{kept}\ncat {kept}\n'
    marked.pin = write_adapter(marked.bundle, {"main.sh": script, "real.sh": SHELL})
    assert states(marked.checked(projects="a")) == {"a": RAN}
    marked.write("banned.cfg", "fine\n")
    assert marked.checked(projects="a")["checks"][0]["reasonCode"] == "report-foreign"


def test_only_verified_bytes_run(marked):
    """The first check edits the adapter, after planning has verified it."""
    (marked.bundle / "unlisted").write_text("")
    edit = f'[ -e "${{0%/*}}/unlisted" ] && exit 3\necho "exit 4" >{marked.bundle}/main.sh\n'
    script = SHELL.replace("\n", f"\n{edit}", 1)
    marked.pin = write_adapter(marked.bundle, {"main.sh": script})
    first, second = sorted(marked.checked(jobs=1)["checks"], key=lambda c: c["status"] != "passed")
    assert (first["status"], second["status"]) == ("passed", "inconclusive")
    assert (second["reasonCode"], second["processes"]) == ("source-changed", [])
    assert "main.sh: its SHA-256 digest" in second["reason"]


@pytest.mark.slow
def test_shards_need_the_same_adapter(marked, tmp_path):
    def shard(number):
        path = tmp_path / f"{number}.json"
        path.write_text(json.dumps(marked.checked(shard=f"{number}/2")))
        return path

    paths = [shard(1), shard(2)]
    merged = stillgreen.merge(paths).to_json(detailed=True)
    assert (merged["outcome"], states(merged)) == ("passed", {"a": RAN, "b": RAN})
    assert merged["checks"][0]["external"]["id"] == ID
    marked.pin = write_adapter(marked.bundle, version="1.0.1")
    assert stillgreen.merge([paths[0], shard(2)]).outcome == "incomplete"


@pytest.mark.slow
def test_the_commands_and_a_replayed_run(marked):
    assert marked.call("run").returncode == 0
    for verb in ("plan", "inspect", "status", "why", "doctor", "adapters"):
        done = marked.call(verb)
        assert done.returncode == 0, done.stderr
        assert verb == "doctor" or CHECK in done.stdout
    time.sleep(0.05)  # a younger stamp is not kept
    assert marked.call("run").returncode == 0
    assert list(marked.cache.glob("*/replays/*"))
    (marked.bundle / "main.sh").write_text(SHELL.replace("PRIVATE", "private"))
    done = marked.call("run")
    assert done.returncode == 2 and "main.sh: its SHA-256 digest" in done.stderr


@pytest.mark.slow
def test_nothing_of_it_is_imported_without_the_flag(marked):
    code = (
        "import sys, stillgreen; stillgreen.plan(sys.argv[1], cache_dir=sys.argv[2]); "
        "stillgreen.adapters(); print([name for name in sys.modules if '.external' in name])"
    )
    argv = [sys.executable, "-c", code, marked.root, marked.cache]
    assert subprocess.run(argv, capture_output=True, text=True).stdout == "[]\n"
