"""`[contracts]`: files of samples, and pairs of a schema and its payloads."""

import os
import re
from typing import Any, NamedTuple

from stillgreen.cas.codec import Json
from stillgreen.graph import config_forms as forms
from stillgreen.graph.config import Config, Rules

TABLE = "contracts"
Need = tuple[tuple[str, ...], str]  # a pattern, after the keys that lead to it


class ContractSettings(NamedTuple):
    """One check. Paths and patterns start at the root."""

    files: tuple[str, ...]  # payloads, or without a schema `contract-samples` files
    schema: str | None
    needs: tuple[Need, ...]


def _inside(path: str) -> str:
    if os.path.isabs(path) or ".." in re.split("[/{},]", path) or os.path.normpath(path) == ".":
        raise ValueError("must name files from the root, without `..`")
    return os.path.normpath(path)


def _files(value: Any) -> tuple[str, ...]:
    if not forms.as_patterns(value):
        raise ValueError("must list at least one file or glob")
    return tuple(map(_inside, value))


TOP: Rules = {"samples": _files, "needs": forms.as_patterns}
PAIR: Rules = {
    "schema": lambda value: _inside(forms.as_text(value)),
    "payloads": _files,
    "needs": forms.as_patterns,
}


def read(config: Config, table: Json) -> dict[str, ContractSettings]:
    """By check ID."""
    pairs = {key: one for key, one in table.items() if key not in TOP and isinstance(one, dict)}
    rest = {key: value for key, value in table.items() if key not in pairs}
    if stray := next((key for key in rest if key in PAIR and key not in TOP), None):
        step = "Put it in a table with a name, such as [contracts.orders]."
        raise config.error((TABLE, stray), f"`{stray}` belongs to one contract", step)
    top = config.checked((TABLE,), rest, TOP)
    shared = _needs((TABLE,), top)
    found = {}
    if "samples" in top:
        found[f"{TABLE}.samples"] = ContractSettings(top["samples"], None, shared)
    for name, pair in pairs.items():
        keys = (TABLE, name)
        if not re.fullmatch(r"\w[\w.:-]*", name):
            step = "Use letters, digits and `_.:-`."
            raise config.error(keys, f"`{name}` cannot be a contract's name", step)
        own = config.checked(keys, pair, PAIR)
        for key in ("schema", "payloads"):
            if key not in own:
                raise config.error(keys, f"the contract `{name}` has no `{key}`", "Add that.")
        needs = shared + _needs(keys, own)
        found[f"{TABLE}.{name}"] = ContractSettings(own["payloads"], own["schema"], needs)
    if not found:
        step = "Add `samples`, or a table [contracts.NAME] with `schema` and `payloads`."
        raise config.error((TABLE,), "`contracts` names nothing to check", step)
    return found


def _needs(keys: tuple[str, ...], values: Json) -> tuple[Need, ...]:
    return tuple(((*keys, "needs"), pattern) for pattern in values.get("needs", ()))
