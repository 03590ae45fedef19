"""checktrail.json, with its packs and an overlay: which checks run, and what they ask for."""

import hashlib
import os
from dataclasses import dataclass, field

from stillgreen.cas.codec import Json
from stillgreen.graph import parse
from stillgreen.graph.checktrail import packs
from stillgreen.graph.checktrail import strict_json as js
from stillgreen.graph.files import Files
from stillgreen.graph.root import CHECKTRAIL

_PLACE = js.path(or_root=True)
_PIN = js.record({"path": js.text("(?s)[^/].*", "a relative path"), "sha256": js.sha256})
_PROJECT: js.Shape = {
    "path": _PLACE,
    "checks": js.list_of(packs.CHECK_ID, most=256, unique=True),
    "environment?": packs.VARIABLES,
    "packs?": js.list_of(_PIN, most=32, unique=True),
}
_EDGE = js.record({"consumer": _PLACE, "producer": _PLACE})
SHAPE: js.Shape = {
    "projects": js.list_of(js.record(_PROJECT), least=1),
    "workspace?": js.record({"complete": js.flag, "dependencies": js.list_of(_EDGE, unique=True)}),
}


@dataclass(slots=True)
class Listed:
    """One project. Each check and variable is given with the first file that asks for it."""

    file: str
    checks: dict[str, str] = field(default_factory=dict)
    environment: dict[str, str] = field(default_factory=dict)
    producers: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Policy:
    projects: dict[str, Listed] = field(default_factory=dict)
    workspace: Json | None = None
    digests: dict[str, str] = field(default_factory=dict)  # of each file that it is made of


def load_policy(files: Files, overlay: str | None = None) -> Policy | None:
    base = js.read(files, CHECKTRAIL, SHAPE)
    if base is None:
        if overlay is not None:
            cause = f"an overlay adds to a {CHECKTRAIL}, and the root has none"
            raise js.refusal(js.shown(overlay), cause, f"Write a {CHECKTRAIL} first.")
        return None
    reader, read = _Reader(files), [(CHECKTRAIL, base)]
    reader.add(CHECKTRAIL, base)
    if overlay is not None:
        packs.read_inside(files, overlay, "--policy-overlay")
        name = js.shown(overlay)
        extra = js.loads(parse.read_text(files, overlay) or "", name, SHAPE)
        reader.add(name, extra, overlay)
        read.append((name, extra))
    for file, data in read:  # last, since an edge may name a project that only the overlay lists
        if "workspace" in data:
            reader.add_workspace(file, data["workspace"])
    return reader.policy


class _Reader:
    def __init__(self, files: Files) -> None:
        self.files = files
        self.policy = Policy()
        self._packs: dict[str, tuple[str, str]] = {}  # by ID: its digest and its path

    def add(self, file: str, data: Json, path: str = CHECKTRAIL) -> None:
        self.policy.digests[path] = hashlib.sha256(self.files.read(path) or b"").hexdigest()
        seen = set()
        for index, entry in enumerate(data["projects"]):
            if entry["path"] in seen:
                cause = f"`projects[{index}]` repeats the path `{js.shown(entry['path'])}`"
                raise js.refusal(file, cause, "Join the two entries.")
            seen.add(entry["path"])
            self._add_project(file, f"projects[{index}]", entry)

    def _add_project(self, file: str, at: str, entry: Json) -> None:
        is_known = entry["path"] in self.policy.projects
        listed = self.policy.projects.setdefault(entry["path"], Listed(file))
        sources = [(file, entry["checks"], entry.get("environment", ()))]
        own: set[str] = set()
        for reference in entry.get("packs", ()):
            pack = self._pack(file, reference["path"], reference["sha256"])
            if pack.id in own:
                cause = f"`{at}.packs` holds the pack `{js.shown(pack.id)}` twice"
                raise js.refusal(file, cause, "Remove one.")
            own.add(pack.id)
            sources.append((js.shown(reference["path"]), pack.checks, pack.environment))
        if not any(checks for _, checks, _ in sources):
            if is_known:
                cause = f"`{at}.checks` is empty, but an overlay only adds, and removes no check"
                raise js.refusal(file, cause, f"List a check, or change {CHECKTRAIL} itself.")
            raise js.refusal(file, f"`{at}.checks` is empty", "List a check, or add a pack.")
        for source, checks, names in sources:
            listed.checks |= {one: source for one in checks if one not in listed.checks}
            listed.environment |= {one: source for one in names if one not in listed.environment}
        for noun, asked, most in (
            ("checks", listed.checks, 256),
            ("variables", listed.environment, 64),
        ):
            if len(asked) > most:
                cause = f"`{at}` comes to {len(asked)} {noun} in all, and may have at most {most}"
                raise js.refusal(file, cause)

    def _pack(self, file: str, path: str, pinned: str) -> packs.Pack:
        pack = packs.read_pack(self.files, path, pinned, file)
        digest, first = self._packs.setdefault(pack.id, (pack.sha256, path))
        if digest != pack.sha256:
            cause = f"it and {js.shown(first)} differ, but both are the pack `{js.shown(pack.id)}`"
            raise js.refusal(js.shown(path), cause, "Use one of them everywhere.")
        shortest = os.path.normpath(path)
        is_same = self.files.real(shortest) == self.files.real(path)
        self.policy.digests[shortest if is_same else path] = pack.sha256
        return pack

    def add_workspace(self, file: str, workspace: Json) -> None:
        projects, edges = self.policy.projects, _edges(workspace)
        for index, (consumer, producer) in enumerate(edges):
            at = f"`workspace.dependencies[{index}]`"
            if unknown := next((p for p in (consumer, producer) if p not in projects), None):
                cause = f"{at} names `{js.shown(unknown)}`, which is not among the `projects`"
                raise js.refusal(file, cause, "List that project, or remove the edge.")
            if consumer == producer:
                raise js.refusal(file, f"{at} makes a project depend on itself", "Remove the edge.")
        if self.policy.workspace is not None:
            _refuse_contradiction(file, workspace, self.policy.workspace)
            return
        self.policy.workspace = workspace
        for consumer, producer in edges:
            projects[consumer].producers.append(producer)


def _edges(workspace: Json) -> list[tuple[str, str]]:
    return [(edge["consumer"], edge["producer"]) for edge in workspace["dependencies"]]


def _refuse_contradiction(file: str, workspace: Json, base: Json) -> None:
    step = (
        f"An overlay only adds checks and variables: leave `workspace` out, or match {CHECKTRAIL}."
    )
    if workspace["complete"] != base["complete"]:
        raise js.refusal(file, f"`workspace.complete` contradicts {CHECKTRAIL}", step)
    own, given = set(_edges(workspace)), set(_edges(base))
    for verb, edges in (("removes", given - own), ("adds", own - given)):
        if edges:
            consumer, producer = map(js.shown, min(edges))
            cause = f"`workspace` {verb} the dependency of `{consumer}` on `{producer}`"
            raise js.refusal(file, cause, step)
