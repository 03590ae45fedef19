"""A recipe: the edits to try."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from stillgreen.graph.checktrail import strict_json as js
from stillgreen.graph.checktrail.hashing import sha256_of
from stillgreen.graph.input_file import read_json

FLAT, WORKSPACE = "node-flat-tests", "workspace-tests"
MOST_FLAT = 8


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


def _file(value: Any, field: str) -> Any:
    return js.path()(js.text()(value, field).removeprefix("./"), field)


_MUTATION = {
    "id": js.text(most=128),
    "file": _file,
    "expected": js.verbatim(1, 65536),
    "replacement": js.verbatim(0, 65536),
}
_SHAPE = {
    "profile": js.one_of(WORKSPACE, FLAT),
    "mutations": js.distinct_in("id", js.list_of(js.record(_MUTATION), least=1, most=1000)),
}


def read_recipe(root: str, name: str, label: str) -> Recipe:
    """Raises InputError."""
    data = read_json(root, name, label, _SHAPE)
    mutations = tuple(Mutation(**one) for one in data["mutations"])
    if data["profile"] == FLAT and len(mutations) > MOST_FLAT:
        cause = f"`mutations` has {len(mutations)} entries, and may have at most {MOST_FLAT}"
        raise js.refusal(f"{label}: {js.shown(name)}", cause, f'Or set `profile` to "{WORKSPACE}".')
    listed = [one._asdict() for one in mutations]
    whole = {"schemaVersion": js.VERSION, "profile": data["profile"], "mutations": listed}
    return Recipe(data["profile"], mutations, sha256_of(whole))
