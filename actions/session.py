"""What planning, looking up and running share within one command."""

import os
import sys
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from stillgreen.actions.catalog import Catalog
from stillgreen.actions.environment import Environment
from stillgreen.actions.history import History
from stillgreen.actions.keys import Key, key_of
from stillgreen.actions.lookup import MOST_REASONS, NEVER_PASSED, Found, Lookup
from stillgreen.actions.model import Action, Basis
from stillgreen.actions.records import Record
from stillgreen.actions.request import Request
from stillgreen.actions.results import Result
from stillgreen.actions.verdict import Verdict, not_run
from stillgreen.actions.workspace import Workspace
from stillgreen.cas.run_id import new_run_id
from stillgreen.graph.head import head_commit

if TYPE_CHECKING:
    from stillgreen.actions.observer.journal import Journal
    from stillgreen.actions.run_folder import RunFolder
    from stillgreen.actions.sharing.cache import SharedCache
    from stillgreen.actions.supervisor.messages import Setup
    from stillgreen.actions.supervisor.pool import Pool
    from stillgreen.actions.timeline import Timeline
    from stillgreen.actions.workers.pool import WorkerPool


class Session:
    def __init__(self, workspace: Workspace, request: Request) -> None:
        self.workspace = workspace
        self.request = request
        self.run_id = new_run_id()
        self.environment = Environment(workspace.environ, request.grants)
        self.catalog = Catalog(workspace.store)
        self.lookup = Lookup(self.catalog, workspace.tree)
        self.history = History(workspace.store, workspace.id)
        self.results: Mapping[str, Result] = {}  # of this run so far, for late actions
        self.only_looks = False  # nothing will run, so no supervisor is needed
        self.timeline: Timeline | None = None  # with --profile
        # A result that this is true of becomes advisory: nobody asked for it, and it cannot be had.
        self.is_excused: Callable[[Result], bool] | None = None
        self.shared = self._open_shared(request.remote_cache) if request.remote_cache else None

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if self.shared:
            if error is None:
                self.shared.finish_uploads()
            self.shared.close()
        if "pool" in self.__dict__:
            self.pool.close()
        if "_run_folder" in self.__dict__:
            self._run_folder.remove()
        self.workspace.save_stamps()

    def finish_uploads(self) -> None:
        """A bounded wait. It comes before the report, which then holds any warning."""
        if self.shared:
            self.shared.finish_uploads()

    def look_again(self) -> None:
        """After a wait, in which another run may have changed anything."""
        self.lookup.forget()
        self.history = History(self.workspace.store, self.workspace.id)
        for holder, name in (
            (self.workspace, "plan"),
            (self.workspace, "sources"),
            (self, "commit"),
        ):
            vars(holder).pop(name, None)

    def renew(self) -> None:
        """Begin another run, with the same plan, supervisors and decoded facts."""
        self.run_id, self.results = new_run_id(), {}
        self.history = History(self.workspace.store, self.workspace.id)
        vars(self).pop("commit", None)
        vars(self.workspace).pop("sources", None)

    @cached_property
    def commit(self) -> str | None:
        return head_commit(self.workspace.root)

    @property
    def folder(self) -> str:
        """The run's private folder."""
        return self._run_folder.path

    @cached_property
    def _run_folder(self) -> "RunFolder":
        from stillgreen.actions.run_folder import RunFolder

        return RunFolder(self.workspace.root)

    @cached_property
    def journal(self) -> "Journal":
        from stillgreen.actions.observer.journal import Journal

        return Journal(f"{self.folder}/journal")

    @cached_property
    def pool(self) -> "Pool | WorkerPool":
        self.folder  # noqa: B018 - made now, before threads could race for it
        if self.request.executor:
            from stillgreen.actions.workers.pool import WorkerPool

            return WorkerPool(self)
        from stillgreen.actions.supervisor.pool import Pool

        return Pool(self._setup)

    def key(self, action: Action, basis: Basis) -> Key:
        action = self.bound(action)
        return key_of(action, self.environment.of(action), basis, self.workspace.places)

    def bound(self, action: Action) -> Action:
        """A late action, with what its adapter takes from the results that there are by now."""
        if not action.late:
            return action
        from stillgreen.actions.checks.adapter import bound

        return bound(action, self)

    def basis(self, action: Action) -> Basis:
        """How it would run here. The first call starts a supervisor, to try observing."""
        if not self._wants_observing(action):
            return "declared"
        obstacle = self._cannot_observe() if sys.platform == "linux" else "not Linux"
        if obstacle and sys.platform == "linux":
            self.workspace.warn(
                f"Checks cannot be observed: {obstacle}. They run in declared mode, which "
                "reruns more and cannot see reads outside a project and its dependencies."
            )
        return "declared" if obstacle else "observed"

    def find(self, action: Action) -> tuple[Key, Found]:
        """An observed pass counts even where we could not observe now, so it is tried first."""
        if self.may_be_observed(action):
            key = self.key(action, "observed")
            found = self.lookup.find(key)
            if self.shared:
                found = self.shared.find(action, key, found)
            if found.hit or self.basis(action) == "observed":
                return key, found
        key = self.key(action, "declared")
        return key, Found() if self.request.require_observed else self.lookup.find(key)

    def last_pass(self, action: Action) -> Record | None:
        """This checkout's, or else any other's."""
        mine = self.catalog.record_or_none(self.history.of(action.address).last_pass)
        records = (record for _, record in self.catalog.own_records_of(action))
        return mine or next((r for r in records if r.verdict.status == "passed"), None)

    def explain(
        self, action: Action, key: Key, found: Found, most: int | None = MOST_REASONS
    ) -> list[str]:
        reasons = self.lookup.explain(key, found, self.last_pass(action), most)
        if self.shared and not (found.passed or found.failed):
            shared = self.shared.differences(action, key, most, known=reasons)
            return shared if shared and reasons == [NEVER_PASSED] else reasons + shared
        return reasons

    def obstacle(self, action: Action) -> Verdict | None:
        """What keeps it from running, as far as is known beforehand."""
        if action.taken and action.blocked:  # its adapter has answered for it
            return action.blocked
        if action.skip is not None:
            return not_run("skipped", "switched-off", f"Switched off: {action.skip}")
        if action.blocked:
            return action.blocked
        variables = self.environment.of(action)
        if variables.ungranted:
            flags = " ".join(f"--allow-env {name}" for name in variables.ungranted)
            reason = (
                f"Its project needs {', '.join(variables.ungranted)}, which is not granted. "
                f"Pass `{flags}`, or run `stillgreen trust`."
            )
            return not_run("unavailable", "variable-not-granted", reason)
        if variables.unset:
            reason = f"Its project needs {', '.join(variables.unset)}, which is not set. Set it."
            return not_run("unavailable", "variable-not-set", reason)
        return None

    def with_environment(self, action: Action, record: Record) -> Verdict:
        """Withholding a variable must not make a false green, from the cache either."""
        verdict = record.verdict
        if record.skip_words and verdict.status in ("passed", "inconclusive"):
            withheld = self.environment.withheld_among(action, record.skip_words)
            if withheld and verdict.code in (None, "all-skipped"):
                step = f"Pass `--allow-env {withheld[0]}`"
                if withheld[0] in action.reserved:
                    step = "Add it to this project's `environment` in checktrail.json"
                reason = (
                    f"A test was skipped over {withheld[0]}, which is set but was withheld. "
                    f"{step}, or unset it."
                )
                return verdict.instead("inconclusive", "variable-withheld", reason)
        return verdict

    def may_be_observed(self, action: Action) -> bool:
        """Here, or on another machine like this one."""
        return self._wants_observing(action) and sys.platform == "linux"

    def _open_shared(self, url: str) -> "SharedCache":
        from stillgreen.actions.sharing.cache import SharedCache

        shared = SharedCache(self, url)
        self.catalog.shared = shared.records_of
        return shared

    def _cannot_observe(self) -> str | None:
        found = self._tried_here if self.only_looks and not self.request.executor else None
        return found[0] if found else self.pool.cannot_observe()

    @cached_property
    def _tried_here(self) -> tuple[str | None] | None:
        """Far quicker than starting a supervisor, but it forks, which needs a single thread."""
        from stillgreen.actions.observer import probe

        try:
            return (probe.obstacle(),) if len(os.listdir("/proc/self/task")) == 1 else None
        except OSError:
            return None

    def _wants_observing(self, action: Action) -> bool:
        return self.request.observe and action.observe

    def _setup(self) -> "Setup":
        from stillgreen.actions.supervisor.messages import Setup

        workspace = self.workspace
        return Setup(
            root=workspace.root,
            home=workspace.places.home,
            search_path=workspace.tree.search_path,
            cache_folder=workspace.store.folder,
            folder=self.folder,
            run_id=self.run_id,
            commit=self.commit,
            secrets=self.environment.secrets(),
            stream=self.request.stream,
            fast_path=self.environment.environ.get("STILLGREEN_FAST_PATH")
            not in ("0", "false", "no"),
            stamps=dict(workspace.tree.stamps.known),
        )
