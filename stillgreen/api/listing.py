"""The ecosystems and checks that this release knows."""

from collections.abc import Sequence
from dataclasses import dataclass

from stillgreen.actions.checks.adapter import CheckKind, adapter_names, load_adapter
from stillgreen.actions.model import WORKSPACE
from stillgreen.api.opening import Place, pins_in
from stillgreen.cas.places import Places
from stillgreen.cas.tree import Tree
from stillgreen.graph.files import Files
from stillgreen.graph.manifests.registry import ECOSYSTEMS
from stillgreen.graph.root import checked_root


@dataclass(frozen=True, slots=True)
class AdapterInfo:
    """An ecosystem. One with no checks is discovered, and its projects are listed as unchecked."""

    id: str
    markers: tuple[str, ...]
    checks: tuple[str, ...]
    version: str | None = None  # an external adapter's, like the digest of its manifest
    sha256: str | None = None


def check_kinds(ecosystem: str) -> list[CheckKind]:
    return [kind for name in adapter_names(ecosystem) for kind in load_adapter(name).CHECKS]


def unverified(ecosystem: str) -> dict[str, str]:
    """The checks that have never been tried on the real tool, and why."""
    return {kind.id: kind.unverified for kind in check_kinds(ecosystem) if kind.unverified}


def described(root: Place, pins: Sequence[str]) -> list[tuple[AdapterInfo, list[CheckKind]]]:
    """The ecosystems, and then the external adapters, each with its checks in full."""
    found = [_entry(one.name, one.markers, check_kinds(one.name)) for one in ECOSYSTEMS]
    found.append(_entry(WORKSPACE, (), check_kinds(WORKSPACE)))
    if pins:
        from stillgreen.actions.checks.external.command import kind_of
        from stillgreen.graph.external.bundle import load_bundles

        top = checked_root(root)
        for one in load_bundles(Files(Tree(Places(top))), pins_in(top, pins)):
            kinds = list(map(kind_of, one.checks))
            found.append(_entry(one.id, one.markers, kinds, one.version, one.pin.sha256))
    return found


def _entry(
    name: str, markers: tuple[str, ...], kinds: list[CheckKind], *identity: str
) -> tuple[AdapterInfo, list[CheckKind]]:
    return AdapterInfo(name, markers, tuple(kind.id for kind in kinds), *identity), kinds


def adapters(root: Place = None, *, adapters: Sequence[str] = ()) -> tuple[AdapterInfo, ...]:
    """Each ecosystem, with the files that mark its projects and the IDs of its checks.

    `adapters` adds external ones, each as "PATH#sha256=DIGEST" with a path that starts at `root`.
    """
    return tuple(adapter for adapter, _ in described(root, adapters))
