"""Answer a round from records alone, so that a repeated experiment needs no copy.

The checkout is only looked at. The mutant, and what builds made of it, are laid over its answers.
"""

import io
import os
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

from stillgreen.actions import outputs
from stillgreen.actions.lookup import Lookup, Match
from stillgreen.actions.model import Action
from stillgreen.actions.results import Result
from stillgreen.actions.session import Session
from stillgreen.actions.settle import Settler
from stillgreen.cas import facts as f
from stillgreen.cas.atomic import DamagedError
from stillgreen.cas.digest import CHUNK, digest_of_stream
from stillgreen.cas.tree import Tree


def recalled(
    session: Session, actions: Sequence[Action], edit: tuple[str, bytes] | None
) -> dict[str, Result] | None:
    """None if any action would have to run."""
    workspace = session.workspace
    tree = workspace.tree = _Overlaid(
        workspace.places, workspace.tree.stamps, workspace.tree.search_path
    )
    tree.laid = {}
    session.lookup, session.only_looks = Lookup(session.catalog, tree), True
    if edit:
        path, stream = os.path.join(workspace.root, edit[0]), io.BytesIO(edit[1])
        digest = digest_of_stream(stream, tree.places.portable_head(path, stream.read(CHUNK)))
        tree.laid[path] = f"{tree.content(path).partition(':')[0]}:{digest}"
    by_address = {action.address: action for action in actions}
    after = {
        address: by_address.keys() & {*action.needs, *session.history.of(address).after}
        for address, action in by_address.items()
    }
    builds = {action.address for action in actions if action.builds}
    settler, results = _Looker(session, dict.fromkeys(by_address), set()), {}
    try:
        waits = {a: needs if a in builds else needs | builds for a, needs in after.items()}
        order = list(TopologicalSorter(waits).static_order())
    except CycleError:
        return None
    for address in order:
        result = settler.look(by_address[address])
        is_needed = any(address in needs for needs in after.values())
        if not isinstance(result, Result) or (is_needed and result.status != "passed"):
            return None
        results[address] = result
    return results


class _Overlaid(Tree):
    laid: dict[str, str]

    def content(self, path: str) -> str:
        return self.laid.get(path) or super().content(path)


class _Looker(Settler):
    def _restore(self, action: Action, match: Match) -> str | None:
        """Only files' contents can be laid over, so the same files must be there."""
        if not action.builds:
            return None
        store, tree = self.workspace.store, self.workspace.tree
        assert isinstance(tree, _Overlaid)
        try:
            wanted = outputs.load(match.record.outputs, store)
            there = outputs.load(self.session.history.of(action.address).outputs, store)
        except DamagedError as error:
            return str(error)
        if {one.name for one in wanted} != {one.name for one in there}:
            return "It makes other files."
        for one in wanted:
            path = tree.places.path(one.name)
            if (now := tree.content(path)) != one.content:
                if not (f.is_file(now) and f.is_file(one.content)):
                    return "Its outputs are not in place."
                tree.laid[path] = one.content
                self.session.lookup.forget([one.name])
        return None
