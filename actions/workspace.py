"""One checkout, as one command sees it: its files, its cache and its plan."""

import os
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from stillgreen.actions.model import Plan
from stillgreen.actions.stored_plan import CHECKOUTS, PLANS, planned
from stillgreen.cas import facts as f
from stillgreen.cas.codec import Json
from stillgreen.cas.digest import digest_of_texts
from stillgreen.cas.places import Places
from stillgreen.cas.sealing import default_folder
from stillgreen.cas.sighted_tree import SightedTree
from stillgreen.cas.stamps import Stamps
from stillgreen.cas.store import Store
from stillgreen.cas.tree import Tree
from stillgreen.graph.files import Files

if TYPE_CHECKING:
    from stillgreen.graph.sources import Sources

__all__ = ["CHECKOUTS", "EPOCHS", "PLANS", "STAMPS", "Workspace"]

STAMPS, EPOCHS = "stamps", "epochs"
# All that planning may know of the environment.
PLANNING_VARIABLES = (
    *("HOME", "PATH", "VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT"),
    *("POETRY_CACHE_DIR", "POETRY_VIRTUALENVS_PATH", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"),
    *("GOCACHE", "GOENV", "GOFLAGS", "GOWORK", "STATICCHECK_CACHE", "GOLANGCI_LINT_CACHE"),
    "GRADLE_USER_HOME",
)


class Workspace:
    """Its tree remembers what it saw, so make a new one for each command."""

    def __init__(
        self,
        root: str,
        cache_folder: str | None,
        environ: Mapping[str, str],
        overlay: str | None = None,
        pins: tuple[str, ...] = (),
    ) -> None:
        self.root = root
        self.overlay = overlay  # --policy-overlay, relative to the root
        self.pins = pins  # each --adapter; see graph.external.pins
        # Tables of stillgreen.toml that a command switches on. Set it before asking for the plan.
        self.assumed: tuple[str, ...] = ()
        self.environ = dict(environ)
        self.places = Places(root, environ.get("HOME"))
        self.store = Store(cache_folder or default_folder(environ))
        self.id = digest_of_texts(root, self.places.home)
        self.warnings: dict[str, None] = {}
        self.plan_facts: f.Facts = {}  # what planning relied on, even if it failed
        self.grounds: Json | None = None  # the fields of the plan's Grounds
        self.try_writing(self.store.create)
        stamps = Stamps(self.store.load_or_none(STAMPS, self.id))
        self.tree: Tree = SightedTree(self.places, stamps, environ.get("PATH", os.defpath))

    @property
    def planning_environ(self) -> dict[str, str]:
        return {name: self.environ[name] for name in PLANNING_VARIABLES if name in self.environ}

    @cached_property
    def plan(self) -> Plan:
        plan, self.grounds = planned(self)
        return plan

    @cached_property
    def sources(self) -> "Sources":
        return self.new_sources(Files(self.tree))

    def new_sources(self, files: Files) -> "Sources":
        from stillgreen.graph.git import Git
        from stillgreen.graph.sources import Sources

        return Sources(files, Git(self.root))

    def warn(self, warning: str) -> None:
        self.warnings[warning] = None

    def try_writing(self, write: Callable[[], object]) -> None:
        """A failed write to the cache costs a warning, and never changes a verdict."""
        try:
            write()
        except OSError as error:
            self.warn(self.store.warning(error))

    def save_stamps(self) -> None:
        stamps = self.tree.stamps
        if stamps.take_fresh():
            self.try_writing(lambda: self.store.save(STAMPS, self.id, stamps.to_save()))
