"""`--adapter PATH#sha256=DIGEST`: the operator's word on which bytes may run."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from stillgreen.cas.errors import InputError
from stillgreen.cas.places import is_under
from stillgreen.graph.checktrail.strict_json import shown

MOST_ADAPTERS = 8


class Pin(NamedTuple):
    path: str  # of the manifest; relative to the root, or absolute if it is outside
    sha256: str

    def __str__(self) -> str:
        return f"{self.path}#sha256={self.sha256}"


def pin_of(text: str) -> Pin:
    if found := re.fullmatch(r"([^\0]+)#sha256=([0-9a-f]{64})", text):
        return Pin(found[1], found[2])
    raise InputError(
        f"--adapter: `{shown(text)}` is not PATH#sha256=DIGEST. Give the manifest's path and the "
        "64 lowercase digits that `sha256sum` prints for it."
    )


def normalized(root: str, texts: Iterable[str]) -> tuple[str, ...]:
    """One spelling and order, which also hold in a copy of the checkout."""
    pins = [pin_of(text) for text in texts]
    if len(pins) > MOST_ADAPTERS:
        raise InputError(f"--adapter is given {len(pins)} times. Give at most {MOST_ADAPTERS}.")
    return tuple(sorted(str(pin._replace(path=_from_root(root, pin.path))) for pin in pins))


def _from_root(root: str, path: str) -> str:
    if not os.path.lexists(os.path.join(root, path)) and os.path.isfile(path):
        path = os.path.abspath(path)  # as Checktrail takes it; the digest says which bytes run
    # Links within the root stay as they are spelled, so that planning notices when one moves.
    if not os.path.isabs(path) and ".." not in path.split("/"):
        return os.path.normpath(path)
    full = os.path.join(root, path)
    if ".." not in full.split("/") and is_under(full, root):
        return os.path.relpath(full, root)
    return full
