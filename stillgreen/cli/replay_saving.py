"""Prepare the report that the same command will give next time, with all that it rests on."""

import marshal
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from stillgreen.actions.archive import run_to_json
from stillgreen.actions.baseline import expiry
from stillgreen.actions.rehearsal import is_worth_rehearsing, rehearse
from stillgreen.actions.results import Run
from stillgreen.actions.session import Session
from stillgreen.actions.workspace import PLANNING_VARIABLES
from stillgreen.api.trusting import stored_grants, trust_file
from stillgreen.api.types import Report
from stillgreen.cas import codec, sealing
from stillgreen.cas.errors import InputError
from stillgreen.cas.sighted_tree import SightedTree
from stillgreen.cas.store import enveloped
from stillgreen.cli import replay, streams

MOST_REPLAYS = 64
MOST_OUTPUT = 8 << 20


def save_replay(
    session: Session,
    ended: Run,
    show: Callable[[Report], None],
    asked_root: str | None,
    is_trusted_by_flag: bool,
) -> None:
    """`show` prints a report as the command did. Failing here only costs the next run time."""
    workspace, tree = session.workspace, session.workspace.tree
    if replay.wanted is None or not is_worth_rehearsing(session, ended):
        return
    assert isinstance(tree, SightedTree)
    with suppress(OSError, InputError):
        base, path = replay.wanted
        until = expiry.next_among(workspace.plan.actions)
        if tree.tables() is None:
            session.lookup.forget()
        if base != workspace.store.base or not (run := rehearse(session)):
            return
        tree.follow(trust_file(workspace.environ))
        granted = stored_grants(workspace)
        is_trusted = is_trusted_by_flag or granted is not None
        if not is_trusted or (granted or ()) != session.request.grants.on_request:
            return
        run = _with_stand_ins(run)
        report = Report(run)
        with streams.HeldBack() as output:
            show(report)
        for name, module in list(sys.modules.items()):
            if name.partition(".")[0] == "stillgreen" and module.__file__:
                tree.follow(module.__file__)
        workspace.save_stamps()
        tables = tree.tables()
        if tables is None or sum(len(data) for _, data in output) > MOST_OUTPUT:
            return
        salt, variables = os.urandom(16).hex(), _variables(session)
        stamps, kinds, followed = tables
        saved = {
            "at": time.time(),
            "until": until,
            "root": workspace.root,
            "askedRoot": asked_root,
            "commit": run.commit,
            "salt": salt,
            "variables": variables,
            "environment": replay.environment_digest(salt, variables),
            "sightings": (stamps, kinds, followed | workspace.store.seen),
            "standIns": replay.stand_ins(run.id, run.started_at, run.duration_ms),
            "run": codec.dumps(enveloped(run.id, run_to_json(run))),
            "output": output,
            "exitCode": report.exit_code,
        }
        sealing.write_atomic(path, sealing.sealed(marshal.dumps(saved)))
        _drop_old(os.path.dirname(path))


def _with_stand_ins(run: Run) -> Run:
    """Random, so that no log holds them. Every JSON writer spells such a time alike."""
    digits = int.from_bytes(os.urandom(6))
    return replace(run, started_at=digits % 10**10 + 10**10 + 0.375, duration_ms=10**15 + digits)


def _variables(session: Session) -> list[str]:
    """Those whose values can matter."""
    names = {*PLANNING_VARIABLES, "CI"}
    names.update(name for name in os.environ if name.startswith("STILLGREEN_"))
    for action in session.workspace.plan.actions:
        names.update(session.environment.of(action).keyed)
    return sorted(names)


def _drop_old(folder: str) -> None:
    ages = sorted((time.time() - one.stat().st_mtime, one.path) for one in os.scandir(folder))
    for position, (age, path) in enumerate(ages):
        if position >= MOST_REPLAYS or age > sealing.REFRESH_SECONDS:
            os.unlink(path)
