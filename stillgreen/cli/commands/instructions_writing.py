"""`stillgreen instructions propose`, `evict` and `digest`, which write assertions."""

import os
import sys
from functools import partial
from typing import TYPE_CHECKING, Annotated

from stillgreen.cas.errors import InputError
from stillgreen.cli import options, output, streams
from stillgreen.cli.commands.instructions_options import AsJson, File, Repo, folder_of
from stillgreen.cli.parameters import Option

if TYPE_CHECKING:
    from stillgreen.actions.instructions.repository import Repository

_MOST_BYTES = 64 << 10
WriteAll = Annotated[bool, Option("--write", help="Add them to the file, stale ones too.")]
WriteOne = Annotated[bool, Option("--write", help="Add an assertion that keeps the fact out.")]
Redact = Annotated[bool, Option("--redact", help="Show no lines, and write only a digest.")]
Label = Annotated[
    str | None, Option("--label", metavar="NAME", help="What reports call a redacted fact.")
]
Source = Annotated[
    str | None,
    Option("--source", metavar="FILE#L7", help="Where it was decided. Default: today's date."),
]
TextFirst = Annotated[options.Form | None, Option("--format", help="Default: text.")]
Exact = Annotated[bool, Option("--exact", help="Tell upper case from lower.")]
Stdin = Annotated[bool, Option("--stdin", help="Do not prompt on a terminal.")]


def propose(
    write: WriteAll = False,
    repo: Repo = None,
    file: File = None,
    as_json: AsJson = False,
    root: options.Root = None,
    cache_dir: options.CacheDir = None,
    format: options.Format = None,
    detailed: options.Detailed = False,
) -> int:
    """Draw assertions from the paths, scripts and variables that the instructions mention.

    Shows which are stale already, and which contradict each other. Neither changes the exit code.
    """
    from stillgreen.actions.instructions.proposals.weighing import proposed
    from stillgreen.reports.instructions_writing import proposals_document, write_proposals

    form, detailed = _form(as_json, format), detailed or as_json
    found = proposed(_repository(repo, root, file), write=write)
    document = partial(proposals_document, found, detailed)
    output.show(form, detailed, document, partial(write_proposals, found=found))
    return 0


def evict(
    write: WriteOne = False,
    redact: Redact = False,
    label: Label = None,
    source: Source = None,
    repo: Repo = None,
    file: File = None,
    as_json: AsJson = False,
    root: options.Root = None,
    cache_dir: options.CacheDir = None,
    format: TextFirst = None,
    detailed: options.Detailed = False,
) -> int:
    """Search the tracked files for a retired fact, which is read from stdin.

    Exits with 1 while it is still there, 0 if it is not, and 2 if not all could be searched.
    """
    from stillgreen.actions.instructions import eviction
    from stillgreen.reports.instructions_writing import eviction_document, write_eviction

    form, detailed = _form(as_json, format) or "text", detailed or as_json
    repository = _repository(repo, root, file)
    found = eviction.evict(
        repository, _fact(), write=write, redact=redact, label=label, source=source
    )
    if found.assertion == "added" and not source:
        output.warn(["With no --source, a failure cannot point to where this was decided."])
    document = partial(eviction_document, found, detailed)
    output.show(form, detailed, document, partial(write_eviction, found=found))
    return found.exit_code


def digest(
    exact: Exact = False,
    stdin: Stdin = False,
    root: options.Root = None,
    cache_dir: options.CacheDir = None,
    format: options.Format = None,
    detailed: options.Detailed = False,
) -> int:
    """Print a patternDigest, which matches the text on stdin and does not hold it."""
    from stillgreen.actions.instructions import digests

    output.print_json({"patternDigest": digests.make(_fact(prompts=not stdin), exact=exact)})
    return 0


def _form(as_json: bool, format: str | None) -> str | None:
    if as_json and format not in (None, "json"):
        raise InputError(f"--json and --format {format} differ. Give one of them.")
    return "json" if as_json else format


def _repository(repo: str | None, root: str | None, file: str | None) -> "Repository":
    from stillgreen.actions.instructions.repository import Repository
    from stillgreen.api.instructions import root_for, settings_in

    top = root_for(folder_of(repo, root), file)
    return Repository(top, settings_in(top, file).file)


def _fact(*, prompts: bool = True) -> str:
    """Never an argument, which the shell's history would keep. No error may quote it."""
    if prompts and os.isatty(0):
        streams.aside("Type the text, then Enter and Ctrl-D.\n")
        streams.flush()
    data = sys.stdin.buffer.read(_MOST_BYTES + 1) if sys.stdin else b""
    if len(data) > _MOST_BYTES:
        raise InputError("stdin has more than 64 KiB. Give just the fact.")
    try:
        text = data.decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        raise InputError("stdin is not valid UTF-8. Give the fact as UTF-8 text.") from None
    if "\0" in text:
        raise InputError("stdin is not text: it holds a NUL. Give the fact as UTF-8 text.")
    if not text.strip():
        raise InputError("stdin is empty. Pipe the fact in, or type it and press Ctrl-D.")
    return text
