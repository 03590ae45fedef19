"""The formats that we can assert.

jsonschema's own pass whatever they lack a library for, and take any text with an `@` for an email
address, so none of them is used.
"""

import calendar
import ipaddress
import re
from collections.abc import Callable
from functools import cache
from typing import Any

import regress
from rfc3986_validator import validate_rfc3986  # type: ignore[import-untyped]

from stillgreen.actions.contracts.values import is_whole

Test = Callable[[Any], object]

_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)", re.ASCII)
_TIME = re.compile(
    r"([01]\d|2[0-3]):([0-5]\d):([0-5]\d|60)(?:\.\d+)?([Zz]|([+-])([01]\d|2[0-3]):([0-5]\d))?",
    re.ASCII,
)
_LABEL = r"[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?"
_ATOM = r"[\w!#$%&'*+/=?^`{|}~-]+"
_ESCAPE = r"%[0-9a-f]{2}"
_POINTER = r"(?:/(?:[^~/]|~[01])*)*"
_VARIABLE = rf"(?:\w|{_ESCAPE})(?:\.?(?:\w|{_ESCAPE}))*(?::[1-9]\d{{0,3}}|\*)?"
_EXPRESSION = rf"\{{[+#./;?&=,!@|]?{_VARIABLE}(?:,{_VARIABLE})*\}}"


@cache
def ecma(pattern: str) -> regress.Regex:
    """As JavaScript reads it with the `u` flag. Python means other things by `$` and `\\d`."""
    return regress.Regex(pattern, "u")


def is_regex(text: str) -> bool:
    try:
        return bool(ecma(text))
    except (regress.RegressError, UnicodeError):
        return False


def _like(pattern: str, flags: int = re.IGNORECASE) -> Test:
    return lambda text: re.fullmatch(pattern, text, re.ASCII | flags)


def _is_date(text: str) -> bool:
    if not (found := _DATE.fullmatch(text)):
        return False
    year, month, day = map(int, found.groups())
    return 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]


def _is_time(text: str, needs_zone: bool = True) -> bool:
    if not (found := _TIME.fullmatch(text)):
        return False
    hour, minute, second, zone, sign, zone_hour, zone_minute = found.groups()
    if needs_zone and not zone:
        return False
    ahead = int(f"{sign}1") * (int(zone_hour) * 60 + int(zone_minute)) if sign else 0
    # A leap second ends a day of UTC.
    return second != "60" or (int(hour) * 60 + int(minute) - ahead + 1) % (24 * 60) == 0


def is_date_time(text: str) -> bool:
    return _is_date(text[:10]) and text[10:11] in ("T", "t") and _is_time(text[11:])


def _is_local_date_time(text: str) -> bool:
    return _is_date(text[:10]) and text[10:11] in ("T", "t", " ") and _is_time(text[11:], False)


def _address(kind: Callable[[str], object]) -> Test:
    def test(text: str) -> bool:
        try:
            kind(text)
        except ValueError:
            return False
        return "%" not in text  # a zone is no part of an address

    return test


def _uri(rule: str) -> Test:
    return lambda text: "\n" not in text and validate_rfc3986(text, rule)


def _integer(bits: int) -> Test:
    return lambda number: is_whole(number) and -(2 ** (bits - 1)) <= number < 2 ** (bits - 1)


def _anything(_: object) -> bool:
    return True


OF_STRINGS: dict[str, Test] = {
    "date": _is_date,
    "time": _is_time,
    "date-time": is_date_time,
    "iso-time": lambda text: _is_time(text, False),
    "iso-date-time": _is_local_date_time,
    "duration": _like(
        r"P(?:\d+W|(?=.)(?:\d+Y)?(?:\d+M)?(?:\d+D)?(?:T(?=.)(?:\d+H)?(?:\d+M)?(?:\d+S)?)?)", 0
    ),
    "email": _like(rf"{_ATOM}(?:\.{_ATOM})*@{_LABEL}(?:\.{_LABEL})+"),
    "hostname": _like(rf"(?=.{{1,253}}\.?\Z){_LABEL}(?:\.{_LABEL})*\.?"),
    "ipv4": _address(ipaddress.IPv4Address),
    "ipv6": _address(ipaddress.IPv6Address),
    "uri": _uri("URI"),
    "uri-reference": _uri("URI_reference"),
    "url": lambda text: _like(r"(?:https?|ftp)://[^/?#:].*")(text) and _uri("URI")(text),
    "uri-template": _like(rf"""(?:[^\0- "<>%\\^`{{|}}\x7f]|{_ESCAPE}|{_EXPRESSION})*"""),
    "uuid": _like(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
    "regex": is_regex,
    "json-pointer": _like(_POINTER),
    "json-pointer-uri-fragment": _like(rf"#(?:/(?:[\w.!$&'()*+,;:=@-]|{_ESCAPE}|~[01])*)*"),
    "relative-json-pointer": _like(rf"(?:0|[1-9]\d*)(?:#|{_POINTER})"),
    "byte": _like(r"(?:[a-z0-9+/]{4})*(?:[a-z0-9+/]{2}==|[a-z0-9+/]{3}=)?"),
    # OpenAPI's hints, which every string meets.
    "password": _anything,
    "binary": _anything,
}
OF_NUMBERS: dict[str, Test] = {
    "int32": _integer(32),
    "int64": _integer(64),
    "float": _anything,
    "double": _anything,
}
