"""The functions that run on a Dask worker."""

import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from typing import Any

from distributed import get_worker

from stillgreen.actions import outputs
from stillgreen.actions.environment import Environment, masked
from stillgreen.actions.model import Action
from stillgreen.actions.records import Record
from stillgreen.actions.results import Result, Run, outcome_of
from stillgreen.actions.session import Session
from stillgreen.actions.settle import Settler
from stillgreen.actions.supervisor.messages import Execution, Job, Stop
from stillgreen.actions.supervisor.process import ORPHANED
from stillgreen.actions.upkeep import limits_of, trim_if_due
from stillgreen.actions.verdict import Verdict, not_run
from stillgreen.actions.workers.messages import (
    Blobs,
    EndedError,
    Lacks,
    LacksError,
    Order,
    Parcel,
    Reply,
    topic_of,
)
from stillgreen.actions.workers.site import Room, Site
from stillgreen.cas.digest import Digest
from stillgreen.cas.sealing import default_folder
from stillgreen.cas.store import Store

TICK_SECONDS = 0.1

_lock = threading.Lock()
_sites: list[Site] = []
_stops: dict[str, Stop | None] = {}  # for each running task


def _site() -> Site:
    with _lock:
        if not _sites:
            _sites.append(Site(Store(default_folder(os.environ))))
        return _sites[0]


def receive(blobs: Parcel[list[bytes]]) -> None:
    for data in blobs.open():
        _site().store.put(data)


def send(digests: Parcel[list[Digest]]) -> Parcel[list[bytes]]:
    return Parcel([_site().store.get(digest) for digest in digests.open()])


def stop(key: str, why: Stop) -> bool:
    """Returns whether that task is running here."""
    with _lock:
        if key in _stops:
            _stops[key] = why
        return key in _stops


def settle(parcel: Parcel[Order]) -> Parcel[Reply | Lacks | Verdict]:
    order, worker = parcel.open(), get_worker()
    task = _Task(order, worker)
    with _lock:
        _stops[task.key] = None
    try:
        with _site().room(order.install) as room, room.visit(order, task.asked_to_stop):
            return Parcel(task.settle_in(room))
    except LacksError as error:
        return Parcel(error.lacks)
    except EndedError as error:
        verdict = error.verdict
    except Exception as error:  # left to Dask, it would reach the logs unmasked
        reason = f"{type(error).__name__}: {error}. Look at its disk and rights, and run again."
        verdict = not_run("error", "worker-error", reason)
    finally:
        with _lock:
            del _stops[task.key]
    if verdict.status in ("unavailable", "error"):
        secrets = Environment(order.variables, order.request.grants).secrets()
        verdict = replace(verdict, reason=f"On {task.name}: {masked(verdict.reason, secrets)}")
    return Parcel(verdict)


