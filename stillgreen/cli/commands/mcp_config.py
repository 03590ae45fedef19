"""`stillgreen mcp-config`: how a coding agent starts the server. No file is edited."""

import json
import os
import re
import sys
import sysconfig
from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated

from stillgreen.cas.codec import Json
from stillgreen.cas.errors import InputError
from stillgreen.cli import options, output, streams
from stillgreen.cli.parameters import Option
from stillgreen.graph.root import checked_root
from stillgreen.reports.document import HEADER

NAME = "stillgreen"
CODEX_TIMEOUT = 3600  # seconds for one call; by default Codex gives up after a minute


class Client(StrEnum):
    claude_code = "claude-code"
    claude_desktop = "claude-desktop"
    cursor = "cursor"
    vscode = "vscode"
    codex = "codex"


FILES = {
    Client.claude_code: ".mcp.json",
    Client.claude_desktop: "claude_desktop_config.json",
    Client.cursor: ".cursor/mcp.json",
    Client.vscode: ".vscode/mcp.json",
    Client.codex: ".codex/config.toml",
}


def mcp_config(
    client: Annotated[Client, Option("--client", help="The program that starts the server.")],
    allow_execution: Annotated[
        bool, Option("--allow-execution", help="Let the agent run checks, with your rights.")
    ] = False,
    detailed: Annotated[
        bool, Option("--detailed", help="Let the agent see paths, commands, findings and logs.")
    ] = False,
    allow_review_source: Annotated[
        bool, Option("--allow-review-source", help="With --detailed: let it be given source text.")
    ] = False,
    allow_env: options.AllowEnv = None,
    root: options.Root = None,
    cache_dir: options.CacheDir = None,
    format: options.Format = None,
) -> None:
    """Print a client's set-up for `stillgreen serve`, with only the grants that are given here.

    With --format text, stdout is the configuration alone.
    """
    names = _variables(allow_env or ())
    words = [*_executable(), "serve", "--root", checked_root(root)]
    # A client may start the server without this shell's variables.
    if folder := cache_dir or os.environ.get("STILLGREEN_CACHE_DIR"):
        words += ["--cache-dir", os.path.abspath(folder)]
    grants = {
        "--allow-execution": allow_execution,
        "--detailed": detailed,
        "--allow-review-source": allow_review_source,
    }
    words += [flag for flag, is_given in grants.items() if is_given]
    words += [word for name in names for word in ("--allow-env", name)]
    for word in words:
        _refuse_unportable(word)
    server: Json = {"command": words[0], "args": words[1:]}
    if client == Client.codex:
        form, text = "toml", _codex(server, names, allow_execution)
    elif client == Client.vscode:
        form, text = "json", _json({"servers": {NAME: {"type": "stdio"} | server}})
    else:
        form, text = "json", _json({"mcpServers": {NAME: server}})
    if output.wants_text(format):
        streams.aside(f"Add this to {FILES[client]}:\n")
        streams.answer(text.encode())
    else:
        about = {"client": client.value, "file": FILES[client], "format": form}
        output.print_json(
            HEADER | about | {"configuration": text, "executionEnabled": allow_execution}
        )


def _executable() -> list[str]:
    """This very installation, whatever PATH the client has."""
    for path in (sys.argv[0], os.path.join(sysconfig.get_path("scripts"), NAME)):
        if os.path.basename(path) == NAME and os.path.isfile(path) and os.access(path, os.X_OK):
            return [os.path.abspath(path)]
    return [sys.executable, "-P", "-m", NAME]  # -P: never a module from the client's folder


def _variables(names: Sequence[str]) -> list[str]:
    for name in names:
        if not name or "=" in name or name.startswith("-"):
            shown = re.sub(r"(?s)=.*", "=...", name)
            raise InputError(f"--allow-env: `{shown}` is not a name. Give it without a value.")
    return list(dict.fromkeys(names))


def _refuse_unportable(word: str) -> None:
    if "${" in word:
        raise InputError(f"{word}: clients would expand the `${{` in it. Use a name without that.")
    if re.search(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", word):
        raise InputError(f"{word!r}: it has control codes, or is not UTF-8. Use a plainer name.")


def _json(document: Json) -> str:
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def _codex(server: Json, names: list[str], may_execute: bool) -> str:
    import tomlkit

    # Codex hands on only the variables that are listed, each by its whole name.
    if globs := [name for name in names if re.search(r"[*?\[{]", name)]:
        output.warn([f"Codex takes no globs. Add the names behind {', '.join(globs)} to env_vars."])
    if whole := [name for name in names if name not in globs]:
        server = server | {"env_vars": whole}
    if may_execute:
        server = server | {"tool_timeout_sec": CODEX_TIMEOUT}
    return tomlkit.dumps({"mcp_servers": {NAME: server}})
