"""Checktrail's two files: a dependency graph and an architecture policy. Names are literal."""

import hashlib
import json
from collections.abc import Collection
from typing import Any

from stillgreen.cas.codec import Json
from stillgreen.graph.architecture.model import Capture, Dependency, Policy
from stillgreen.graph.checktrail import strict_json as js
from stillgreen.graph.suggest import did_you_mean

_NAME = js.text(most=1024)
_EDGE = js.record({"consumer": _NAME, "producer": _NAME})
_ENDS = ("consumer", "producer")


def _projects(shape: js.Shape) -> js.Rule:
    def check(value: Any, field: str) -> list[Json]:
        found: list[Json] = js.list_of(js.record({"id": _NAME, **shape}), least=1, most=1000)(
            value, field
        )
        seen = set()
        for index, one in enumerate(found):
            if one["id"] in seen:
                cause = f"`{field}[{index}].id` repeats `{js.shown(one['id'])}`"
                raise js.FieldError(cause, "Remove one.")
            seen.add(one["id"])
        return found

    return check


GRAPH: js.Shape = {
    "format": js.one_of("dependency-graph"),
    "capturedAt": js.timestamp,
    "collector": js.record({"name": _NAME, "version": _NAME}),
    "complete": js.flag,
    "projects": _projects({"language": _NAME, "sourceFingerprint": js.sha256, "complete": js.flag}),
    "dependencies": js.list_of(_EDGE, most=20_000, unique=True),
}
POLICY: js.Shape = {
    "format": js.one_of("architecture-policy"),
    "projects": _projects({"layer": _NAME}),
    "layers": js.list_of(_NAME, least=1, most=128, unique=True),
    "allowedDependencies": js.list_of(_EDGE, most=16_384, unique=True),
    "requireAcyclic": js.flag,
}


def capture_from(document: Json, file: str) -> Capture:
    """`document` fits GRAPH. Raises InputError."""
    projects = {one["id"]: one["complete"] for one in document["projects"]}
    _refuse_unknown(document, file, "dependencies", _ENDS, projects, "projects")
    edges = (Dependency(one["consumer"], one["producer"]) for one in document["dependencies"])
    return Capture(
        projects=projects,
        dependencies={edge.pair: edge for edge in edges},
        is_complete=document["complete"],
    )


def policy_from(document: Json, file: str) -> Policy:
    """`document` fits POLICY. Raises InputError."""
    layers = set(document["layers"])
    _refuse_unknown(document, file, "projects", ("layer",), layers, "layers")
    _refuse_unknown(document, file, "allowedDependencies", _ENDS, layers, "layers")
    return Policy(
        layers={one["id"]: one["layer"] for one in document["projects"]},
        allowed=frozenset((e["consumer"], e["producer"]) for e in document["allowedDependencies"]),
        acyclic=document["requireAcyclic"],
    )


def _refuse_unknown(
    document: Json, file: str, key: str, fields: tuple[str, ...], known: Collection[str], home: str
) -> None:
    for index, one in enumerate(document[key]):
        for field in fields:
            if one[field] not in known:
                name = js.shown(one[field])
                cause = f"`{key}[{index}].{field}` is `{name}`, which is not in `{home}`"
                raise js.refusal(file, cause, did_you_mean(name, map(js.shown, known)))


def fingerprint(document: object) -> str:
    """As Checktrail takes it: of the compact JSON, with keys in their order."""
    text = json.dumps(document, ensure_ascii=False, separators=(",", ":"))
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
