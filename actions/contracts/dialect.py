"""The part of JSON Schema 2020-12 that a contract may use. Nothing in it is passed over."""

from collections.abc import Iterator
from typing import Any

from jsonschema import Draft202012Validator  # type: ignore[import-untyped]
from jsonschema.exceptions import best_match  # type: ignore[import-untyped]

from stillgreen.actions.contracts import formats
from stillgreen.actions.contracts.keywords import REFERENCES
from stillgreen.actions.contracts.values import pointer
from stillgreen.cas.codec import Json
from stillgreen.graph.checktrail.strict_json import shown
from stillgreen.graph.suggest import did_you_mean

DIALECT = "https://json-schema.org/draft/2020-12/schema"
MOST_PATTERN = 10_000  # a far longer one overflows the stack of the engine that compiles it
# The keywords that hold schemas: one, a list, or a table.
_ONE = """
    additionalProperties contains contentSchema else if items not propertyNames then
    unevaluatedItems unevaluatedProperties
""".split()  # noqa: SIM905
_LIST = ["allOf", "anyOf", "oneOf", "prefixItems"]
_TABLE = ["$defs", "definitions", "dependentSchemas", "patternProperties", "properties"]
_DATA = """
    $anchor $comment $dynamicAnchor $id $schema const contentEncoding contentMediaType default
    dependentRequired deprecated description enum examples exclusiveMaximum exclusiveMinimum format
    maxContains maxItems maxLength maxProperties maximum minContains minItems minLength
    minProperties minimum multipleOf pattern readOnly required title type uniqueItems writeOnly
""".split()  # noqa: SIM905
_KNOWN = {*_ONE, *_LIST, *_TABLE, *_DATA, *REFERENCES}
# These apply a schema to the same value, so a ring of them never ends.
IN_PLACE = ("allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas")
_PARTNERS = {"then": "if", "else": "if", "minContains": "contains", "maxContains": "contains"}
_INSTEAD = {
    "nullable": 'Add "null" to `type` instead.',
    "discriminator": "Use `oneOf`, with a `const` in each branch.",
    "dependencies": "Use `dependentRequired` or `dependentSchemas`.",
    "additionalItems": "Use `prefixItems` and `items`.",
    "example": "Use `examples`, with a list.",
}
_META = Draft202012Validator(Draft202012Validator.META_SCHEMA)


class SchemaError(Exception):
    def __init__(self, place: str, cause: str, step: str = "") -> None:
        super().__init__(
            f"The schema cannot be used: `{shown(place)}` {cause}. {step or 'Fix it.'}"
        )


def check_document(document: Any, file: str) -> None:
    if isinstance(document, dict):
        _check_dialect(document, f"{file}#")
    if error := best_match(_META.iter_errors(document)):
        is_data = isinstance(error.instance, dict) and "$data" in error.instance
        cause = "uses `$data`" if is_data else "is not valid in JSON Schema 2020-12"
        raise SchemaError(f"{file}#{pointer(error.absolute_path)}", cause)


def _check_dialect(node: Json, place: str) -> None:
    if node.get("$schema", DIALECT) not in (DIALECT, f"{DIALECT}#"):
        raise SchemaError(f"{place}/$schema", "names another dialect", f"Use {DIALECT}.")


def check_node(node: Json, place: str) -> None:
    """One schema of a valid document, without those inside it."""
    _check_dialect(node, place)
    for keyword in node:
        at = place + pointer([keyword])
        if keyword not in _KNOWN:
            step = _INSTEAD.get(keyword) or did_you_mean(keyword, _KNOWN)
            raise SchemaError(at, "is an unknown keyword", step)
        if (partner := _PARTNERS.get(keyword, keyword)) not in node:
            raise SchemaError(at, f"does nothing without `{partner}`", "Add that, or remove it.")
    known = formats.OF_STRINGS | formats.OF_NUMBERS
    if "format" in node and node["format"] not in known:
        step = did_you_mean(node["format"], known)
        raise SchemaError(f"{place}/format", "names a format that cannot be checked", step)
    _check_pattern(node.get("pattern", ""), f"{place}/pattern")
    for pattern in node.get("patternProperties", ()):
        _check_pattern(pattern, place + pointer(["patternProperties", pattern]))


def _check_pattern(pattern: str, place: str) -> None:
    if len(pattern) > MOST_PATTERN:
        raise SchemaError(place, f"has more than {MOST_PATTERN:,} characters", "Shorten it.")
    if not formats.is_regex(pattern):
        raise SchemaError(place, "is not a regular expression of ECMAScript")


def slots(node: Json) -> Iterator[tuple[Any, tuple[Any, ...]]]:
    """For each schema right inside this one: what holds it, and the steps to it."""
    for keyword, value in node.items():
        if keyword in _ONE:
            yield node, (keyword,)
        elif keyword in _LIST:
            yield from ((value, (keyword, index)) for index in range(len(value)))
        elif keyword in _TABLE:
            yield from ((value, (keyword, name)) for name in value)
