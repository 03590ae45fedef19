"""The rules of an experiment, on checks that are shell scripts and print TAP."""

import json
import os
import signal
import subprocess
import sys

import pytest

import stillgreen
from stillgreen.actions.run_folder import RunFolder
from stillgreen.actions.sharing.bundle import export
from stillgreen.actions.upkeep import Limits
from stillgreen.actions.upkeep_survey import Survey
from stillgreen.actions.upkeep_trim import trim
from stillgreen.cas.store import Store
from support.mutants import copy_of, killers, mutate, origins, recipe_of, rulings, stamps
from support.repos import IS_DECLARED
from support.served import Child, Sleeper, inside, until
from support.shell import ShellRepo

observed = pytest.mark.skipif(IS_DECLARED, reason="needs the observer")
SOURCE = "lib/rate.sh"
WRONG, HARMLESS = (SOURCE, "RATE=20", "RATE=21"), (SOURCE, "SPARE=1", "SPARE=2")


class Shop(ShellRepo):
    def __init__(self, base):
        super().__init__(base)
        self.write(SOURCE, "RATE=20\nSPARE=1\n")
        self.write("lib/unused.sh", "X=1\n")
        self.actions = {}
        self.check("app", f". ../{SOURCE}", '[ "$RATE" = 20 ]')
        self.check("blog", "", "true")

    def check(self, project, first, condition):
        test = f"if {condition}; then echo ok 1 - rate; else echo not ok 1 - rate; exit 1; fi"
        self.write(f"{project}/check.sh", f"{first}\nexec > tap.log\necho 1..1\n{test}\n")
        self.action(project, project, 'report = { format = "tap", path = "tap.log" }', "check.sh")

    def action(self, project, name, more, script):
        head = f'[actions.{name}]\nproject = "{project}"\ncommand = ["sh", "{script}"]\n'
        self.actions[name] = f"{head}{more}\n"
        edge = '[projects.app]\ndepends-on = ["lib"]\n[projects.lib]\n'
        self.write("stillgreen.toml", edge + "".join(self.actions.values()))


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)


@observed
def test_only_readers_run_and_the_checkouts_records_stay_as_they_are(shop, tmp_path):
    mutations = {"wrong": WRONG, "harmless": HARMLESS, "unread": ("lib/unused.sh", "1", "2")}
    shop.report()
    store = Store(shop.cache)
    kept = [shop.cache / store.base / shelf for shelf in ("history", "runs", "checks")]

    def state():
        files = {p: p.read_bytes() for shelf in kept for p in shelf.rglob("*") if p.is_file()}
        return files, export(store, tmp_path / "all.zst")

    before = state()
    report = mutate(shop, mutations)
    assert rulings(report) == {"wrong": "killed", "harmless": "survived", "unread": "not-read"}
    assert set(origins(report["baseline"]).values()) == {"cache"}
    wrong = report["trials"]["wrong"]
    assert (killers(wrong), wrong["spared"]) == ({"app#app": ["rate"]}, ["blog#blog"])
    assert origins(wrong) == {"app#app": "executed"}
    assert report["trials"]["unread"]["status"] == "inconclusive"
    assert state() == before
    assert {(c.origin, c.flaky) for c in shop.report().checks} == {("cache", False)}


@pytest.mark.slow
@observed
def test_a_repeat_needs_no_copy_until_a_test_changes(shop, monkeypatch):
    mutations = {"wrong": WRONG, "harmless": HARMLESS}
    first = mutate(shop, mutations)
    with monkeypatch.context() as patch:
        patch.delattr("stillgreen.actions.mutation.replica.Replica.reset")
        again = mutate(shop, mutations)
    assert rulings(again) == rulings(first) == {"wrong": "killed", "harmless": "survived"}
    assert killers(again["trials"]["wrong"]) == {"app#app": ["rate"]}
    shop.check("app", f". ../{SOURCE}", '[ "$SPARE" = 1 ]')
    assert rulings(mutate(shop, mutations)) == {"wrong": "survived", "harmless": "killed"}


@pytest.mark.slow
@observed
def test_a_full_cache_drops_mutants_results_first(shop):
    shop.report()
    room = Survey(shop.cache).size + 2000
    mutate(shop, {f"m{n}": (SOURCE, "SPARE=1", f"SPARE=2{n}") for n in range(3)})
    assert Survey(shop.cache).size > room
    trim(Store(shop.cache), Limits(size=room, age=3600))
    assert {check.origin for check in shop.report().checks} == {"cache"}


