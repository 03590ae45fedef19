"""Which checks were seen to read a context's files. That varies by cache, so no digest has it."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from stillgreen.actions.session import Session
from stillgreen.cas.errors import InputError
from stillgreen.evidence.readers import readership_of


class Seen(NamedTuple):
    readers: tuple[str, ...]  # addresses
    unknown: int  # checks with no record, which may read it too


def readers_of(session: Session, names: Iterable[str]) -> dict[str, Seen]:
    """Empty if there is no plan: a broken configuration can still be reviewed."""
    session.only_looks = True
    found = {}
    for name in names:
        try:
            one = readership_of(session, os.path.join(session.workspace.root, name))
        except InputError:
            return {}
        read = [r.address for r in one.readers if r.basis == "observed" and r.uses[0].use == "read"]
        unseen = sum(reader.basis != "observed" for reader in one.readers)
        found[name] = Seen(tuple(read), len(one.unknown) + unseen)
    return found
