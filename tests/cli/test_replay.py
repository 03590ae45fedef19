"""A repeated run is answered from its prepared report, and only while that is still true."""

import json
import os
import subprocess
import sys
import time

import pytest

import stillgreen
from stillgreen.cas.stamps import FINE_TICK_NS
from stillgreen.cli import app, replay

SCRIPT = """
    cat data link ../../outside/far > /dev/null
    ls folder > /dev/null
    test ! -e absent
    tool
"""


def settle():
    time.sleep(2 * FINE_TICK_NS / 1e9)  # a younger stamp vouches for nothing


@pytest.fixture
def run(shell, cli, monkeypatch):
    """Returns the report, and whether the engine was spared."""
    calls, dispatch = [], app.dispatch
    monkeypatch.setattr(app, "dispatch", lambda words: calls.append(words) or dispatch(words))
    monkeypatch.setattr(replay, "_expect_work", lambda root: None)

    def call(*words, trust=("--trust-project",)):
        calls.clear()
        _, out = cli("run", *trust, *words)
        return json.loads(out) if out.startswith("{") else out, not calls

    return call


@pytest.fixture
def reader(shell, monkeypatch):
    shell.script(SCRIPT)
    for name in ("a/data", "a/other", "a/target", "a/folder/one", "a/unread", "../outside/far"):
        shell.write(name, "1")
    (shell.root / "a/link").symlink_to("target")
    shell.write("../outside/late/tool", "#!/bin/sh\n").chmod(0o755)
    (shell.outside / "early").mkdir()
    path = f"{shell.outside}/early:{shell.outside}/late:{shell.env['PATH']}"
    shell.env["PATH"] = path
    monkeypatch.setenv("PATH", path)
    shell.commit()
    settle()
    return shell


def origins(report):
    return [check.get("origin") for check in report["checks"]]


def test_the_very_next_run_is_replayed_as_the_engine_would_report_it(run, reader, monkeypatch):
    first, was_replayed = run("--detailed")
    assert (origins(first), was_replayed) == (["executed"], False)
    reader.write("a/unread", "2")
    second, was_replayed = run("--detailed")
    assert was_replayed
    monkeypatch.setenv("STILLGREEN_REPLAY", "0")
    third, was_replayed = run("--detailed")
    assert not was_replayed
    varying = dict.fromkeys(("runId", "startedAt", "durationMs"))
    assert second | varying == third | varying
    assert first["startedAt"] <= second["startedAt"] <= third["startedAt"]
    assert second["durationMs"] < 60_000
    stored = stillgreen.stored_runs(reader.root, cache_dir=reader.cache).to_json()
    assert all(report["runId"] in json.dumps(stored) for report in (first, second, third))


def relink(shell):
    (shell.root / "a/link").unlink()
    (shell.root / "a/link").symlink_to("other")


def same_size_and_time(shell):
    before = (shell.root / "a/data").stat()
    os.utime(shell.write("a/data", "2"), ns=(before.st_atime_ns, before.st_mtime_ns))


def damage_the_logs(shell):
    for blob in shell.cache.glob("v1/blobs/*/*"):
        if b'"stdout"' in blob.read_bytes():
            blob.write_bytes(b"torn")


@pytest.mark.slow
def test_each_kind_of_change_reaches_the_engine(run, reader, monkeypatch):
    changes = {
        "content": same_size_and_time,
        "outside": lambda shell: shell.write("../outside/far", "2"),
        "link": relink,
        "listing": lambda shell: shell.write("a/folder/two"),
        "mode": lambda shell: (shell.root / "a/data").chmod(0o755),
        "PATH": lambda shell: shell.write("../outside/early/tool", "#!/bin/sh\n").chmod(0o755),
        "variable": lambda shell: monkeypatch.setenv("TZ", "Asia/Tokyo"),
        "damage": damage_the_logs,
        "plan": lambda shell: shell.write("stillgreen.toml", '[checks."a#*"]\nargs = ["x"]'),
    }
    run()
    for name, change in changes.items():
        assert run()[1], f"no replay before the change of {name}"
        change(reader)
        settle()
        assert origins(run()[0]) == ["executed"], name
    reader.write("a/absent")
    assert [run()[0]["outcome"] for _ in range(2)] == ["failed", "failed"]


def test_a_failure_on_the_same_files_ends_the_replay(run, shell):
    shell.script('test "$(nice)" -lt 19')  # no fact
    settle()
    run()
    assert run()[1]
    line = ["run", "--no-cache", "--trust-project", "--cache-dir", shell.cache]
    command = ["nice", "-n", "19", sys.executable, "-m", "stillgreen", *line]
    assert subprocess.run(command, cwd=shell.root, capture_output=True).returncode == 1
    assert origins(run()[0]) == ["executed"]


def test_a_removed_output_is_restored(run, shell):
    shell.script("mkdir -p dist; echo 1 > dist/out", task="build")
    shell.script("cat dist/out")
    for _ in range(2):
        settle()
        run()
    assert run()[1]
    (shell.root / "a/dist/out").unlink()
    report, was_replayed = run()
    assert (origins(report), was_replayed) == (["cache", "cache"], False)
    assert (shell.root / "a/dist/out").read_text() == "1\n"


def test_trust_that_is_taken_back_and_a_new_commit_count(run, reader):
    stillgreen.trust(reader.root, cache_dir=reader.cache)
    settle()
    run("--detailed", trust=())
    before, was_replayed = run("--detailed", trust=())
    assert was_replayed
    reader.commit()
    assert run("--detailed", trust=())[0]["commit"] != before["commit"]
    stillgreen.trust(reader.root, cache_dir=reader.cache, revoke=True)
    assert run("--detailed", trust=()) == ("", False)


def test_a_damaged_replay_is_passed_over(run, reader):
    run("--format", "text")
    (saved,) = reader.cache.glob("v1/replays/*")
    saved.write_bytes(saved.read_bytes().replace(b"1 cached", b"9 cached"))
    text, was_replayed = run("--format", "text")
    assert "1 cached" in text
    assert not was_replayed
    text, was_replayed = run("--format", "text")
    assert text.splitlines()[-1].startswith("Passed: 1 check (0 ran, 1 cached) in ")
    assert "h" not in text.rpartition(" in ")[2]  # no stand-in for the duration
    assert was_replayed


def test_a_replay_loads_none_of_the_engine(reader):
    code = (
        "import sys; from stillgreen.cli.guard import run_app\n"
        f"assert run_app(['run', '--trust-project', '--cache-dir', {str(reader.cache)!r}]) == 0\n"
        "print(*sys.modules, file=sys.stderr)"
    )
    for _ in range(2):
        where = {"cwd": reader.root, "env": reader.env, "text": True, "capture_output": True}
        loaded = subprocess.run([sys.executable, "-c", code], check=True, **where).stderr.split()
    assert "stillgreen.cli.replay" in loaded
    assert not {"stillgreen.actions", "orjson", "dataclasses", "typing"}.intersection(loaded)
