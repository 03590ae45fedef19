"""Mutants that break while they are loaded. A test that loads one late would seem to kill it."""

import json
import os
import subprocess
import tomllib
import warnings
from collections.abc import Callable

_NODE_SECONDS = 30


def breaks_syntax(name: str, before: bytes, after: bytes, node: str | None, spare: str) -> bool:
    """False where we have no parser that takes the original. `spare` is a private folder."""
    ending = os.path.splitext(name)[1]
    if ending in (".js", ".cjs", ".mjs") and node:
        for kind in (".cjs", ".mjs") if ending == ".js" else (ending,):
            if _node_takes(node, f"{spare}/syntax{kind}", after):
                return False
        return any(_node_takes(node, f"{spare}/syntax{kind}", before) for kind in (".cjs", ".mjs"))
    parse = _PARSERS.get(ending)
    return parse is not None and not _takes(parse, after) and _takes(parse, before)


def _compile(content: bytes) -> None:
    with warnings.catch_warnings(action="ignore"):
        compile(content, "mutant", "exec", dont_inherit=True)


_PARSERS: dict[str, Callable[[bytes], object]] = {
    ".py": _compile,
    ".json": json.loads,
    ".toml": lambda content: tomllib.loads(content.decode()),
}


def _takes(parse: Callable[[bytes], object], content: bytes) -> bool:
    try:
        parse(content)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _node_takes(node: str, path: str, content: bytes) -> bool:
    try:
        with open(path, "wb") as file:
            file.write(content)
        done = subprocess.run(
            [node, "--check", path],
            env={},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_NODE_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0
