"""`stillgreen guidance`, `review-context` and `review-receipt`. None executes anything."""

from functools import partial
from typing import Annotated

from stillgreen.cas.errors import InputError
from stillgreen.cli import options, output
from stillgreen.cli.parameters import Option
from stillgreen.reports.page import Page
from stillgreen.review.questions import TOPICS


def _file(flag: str, what: str) -> Option:
    return Option(flag, metavar="FILE", help=f"{what}: relative to the root, and inside it.")


Topics = Annotated[
    list[str] | None, Option("--topic", metavar="NAME", help=f"{', '.join(TOPICS)}. Repeats.")
]
Asked = Annotated[str | None, _file("--input", "Checks and topics, in place of the plan's")]
Selection = Annotated[str | None, _file("--input", "The selection")]
Changed = Annotated[
    str | None, Option("--base", metavar="REVISION", help="Select what changed since then.")
]
Context = Annotated[str, _file("--context", "The saved context")]
Assessment = Annotated[str, _file("--input", "The assessment")]
Grant = Annotated[
    bool,
    Option("--allow-review-source", help="With --detailed: show source and a reviewer's words."),
]


def _check_grant(granted: bool, detailed: bool) -> None:
    """Else `> context.json` would save a summary, and the review of it would be lost."""
    if granted and not detailed:
        raise InputError("--allow-review-source shows nothing by itself. Add --detailed.")


def guidance(
    topics: Topics = None,
    input: Asked = None,
    base: options.Base = None,
    policy_overlay: options.PolicyOverlay = None,
    adapters: options.Adapters = None,
    allow_env: options.AllowEnv = None,
    root: options.Root = None,
    cache_dir: options.CacheDir = None,
    format: options.Format = None,
    detailed: options.Detailed = False,
) -> None:
    """List questions for a reviewer: what the planned checks cannot tell. It is only advice."""
    from stillgreen.api import review
    from stillgreen.review.text import write_guidance

    found = review.guidance(
        root,
        topics=topics or (),
        input=input,
        base=base,
        policy_overlay=policy_overlay,
        adapters=adapters or (),
        allow_env=allow_env or (),
        cache_dir=cache_dir,
    )
    output.warn(found.warnings)
    write = partial(write_guidance, guidance=found.to_json(detailed=True))
    output.show(format, detailed, partial(found.to_json, detailed=detailed), write)


def review_context(
    input: Selection = None,
    base: Changed = None,
    topics: Topics = None,
    allow_review_source: Grant = False,
    root: options.Root = None,
    cache_dir: options.CacheDir = None,
    format: options.Format = None,
    detailed: options.Detailed = False,
) -> None:
    """Gather up to 16 files and the questions to ask of them, under one digest.

    To save it for a reviewer, give both --detailed and --allow-review-source.
    """
    from stillgreen.api import review
    from stillgreen.review.text import write_context

    _check_grant(allow_review_source, detailed)
    found = review.review_context(
        root,
        input=input,
        base=base,
        topics=topics or (),
        allow_review_source=allow_review_source,
        cache_dir=cache_dir,
    )

    def write(page: Page) -> None:
        write_context(page, found._context, found._readers(), allow_review_source)

    output.warn(found.warnings)
    output.show(format, detailed, partial(found.to_json, detailed=detailed), write)


def review_receipt(
    context: Context,
    input: Assessment,
    allow_review_source: Grant = False,
    root: options.Root = None,
    cache_dir: options.CacheDir = None,
    format: options.Format = None,
    detailed: options.Detailed = False,
) -> int:
    """Say whether a review is about today's files, and whether its quotes are true.

    Exits with 0 if both hold, and else with 2. It verifies no claim, and is never a pass.
    """
    from stillgreen.api import review
    from stillgreen.review.text import write_receipt

    _check_grant(allow_review_source, detailed)
    found = review.review_receipt(
        root,
        context=context,
        input=input,
        allow_review_source=allow_review_source,
        cache_dir=cache_dir,
    )
    write = partial(write_receipt, review=found._review, granted=allow_review_source)
    output.show(format, detailed, partial(found.to_json, detailed=detailed), write)
    return found.exit_code
