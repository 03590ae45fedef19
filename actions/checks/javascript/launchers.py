"""Programs that only start others: wrappers, package managers and task runners."""

import re
from collections.abc import Container, Sequence

from stillgreen.actions.checks.javascript.shell import ASSIGNMENT

MANAGERS = ("npm", "pnpm", "yarn", "bun")

_COVERAGE = (
    "-r --reporter -o --reports-dir --report-dir -x --exclude -n --include -e --extension -c "
    "--config --lines --functions --branches --statements --src --temp-directory --temp-dir -t "
    "-i --require --nycrc-path --cwd"
)
# Each wrapper's options that take the next word.
_WRAPPERS = {
    "c8": _COVERAGE.split(),
    "nyc": _COVERAGE.split(),
    "npx": ["-p", "--package"],
    "dotenv": ["-e", "-c", "-v"],
    "dotenvx": ["-f", "-e", "--env-file", "--env"],
    "env-cmd": ["-f", "--file", "-e", "--environments", "-r", "--rc-file"],
    "env": ["-u", "--unset"],
    "xvfb-run": ["-s", "-n", "-e", "-f"],
    **{name: [] for name in ("cross-env", "time", "exec", "bunx", "corepack")},
}
_NODE_OPTIONS = ("-r", "--require", "--import", "--loader", "-C", "--conditions", "--env-file")
_INSTALLED_TOOL = re.compile(
    r"(?:^|/)node_modules/(?:\.bin/([\w-]+)|([\w-]+)/(?:bin/)?\2(?:\.[cm]?js)?)\Z"
)
_FAN_OUT_TOOLS = {"turbo", "nx", "lerna", "moon", "lage", "rush", "wsrun", "ultra"}
_FAN_OUT_OPTIONS = {
    "npm": {"--workspaces", "-ws", "--ws", "--workspace", "-w"},
    "pnpm": {"-r", "--recursive", "recursive", "--filter", "-F", "--filter-prod", "--parallel"},
    "yarn": {"workspaces", "workspace"},
    "bun": {"--filter", "-F", "--workspaces"},
}
_QUIET = {"-s", "--silent", "-q", "--quiet", "--if-present"}
# `yarn NAME` and `pnpm NAME` run a script or a binary, unless NAME is a command of their own.
_OWN_COMMANDS = re.compile(
    r"add|audit|bin|cache|check|config|create|dedupe|deploy|dlx|exec|help|import|info|init|i|"
    r"install|licenses|link|list|ls|outdated|pack|patch|prune|publish|rebuild|remove|run|setup|"
    r"store|unlink|up|update|upgrade|version|why|workspaces?|recursive"
).fullmatch


def name_of(word: str) -> str:
    """A program's name, without the folder or a version."""
    if tool := _INSTALLED_TOOL.search(word):
        return tool[1] or tool[2]
    return re.sub(r"(?<=.)@.*", "", word.rpartition("/")[2])


def program_index(words: Sequence[str], scripts: Container[str]) -> int:
    """Where the program stands, behind assignments and wrappers. Past the end if nowhere."""
    index = 0
    while index < len(words):
        name, following = name_of(words[index]), "".join(words[index + 1 : index + 2])
        if ASSIGNMENT.match(words[index]):
            index += 1
        elif (name in MANAGERS and following == "exec") or (name, following) == ("dotenvx", "run"):
            after = _past_options(words, index + 2, _WRAPPERS.get(name, ()))
            if fans_out(words[index:after]):
                break
            index = after
        elif name == "node" and _starts_installed_tool(words, index):
            return _past_options(words, index + 1, _NODE_OPTIONS)
        elif name in _WRAPPERS:
            index = _past_options(words, index + 1, _WRAPPERS[name])
        elif name in ("pnpm", "yarn") and following[:1].isalpha() and following not in scripts:
            if _OWN_COMMANDS(following):
                break
            index += 1
        else:
            break
    return index


def _starts_installed_tool(words: Sequence[str], index: int) -> bool:
    """As in `node --experimental-vm-modules node_modules/jest/bin/jest.js`."""
    place = _past_options(words, index + 1, _NODE_OPTIONS)
    return place < len(words) and bool(_INSTALLED_TOOL.search(words[place]))


def ends_in_node(wrappers: Sequence[str]) -> bool:
    """Whether Node itself, with its options, starts the program that follows."""
    return any(
        name_of(word) == "node" and _past_options(wrappers, i + 1, _NODE_OPTIONS) >= len(wrappers)
        for i, word in enumerate(wrappers)
    )


def finder_index(wrappers: Sequence[str]) -> int | None:
    """Where the last wrapper starts, if it only finds an installed program, as `yarn` does."""
    for index in reversed(range(len(wrappers))):
        if name_of(wrappers[index]) in (*MANAGERS, "npx", "bunx"):
            return index - 1 if index and wrappers[index - 1] == "corepack" else index
        if wrappers[index] not in ("exec", "--", "-y", "--yes", "--no", "--no-install", *_QUIET):
            break
    return None


def options_end(words: Sequence[str]) -> int:
    """Where the options end of the wrapper that comes first."""
    return _past_options(words, 1, _WRAPPERS[name_of(words[0])])


def _past_options(words: Sequence[str], index: int, with_value: Container[str]) -> int:
    while index < len(words) and words[index].startswith("-"):
        if words[index] == "--":
            return index + 1
        takes_value = words[index] in with_value and words[index + 1 : index + 2] != ["--"]
        index += 2 if takes_value else 1
    return index


def fans_out(words: Sequence[str]) -> bool:
    name = name_of(words[0])
    own = words[1 : words.index("--")] if "--" in words else words[1:]
    options = {word.partition("=")[0] for word in own}
    return name in _FAN_OUT_TOOLS or not options.isdisjoint(_FAN_OUT_OPTIONS.get(name, ()))


def script_call(words: Sequence[str], scripts: Container[str]) -> tuple[str, int] | None:
    """The script of the same package that this runs, and where its arguments start."""
    manager = name_of(words[0])
    if manager not in MANAGERS:
        return None
    places = [index for index in range(1, len(words)) if words[index] not in _QUIET]
    first = words[places[0]] if places else ""
    if first in ("run", "run-script") and len(places) > 1:
        name, start = words[places[1]], places[1] + 1
    elif manager != "bun" and first in ("test", "t"):
        name, start = "test", places[0] + 1
    elif manager in ("pnpm", "yarn") and first and not _OWN_COMMANDS(first):
        name, start = first, places[0] + 1
    else:
        return None
    while manager == "npm" and start < len(words) and words[start] in _QUIET:
        start += 1
    if start < len(words) and words[start] == "--":
        if manager == "pnpm":  # its releases differ on whether the script gets this word
            return None
        start += 1
    elif manager == "npm" and any(word.startswith("-") for word in words[start:]):
        return None  # options for npm itself
    return (name, start) if name in scripts else None
