"""`stillgreen mutate`."""

from functools import partial
from typing import Annotated

from stillgreen.cli import options, output
from stillgreen.cli.cancel import cancellation
from stillgreen.cli.commands.run import ask_if_untrusted
from stillgreen.cli.parameters import Option
from stillgreen.cli.progress import progress_for

Input = Annotated[
    str, Option("--input", metavar="FILE", help="The recipe: relative to the root, and inside it.")
]


def mutate(
    input: Input,
    checks: options.Checks = None,
    projects: options.Projects = None,
    trust_project: options.TrustProject = False,
    allow_env: options.AllowEnv = None,
    jobs: options.Jobs = None,
    timeout: options.Timeout = None,
    timeout_ms: options.TimeoutMs = None,
    no_cache: options.NoCache = False,
    require_observed: options.RequireObserved = False,
    no_observe: options.NoObserve = False,
    policy_overlay: options.PolicyOverlay = None,
    adapters: options.Adapters = None,
    root: options.Root = None,
    cache_dir: options.CacheDir = None,
    format: options.Format = None,
    detailed: options.Detailed = False,
) -> int:
    """Try a recipe's mutants on the tests that read their files, in a private copy.

    Exits with 0 if every mutant was killed or survived, and else with 2.
    """
    from stillgreen.api import mutation
    from stillgreen.reports.mutation import write_experiment

    each_timeout = options.seconds_of("--timeout", timeout)
    if not trust_project:
        ask_if_untrusted(root, cache_dir, adapters or ())
    with cancellation() as cancelled:
        with progress_for(is_text=output.wants_text(format), stream=False) as progress:
            report = mutation.mutate(
                root,
                input=input,
                trust_project=trust_project,
                checks=checks or (),
                projects=projects or (),
                allow_env=allow_env or (),
                cache=not no_cache,
                observe=not no_observe,
                require_observed=require_observed,
                jobs=jobs,
                timeout=each_timeout,
                run_timeout=timeout_ms and timeout_ms / 1000,
                policy_overlay=policy_overlay,
                adapters=adapters or (),
                cache_dir=cache_dir,
                cancelled=cancelled,
                _progress=progress,
            )
        output.warn(report.warnings)
        write = partial(write_experiment, experiment=report._experiment)
        output.show(format, detailed, partial(report.to_json, detailed=detailed), write)
    return report.exit_code
