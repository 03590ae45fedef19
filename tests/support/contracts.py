"""Files in the `contract-samples` format."""

import json

ENDLESS = {"type": "string", "pattern": "^(a+)+$"}
TRAP = "a" * 200 + "!"


def contract(id, schema, *payloads, complete=True):
    side = {"name": "side", "sourceFingerprint": "0" * 64}
    samples = [{"name": f"sample-{n}", "payload": one} for n, one in enumerate(payloads)]
    sides = {"producer": side, "consumer": side}
    return {"id": id, **sides, "complete": complete, "schema": schema, "samples": samples}


def bundle(*contracts, **fields):
    head = {"schemaVersion": 1, "format": "contract-samples", "capturedAt": "2026-01-31T12:00:00Z"}
    return json.dumps(head | {"contracts": list(contracts)} | fields, indent=1)
