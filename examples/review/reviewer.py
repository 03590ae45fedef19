"""Stands in for a reviewer: reads a context on stdin, and prints a set assessment of it."""

import json
import sys
from datetime import UTC, datetime

context = json.load(sys.stdin)
citation = {
    "file": "shop/instalments.py",
    "startLine": 3,
    "endLine": 3,
    "quote": "    return [cents // parts] * parts",
}
observation = {
    "id": "lost-cents",
    "severity": "concern",
    "claim": "The remainder is lost: split(1000, 3) adds up to 999.",
    "citations": [citation],
}
assessment = {
    "schemaVersion": 1,
    "contextDigest": context["contextDigest"],
    "createdAt": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
    "reviewer": {"kind": "model", "provider": "example", "model": "stand-in", "version": "1"},
    "usage": {"inputTokens": None, "outputTokens": None, "elapsedMs": None, "costUSD": None},
    "files": [
        {"path": file["path"], "disposition": "reviewed", "note": ""} for file in context["files"]
    ],
    "observations": [observation],
}
print(json.dumps(assessment, indent=2))
