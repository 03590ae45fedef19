"""The package.json that a command takes its script from."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from stillgreen.actions.instructions.proposals.commands import Script
from stillgreen.actions.instructions.proposals.layout import Layout, joined, upwards
from stillgreen.graph.parse import table

# No installed program has such a name, so `pnpm NAME` can only mean a script.
_ONLY_SCRIPTS = re.compile(
    r".*:.*|dev|build|test|start|lint|format|typecheck|type-check|check|clean|preview|verify|e2e"
)
_PLACEHOLDER = re.compile(r"(?i)foo|bar|x+|script|command|name|task|(?:my|your|script)[-_].*")


def manifest_of(folder: str) -> str:
    return posixpath.normpath(f"{folder}/package.json")


def has_script(layout: Layout, folder: str, name: str) -> bool:
    return isinstance(table(layout.manifests.get(folder), "scripts").get(name), str)


def folders_for(layout: Layout, script: Script, places: Sequence[str]) -> Iterator[str]:
    """The packages that it may be run in, the likeliest first."""
    if script.packages:
        for selector in script.packages:
            yield from _selected(layout, selector, places)
    elif script.at_root:
        yield from (folder for folder in ["."] if folder in layout.manifests)
    else:
        for place in filter(None, (joined(place, script.folder) for place in places)):
            if place in layout.folders:
                yield from [one for one in upwards(place) if one in layout.manifests][:1]


def homes(layout: Layout, script: Script, places: Sequence[str], is_placed: bool) -> list[str]:
    """The packages to hold to it. `is_placed`: the text itself says where the command runs."""
    folders = list(folders_for(layout, script, places))
    holders = [folder for folder in folders if has_script(layout, folder, script.name)]
    if holders:
        return holders if script.packages else holders[:1]
    if _PLACEHOLDER.fullmatch(script.name):
        return []
    if not (is_placed or script.packages or script.at_root or script.folder != "."):
        others = [
            folder
            for folder in layout.manifests
            if has_script(layout, folder, script.name) and not layout.is_sample(f"{folder}/")
        ]
        if others:  # the reader is expected to know the folder
            return others if len(others) == 1 and not folders else []
    if script.may_be_a_program and not _ONLY_SCRIPTS.fullmatch(script.name):
        return []
    if script.name == "start" and folders and layout.has(joined(folders[0], "server.js") or ""):
        return []  # what `start` runs by default
    return folders[:1]


def _selected(layout: Layout, selector: str, places: Sequence[str]) -> list[str]:
    selector = selector.removesuffix("...").strip("{}")
    names = {folder: str(one.get("name")) for folder, one in layout.manifests.items()}
    for found in (
        [folder for folder, name in names.items() if name == selector],
        [folder for folder, name in names.items() if name.endswith(f"/{selector}")],
        [folder for folder in names if folder in {joined(at, selector) for at in (*places, ".")}],
    ):
        if len(found) == 1:
            return found
    return []
