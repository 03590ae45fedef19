"""An adapter's manifest and files, each held to its digest. Nothing here runs them."""

import codecs
import hashlib
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from stillgreen.cas.codec import Json
from stillgreen.cas.places import in_workspace
from stillgreen.graph.checktrail import strict_json as js
from stillgreen.graph.external.pins import Pin, pin_of
from stillgreen.graph.files import Files

MOST_MANIFEST_BYTES, MOST_FILE_BYTES, MOST_BYTES = 256 << 10, 32 << 20, 128 << 20
_WORD, _SPELLED = "[a-z][a-z0-9._-]*", "a-z, then any of a-z, 0-9, `.`, `_` and `-`"
_NAME = js.text(r"(?!\.\.?\Z)[^/]+", "a file's name or its end, with no folder", most=255)
_CHECK: js.Shape = {
    "id": js.text(_WORD, _SPELLED, most=128),
    "kind": js.one_of("analysis", "syntax", "format", "test"),
    "description": js.prose(),
    "failOn": js.one_of("error", "warning"),
    "scope": js.record({"extensions": js.list_of(_NAME), "names": js.list_of(_NAME)}),
}
SHAPE: js.Shape = {
    "id": js.text(rf"external\.{_WORD}", f"`external.` and a name: {_SPELLED}", most=128),
    "version": js.text(most=256),
    "description": js.prose(),
    "runtime": js.one_of("node", "python3", "php", "native"),
    "entry": js.path(),
    "files": js.list_of(js.record({"path": js.path(), "sha256": js.sha256}), least=1, most=512),
    "markers": js.list_of(_NAME, least=1, most=32, unique=True),
    "checks": js.list_of(js.record(_CHECK), least=1, most=32),
}


class Check(NamedTuple):
    id: str  # in full, with the adapter's
    kind: str
    description: str
    fail_on: str
    extensions: tuple[str, ...]
    names: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Bundle:
    pin: Pin
    folder: str  # absolute, and free of links
    id: str
    version: str
    runtime: str
    entry: str
    digests: dict[str, str]  # by path in the folder
    markers: tuple[str, ...]
    checks: tuple[Check, ...]
    in_root: tuple[str, ...]  # the manifest and the files, if they are in the workspace

    @property
    def identity(self) -> Json:
        return {"id": self.id, "version": self.version, "sha256": self.pin.sha256}


def load_bundles(files: Files, pins: Iterable[str]) -> tuple[Bundle, ...]:
    """In the order of their IDs, so that the place of their files decides nothing."""
    bundles = sorted((read_manifest(files, pin_of(pin)) for pin in pins), key=lambda one: one.id)
    taken: dict[tuple[bool, str], Bundle] = {}
    for bundle in bundles:
        for key in ((True, bundle.id), *((False, check.id) for check in bundle.checks)):
            if (first := taken.setdefault(key, bundle)) is not bundle:
                cause = f"`{key[1]}` is already defined by {js.shown(first.pin.path)}"
                raise js.refusal(js.shown(bundle.pin.path), cause, "Pass only one of them.")
        for _ in verified_files(files, bundle):
            pass
    return tuple(bundles)


def read_manifest(files: Files, pin: Pin) -> Bundle:
    name, data = js.shown(pin.path), files.read(pin.path)
    if data is None:
        step = "Give the manifest's path: absolute, or starting at the root."
        raise js.refusal(name, "--adapter names it, but there is no such file", step)
    _hold_to(data, pin.sha256, name, "--adapter")
    found = js.loads(_text_of(data, name), name, SHAPE)
    real = files.real(pin.path)
    folder, own_name = os.path.split(real)
    _refuse_contradictions(found, name, own_name)
    digests = {file["path"]: file["sha256"] for file in found["files"]}
    names = map(files.places.name, (real, *(os.path.join(folder, path) for path in digests)))
    return Bundle(
        pin=pin,
        folder=folder,
        id=found["id"],
        version=found["version"],
        runtime=found["runtime"],
        entry=found["entry"],
        digests=digests,
        markers=tuple(found["markers"]),
        checks=tuple(_check_of(found["id"], check) for check in found["checks"]),
        in_root=tuple(filter(in_workspace, names)),
    )


def verified_files(files: Files, bundle: Bundle) -> Iterator[tuple[str, bytes]]:
    """Each listed path, with the very bytes that were hashed."""
    manifest, size = js.shown(bundle.pin.path), 0
    for path, digest in bundle.digests.items():
        full = os.path.join(bundle.folder, path)
        name = js.shown(files.places.name(full))
        if files.real(full) != full:
            step = "Put the file itself beside the manifest."
            raise js.refusal(name, f"{manifest} lists it, but it is or lies behind a link", step)
        data = files.read(full, MOST_FILE_BYTES)
        if data is None:
            raise js.refusal(name, f"{manifest} lists it, but there is no such file", "Restore it.")
        if (size := size + len(data)) > MOST_BYTES:
            cause = f"its files have more than {MOST_BYTES >> 20} MiB in all"
            raise js.refusal(manifest, cause, "Make the adapter smaller.")
        _hold_to(data, digest, name, manifest)
        yield path, data


def _hold_to(data: bytes, pinned: str, name: str, named_by: str) -> None:
    if (digest := hashlib.sha256(data).hexdigest()) != pinned:
        cause = f"its SHA-256 digest is {digest}, but {named_by} pins {pinned}"
        raise js.refusal(name, cause, "Restore the file, or review it and pin the new digest.")


def _text_of(data: bytes, name: str) -> str:
    if len(data) > MOST_MANIFEST_BYTES:
        raise js.refusal(name, "larger than a manifest's limit of 256 KiB", "Make it smaller.")
    try:
        return data.removeprefix(codecs.BOM_UTF8).decode()
    except UnicodeDecodeError:
        raise js.refusal(name, "not valid UTF-8", "Save it as UTF-8.") from None


def _refuse_contradictions(found: Json, name: str, own_name: str) -> None:
    for field, key in (("files", "path"), ("checks", "id")):
        values = [one[key] for one in found[field]]
        if twice := next((value for value in values if values.count(value) > 1), None):
            raise js.refusal(name, f"`{field}` has `{js.shown(twice)}` twice", "Remove one.")
    paths = [file["path"] for file in found["files"]]
    if own_name in paths:
        raise js.refusal(name, "`files` lists the manifest itself", "Remove that entry.")
    if found["entry"] not in paths:
        cause = f"`entry` is `{js.shown(found['entry'])}`, which is not among `files`"
        raise js.refusal(name, cause, "List it there, with its digest.")
    for index, check in enumerate(found["checks"]):
        if not any(check["scope"].values()):
            cause = f"`checks[{index}].scope` can match no file"
            raise js.refusal(name, cause, "Give it an extension or a name.")


def _check_of(adapter: str, check: Json) -> Check:
    return Check(
        id=f"{adapter}.{check['id']}",
        kind=check["kind"],
        description=check["description"],
        fail_on=check["failOn"],
        extensions=tuple(check["scope"]["extensions"]),
        names=tuple(check["scope"]["names"]),
    )
