"""Tools leave out a file that has nothing to run. Any other that is left out is a gap."""

import ast
import re
import warnings

from stillgreen.actions.quality.inventory import language_of

_COMMENT = re.compile(rb"(?ms)^[ \t]*(?://[^\n]*|/\*.*?(?:\*/|\Z))")
_BODY = rb"\)[^;{}()]*\{|=>|\b(?:get|set|static)\s*[{;]|=\s*new\b"
_SIGNS = {
    "go": rb"\bfunc\b",
    "rust": rb"\bfn\b|\w!\s*[({\[]",
    **dict.fromkeys(("c", "cpp", "csharp", "java"), _BODY),
    # A line that does more than import or declare a type. What is indented belongs to one of those.
    "typescript": rb"\A\s*?[ \t]\S|(?m:^(?!(?:export )?(?:type|interface|declare)\b"
    rb"|import (?:type\b|\{)|export \{\}|[\s})\]>|&])\S)",
}


def has_code(path: str, content: bytes) -> bool:
    """True when in doubt."""
    language = language_of(path) or ""
    if language == "python":
        return _has_statement(content)
    if re.search(r"\.d\.[cm]?ts\Z", path):
        return False
    return bool(re.search(_SIGNS.get(language, rb"\S"), _COMMENT.sub(b"", content)))


def _has_statement(content: bytes) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(content)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return True
    return len(module.body) > (ast.get_docstring(module) is not None)


def line_count(content: bytes) -> int:
    return len(content.splitlines())
