"""Digests of JSON as Checktrail takes them, so that other tools can check ours."""

import hashlib
import json


def sha256_of(value: object) -> str:
    """Of what JavaScript's JSON.stringify gives: keys in their order, a lone surrogate escaped."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=float)
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()
