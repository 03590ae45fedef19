"""`stillgreen check-contracts`. It executes nothing of the project's."""

from functools import partial
from typing import Annotated

from stillgreen.api.contracts import MOST_MS, report_on
from stillgreen.cas.errors import InputError
from stillgreen.cli import options, output
from stillgreen.cli.cancel import cancellation
from stillgreen.cli.parameters import Option
from stillgreen.graph.root import checked_root
from stillgreen.reports.contracts import write_contracts

Input = Annotated[
    str, Option("--input", metavar="FILE", help="The samples: relative to the root, and inside it.")
]
TimeoutMs = Annotated[
    int, Option("--timeout-ms", min=1, metavar="MS", help=f"Default, and the most: {MOST_MS}.")
]


def check_contracts(
    input: Input,
    timeout_ms: TimeoutMs = MOST_MS,
    root: options.Root = None,
    cache_dir: options.CacheDir = None,
    format: options.Format = None,
    detailed: options.Detailed = False,
) -> int:
    """Check producers' captured payloads against their consumers' JSON Schemas.

    Exits with 0 if all fit, 1 if one does not, and 2 if not all could be checked. To have this
    done in every run, add a `contracts` table to stillgreen.toml.
    """
    if timeout_ms > MOST_MS:
        raise InputError(f"--timeout-ms may be at most {MOST_MS} here. Give a smaller number.")
    with cancellation() as is_cancelled:
        found = report_on(checked_root(root), input, "--input", timeout_ms, is_cancelled)
    write = partial(write_contracts, results=found.contracts)
    output.show(format, detailed, lambda: found.to_json(detailed=detailed), write)
    return found.exit_code
