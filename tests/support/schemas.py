"""Hold a document to its schema."""

import json
from functools import cache
from importlib.resources import files

from jsonschema import Draft202012Validator
from referencing import Registry, Resource

SCHEMAS = files("stillgreen") / "schemas"


def published(name):
    return json.loads((SCHEMAS / f"{name}.schema.json").read_text())


def closed(schema):
    """The published schemas allow later fields; our own output may have no undocumented one."""
    if isinstance(schema, list):
        return [closed(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    shut = {"additionalProperties": False} if schema.get("type") == "object" else {}
    return shut | {key: closed(value) for key, value in schema.items()}


@cache
def _registry():
    names = [one.name for one in SCHEMAS.iterdir() if one.name.endswith(".schema.json")]
    shut = {name: closed(published(name.removesuffix(".schema.json"))) for name in names}
    return Registry().with_resources((n, Resource.from_contents(s)) for n, s in shut.items())


def hold(name, document):
    Draft202012Validator(closed(published(name)), registry=_registry()).validate(document)
    more = {"addedLater": 1}
    later = [one | more for one in document] if isinstance(document, list) else document | more
    Draft202012Validator(published(name), registry=_registry()).validate(later)
