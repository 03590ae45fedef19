"""JSON as it is written: numbers keep every digit, and what is not JSON is refused."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterable
from decimal import Decimal
from functools import cached_property
from typing import Any, NoReturn

from stillgreen.graph import parse
from stillgreen.graph.checktrail import strict_json as js

MOST_DEPTH = 32
MOST_VALUES = 100_000
_MOST_DIGITS = 400  # 1e999999999 stays a Decimal, which is small
_BETWEEN = re.compile(r"[\s,:]*")
_SKIPPER = json.JSONDecoder(parse_float=str, parse_int=str)


def loads(text: str, file: str, line: int | None = None) -> Any:
    """`line` is where the text stands, if it is one line of the file. Raises InputError."""
    try:
        value = json.loads(
            text,
            parse_float=_number,
            parse_constant=_not_a_number,
            object_pairs_hook=js.without_repeats,
        )
        _check_size(value)
    except js.FieldError as error:
        raise parse.broken(file, line, error.cause, error.step) from None
    except RecursionError:
        cause = f"nested more than {MOST_DEPTH} levels deep"
        raise parse.broken(file, line, cause, "Flatten it.") from None
    except (ValueError, ArithmeticError) as error:
        cause, at = getattr(error, "msg", "a number is too long"), getattr(error, "lineno", None)
        raise parse.broken(file, line or at, f"not valid JSON: {cause}") from None
    return value


def _number(text: str) -> int | Decimal:
    number = Decimal(text)
    return int(number) if number.adjusted() < _MOST_DIGITS and is_whole(number) else number


def is_whole(value: Any) -> bool:
    if isinstance(value, Decimal):
        return value == value.to_integral_value()
    return type(value) is int


def _not_a_number(word: str) -> NoReturn:
    raise js.FieldError(f"not valid JSON: `{word}` is not a number", "Write null or a string.")


def _check_size(top: Any) -> None:
    count = 0

    def visit(value: Any, steps: tuple[str | int, ...]) -> None:
        nonlocal count
        count += 1
        if count > MOST_VALUES:
            raise js.FieldError(f"it has more than {MOST_VALUES:,} values", "Split it.")
        if len(steps) > MOST_DEPTH:
            field = "".join(f"[{s}]" if isinstance(s, int) else f".{s}" for s in steps[:5])
            cause = (
                f"`{js.shown(field.removeprefix('.'))}` leads more than {MOST_DEPTH} levels deep"
            )
            raise js.FieldError(cause, "Flatten it.")
        if isinstance(value, dict | list):
            for step, item in value.items() if isinstance(value, dict) else enumerate(value):
                visit(item, (*steps, step))

    visit(top, ())


def pointer(steps: Iterable[str | int]) -> str:
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in steps)


class Lines:
    """Where each value of a valid JSON text begins. Only what a pointer passes through is read."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._members: dict[int, dict[str, int]] = {}

    def of(self, path: str) -> int:
        at = self._next(0)
        for step in path.split("/")[1:]:
            if at not in self._members:
                self._members[at] = self._members_at(at)
            at = self._members[at].get(step, at)
        return bisect_left(self._breaks, at) + 1

    @cached_property
    def _breaks(self) -> list[int]:
        return [found.start() for found in re.finditer("\n", self._text)]

    def _members_at(self, start: int) -> dict[str, int]:
        text, found = self._text, dict[str, int]()
        at = self._next(start + 1)
        while text[start] in "[{" and text[at] not in "]}":
            name = len(found)
            if text[start] == "{":
                name, end = _SKIPPER.raw_decode(text, at)
                at = self._next(end)
            found[pointer([name])[1:]] = at
            at = self._next(_SKIPPER.raw_decode(text, at)[1])
        return found

    def _next(self, at: int) -> int:
        gap = _BETWEEN.match(self._text, at)
        return gap.end() if gap else at
