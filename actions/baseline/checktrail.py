"""Checktrail's baselines, in which a finding is its exact place, level and message."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from stillgreen.actions.baseline.marks import seconds_of
from stillgreen.actions.verdict import Finding
from stillgreen.cas.codec import Json
from stillgreen.graph.checktrail import strict_json as js
from stillgreen.graph.checktrail.hashing import sha256_of

MOST_ENTRIES = 10_000
IDENTITY = ("checkId", "project", "ruleId", "file", "line", "level", "messageHash")
ORIGIN = ("runId", "sourceFingerprint", "policyFingerprint")
OWNER, REASON = js.text(most=256), js.text()
_MOMENT = r"\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?"


def moment(value: Any, field: str) -> str:
    like = "a date such as 2030-01-31, or a time such as 2030-01-31T12:00:00Z"
    try:
        seconds_of(text := js.text(_MOMENT, like)(value, field))
    except ValueError:
        raise js.FieldError(f"`{field}` is `{js.shown(value)}`, which is no date") from None
    return str(text)


def _file(value: Any, field: str) -> str:
    if re.search(r"\\|\A[A-Za-z]:", found := str(js.path()(value, field))):
        raise js.FieldError(f"`{field}` must be a relative path, with forward slashes")
    return found


_KEY = {
    "checkId": js.text(most=256),
    "project": js.path(or_root=True),
    "ruleId": js.text(most=256),
    "file": _file,
    "line": js.whole_number(1, 2**53 - 1),
    "level": js.one_of("error", "warning", "note"),
    "messageHash": js.sha256,
}
_ENTRY = _KEY | {
    "id": js.sha256,
    "occurrences": js.whole_number(1, 100_000),
    "kind": js.one_of("baseline", "exception"),
    "owner": OWNER,
    "reason": REASON,
    "expiresAt?": moment,
}
_LIMITS = dict.fromkeys(("maxEntries", "maxExceptions"), js.whole_number(0, 2**53 - 1))


def _in_order(shape: js.Shape) -> js.Rule:
    """A baseline's fingerprint does not depend on the order of its keys."""
    rule, names = js.record(shape), [name.removesuffix("?") for name in shape]

    def check(value: Any, field: str) -> Json:
        found = rule(value, field)
        return {name: found[name] for name in names if name in found}

    return check


def _entries(value: Any, field: str) -> list[Json]:
    entries, seen = js.list_of(_in_order(_ENTRY), most=MOST_ENTRIES)(value, field), set()
    for index, entry in enumerate(entries):
        if entry["id"] != id_of(entry):
            cause = f"`{field}[{index}].id` is not the hash of that entry's first seven fields"
            raise js.FieldError(cause, "Create the entry again, and edit only its later fields.")
        if entry["id"] in seen:
            raise js.FieldError(f"`{field}[{index}].id` repeats an earlier one", "Remove one.")
        seen.add(entry["id"])
    return list(entries)


SHAPE = {
    "createdFrom": _in_order(dict.fromkeys(ORIGIN, js.claim)),
    "limits": _in_order(_LIMITS),
    "entries": _entries,
}


def id_of(key: Json) -> str:
    return sha256_of([key[name] for name in IDENTITY])


def key_of(check_id: str, project: str, finding: Finding) -> Json | None:
    """None for a finding that this format cannot hold, such as one without a line."""
    place = (finding.rule, finding.file, finding.line, finding.level)
    key = dict(zip(IDENTITY, (check_id, project, *place, sha256_of(finding.message)), strict=True))
    try:
        return {name: rule(key[name], name) for name, rule in _KEY.items()}
    except js.FieldError:
        return None


def finding_id(check_id: str, project: str, finding: Finding) -> str:
    key = key_of(check_id, project, finding)
    return id_of(key) if key else sha256_of([check_id, project, finding.to_json()])


def address_of(entry: Json) -> str:
    return f"{entry['project']}#{entry['checkId']}"


def limits_of(entries: Iterable[Json]) -> Json:
    """The tightest that these fit."""
    kinds = Counter(entry["kind"] for entry in entries)
    return {"maxEntries": kinds.total(), "maxExceptions": kinds["exception"]}


def exceeded(needed: Json, allowed: Json) -> str | None:
    return next((name for name in _LIMITS if needed[name] > allowed[name]), None)