class _Task:
    def __init__(self, order: Order, worker: Any) -> None:
        self.order = order
        self.worker = worker
        self.key = str(worker.get_current_task())
        self.name = "".join(filter(str.isprintable, str(worker.name)))
        self._chunks = 0
        self._started_at = time.time()

    def asked_to_stop(self) -> Stop | None:
        """Dask cannot end a thread, but it marks the task once no client wants it."""
        state = self.worker.state.tasks.get(self.key)
        is_wanted = state is not None and state.state in ("executing", "long-running")
        is_open = self.worker.status.name in ("running", "paused", "closing_gracefully")
        return _stops[self.key] or (None if is_wanted and is_open else ORPHANED)

    def settle_in(self, room: Room) -> Reply:
        order, session, address = self.order, room.session, self.order.address
        with room.lock:
            session.request, session.commit = order.request, order.commit
            for built, digest in (*order.built, (address, order.made_before)):
                session.history.note(built, outputs=digest)
            settler = Settler(session, {address: None}, {address} if self._arguments else set())
            step = settler.look(self._action(session))
            if isinstance(step, Result):
                return self._reused(step, room)
            cores = (os.cpu_count() or 1) // self.worker.state.nthreads
            job = settler.job(step, max(cores, 1))
            job = replace(job, most_output=order.most_output, obstacles=order.obstacles)
            session.pool  # noqa: B018 - made now, before threads could race for it
        ended = self._watch(session, job)
        if isinstance(ended, Verdict):
            raise EndedError(ended)
        with room.lock:
            room.checkout.note_outputs(ended.written)
            record = self._signed(ended.record, step.action, session)
            stored = session.workspace.store.put(record.encode())
            ended = replace(ended, record=record, stored=stored)
            accepted = settler.accept(step, ended)
            session.workspace.try_writing(session.history.save)
            reply = self._reply(ended, session, is_reused=False)
            if isinstance(accepted, Result):
                self._trim(session, accepted)
            return reply

    def _trim(self, session: Session, result: Result) -> None:
        """Nobody runs stillgreen by hand on a worker, so each check stands for a run."""
        run = Run(
            id=session.run_id,
            started_at=self._started_at,
            duration_ms=0,
            root=session.workspace.root,
            commit=None,
            policy="",
            outcome=outcome_of((result,), has_gap=False),
            reason=None,
            results=(result,),
            source_changed=False,
        )
        trim_if_due(session.workspace, limits_of(os.environ), run)

    @property
    def _arguments(self) -> tuple[str, ...]:
        return self.order.request.arguments

    def _action(self, session: Session) -> Action:
        from stillgreen.actions.checks.adapter import with_taken
        from stillgreen.actions.planner import with_arguments

        flags = self.order.overlay, self.order.pins
        if (session.workspace.overlay, session.workspace.pins) != flags:
            session.workspace.overlay, session.workspace.pins = flags
            vars(session.workspace).pop("plan", None)
        plan = session.workspace.plan
        if plan.is_listed and plan.policy != self.order.policy:
            reason = "The policy that reached the worker is not the planned one. Run it again."
            raise EndedError(not_run("inconclusive", "source-changed", reason))
        for action in plan.actions:
            if action.address == self.order.address:
                taken, whole = self.order.taken, with_arguments(action, self._arguments)
                return whole if taken is None else with_taken(whole, taken)
        problems = "".join(f" {project.problem}" for project in plan.problems)
        reason = (
            "It finds no such check. Files that Git ignores are not sent, so have --worker-setup "
            f"make any that switch it on.{problems}"
        )
        raise EndedError(not_run("unavailable", "missing-environment", reason))

    def _watch(self, session: Session, job: Job) -> Execution | Verdict:
        with ThreadPoolExecutor(1) as thread:
            running = thread.submit(session.pool.execute, job, self._echo)
            while not wait([running], TICK_SECONDS).done:
                if why := self.asked_to_stop():  # each time: it may not have started yet
                    session.pool.stop(why, job.action.address)
            return running.result()

    def _echo(self, text: str) -> None:
        self._chunks += 1
        self.worker.log_event(topic_of(self.order.run_id), [self.key, text])

    def _signed(self, record: Record, action: Action, session: Session) -> Record:
        workspace, obstacles = session.workspace, record.obstacles
        made = outputs.load(record.outputs, workspace.store) if action.builds else []
        for one in outputs.holding(made, [workspace.root], workspace.tree)[:1]:
            obstacles += (f"Its output {one.name} holds the path of a worker's checkout.",)
        return replace(record, worker=self.name, obstacles=obstacles)

    def _reused(self, result: Result, room: Room) -> Reply:
        record, store = result.record, room.session.workspace.store
        if record is None:
            raise EndedError(result.verdict)
        room.checkout.note_outputs(one.name for one in outputs.load(record.outputs, store))
        ended = Execution(record=record, evidence=b"", stored=result.record_digest, is_whole=True)
        return self._reply(ended, room.session, is_reused=True)

    def _reply(self, ended: Execution, session: Session, *, is_reused: bool) -> Reply:
        record, store = ended.record, session.workspace.store
        named = (record.evidence, record.outputs, *record.fact_sets)
        blobs: Blobs = {digest: store.get(digest) for digest in named if digest}
        warnings = (*session.workspace.warnings, *ended.warnings)
        execution = replace(
            ended,
            evidence=b"",
            fact_sets={},
            stamps={},  # they are about this machine's files
            warnings=tuple(f"On {self.name}: {text}" for text in dict.fromkeys(warnings)),
        )
        return Reply(execution=execution, blobs=blobs, is_reused=is_reused, chunks=self._chunks)
