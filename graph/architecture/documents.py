"""Checktrail's two files: a dependency graph and an architecture policy. Names are literal."""

from collections.abc import Collection

from stillgreen.cas.codec import Json
from stillgreen.graph.architecture.model import Capture, Dependency, Policy
from stillgreen.graph.checktrail import strict_json as js
from stillgreen.graph.suggest import did_you_mean

_NAME = js.text(most=1024)
_EDGE = js.record({"consumer": _NAME, "producer": _NAME})
_ENDS = ("consumer", "producer")


def _projects(shape: js.Shape) -> js.Rule:
    return js.distinct_in("id", js.list_of(js.record({"id": _NAME, **shape}), most=1000))


GRAPH: js.Shape = {
    "format": js.one_of("dependency-graph"),
    "capturedAt": js.timestamp,
    "collector": js.record({"name": _NAME, "version": _NAME}),
    "complete": js.flag,
    "projects": _projects({"language": _NAME, "sourceFingerprint": js.claim, "complete": js.flag}),
    "dependencies": js.list_of(_EDGE, most=20_000),
}
POLICY: js.Shape = {
    "format": js.one_of("architecture-policy"),
    "projects": _projects({"layer": _NAME}),
    "layers": js.list_of(_NAME, most=128),
    "allowedDependencies": js.list_of(_EDGE, most=16_384),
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
