"""Packs: required checks and variables that projects share, pinned by the digest of their bytes."""

import codecs
import hashlib
from typing import NamedTuple

from stillgreen.graph.checktrail import strict_json as js
from stillgreen.graph.files import Files

MOST_BYTES = 64 << 10
CHECK_ID = js.text(most=256)
VARIABLES = js.list_of(
    js.text("[A-Z_][A-Z0-9_]*", "a variable's name: A-Z, 0-9 and _, no digit first", most=128),
    most=64,
    unique=True,
)
SHAPE: js.Shape = {
    "id": js.text(most=256),
    "version": js.text(most=256),
    "description": js.prose(most=MOST_BYTES),
    "requiredChecks": js.list_of(CHECK_ID, least=1, most=256, unique=True),
    "requiredEnvironment?": VARIABLES,
}


class Pack(NamedTuple):
    id: str
    version: str
    sha256: str
    size: int
    checks: tuple[str, ...]
    environment: tuple[str, ...]


def pack_of(data: bytes, name: str) -> Pack:
    """`name` stands for it in errors."""
    if len(data) > MOST_BYTES:
        raise js.refusal(name, "larger than a pack's limit of 64 KiB", "Split it into several.")
    try:
        content = data.decode()
    except UnicodeDecodeError:
        raise js.refusal(name, "not valid UTF-8", "Save it as UTF-8.") from None
    if data.startswith(codecs.BOM_UTF8):
        raise js.refusal(name, "it starts with a byte order mark", "Save it without one.")
    found = js.loads(content, name, SHAPE)
    return Pack(
        found["id"],
        found["version"],
        hashlib.sha256(data).hexdigest(),
        len(data),
        tuple(found["requiredChecks"]),
        tuple(found.get("requiredEnvironment", ())),
    )


def read_inside(files: Files, path: str, named_by: str) -> bytes:
    """A policy file, which must be within the root even once links are followed."""
    if files.leads_out(path):
        step = "Keep the file itself inside the root."
        raise js.refusal(js.shown(path), f"{named_by} names it, but it is outside the root", step)
    data = files.read(path)
    if data is None:
        step = "Give a file's path, starting at the root."
        raise js.refusal(js.shown(path), f"{named_by} names it, but there is no such file", step)
    return data


def read_pack(files: Files, path: str, pinned: str, named_by: str) -> Pack:
    data = read_inside(files, path, named_by)
    if (digest := hashlib.sha256(data).hexdigest()) != pinned:
        raise js.refusal(
            js.shown(path),
            f"its SHA-256 digest is {digest}, but {named_by} pins {pinned}",
            "Restore the pack, or review it and pin the new digest.",
        )
    return pack_of(data, js.shown(path))
