"""jsonschema's 2020-12 validator, with ECMAScript's patterns, exact numbers and real formats."""

from collections.abc import Hashable, Iterator
from decimal import Decimal
from math import gcd
from typing import Any

from jsonschema import Draft202012Validator, ValidationError  # type: ignore[import-untyped]
from jsonschema.validators import extend  # type: ignore[import-untyped]

from stillgreen.actions.contracts import formats
from stillgreen.actions.contracts.values import is_whole
from stillgreen.cas.codec import Json

Errors = Iterator[Any]
REFERENCES = ("$ref", "$dynamicRef")


class Link(str):
    """A reference that has been resolved."""

    target: Any


def _matches(pattern: str, text: str) -> bool:
    return formats.ecma(pattern).find(text) is not None


def _pattern(validator: Any, pattern: str, instance: Any, schema: Json) -> Errors:
    if isinstance(instance, str) and not _matches(pattern, instance):
        yield ValidationError("")


def _format(validator: Any, name: str, instance: Any, schema: Json) -> Errors:
    is_numeric = name in formats.OF_NUMBERS
    test = (formats.OF_NUMBERS if is_numeric else formats.OF_STRINGS)[name]
    if validator.is_type(instance, "number" if is_numeric else "string") and not test(instance):
        yield ValidationError("")


def _multiple_of(validator: Any, step: int | Decimal, instance: Any, schema: Json) -> Errors:
    if validator.is_type(instance, "number") and instance:
        (digits, power), (step_digits, step_power) = _split(instance), _split(step)
        # Neither ends in a zero, so a finer number is no multiple. The power may be huge.
        lacking = step_digits // gcd(digits, step_digits)
        if power < step_power or pow(10, power - step_power, lacking):
            yield ValidationError("")


def _split(number: int | Decimal) -> tuple[int, int]:
    """Its digits, without zeros at the end, and the power of ten that they are multiplied by."""
    _, digits, power = Decimal(number).as_tuple()
    kept = bytes(digits).rstrip(b"\0")
    return int(Decimal((0, tuple(kept), 0))), int(power) + len(digits) - len(kept)


def _unique_items(validator: Any, is_asked: bool, instance: Any, schema: Json) -> Errors:
    """The library's sorts, and so misses the repeat in `[[1], [true], [1]]`."""
    if is_asked and isinstance(instance, list) and len({*map(_frozen, instance)}) < len(instance):
        yield ValidationError("")


def _frozen(value: Any) -> Hashable:
    if isinstance(value, dict):
        return frozenset((name, _frozen(item)) for name, item in value.items())
    if isinstance(value, list):
        return "list", *map(_frozen, value)
    return isinstance(value, bool), value


def _required(validator: Any, names: list[str], instance: Any, schema: Json) -> Errors:
    if isinstance(instance, dict) and (missing := [n for n in names if n not in instance]):
        yield ValidationError(", ".join(f"`{name}`" for name in missing))


def _pattern_properties(validator: Any, patterns: Json, instance: Any, schema: Json) -> Errors:
    for name in instance if isinstance(instance, dict) else ():
        for pattern, rule in patterns.items():
            if _matches(pattern, name):
                yield from validator.descend(instance[name], rule, path=name)


def _additional_properties(validator: Any, rule: Any, instance: Any, schema: Json) -> Errors:
    if isinstance(instance, dict):
        yield from _others(validator, rule, instance, _named(instance, schema))


def _unevaluated_properties(validator: Any, rule: Any, instance: Any, schema: Json) -> Errors:
    if isinstance(instance, dict):
        beside = {key: value for key, value in schema.items() if key != "unevaluatedProperties"}
        yield from _others(validator, rule, instance, _evaluated(validator, instance, beside))


def _others(validator: Any, rule: Any, instance: Json, seen: set[str]) -> Errors:
    others = [name for name in instance if name not in seen]
    if rule is not False:
        for name in others:
            yield from validator.descend(instance[name], rule, path=name)
    elif others:
        yield ValidationError("")


def _named(instance: Json, schema: Json) -> set[str]:
    names, patterns = schema.get("properties", ()), schema.get("patternProperties", ())
    return {n for n in instance if n in names or any(_matches(one, n) for one in patterns)}


def _evaluated(validator: Any, instance: Json, schema: Any) -> set[str]:
    def fits(rule: Any) -> bool:
        return next(validator.descend(instance, rule), None) is None

    if isinstance(schema, bool):
        return set()
    if "additionalProperties" in schema or "unevaluatedProperties" in schema:
        return set(instance)
    # Where one of the first three fails, so does the whole, and a second error would mislead.
    applied = [schema[keyword].target for keyword in REFERENCES if keyword in schema]
    applied += schema.get("allOf", ())
    applied += (rule for n, rule in schema.get("dependentSchemas", {}).items() if n in instance)
    applied += filter(fits, (*schema.get("anyOf", ()), *schema.get("oneOf", ())))
    if "if" in schema:
        branch = ("if", "then") if fits(schema["if"]) else ("else",)
        applied += (schema[keyword] for keyword in branch if keyword in schema)
    return _named(instance, schema).union(*(_evaluated(validator, instance, r) for r in applied))


Validator = extend(
    Draft202012Validator,
    {
        "additionalProperties": _additional_properties,
        "format": _format,
        "multipleOf": _multiple_of,
        "pattern": _pattern,
        "patternProperties": _pattern_properties,
        "required": _required,
        "unevaluatedProperties": _unevaluated_properties,
        "uniqueItems": _unique_items,
    },
    type_checker=Draft202012Validator.TYPE_CHECKER.redefine("integer", lambda _, v: is_whole(v)),
)
