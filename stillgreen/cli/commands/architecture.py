"""`stillgreen check-architecture`."""

from functools import partial
from typing import Annotated

from stillgreen.cli import options, output
from stillgreen.cli.parameters import Option

Input = Annotated[
    str | None,
    Option("--input", metavar="FILE", help="A dependency graph. Default: the workspace's own."),
]
Policy = Annotated[
    str | None,
    Option("--policy", metavar="FILE", help="A policy. Default: the table in stillgreen.toml."),
]


def check_architecture(
    input: Input = None,
    policy: Policy = None,
    policy_overlay: options.PolicyOverlay = None,
    adapters: options.Adapters = None,
    root: options.Root = None,
    cache_dir: options.CacheDir = None,
    format: options.Format = None,
    detailed: options.Detailed = False,
) -> int:
    """Hold a dependency graph to layers, forbidden edges and cycles. It executes nothing.

    Files are relative to the root. Exits with 0 if the policy holds, 1 on a violation, and 2 if a
    project is in no layer or the graph is partial.
    """
    from stillgreen.api.architecture import check_architecture as check
    from stillgreen.reports.architecture import write_architecture

    found = check(
        root,
        input=input,
        policy=policy,
        policy_overlay=policy_overlay,
        adapters=adapters or (),
        cache_dir=cache_dir,
    )
    output.warn(found.warnings)
    write = partial(write_architecture, answer=found._answer)
    output.show(format, detailed, partial(found.to_json, detailed=detailed), write)
    return found.exit_code
