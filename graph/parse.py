"""Read TOML, JSON, YAML and INI files, with errors that name the file, the line and the cause."""

import codecs
import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from stillgreen.cas.codec import Json
from stillgreen.cas.errors import InputError
from stillgreen.graph import globs
from stillgreen.graph.files import Files

MOST_NESTING = 100
MOST_YAML_NODES = 2_000_000  # with aliases written out
# tomllib takes quadratic time over a dotted key, so a long one is refused before it is parsed.
_LONG_KEY = re.compile(
    r"""(?m)(?:^|[{,])[ \t\[]*+(?:(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){100}"""
)
_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*(?s:.*?)(?:\*/|\Z)")
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[\]}}])")


def broken(path: str, line: int | None, cause: str, step: str = "") -> InputError:
    place = f"{path}:{line}" if line else path
    return InputError(f"{place}: {cause.rstrip('.')}. {step or 'Correct it and run again.'}")


def not_a_file(path: str) -> InputError:
    return broken(path, None, "not a file, or a link that leads to none", "Restore or remove it.")


def read_text(files: Files, path: str) -> str | None:
    """The text without its byte order mark, or None when there is no such file."""
    data = files.read(path)
    if data is None:
        return None
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise broken(path, line, "not valid UTF-8", "Save it as UTF-8.") from error


def _read(files: Files, path: str, parse: Callable[[str], Any]) -> Json | None:
    text = read_text(files, path)
    if text is None:
        return None
    try:
        value = parse(text)
    except RecursionError as error:
        raise _too_deep(path) from error
    if not isinstance(value, dict):
        raise broken(path, 1, "the top level must be an object")
    level: list[Any] = [value]
    for _ in range(MOST_NESTING):
        inner = (one.values() if isinstance(one, dict) else one for one in level)
        if not (level := [v for values in inner for v in values if isinstance(v, dict | list)]):
            return value
    raise _too_deep(path)


def _too_deep(path: str, line: int | None = None) -> InputError:
    return broken(path, line, f"nested more than {MOST_NESTING} levels deep", "Flatten it.")


def toml_of(text: str) -> Json:
    """Raises ValueError, or RecursionError if it is nested too deeply."""
    import tomllib

    if _LONG_KEY.search(text):
        raise RecursionError
    return tomllib.loads(text)


def newer_toml_of(text: str) -> Json:
    """TOML 1.1, which Cargo takes and tomllib does not. The slower parser is the second try."""
    try:
        return toml_of(text)
    except ValueError:
        import tomlkit

        with suppress(ValueError, tomlkit.exceptions.TOMLKitError):
            return tomlkit.parse(text).unwrap()
        raise


def read_toml(files: Files, path: str, loads: Callable[[str], Json] = toml_of) -> Json | None:
    def parse(text: str) -> Any:
        try:
            return loads(text)
        except ValueError as error:
            cause, _, place = str(error).partition(" (at ")
            found = re.match(r"line (\d+)", place)
            line = int(found[1]) if found else len(text.splitlines())
            raise broken(path, line, f"not valid TOML: {cause}") from error

    return _read(files, path, parse)


def _json_of(path: str, text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError as error:
        cause, line = getattr(error, "msg", error), getattr(error, "lineno", None)
        raise broken(path, line, f"not valid JSON: {cause}") from error


def read_json(files: Files, path: str) -> Json | None:
    return _read(files, path, lambda text: _json_of(path, text))


def without_comments(text: str) -> str:
    """JSONC as JSON, with everything on the line where it was."""
    text = _COMMENT.sub(lambda found: found[1] or " " + "\n" * found[0].count("\n"), text)
    return _LAST_COMMA.sub(r"\1", text)


def read_jsonc(files: Files, path: str) -> Json | None:
    """JSON with comments and trailing commas, as in tsconfig.json."""

    def parse(text: str) -> Any:
        text = without_comments(text)
        return _json_of(path, text if text.strip() else "{}")

    return _read(files, path, parse)


def read_yaml(files: Files, path: str) -> Json | None:
    def parse(text: str) -> Any:
        import yaml

        loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
        try:
            refuse_yaml_bombs(path, yaml.parse(text, loader))
            value = yaml.load(text, loader)
        # A value that does not fit its tag, such as `!!bool x`, raises one of the built-in errors.
        except (yaml.YAMLError, ValueError, LookupError, AttributeError, TypeError) as error:
            mark = getattr(error, "problem_mark", None)
            cause = getattr(error, "problem", None) or str(error)
            raise broken(path, mark and mark.line + 1, f"not valid YAML: {cause}") from error
        return {} if value is None else value

    return _read(files, path, parse)


def refuse_yaml_bombs(path: str, events: Iterable[Any]) -> None:
    import yaml

    total = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in events:
        line = event.start_mark.line + 1
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, total))
            sizes[event.anchor] = MOST_YAML_NODES  # until it is closed, an alias to it is a loop
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = total - start
        total += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(opened) > MOST_NESTING:
            raise _too_deep(path, line)
        if total > MOST_YAML_NODES:
            cause = f"more than {MOST_YAML_NODES:,} nodes once its aliases are written out"
            raise broken(path, line, cause, "Make it smaller.")


def read_ini(files: Files, path: str) -> Json | None:
    def parse(text: str) -> Any:
        import configparser

        parser = configparser.RawConfigParser(strict=False, allow_no_value=True)
        try:
            parser.read_string(text, path)
        except (configparser.Error, AttributeError) as error:
            line = getattr(error, "lineno", None) or getattr(error, "errors", [[None]])[0][0]
            raise broken(path, line, "not a valid INI file") from error
        return {name: dict(parser[name]) for name in parser.sections()}

    return _read(files, path, parse)


def table(data: object, *keys: str) -> Json:
    """The table at `keys`, or an empty one if there is none."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def line_of(text: str, *keys: str) -> int | None:
    """Where the last of `keys` stands, each being looked for after the one before."""
    position, line = 0, None
    for key in keys:
        pattern = re.compile(rf"(?m)^[^#\n]*?(?<![\w-])({re.escape(key[:200])})(?![\w-])")
        start = text.rfind("\n", 0, position) + 1
        if found := pattern.search(text, start):
            position = found.start(1)
            line = text.count("\n", 0, position) + 1
    return line


def wrong_type(files: Files, path: str, keys: tuple[str, ...], expected: str) -> InputError:
    line = line_of(read_text(files, path) or "", *keys)
    return broken(path, line, f"`{'.'.join(keys)}` must be {expected}")


def strings(files: Files, path: str, data: Json, *keys: str) -> tuple[str, ...]:
    """The list of strings at `keys` in the parsed file `path`; empty if there is none."""
    value = table(data, *keys[:-1]).get(keys[-1], [])
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise wrong_type(files, path, keys, "a list of strings")
    return tuple(value)


def patterns(files: Files, path: str, data: Json, *keys: str) -> tuple[str, ...]:
    """Like `strings`, for globs."""
    found = strings(files, path, data, *keys)
    try:
        for pattern in found:
            globs.check(pattern)
    except ValueError as error:
        line = line_of(read_text(files, path) or "", *keys)
        raise broken(path, line, f"`{'.'.join(keys)}` {error}") from error
    return found


def required_table(files: Files, path: str, data: Json, *keys: str) -> Json:
    """Like `table`, but anything else on the way is an error."""
    for depth, key in enumerate(keys, 1):
        data = data.get(key, {})
        if not isinstance(data, dict):
            raise wrong_type(files, path, keys[:depth], "a table")
    return data