@pytest.mark.slow
@observed
def test_nothing_that_one_trial_wrote_reaches_the_next(shop):
    shop.write("app/old.log", "kept")
    shop.write("app/gone.log", "kept")
    mess = "echo > new.log; echo mess > old.log; rm gone.log; mkdir -m 500 dist; git tag mess"
    first = f'. ../{SOURCE}\nif [ "$RATE" = 21 ]; then {mess}; fi'
    clean = '[ ! -e new.log -a ! -e dist -a "$(cat old.log gone.log; git tag)" = keptkept ]'
    shop.check("app", first, clean)
    shop.commit()
    report = mutate(shop, {"messy": WRONG, "next": HARMLESS})
    assert rulings(report) == {"messy": "killed", "next": "survived"}


@pytest.mark.slow
@observed
def test_a_check_that_reads_the_checkout_or_fails_in_any_copy_gives_no_verdict(shop):
    shop.check("app", f". {shop.root}/{SOURCE}", '[ "$RATE" = 20 ]')
    shop.check("blog", ". ../lib/unused.sh", f'[ "$PWD" = {shop.root}/blog ]')
    assert shop.report().outcome == "passed"
    report = mutate(shop, {"absolute": WRONG, "placed": ("lib/unused.sh", "1", "2")})
    assert rulings(report) == {"absolute": "read-original", "placed": "baseline-failed"}


@pytest.mark.slow
@observed
def test_failing_suites_give_no_verdict_and_block_no_other(shop):
    shop.check("blog", ". ../lib/unused.sh", "false")
    shop.check("old", f". ../{SOURCE}", "false")
    shop.write("app/own.sh", "A=1\n")
    shop.check("app", f". ../{SOURCE}; . ./own.sh", '[ "$RATE" = 20 ]')
    mutations = {"wrong": WRONG, "harmless": HARMLESS, "red": ("lib/unused.sh", "1", "2")}
    trials = mutate(shop, mutations | {"apart": ("app/own.sh", "1", "2")})["trials"]
    assert {name: (one["status"], one["leftOut"]) for name, one in trials.items()} == {
        "wrong": ("killed", ["old#old"]),
        "harmless": ("inconclusive", ["old#old"]),
        "red": ("not-run", ["blog#blog"]),
        "apart": ("survived", []),
    }


@pytest.mark.slow
@observed
def test_a_mutant_reaches_a_consumer_through_a_build(shop):
    shop.write("lib/build.sh", "set -e; sh -n rate.sh; mkdir -p dist; grep = rate.sh > dist/r.sh")
    shop.write(SOURCE, "RATE=20\nSPARE=1\n# note\n")
    shop.action("lib", "build", 'task = "build"', "build.sh")
    (shop.root / "app/lib").symlink_to(shop.root / "lib/dist")
    shop.check("app", ". lib/r.sh", '[ "$RATE" = 20 ]')
    assert shop.report().outcome == "passed"
    mutations = {"wrong": WRONG, "harmless": HARMLESS, "note": (SOURCE, "note", "other")}
    wanted = {"wrong": "killed", "harmless": "survived", "note": "no-effect"}
    report = mutate(shop, mutations | {"torn": (SOURCE, "=20", "=(")})
    assert rulings(report) == wanted | {"torn": "build-failed"}
    again = mutate(shop, mutations)
    assert rulings(again) == wanted
    assert origins(again["trials"]["wrong"]) == {"lib#build": "cache", "app#app": "cache"}
    assert not list(shop.cache.rglob("rescued"))


@pytest.mark.slow
@observed
def test_endless_crashing_and_nameless_failures_are_no_kills(shop, monkeypatch):
    monkeypatch.setattr("stillgreen.actions.mutation.trial.SLACK_SECONDS", 1.5)
    shop.write("blog/check.sh", '. ../lib/unused.sh; [ "$X" = 1 ]')
    shop.action("blog", "blog", 'task = "test"', "check.sh")
    mutations = {
        "endless": (SOURCE, "RATE=20", "sleep 300"),
        "crash": (SOURCE, "RATE=20", "kill -KILL $$"),
        "nameless": ("lib/unused.sh", "1", "2"),
    }
    found = rulings(mutate(shop, mutations))
    assert found == {"endless": "timeout", "crash": "crashed", "nameless": "no-test-evidence"}


@pytest.mark.slow
def test_declared_mode_shows_that_a_survivor_was_read(shop):
    shop.check("app", f". ../{SOURCE} || RATE=0", '[ "$RATE" = 20 ]')
    mutations = {"wrong": WRONG, "harmless": HARMLESS, "unread": ("lib/unused.sh", "1", "2")}
    report = mutate(shop, mutations, observe=False)
    assert rulings(report) == {"wrong": "killed", "harmless": "survived", "unread": "unproven"}


