"""Whether a source file declares a symbol, by a real parser."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stillgreen.actions.instructions.declarations.syntax import Names

_GRAMMARS = {
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), "javascript"),
    **dict.fromkeys((".ts", ".mts", ".cts"), "typescript"),
    ".tsx": "tsx",
    ".py": "python",
    ".pyi": "python",
    ".go": "go",
}
_COMPONENTS = (".vue", ".svelte", ".astro")
_SCRIPT_START = re.compile(rb"""<!--|<script\b(?:"[^"<]*"|'[^'<]*'|="[^"]{0,500}"|[^<>"'])*+>""")
_SHEBANGS = {
    b"python": "python",
    b"node": "javascript",
    b"bun": "typescript",
    b"deno": "typescript",
}


@dataclass(frozen=True, slots=True)
class Lookup:
    found: bool | None  # None when it cannot be told
    detail: str


def look_up(symbol: str, path: str, source: bytes) -> Lookup:
    """Look for `symbol`, a name or `Type.member`, in `source`, the content of `path`."""
    grammar, code = _code_of(path, source.removeprefix(b"\xef\xbb\xbf"))
    # This much is certain in any language, and however broken the file is.
    if any(part.encode(errors="replace") not in source for part in symbol.split(".")):
        return Lookup(False, f"{path} does not declare {symbol}")
    if grammar is None:
        return Lookup(
            None,
            f"{path} mentions {symbol}, but only JavaScript, TypeScript, Python and Go are "
            "parsed; use text_present",
        )
    names = _names(grammar, code)
    if names.broken_at and grammar == "javascript" and symbol not in names.offered:
        typed = _names("tsx", code)  # Flow's annotations are nearly TypeScript's
        if symbol in typed.offered or not typed.broken_at:
            names = typed
    verb = "declares" if grammar in ("python", "go") else "exports"
    if symbol in names.offered:
        return Lookup(True, f"{path} {verb} {symbol} on line {names.offered[symbol]}")
    if symbol in names.borrowed:
        return Lookup(False, f"{path} only imports or re-exports {symbol}; name its own file")
    if names.broken_at:
        return Lookup(
            None, f"{path} does not parse at line {names.broken_at}, and {symbol} was not found"
        )
    if symbol in names.private:
        return Lookup(False, f"{path} declares {symbol}, but does not export it by that name")
    return Lookup(False, f"{path} does not declare {symbol}")


def _names(grammar: str, code: bytes) -> "Names":
    from stillgreen.actions.instructions.declarations import go, javascript, python, syntax

    root = syntax.parse(grammar, code)
    names = {"python": python, "go": go}.get(grammar, javascript).names_in(root)
    assert isinstance(names, syntax.Names)
    names.broken_at = syntax.first_error(root)
    return names


def _code_of(path: str, source: bytes) -> tuple[str | None, bytes]:
    suffix = PurePosixPath(path).suffix.lower()
    if suffix in _COMPONENTS:
        return "typescript", _scripts(source, front_matter=suffix == ".astro")
    if not suffix and source.startswith(b"#!"):
        first = source.partition(b"\n")[0]
        return next((name for word, name in _SHEBANGS.items() if word in first), None), source
    return _GRAMMARS.get(suffix), source


def _scripts(source: bytes, *, front_matter: bool) -> bytes:
    """A component's script blocks, each on the lines that it has in the file."""
    kept, at = [], 0
    if front_matter and source.startswith(b"---") and (end := source.find(b"\n---", 3)) > 0:
        kept.append(source[3:end])
        at = end
    done = at
    while opening := _SCRIPT_START.search(source, at):
        is_comment = opening[0] == b"<!--"
        at = source.find(b"-->" if is_comment else b"</script", opening.end())
        if at < 0:
            break
        if not is_comment:
            kept += [b";" + b"\n" * source.count(b"\n", done, opening.end())]
            kept += [source[opening.end() : at]]
            done = at
    return b"".join(kept)
