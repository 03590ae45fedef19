"""Checktrail's `contract-samples` file."""

from typing import NamedTuple

from stillgreen.actions.contracts import values
from stillgreen.actions.contracts.model import PARTIAL, Contract, Sample
from stillgreen.graph.checktrail import strict_json as js
from stillgreen.graph.checktrail.hashing import sha256_of

MOST_CONTRACTS = 100
MOST_SAMPLES = 1000


class Bundle(NamedTuple):
    contracts: tuple[Contract, ...]
    fingerprint: str


_NAME = js.text(most=1024)
_SIDE = js.record({"name": _NAME, "sourceFingerprint": js.claim})
_SAMPLE = js.record({"name": _NAME, "payload": lambda value, _: value})
_CONTRACT = js.record(
    {
        "id": _NAME,
        "producer": _SIDE,
        "consumer": _SIDE,
        "complete": js.flag,
        "schema": js.any_object,
        "samples": js.distinct_in("name", js.list_of(_SAMPLE, most=MOST_SAMPLES)),
    }
)
_FILE = {
    "format": js.one_of("contract-samples"),
    "capturedAt": js.timestamp,
    "contracts": js.distinct_in("id", js.list_of(_CONTRACT, least=1, most=MOST_CONTRACTS)),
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
    return Bundle(contracts, sha256_of(document))