@pytest.mark.slow
@observed
def test_a_worktree_and_a_neighbour_of_the_root(shop):
    shop.write("../outside/limit", "20")
    first = f". ../{SOURCE}; git tag mine; git status > /dev/null"
    shop.check("app", first, '[ "$RATE" = "$(cat ../../outside/limit)" ] && git log > /dev/null')
    shop.commit()
    main, shop.root = shop.root, shop.root.parent / "second"
    subprocess.run(["git", "worktree", "add", "-q", shop.root], cwd=main, check=True)
    before = stamps(main)
    assert rulings(mutate(shop, {"wrong": WRONG})) == {"wrong": "killed"}
    assert stamps(main) == before


def test_an_edit_to_the_checkout_or_the_end_of_time_leaves_it_incomplete(shop):
    shop.check("blog", f"echo >> {shop.root}/lib/unused.sh", "true")
    shop.write("r.json", recipe_of({"wrong": WRONG}))
    where = {"cache_dir": shop.cache, "env": shop.env, "trust_project": True}
    edited = stillgreen.mutate(shop.root, input="r.json", **where).to_json()
    assert edited["finalSourceFingerprint"] != edited["sourceFingerprint"]
    assert not edited["complete"]
    late = mutate(shop, {"wrong": WRONG}, run_timeout=0.001)
    assert (late["counts"]["notRun"], rulings(late)) == (1, {"wrong": "timeout"})


@pytest.fixture
def waiting(tmp_path):
    repo = ShellRepo(tmp_path)
    repo.write(SOURCE, "RATE=20\n")
    repo.write("r.json", recipe_of({"wrong": WRONG}))
    return repo, Sleeper(repo)


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_leaves_no_process_and_no_copy(waiting, number):
    repo, sleeper = waiting
    before = stamps(repo.root)
    places = ["--root", repo.root, "--cache-dir", repo.cache]
    argv = [sys.executable, "-m", "stillgreen", "mutate", "--input", "r.json", "--trust-project"]
    env = repo.env | {name: os.environ[name] for name in os.environ.keys() & {"TMPDIR"}}
    process = subprocess.Popen([*argv, *places], env=env, stdout=subprocess.PIPE)
    sleeper.started()
    assert copy_of(repo)
    process.send_signal(number)
    out = process.communicate(timeout=60)[0]
    until(sleeper.is_gone)
    if number == signal.SIGINT:
        assert (process.returncode, json.loads(out)["counts"]["notRun"]) == (2, 1)
    else:
        RunFolder(str(repo.root)).remove()  # as any later run does
    assert not copy_of(repo)
    assert stamps(repo.root) == before


@pytest.mark.slow
def test_over_mcp(shop):
    shop.write("r.json", recipe_of({"secret-name": WRONG}))
    shop.write("bad.json", '{"schemaVersion": 1, "secret-name": 1}')
    with inside(shop, allow_execution=False) as server:
        assert "--allow-execution" in server.refusal("mutation_experiment", input="r.json")
    with inside(shop, detailed=False) as server:
        summary = server.call("mutation_experiment", input="r.json")
        said = [server.refusal("mutation_experiment", input=one) for one in ("bad.json", "../r")]
    assert (summary["complete"], summary["counts"]["killed"]) == (True, 1)
    assert all("`input`" in one for one in said)
    assert not any(word in json.dumps([summary, said]) for word in ("secret-name", "rate.sh"))
    with inside(shop) as server:
        (trial,) = server.call("mutation_experiment", input="r.json", projects=["app"])["trials"]
    assert killers(trial) == {"app#app": ["rate"]}


@pytest.mark.slow
def test_it_shares_the_slot_of_a_run_and_can_be_cancelled(waiting):
    repo, sleeper = waiting
    with Child(repo, "--allow-execution") as server:
        call = {"name": "mutation_experiment", "arguments": {"input": "r.json"}}
        server.send(id=0, method="tools/call", params=call)
        sleeper.started()
        assert "in progress" in server.refusal("validation_run")
        assert "in progress" in server.refusal("mutation_experiment", input="r.json")
        server.send(method="notifications/cancelled", params={"requestId": 0})
        until(sleeper.is_gone)
        run = server.call("validation_run", background=True)
        sleeper.started()
        assert "in progress" in server.refusal("mutation_experiment", input="r.json")
        server.call("validation_cancel", runId=run["runId"])
