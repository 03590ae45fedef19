"""`patternDigest`: look for a text without writing it down."""

import hashlib
import secrets
from collections.abc import Iterator
from functools import cache

from stillgreen.cas.codec import Json

BASE, MODULUS = 257, 1 << 32  # of `rk`, the rolling hash
_CHUNK = 1 << 15  # small enough for its integers to stay in the processor's cache
_LONG = 1 << 14  # bytes; beyond it, hashing one window in 256 costs more than rolling through all


def make(text: str, *, exact: bool = False, salt: str | None = None) -> Json:
    salt = salt or secrets.token_hex(16)
    data = (text if exact else text.lower()).encode()
    return {
        "algo": "sha256",
        "salt": salt,
        "digest": hashlib.sha256(salt.encode() + data).hexdigest(),
        "rk": _rolled(data),
        "length": len(data),
        "normalize": "exact" if exact else "lower",
    }


def match(digest: Json, text: str) -> Iterator[int]:
    """The line on which each occurrence begins."""
    data = (text.lower() if digest["normalize"] == "lower" else text).encode()
    salt, length, wanted = digest["salt"].encode(), digest["length"], digest["digest"]
    line, counted = 1, 0
    last, is_hit = b"", False
    for start in (_candidates if length <= _LONG else _rolling)(data, length, digest["rk"]):
        if (window := data[start : start + length]) != last:
            last, is_hit = window, hashlib.sha256(salt + window).hexdigest() == wanted
        if is_hit:
            line, counted = line + data.count(b"\n", counted, start), start
            yield line


def _rolled(data: bytes) -> int:
    value = 0
    for byte in data:
        value = (value * BASE + byte) % MODULUS
    return value


def _rolling(data: bytes, length: int, rk: int) -> Iterator[int]:
    """Where a window has this rolling hash. It takes a Python step for each byte."""
    if len(data) < length:
        return
    value, weight = _rolled(data[: length - 1]), pow(BASE, length - 1, MODULUS)
    for start, entering in enumerate(data[length - 1 :]):
        if (value := (value * BASE + entering) % MODULUS) == rk:
            yield start
        value -= data[start] * weight


def _candidates(data: bytes, length: int, rk: int) -> Iterator[int]:
    """Where a window's rolling hash ends in the same byte as `rk`: about one place in 256.

    257 is 1 modulo 256, so that byte is just the sum of the window's bytes. Sums can be taken for
    all windows at once, by arithmetic on one long integer, with no Python step for each byte.
    """
    for offset in range(0, len(data) - length + 1, _CHUNK):
        sums = _window_sums(data[offset : offset + _CHUNK + length - 1], length)
        at = -1
        while (at := sums.find(rk % 256, at + 1)) >= 0:
            yield offset + at


def _window_sums(data: bytes, length: int) -> bytes:
    """Modulo 256. Each byte gets a lane of 16 bits, and the windows double in width."""
    total = single = int.from_bytes(data.decode("latin-1").encode("utf-16-le"), "little")
    width = 1
    for digit in bin(length)[3:]:
        if width > 128:  # the next sum could carry into the neighbouring lane
            total &= _low_bytes(len(data).bit_length())
        total += total >> 16 * width
        width *= 2
        if digit == "1":
            total += single >> 16 * width
            width += 1
    return total.to_bytes(2 * len(data), "little")[: 2 * (len(data) - length + 1) : 2]


@cache
def _low_bytes(bits: int) -> int:
    return int.from_bytes(b"\xff\0" * (1 << bits), "little")
