"""Identities in a report. They are SHA-256, so that anyone can check the evidence's."""

import hashlib
import json
import platform
import re
import tomllib

from stillgreen.cas.codec import Json
from stillgreen.cas.version import VERSION
from stillgreen.graph.config import Config


def sha256_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()


def policy_digest(config: Config) -> str:
    """Of the configuration and the runner. Comments and spacing are no part of it."""
    listed = list(config.policy.digests.values()) if config.policy else []
    listed += [one.pin.sha256 for one in config.adapters]
    # The order of tables counts: later ones override earlier ones.
    return sha256_of([VERSION, repr(tomllib.loads(config.text)), listed])


def release_of(version: str | None) -> str | None:
    """Only its leading numbers: what follows may name a company, a branch or a host."""
    found = re.match(r"(?:v|go)?([0-9]{1,9}(?:\.[0-9]{1,9}){0,3})", version or "")
    return found[1] if found else None


def environment() -> Json:
    kernel = (release_of(platform.release()) or "0").split(".")
    return {
        "os": platform.system().lower(),
        "osVersion": ".".join(kernel[:2]),
        "architecture": platform.machine(),
        "python": release_of(platform.python_version()),
    }
