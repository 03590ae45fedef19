"""Find the command that was asked for, and load only that."""

from importlib import import_module
from itertools import takewhile

from stillgreen.cas.errors import InputError
from stillgreen.cas.version import VERSION
from stillgreen.cli import shortcut, streams
from stillgreen.cli.parameters import PASSED_ON, Command
from stillgreen.cli.table import COMMANDS, GLOBAL_FLAGS, HELP_FLAGS, overview


def dispatch(arguments: list[str]) -> int:
    if arguments[:1] == ["__complete"]:  # from the shells' scripts
        from stillgreen.cli.completion import answer

        return answer(arguments[1:])
    flags, words = _leading_flags(arguments)
    if not words:
        streams.aside(overview())
        return 2
    name, *rest = words
    if name == "help" and rest:
        return dispatch([*rest, "--help"])
    if name in ("--version", "help", *HELP_FLAGS):
        streams.answer(f"{VERSION}\n" if name == "--version" else overview())
        return 0
    if name not in COMMANDS:
        raise _unknown(name)
    if "--version" in takewhile("--".__ne__, rest):
        return dispatch(["--version"])
    module, _, attribute = COMMANDS[name].place.partition(":")
    found = getattr(import_module(f"stillgreen.cli.commands.{module}"), attribute)
    if not isinstance(found, dict):
        return _call(found, f"stillgreen {name}", [*flags, *rest])
    more, words = _leading_flags(rest)
    chosen, *rest = words or [""]
    if chosen in HELP_FLAGS:
        streams.answer(_group_help(name, found))
        return 0
    if chosen not in found:
        raise InputError(f"`{name}` needs one of these after it: {', '.join(found)}.")
    return _call(found[chosen], f"stillgreen {name} {chosen}", [*flags, *more, *rest])


def _leading_flags(words: list[str]) -> tuple[list[str], list[str]]:
    """The global flags at the start, and the rest."""
    end = 0
    while end < len(words) and (flag := words[end].partition("=")[0]) in GLOBAL_FLAGS:
        end += 2 if GLOBAL_FLAGS[flag] and flag == words[end] else 1
    if end > len(words):
        raise InputError(f"{words[-1]} needs a value. See `stillgreen --help`.")
    return words[:end], words[end:]


def _unknown(word: str) -> InputError:
    from difflib import get_close_matches

    if word.startswith("-"):
        step = "A command's own options go after it."
        return InputError(f"{word.partition('=')[0]} is not a global option. {step}")
    close = get_close_matches(word, COMMANDS, 1)
    if word in ("test", "lint", "typecheck", "build") or "#" in word:
        close = [f"run {word}"]
    if word in ("evict", "digest"):  # groundtruth's commands, as is `check`
        close = [f"instructions {word}"]
    if word == "check":
        close = ["run", "instructions check"]
    meant = " or ".join(f"`stillgreen {one}`" for one in close)
    step = f"Did you mean {meant}?" if close else "See `stillgreen --help`."
    return InputError(f"`{word}` is not a command. {step}")


def _group_help(name: str, group: dict[str, Command]) -> str:
    width = max(map(len, group))
    purposes = {word: (one.__doc__ or "").partition("\n")[0] for word, one in group.items()}
    rows = "".join(f"  {word:<{width}}  {purpose}\n" for word, purpose in purposes.items())
    usage = f"Usage: stillgreen {name} COMMAND [OPTIONS]"
    return f"{usage}\n\n{COMMANDS[name].summary}\n\nCommands:\n{rows}"


def _call(command: Command, path: str, words: list[str]) -> int:
    passed_on = {}
    if PASSED_ON in command.__annotations__ and "--" in words:
        end = words.index("--")
        words, passed_on = words[:end], {PASSED_ON: words[end + 1 :]}
    values = shortcut.read(command, words)
    if values is None:
        from stillgreen.cli import parser

        values = parser.read(command, path, words)
    return 0 if values is None else command(**values, **passed_on) or 0
