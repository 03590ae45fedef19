"""One server's workspace, what its operator granted, and its one slot for a run."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace

from stillgreen.actions.environment import Grants
from stillgreen.actions.request import Request
from stillgreen.actions.session import Session
from stillgreen.actions.workspace import Workspace
from stillgreen.api.asking import request_of
from stillgreen.api.opening import open_workspace
from stillgreen.api.tasks import LAST, Task, launch, task_or_none
from stillgreen.cas.codec import Json
from stillgreen.mcp.errors import Refusal
from stillgreen.mcp.warm import Memory

PATIENCE_SECONDS = 10


@dataclass(frozen=True, slots=True, kw_only=True)
class Flags:
    root: str | None = None
    cache_dir: str | None = None
    detailed: bool = False
    allow_execution: bool = False
    allow_review_source: bool = False
    policy_overlay: str | None = None
    adapters: tuple[str, ...] = ()
    allow_env: tuple[str, ...] = ()
    base: str | None = None
    observe: bool = True
    require_observed: bool = False
    jobs: int | None = None
    timeout: float | None = None


class Desk:
    """Its methods block, and may be called from several threads."""

    def __init__(self, flags: Flags, env: Mapping[str, str] | None = None) -> None:
        workspace = open_workspace(
            flags.root, flags.cache_dir, env, flags.policy_overlay, flags.adapters
        )
        self._overlay, self._pins = workspace.overlay, workspace.pins
        self.flags = flags
        self.detailed = flags.detailed
        self.root, self.store, self.environ = workspace.root, workspace.store, workspace.environ
        request = request_of(
            workspace,
            base=flags.base,
            allow_env=flags.allow_env,
            observe=flags.observe,
            require_observed=flags.require_observed,
            jobs=flags.jobs,
            timeout=flags.timeout,
        )
        # What `stillgreen trust` granted was for its user's own commands.
        self._request = replace(request, grants=Grants(request.grants.everywhere))
        self._memory = Memory(self.root, self.store.folder, self.environ, self._overlay, self._pins)
        self._looking, self._starting = threading.Lock(), threading.Lock()
        self._latest: Task | None = None
        self._experiment: tuple[threading.Event, threading.Event] | None = None
        self._is_closed = False

    @contextmanager
    def looking(self, asked: Json) -> Iterator[Session]:
        """A session for a question. Nothing of the project's is executed."""
        request = self._request_of(asked)
        if "revision" in asked:
            with Session(self._workspace(), replace(request, base=None)) as session:
                yield session
        else:
            with self._looking, self._memory.session(request) as session:
                yield session

    def start(self, asked: Json) -> Task:
        with self._slot(asked) as request:
            self._latest = launch(Session(self._workspace(), request))
            return self._latest

    @contextmanager
    def experimenting(
        self, asked: Json, cancelled: threading.Event
    ) -> Iterator[tuple[Workspace, Request]]:
        """Hold the slot for a mutation experiment. Closing sets `cancelled`."""
        ended = threading.Event()
        with self._slot(asked) as request:
            self._experiment = (cancelled, ended)
        try:
            yield self._workspace(), request
        finally:
            ended.set()

    @contextmanager
    def _slot(self, asked: Json) -> Iterator[Request]:
        """Whoever is let in must take the slot before leaving."""
        if not self.flags.allow_execution:
            raise Refusal(
                "Execution is off. Only the user can turn it on, by starting the server with "
                "--allow-execution. `validation_status` answers without it."
            )
        request = self._request_of(asked)
        if "timeoutMs" in asked:
            request = replace(request, run_timeout=asked["timeoutMs"] / 1000)
        with self._starting:
            if self._is_closed:
                raise Refusal("The server is shutting down.")
            if (latest := self._latest) and latest._is_live():
                # One that was cancelled a moment ago is as good as over.
                is_ending = latest._worker and latest._worker.cancelled.is_set()
                if latest.wait(PATIENCE_SECONDS if is_ending else 0).state == "working":
                    raise Refusal(
                        f"A run is already in progress: {latest.run_id}. Wait for it with "
                        "`validation_report`, or end it with `validation_cancel`."
                    )
            if self._experiment:
                cancelled, ended = self._experiment
                if not ended.wait(PATIENCE_SECONDS if cancelled.is_set() else 0):
                    raise Refusal("A mutation experiment is already in progress. Wait for it.")
            yield request

    def task(self, asked: Json) -> Task:
        """Another workspace's run is refused exactly as an unknown one is."""
        run_id, latest = asked.get("runId", LAST), self._latest
        if latest and run_id == latest.run_id:
            return latest
        found = task_or_none(run_id, self.root, self.store)
        if latest and run_id == LAST and (found is None or found.run_id <= latest.run_id):
            return latest
        if found is None:
            raise Refusal(
                "`runId`: this workspace has no such run. `validation_evidence` lists its runs."
            )
        return found

    def close(self) -> None:
        """End the run, with all its processes."""
        self._is_closed = True
        with self._starting:
            if self._latest:
                self._latest.cancel()
                self._latest.wait(PATIENCE_SECONDS)
            if self._experiment:
                cancelled, ended = self._experiment
                cancelled.set()
                ended.wait(PATIENCE_SECONDS)

    def _workspace(self) -> Workspace:
        return Workspace(self.root, self.store.folder, self.environ, self._overlay, self._pins)

    def _request_of(self, asked: Json) -> Request:
        return replace(
            self._request,
            checks=tuple(asked.get("checks", ())),
            projects=tuple(asked.get("projects", ())),
            base=asked.get("base", self._request.base),
        )
