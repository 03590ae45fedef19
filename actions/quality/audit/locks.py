"""What npm's and pnpm's lock files hold, with the line of each package."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from stillgreen.actions.quality.audit.judging import Audit, is_excluded
from stillgreen.cas.codec import Json
from stillgreen.cas.places import join, parent_of
from stillgreen.graph import parse
from stillgreen.graph.files import Files

SECTIONS = ("dependencies", "devDependencies", "optionalDependencies")
_JSON_KEY = re.compile(r'\s*"([^"]+)": \{')
_YAML_KEY = re.compile(r"""  ['"]?([^\s'"][^'"]*?)['"]?:\s*(?:\{\}\s*)?""")
_PNPM_NAME = re.compile(r"/?((?:@[^/]+/)?[^/@]+)[@/]([^(_]+).*")


class Locked(NamedTuple):
    name: str
    version: str
    line: int | None

    def __str__(self) -> str:
        return f"{self.name}@{self.version}"


@dataclass(slots=True)
class Lock:
    path: str
    packages: dict[str, Locked] = field(default_factory=dict)  # by the lock file's own key
    own: set[str] = field(default_factory=set)  # what lies in the workspace
    missing: set[str] = field(default_factory=set)  # a manifest asks for it, and it is not locked

    def audit(self, data: Json) -> Audit:
        """As if the service had been asked about every package."""
        found = Audit(excluded=set(self.own))
        for one in self.packages.values():
            is_left_out = is_excluded(one.name, data["exclude"])
            (found.excluded if is_left_out else found.audited).add(str(one))
        why = f"is in a manifest, but not in {self.path}. Run `{data['tool']} install`."
        missing = (name for name in self.missing if not is_excluded(name, data["exclude"]))
        found.skipped = dict.fromkeys(missing, why)
        return found


def of_npm(files: Files, path: str, importers: list[str]) -> Lock:
    data, lock = parse.read_json(files, path) or {}, Lock(path)
    entries = parse.required_table(files, path, data, "packages") or dict(_flattened(data, ""))
    lines, installed = _lines(files, path, _JSON_KEY), set()
    for key in filter(None, entries):
        entry = parse.required_table(files, path, {"packages": entries}, "packages", key)
        _, is_installed, folder = key.rpartition("node_modules/")
        installed.add(folder)
        if entry.get("link"):
            lock.own.add(folder)
        elif is_installed:
            name, version = str(entry.get("name", folder)), str(entry.get("version", "?"))
            lock.packages[key] = Locked(name, version, lines.get(key) or lines.get(folder))
    for folder in importers:
        lock.missing |= _declared(files, join(parent_of(path), folder)) - installed
    return lock


def _flattened(entry: Json, start: str) -> Iterator[tuple[str, Json]]:
    """The tree of lockfileVersion 1, in the form of later ones."""
    for name in parse.table(entry, "dependencies"):
        one, key = parse.table(entry, "dependencies", name), f"{start}node_modules/{name}"
        real, version = name, str(one.get("version", "?"))
        if version.startswith("npm:"):
            real, _, version = version.removeprefix("npm:").rpartition("@")
        is_link = version.startswith("file:") and "integrity" not in one
        yield key, {"name": real, "version": version, "link": is_link}
        yield from _flattened(one, f"{key}/")


def of_pnpm(files: Files, path: str, importers: list[str]) -> Lock:
    text = parse.read_text(files, path) or ""
    data, lock = _last_document(files, path, text), Lock(path)
    lines = _lines(files, path, _YAML_KEY)
    for key in parse.table(data, "packages"):
        entry, named = parse.table(data, "packages", key), _PNPM_NAME.fullmatch(str(key))
        name = str(entry.get("name") or (named[1] if named else key))
        if parse.table(entry, "resolution").get("type") == "directory":
            lock.own.add(name)
        else:
            version = str(entry.get("version") or (named[2] if named else "?"))
            lock.packages[key] = Locked(name, version, lines.get(key))
    for folder in importers:
        importer = parse.table(data, "importers", folder) if "importers" in data else data
        locked = {n: one for s in SECTIONS for n, one in parse.table(importer, s).items()}
        versions = {n: parse.table(one).get("version", one) for n, one in locked.items()}
        lock.own.update(name for name, one in versions.items() if str(one).startswith("link:"))
        lock.missing |= _declared(files, join(parent_of(path), folder)) - set(locked)
    return lock


def _last_document(files: Files, path: str, text: str) -> Json:
    """A first one, if there are two, locks pnpm itself."""
    if "\n---" not in text:
        return parse.read_yaml(files, path) or {}
    import yaml

    try:
        documents = list(yaml.load_all(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
    except yaml.YAMLError:
        return parse.read_yaml(files, path) or {}  # which says where the fault is
    return parse.table(documents[-1]) if documents else {}


def _declared(files: Files, folder: str) -> set[str]:
    """Without the optional ones, which are left out where they cannot be had."""
    manifest = parse.read_json(files, join(folder, "package.json"))
    names = {name for section in SECTIONS for name in parse.table(manifest, section)}
    return names - set(parse.table(manifest, "optionalDependencies"))


def _lines(files: Files, path: str, key: re.Pattern[str]) -> dict[str, int]:
    found: dict[str, int] = {}
    for number, line in enumerate((parse.read_text(files, path) or "").split("\n"), 1):
        if matched := key.fullmatch(line.rstrip("\r")):
            found.setdefault(matched[1], number)
    return found
