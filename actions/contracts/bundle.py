"""Checktrail's `contract-samples` file."""

import hashlib
import json
from typing import Any, NamedTuple

from stillgreen.actions.contracts import values
from stillgreen.actions.contracts.formats import is_date_time
from stillgreen.actions.contracts.model import PARTIAL, Contract, Sample
from stillgreen.graph.checktrail import strict_json as js

MOST_CONTRACTS = 100
MOST_SAMPLES = 1000


class Bundle(NamedTuple):
    contracts: tuple[Contract, ...]
    fingerprint: str


def _time(value: Any, field: str) -> str:
    if not isinstance(value, str) or not is_date_time(value):
        raise js.FieldError(f"`{field}` must be a time such as 2026-01-31T12:00:00Z")
    return value


def _object(value: Any, field: str) -> Any:
    if not isinstance(value, dict):
        raise js.FieldError(f"`{field}` must be an object")
    return value


def _named_by(key: str, rule: js.Rule) -> js.Rule:
    def check(value: Any, field: str) -> Any:
        first: dict[str, int] = {}
        for index, item in enumerate(items := rule(value, field)):
            if (earlier := first.setdefault(item[key], index)) != index:
                cause = f"`{field}[{index}].{key}` repeats `{field}[{earlier}].{key}`"
                raise js.FieldError(cause, "Rename one.")
        return items

    return check


_NAME = js.text(most=1024)
_SIDE = js.record({"name": _NAME, "sourceFingerprint": js.sha256})
_SAMPLE = js.record({"name": _NAME, "payload": lambda value, _: value})
_CONTRACT = js.record(
    {
        "id": _NAME,
        "producer": _SIDE,
        "consumer": _SIDE,
        "complete": js.flag,
        "schema": _object,
        "samples": _named_by("name", js.list_of(_SAMPLE, most=MOST_SAMPLES)),
    }
)
_FILE = {
    "format": js.one_of("contract-samples"),
    "capturedAt": _time,
    "contracts": _named_by("id", js.list_of(_CONTRACT, least=1, most=MOST_CONTRACTS)),
}


def bundle_of(text: str, file: str) -> Bundle:
    """Raises InputError."""
    document = values.loads(text, file)
    contracts = tuple(
        Contract(
            one["id"],
            one["schema"],
            tuple(Sample(**sample) for sample in one["samples"]),
            "" if one["complete"] else PARTIAL,
        )
        for one in js.checked(document, file, _FILE)["contracts"]
    )
    compact = json.dumps(document, separators=(",", ":"), ensure_ascii=False, default=float)
    return Bundle(contracts, hashlib.sha256(compact.encode(errors="backslashreplace")).hexdigest())
