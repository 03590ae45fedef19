"""Put the outputs of a hit in place, minding what other actions have made here."""

from functools import cache

from stillgreen.actions import outputs
from stillgreen.actions.model import Action
from stillgreen.actions.records import Record
from stillgreen.actions.session import Session
from stillgreen.cas.atomic import DamagedError
from stillgreen.cas.digest import Digest


class Restorer:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._made: dict[str, dict[Digest, str]] = {}  # by name, then by list of outputs
        self._indexed: set[Digest] = set()

    def restore(self, action: Action, record: Record) -> tuple[str | None, bool]:
        """Returns why that cannot be done, if so, and whether anything was written."""
        session, workspace = self._session, self._session.workspace
        store = workspace.store
        before = outputs.load_or_none(session.history.of(action.address).outputs, store)
        bench = outputs.Workbench(action.address, before, workspace.tree, store, session.journal)
        others = cache(lambda: self._lists_of_others(action))

        def made_by_others(name: str) -> set[str]:
            lists = others()
            return {made for digest, made in self._made.get(name, {}).items() if digest in lists}

        obstacle = None
        try:
            wanted = outputs.load(record.outputs, store)
            bench.is_built = lambda name, content: content in made_by_others(name)
            if action.builds:
                bench.make_way(
                    wanted,
                    is_tracked=lambda name: workspace.sources.is_tracked(name),  # noqa: PLW0108 - late
                    is_anothers=lambda name: bool(made_by_others(name)),
                )
            elif action.payloads:
                names = {one.name for one in wanted}
                bench.clear_payloads(
                    action.payloads, lambda one: one in names or workspace.sources.is_tracked(one)
                )
            bench.restore(wanted, action.builds)
        except DamagedError as error:
            obstacle = f"The cache is damaged: {error}."
        except outputs.BlockedError as error:
            obstacle = f"It cannot be reused: {error}."
        finally:
            workspace.warnings.update(dict.fromkeys(bench.notes))
            if bench.changed:
                session.lookup.forget(bench.changed)
        return obstacle, bool(bench.changed)

    def _lists_of_others(self, but: Action) -> set[Digest]:
        """What the other actions last made here, each entered in the index."""
        workspace, history = self._session.workspace, self._session.history
        others = (a.address for a in workspace.plan.actions if a.address != but.address)
        lists = {digest for one in others if (digest := history.of(one).outputs)}
        for digest in lists - self._indexed:
            for one in outputs.load_or_none(digest, workspace.store):
                self._made.setdefault(one.name, {})[digest] = one.content
        self._indexed |= lists
        return lists
