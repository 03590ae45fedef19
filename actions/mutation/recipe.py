"""A recipe: the edits to try."""

import json
import re
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, NamedTuple

from stillgreen.graph.checktrail import strict_json as js
from stillgreen.graph.input_file import read_text

FLAT, WORKSPACE = "node-flat-tests", "workspace-tests"
_FLAT_ID = "[a-z0-9][a-z0-9.-]*"


class Mutation(NamedTuple):
    id: str
    file: str
    expected: str
    replacement: str


@dataclass(frozen=True, slots=True)
class Recipe:
    profile: str
    mutations: tuple[Mutation, ...]
    digest: str

    @property
    def is_flat(self) -> bool:
        """Checktrail's profile, which keeps Checktrail's limits and rules."""
        return self.profile == FLAT


def read_recipe(root: str, name: str, label: str) -> Recipe:
    """Raises InputError."""
    text, subject = read_text(root, name, label), f"{label}: {js.shown(name)}"
    data = js.loads(
        text, subject, _shape(r"\w[\w.-]*", "letters, digits, `.` and `-`", 1000, 65536)
    )
    if data["profile"] == FLAT:
        try:
            rules = _shape(_FLAT_ID, "small letters, digits, `.` and `-`", 8, 4096)
            rules["mutations"](data["mutations"], "mutations")
        except js.FieldError as error:
            raise js.refusal(subject, error.cause, f'Or set `profile` to "{WORKSPACE}".') from None
    mutations = tuple(Mutation(**one) for one in data["mutations"])
    seen: set[str] = set()
    for index, one in enumerate(mutations):
        if one.id in seen:
            cause = f"`mutations[{index}].id` repeats `{one.id}`"
            raise js.refusal(subject, cause, "Give each its own.")
        seen.add(one.id)
    listed = [one._asdict() for one in mutations]
    whole = {"schemaVersion": js.VERSION, "profile": data["profile"], "mutations": listed}
    compact = json.dumps(whole, separators=(",", ":"), ensure_ascii=False)
    return Recipe(data["profile"], mutations, sha256(compact.encode()).hexdigest())


def _shape(id_pattern: str, id_like: str, most: int, longest: int) -> js.Shape:
    mutation = {
        "id": js.text(id_pattern, id_like, most=128),
        "file": js.path(),
        "expected": _source(1, longest),
        "replacement": _source(0, longest),
    }
    return {
        "profile": js.one_of(WORKSPACE, FLAT),
        "mutations": js.list_of(js.record(mutation), least=1, most=most),
    }


def _source(least: int, most: int) -> js.Rule:
    """Unlike other texts, it may be all blanks."""

    def check(value: Any, field: str) -> str:
        if not isinstance(value, str) or not least <= len(value) <= most:
            raise js.FieldError(f"`{field}` must be a text of {least} to {most} characters")
        if re.search("[\ud800-\udfff]", value):
            raise js.FieldError(f"`{field}` holds half of a surrogate pair", "Remove it.")
        return value

    return check
