"""`stillgreen instructions`. None of its commands executes anything of the project's."""

import os
from enum import StrEnum
from functools import partial
from typing import Annotated

from stillgreen.cas.errors import InputError
from stillgreen.cli import options, output, streams
from stillgreen.cli.cancel import cancellation
from stillgreen.cli.commands.instructions_options import AsJson, File, Repo, folder_of
from stillgreen.cli.commands.instructions_writing import digest, evict, propose
from stillgreen.cli.parameters import Command, Option
from stillgreen.reports.page import Page

StrictSources = Annotated[
    bool, Option("--strict-sources", help="Fail if cited lines do not state their claim.")
]
FailOnUnverifiable = Annotated[
    bool, Option("--fail-on-unverifiable", help="Fail if an assertion cannot be verified.")
]


class Form(StrEnum):
    text = "text"
    json = "json"
    github = "github"


Format = Annotated[
    Form | None,
    Option("--format", help="Default: github in GitHub Actions, text on a terminal, else json."),
]


def check(
    repo: Repo = None,
    file: File = None,
    as_json: AsJson = False,
    strict_sources: StrictSources = False,
    fail_on_unverifiable: FailOnUnverifiable = False,
    root: options.Root = None,
    cache_dir: options.CacheDir = None,
    format: Format = None,
    detailed: options.Detailed = False,
) -> int:
    """Check that what AGENTS.md or CLAUDE.md says is still true.

    Exits with 1 if an assertion fails, 2 if the file is missing or malformed, and else with 0.
    What cannot be verified is shown, and does not fail.
    """
    from stillgreen.api.instructions import check_instructions
    from stillgreen.reports.instructions import annotations, write_instructions

    if as_json and format not in (None, "json"):
        raise InputError(f"--json and --format {format} differ. Give one of them.")
    with cancellation() as cancelled:
        report = check_instructions(
            folder_of(repo, root),
            file=file,
            strict_sources=strict_sources,
            fail_on_unverifiable=fail_on_unverifiable,
            cancelled=cancelled,
        )
    usual = "github" if os.environ.get("GITHUB_ACTIONS") == "true" else None
    form, detailed = "json" if as_json else format or usual, detailed or as_json
    write = partial(write_instructions, found=report._found)
    if form == "github":
        from stillgreen.cli.exports import append_summary
        from stillgreen.reports.github_summary import summary_of

        write(page := Page())
        append_summary(partial(summary_of, page), "The verdict stands.")
        streams.answer(annotations(report._found))
        form = "text"
    elif streams.in_ci() and not (detailed or output.wants_text(form)):
        streams.aside(output.rendered(write, streams.STDERR))
    output.show(form, detailed, partial(report.to_json, detailed=detailed), write)
    return report.exit_code


instructions: dict[str, Command] = {
    "check": check,
    "propose": propose,
    "evict": evict,
    "digest": digest,
}
