"""Stands in for a reviewer: reads a context on stdin, and prints set outcomes for it."""

import json
import sys

context = json.load(sys.stdin)


def claim(words, line, quote):
    where = {"file": "pricing/pricing/__init__.py", "startLine": line, "endLine": line}
    return {"claim": words, "citations": [where | {"quote": quote}]}


review = {
    "schemaVersion": 1,
    "contract": "code-quality-v1",
    "sourceFingerprint": context["sourceFingerprint"],
    "reviewer": {"kind": "model", "provider": "example", "model": "stand-in", "version": "1"},
    "spec": {
        "outcome": "passed",
        "evidence": [claim("Members save a tenth, as asked.", 8, "        return total // 10")],
    },
    "standards": {
        "outcome": "failed",
        "findings": [claim("A price must be a named constant.", 15, "    return 450")],
    },
}
print(json.dumps(review, indent=2))
