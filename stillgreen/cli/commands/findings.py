"""`stillgreen create-baseline` and `compare-findings`. Neither executes or writes anything."""

from functools import partial
from typing import Annotated

from stillgreen.cli import options, output
from stillgreen.cli.parameters import Option
from stillgreen.reports.page import Page

_INSIDE = "Relative to the root, and inside it."
Input = Annotated[str, Option("--input", metavar="FILE", help=f"A detailed report. {_INSIDE}")]
Owner = Annotated[str, Option("--owner", metavar="NAME", help="Who answers for the findings.")]
Reason = Annotated[str, Option("--reason", metavar="TEXT", help="Why they are accepted.")]
Baseline = Annotated[str, Option("--baseline", metavar="FILE", help=f"Either format. {_INSIDE}")]
Previous = Annotated[
    str | None,
    Option("--previous-baseline", metavar="FILE", help="Fail if the baseline has grown since."),
]


def create_baseline(
    input: Input,
    owner: Owner,
    reason: Reason,
    root: options.Root = None,
    cache_dir: options.CacheDir = None,
    format: options.Format = None,
    detailed: options.Detailed = False,
) -> int:
    """With --detailed, print a baseline in Checktrail's format, which goes by line numbers.

    `stillgreen baseline create` writes one whose findings may move.
    """
    from stillgreen.api.findings import create_baseline as create

    draft = create(root, input=input, owner=owner, reason=reason)

    def write(page: Page) -> None:
        page.line(f"Entries: {draft.entry_count:,}. Pass --detailed to print the baseline.")

    output.show(
        "json" if detailed else format, False, partial(draft.to_json, detailed=detailed), write
    )
    return 0


def compare_findings(
    input: Input,
    baseline: Baseline,
    previous_baseline: Previous = None,
    root: options.Root = None,
    cache_dir: options.CacheDir = None,
    format: options.Format = None,
    detailed: options.Detailed = False,
) -> int:
    """Compare a report's findings with a baseline. It never changes a check's result.

    Exits with 0 if they agree, 1 if a finding is new or an entry is stale, changed or expired,
    and 2 if the report does not show all findings.
    """
    from stillgreen.api.findings import compare_findings as compare
    from stillgreen.baselines.views import write_comparison

    found = compare(root, input=input, baseline=baseline, previous_baseline=previous_baseline)
    write = partial(write_comparison, found=found._found)
    output.show(format, detailed, partial(found.to_json, detailed=detailed), write)
    return found.exit_code
