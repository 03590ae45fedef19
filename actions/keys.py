"""The action key holds what is known before a check runs. No source digest is in it."""

import os
from collections.abc import Iterator
from dataclasses import dataclass

from stillgreen.actions.environment import Variables
from stillgreen.actions.model import Action, Basis
from stillgreen.cas.digest import ActionKey, digest_of_texts
from stillgreen.cas.places import Places

# Raise this when the same run would yield other facts, so that older records stop counting.
FACTS_VERSION = "1"

# The parts that a commit decides. Any other can differ while Git shows no change.
COMMAND, PLANNED = "its command or settings", "its list of planned files"
BASELINE = "its part of the baseline"
TOOL, PLATFORM, BASIS = "its tool", "the platform", "the basis"
EXTERNAL = "its external adapter"
LATE = "what it takes from other results"
EXPIRED = "the set of its expired exceptions"
VARIABLE = "the variable "

_SYSTEM = os.uname()
_PLATFORM = f"{_SYSTEM.sysname} {_SYSTEM.machine} {FACTS_VERSION}"


@dataclass(frozen=True, slots=True)
class Key:
    digest: ActionKey
    basis: Basis
    parts: dict[str, str]  # holds the values of variables, so it is never stored

    def fingerprints(self, salt: str) -> dict[str, str]:
        """Each part, hashed with a record's own key, so that it can be compared and not read."""
        return {name: digest_of_texts(salt, name, part)[:16] for name, part in self.parts.items()}

    def differences(self, key: str, fingerprints: dict[str, str]) -> Iterator[str]:
        """The parts in which an earlier record's key differs."""
        mine = self.fingerprints(key)
        return (name for name in mine | fingerprints if mine.get(name) != fingerprints.get(name))


def key_of(action: Action, variables: Variables, basis: Basis, places: Places) -> Key:
    parts = action.identity | {PLATFORM: _PLATFORM, BASIS: basis}
    for name, value in variables.keyed.items():
        parts[VARIABLE + name] = places.portable(value)
    if action.baseline and action.baseline["expiries"]:
        from stillgreen.actions.baseline.expiry import last_passed

        if (moment := last_passed(action)) is not None:
            parts[EXPIRED] = repr(moment)
    texts = [text for part in sorted(parts.items()) for text in part]
    return Key(ActionKey(digest_of_texts(action.address, *texts)), basis, parts)
