"""What a client is told when a call cannot be answered."""

import logging
import re

from stillgreen.cas.codec import Json
from stillgreen.cas.errors import InputError
from stillgreen.graph.checktrail.strict_json import shown
from stillgreen.mcp.bounds import clipped

WITHHELD = "Its message is withheld, as the server was started without --detailed."
# A field's name is made of a format's own keys and of positions. `unfit` cuts off the user's.
_FIELD = re.compile(r'(?a)(?::\d+)?: `(\w+(?:\[\d+\]|\.\w+)*)(?:`(?! leads)|\[")').match


class Refusal(Exception):
    """Its message holds nothing of the workspace's, so any client may see it."""


def unfit(error: InputError, asked: Json, argument: str, kind: str, detailed: bool) -> Refusal:
    """For the file that `argument` names, which was read under that label."""
    if detailed:
        return Refusal(clipped(str(error)))
    cause = str(error).removeprefix(f"`{argument}`: {shown(asked[argument])}")
    if field := _FIELD(cause):
        name = re.sub(r"(\.(attributes|payload|schema))\..*", r"\1", field[1])
        fault = f"its `{name}` is missing or wrong"
    elif cause.startswith(": unknown key "):
        fault = "it has an unknown key"
    else:
        return Refusal(f"`{argument}` is not {kind} of at most 8 MiB. {WITHHELD}")
    return Refusal(f"`{argument}` is not {kind}: {fault}. {WITHHELD}")


def told(error: Exception, arguments: Json, detailed: bool) -> str:
    if isinstance(error, Refusal):
        return str(error)
    if not isinstance(error, InputError):
        logging.getLogger(__name__).error("A tool call failed", exc_info=error)
        cause = f"{type(error).__name__}: {error}" if detailed else type(error).__name__
        return clipped(f"The call failed ({cause}). The server's stderr has the trace.")
    field = _field_in(str(error), arguments)
    if detailed:
        return clipped(f"`{field}`: {error}" if field else str(error), 2000)
    if field:
        return f"`{field}` matches nothing here, or is not valid. {WITHHELD}"
    return f"The workspace or its cache has a problem; `stillgreen plan` shows it. {WITHHELD}"


def _field_in(message: str, arguments: Json) -> str | None:
    """The engine's messages quote the value that they refuse."""
    for field in ("projects", "checks", "since", "revision", "base"):
        given = arguments.get(field, [])
        for value in [given] if isinstance(given, str) else given:
            if f"`{value}`" in message or f"--{field.removesuffix('s')} {value}" in message:
                return field
    return None
