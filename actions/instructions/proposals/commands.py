"""The scripts and files that a shell command line runs. Nothing is executed."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass

_OWN_COMMANDS = {
    "pnpm": "add approve-builds audit bin cache cat-file cat-index catalog ci config create dedupe "
    "deploy dlx doctor env exec fetch find-hash help i ignored-builds import info init install "
    "install-test it licenses link list ln login logout ls m multi outdated pack patch "
    "patch-commit patch-remove pkg prune publish rb rebuild recursive remove rm root self-update "
    "server setup store un uninstall unlink up update upgrade version view whoami why",
    "yarn": "add audit autoclean bin cache check config constraints create dedupe dlx exec explain "
    "global help import info init install licenses link list login logout node npm outdated owner "
    "pack patch patch-commit plugin policies publish rebuild remove search set stage tag team "
    "unlink unplug up upgrade upgrade-interactive version versions why workspaces",
    "bun": "a add audit build c create exec feedback i info init install link outdated patch pm "
    "publish remove repl rm test unlink update upgrade why x",
}
_SELECTORS = ("--filter", "-F", "--workspace")
_FOLDERS = ("--prefix", "-C", "--dir", "--cwd")
_EVERYWHERE = ("-r", "--recursive", "--workspaces", "-ws", "--ws", "--if-present", "-g", "-T")
_WITH_VALUES = ("--loglevel", "--reporter", "--env-file", "--workspace-concurrency")
_PREFIXES = (("uv", "run"), ("poetry", "run"), ("pdm", "run"), ("npx",), ("bunx",), ("sudo",))
_INTERPRETERS = re.compile(r"python[\d.]*|node|bash|sh|zsh|tsx|ts-node|ruby|php|pwsh|bun|source")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=.*", re.S)


@dataclass(frozen=True, slots=True)
class Script:
    name: str
    folder: str = "."
    packages: tuple[str, ...] = ()  # as given to --filter or --workspace
    at_root: bool = False
    may_be_a_program: bool = False  # `pnpm x` also runs node_modules/.bin/x


def commands_in(line: str) -> Iterator[list[str]]:
    """Each simple command's words. A subshell's bounds come as ["("] and [")"]."""
    # A placeholder must not read as two redirections.
    lexer = shlex.shlex(re.sub(r"<[\w -]+>", "{}", line[:2000]), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        tokens = list(lexer)
    except ValueError:
        return
    words: list[str] = []
    for token in [*tokens, ";"]:
        if token and not token.strip("&|;()"):
            while words and (words[0] in ("env", "time") or _ASSIGNMENT.fullmatch(words[0])):
                del words[0]
            yield from [words] if words else []
            yield from ([mark] for mark in token if mark in "()")
            words = []
        else:
            words.append(token)


def script_of(words: list[str]) -> Script | None:
    manager, rest = words[0], iter(words[1:])
    if manager not in ("npm", "pnpm", "yarn", "bun"):
        return None
    folder, at_root = ".", False
    packages: list[str] = []
    given: list[str] = []
    for word in rest:
        flag, _, value = word.partition("=")
        has_name = len(given) > (given[:1] in (["run"], ["run-script"]))
        if word == "--" or (has_name and manager != "npm"):  # the rest is the script's own
            break
        if flag in _EVERYWHERE:
            return None
        if flag == "--workspace-root" or (flag == "-w" and manager == "pnpm"):
            at_root = True
        elif flag in _SELECTORS or flag == "-w" or (word == "workspace" and not given):
            packages.append(value or next(rest, ""))
        elif flag in _FOLDERS:
            folder = value or next(rest, "")
        elif word in _WITH_VALUES:
            next(rest, "")
        elif not word.startswith("-"):
            given.append(word)
    is_explicit = given[:1] in (["run"], ["run-script"])
    name = "".join(given[is_explicit : is_explicit + 1])
    if not is_explicit:
        name = "test" if name == "t" and manager != "yarn" else name
        if manager == "npm" and name not in ("test", "start", "stop"):
            return None
        if name in _OWN_COMMANDS.get(manager, "").split():
            return None
    if not re.fullmatch(r"\w(?:[\w:.-]*\w)?", name) or re.search(r"\.[cm]?[jt]sx?$", name):
        return None
    is_only_a_script = manager == "npm" or (manager == "pnpm" and is_explicit)
    return Script(name, folder, tuple(packages), at_root, not is_only_a_script)


def files_of(words: list[str]) -> Iterator[str]:
    """The files that a command cannot do without. Other arguments are too often made up."""
    for prefix in _PREFIXES:
        if tuple(words[: len(prefix)]) == prefix and words[len(prefix) :]:
            words = words[len(prefix) :]
    program, *arguments = words
    if program == "bun" and arguments[:1] == ["run"]:
        del arguments[0]
    if "/" in program and (program.startswith("./") or re.search(r"\.(?:sh|py|ps1)$", program)):
        yield program
    elif _INTERPRETERS.fullmatch(program) or (program == "cp" and len(arguments) == 2):
        yield from (word for word in arguments[:1] if "." in word)
    elif (program, "-r") in (("pip", "-r"), ("pip3", "-r")) and "-r" in arguments[:-1]:
        yield arguments[arguments.index("-r") + 1]
    elif program.startswith("docker") and "-f" in arguments[:2] and arguments[-1] != "-f":
        yield from (word for word in [arguments[arguments.index("-f") + 1]] if "." in word)
