"""Hands jobs to the workers of a Dask cluster, as supervisor.pool.Pool does to local ones."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from importlib.util import find_spec
from typing import TYPE_CHECKING

from stillgreen.actions import outputs
from stillgreen.actions.model import Action
from stillgreen.actions.observer.journal import WROTE
from stillgreen.actions.results import Result
from stillgreen.actions.session import Session
from stillgreen.actions.settle import Miss, Settler
from stillgreen.actions.supervisor.messages import Execution, Job, Stop
from stillgreen.actions.verdict import Verdict, not_run
from stillgreen.actions.workers.messages import Order
from stillgreen.actions.workers.snapshot import Scanner, Snapshot, is_environment
from stillgreen.actions.workers.variables import travelling
from stillgreen.actions.workspace import STAMPS
from stillgreen.cas import facts as f
from stillgreen.cas.atomic import DamagedError
from stillgreen.cas.digest import Digest, digest_of_texts
from stillgreen.cas.errors import InputError
from stillgreen.cas.stamps import Stamps
from stillgreen.graph.files import Files

if TYPE_CHECKING:
    from stillgreen.actions.workers.courier import Courier

_is_url = re.compile(r"((tcp|tls|ws|wss)://)?([\w.-]+|\[[0-9a-fA-F:.]+\]):\d{1,5}").fullmatch


class WorkerPool:
    """`execute` may be called from any thread, and the rest from the scheduler's."""

    def __init__(self, session: Session) -> None:
        self._url = session.request.executor or ""
        if not _is_url(self._url):  # not repeated, since it may hold a password
            raise InputError(
                "--executor is not the address of a Dask scheduler. "
                "Give tcp://HOST:PORT or tls://HOST:PORT."
            )
        if find_spec("distributed") is None:
            raise InputError(
                "--executor needs Dask, which is not installed. Install `stillgreen[workers]`."
            )
        if session.request.memory:
            session.workspace.warn("--memory does not reach remote workers. Limit them there.")
        self._session = session
        self._workspace = workspace = session.workspace
        self._stamps_name = digest_of_texts(workspace.id, "as sent")
        stamps = Stamps(workspace.store.load_or_none(STAMPS, self._stamps_name))
        self._scanner = Scanner(workspace.places, stamps)
        self._courier: Courier | None = None
        self._snapshot: tuple[Snapshot, Digest] | None = None  # and the installation it needs
        self._written: set[str] = set()
        self._variables: dict[str, str] = {}
        self._orders: dict[str, tuple[Order, Snapshot] | Verdict] = {}
        self._reused: dict[str, bool] = {}

    def cannot_observe(self) -> str | None:
        """Each worker finds that out for itself."""
        return None

    def slots(self) -> int:
        """One at least, whose check waits for the cluster."""
        return max(sum(self._courier.cluster.threads.values()) if self._courier else 0, 1)

    def prepare(self, job: Job, miss: Miss, is_partial: bool, settled: Iterable[Result]) -> None:
        """Fix the files that the job will see: the sources, and what the run's builds made."""
        session, store, address = self._session, self._workspace.store, job.action.address
        self._connect()
        try:
            snapshot, install = self._sources()
        except OSError as error:
            reason = f"A source cannot be sent ({error}). Make it readable, or have Git ignore it."
            self._orders[address] = not_run("error", "cannot-start", reason)
            return
        request = session.request
        # One worker's pass must not hide what another has since said of the same files.
        is_doubted = miss.found.failed or session.history.of(address).status == "failed"
        is_wanted_anew = request.verify or miss.attempts or miss.found.passed
        order = Order(
            address=address,
            run_id=session.run_id,
            commit=session.commit,
            request=replace(
                request,
                arguments=request.arguments if is_partial else (),
                use_cache=request.use_cache and not (is_doubted or is_wanted_anew),
                verify=False,
                retries=0,
                remote_cache=None,
                upload=False,
                executor=None,
            ),
            overlay=self._workspace.overlay,
            pins=self._workspace.pins,
            policy=self._workspace.plan.policy,
            variables=self._variables,
            install=install,
            sources=snapshot.digest,
            built=tuple(
                (one.address, one.record.outputs)
                for one in settled
                if one.action.builds and one.status == "passed" and one.address != address
                if one.record and one.record.outputs
            ),
            made_before=job.made_before if job.made_before and store.has(job.made_before) else None,
            most_output=job.most_output,
            obstacles=job.obstacles,
            taken=job.action.taken,
        )
        self._orders[address] = (order, snapshot)

    def execute(self, job: Job, on_output: Callable[[str], None]) -> Execution | Verdict:
        """Blocks until the job, which must have been prepared, has ended."""
        assert self._courier is not None
        prepared = self._orders[job.action.address]
        if isinstance(prepared, Verdict):
            return prepared
        reply = self._courier.deliver(*prepared, on_output)
        if isinstance(reply, Verdict):
            return reply
        self._reused[job.action.address] = reply.is_reused
        return reply.execution

    def accept(self, settler: Settler, miss: Miss, ended: Execution | Verdict) -> Result | Miss:
        """Put a job's outputs in place here, and keep what it brought back."""
        assert self._courier is not None
        history, address = self._session.history, miss.action.address
        for warning in (*self._courier.losses, *self._courier.cluster.refused.values()):
            self._workspace.warn(warning)
        before = history.of(address).outputs
        if isinstance(ended, Verdict):
            return settler.accept(miss, ended)
        if miss.action.builds and ended.record.verdict.status != "passed":
            step = settler.accept(miss, replace(ended, written=()))
            history.note(address, outputs=before)  # those are still what lies here
            return step
        step = settler.accept(miss, self._restored(miss.action, ended, before))
        if self._reused[address] and isinstance(step, Result) and step.record:
            return replace(step, origin="cache", why=())
        return step

    def is_unsent(self, address: str, name: str) -> bool:
        """Whether a worker ran this check, and the path neither was a source to send nor is."""
        prepared = self._orders.get(address)
        if not isinstance(prepared, tuple) or name in prepared[1].entries:
            return False
        path = self._workspace.places.path(name)
        return self._workspace.tree.kind(path) in (f.ABSENT, f.SPECIAL) or is_environment(path)

    def running(self) -> dict[str, int]:
        return {}

    def stop(self, stop: Stop, address: str | None = None) -> None:
        """End all that run now or later. Only the memory budget would name one."""
        if self._courier and address is None:
            self._courier.cluster.stop = self._courier.cluster.stop or stop

    def close(self) -> None:
        self.stop(Stop("cancelled", "The run was cancelled. Run it again."))
        if self._courier:
            self._courier.cluster.close()
        stamps, store = self._scanner.stamps, self._workspace.store
        if stamps.take_fresh():
            self._workspace.try_writing(
                lambda: store.save(STAMPS, self._stamps_name, stamps.to_save())
            )

    def _connect(self) -> None:
        """Late, so that a run of hits needs no cluster."""
        if self._courier is None:
            from stillgreen.actions.workers.courier import Courier

            session = self._session
            self._courier = Courier(
                self._workspace, self._url, session.run_id, session.request.stream
            )
            self._variables = travelling(session)

    def _sources(self) -> tuple[Snapshot, Digest]:
        """Taken once, and again whenever one of our own actions has written a source."""
        workspace = self._workspace
        written = self._session.journal.read(WROTE).keys() - self._written
        self._written |= written
        if self._snapshot is None or any(map(workspace.sources.is_source_now, written)):
            self._snapshot = None
            sources = workspace.new_sources(Files(workspace.tree))
            snapshot = Snapshot.take(sources, self._scanner, workspace.plan.policy_files)
            projects = {project.path for project in workspace.plan.projects}
            command = self._session.request.worker_setup
            self._snapshot = snapshot, snapshot.install(command, projects)
        return self._snapshot

    def _restored(
        self, action: Action, ended: Execution, before: Digest | None
    ) -> Execution | Verdict:
        workspace, store = self._workspace, self._workspace.store
        old = outputs.load_or_none(before, store)
        bench = outputs.Workbench(action.address, old, workspace.tree, store, self._session.journal)
        try:
            made = outputs.load(ended.record.outputs, store)
            if action.builds:
                stale = bench.before.keys() - {one.name for one in made}
                bench.clear(keep=lambda n: n not in stale or workspace.sources.is_tracked(n))
            bench.restore(made, action.builds)
        except (outputs.BlockedError, DamagedError) as error:
            if action.builds:
                self._session.lookup.forget(bench.changed)
                reason = f"It passed on {ended.record.worker}, but {error}. Move that away."
                return not_run("error", "worker-error", reason)
            bench.notes.append(f"{action.address} left files on its worker, as {error}.")
        self._written -= set(bench.changed)  # so that a second write is noticed too
        warnings = (*ended.warnings, *bench.notes)
        return replace(ended, written=tuple(bench.changed), warnings=warnings)
