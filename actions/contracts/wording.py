"""What a keyword asks for, in words. They come from the schema alone, never from the payload."""

import json
from decimal import Decimal
from typing import Any

from stillgreen.graph.checktrail.strict_json import shown

_DEMANDS = {
    "additionalProperties": "has a property that the schema does not allow",
    "anyOf": "must fit one of the alternatives",
    "const": "must be {}",
    "contains": "must have an item that fits",
    "dependentRequired": "lacks a property that another one calls for",
    "enum": "must be one of {}",
    "exclusiveMaximum": "must be below {}",
    "exclusiveMinimum": "must be above {}",
    "false schema": "is not allowed",
    "format": "must have the format {}",
    "items": "has more items than the schema allows",
    "maximum": "must be at most {}",
    "minimum": "must be at least {}",
    "multipleOf": "must be a multiple of {}",
    "not": "fits a schema that it must not fit",
    "oneOf": "must fit exactly one of the alternatives",
    "pattern": "must match {}",
    "unevaluatedItems": "has an item that the schema does not allow",
    "unevaluatedProperties": "has a property that the schema does not allow",
    "uniqueItems": "must not repeat an item",
}


def demand(keyword: str, rule: Any, missing: str) -> str:
    """`missing` is used only for `required`, whose message we write ourselves."""
    if keyword == "required":
        return f"lacks {shown(missing)}"
    if keyword == "type":
        return f"must be of type {rule if isinstance(rule, str) else ' or '.join(rule)}"
    words = _DEMANDS.get(keyword, f"must keep to {keyword} {{}}")
    if "{}" not in words:
        return words
    if isinstance(rule, Decimal) or keyword in ("pattern", "format"):
        return words.format(shown(rule))
    return words.format(shown(json.dumps(rule, ensure_ascii=False, default=float)))
