"""`stillgreen quality`."""

import os
from typing import Annotated

from stillgreen.cas.errors import InputError
from stillgreen.cli import options, output, streams
from stillgreen.cli.parameters import Option
from stillgreen.reports.page import Page

Checks = Annotated[
    list[str] | None,
    Option("--checks", metavar="A,B", help="Only these measures, tasks or IDs. Default: all."),
]
Output = Annotated[
    str | None,
    Option(
        "--output", metavar="DIR", help="Write reports to this new, Git-ignored or outer folder."
    ),
]
Baseline = Annotated[
    str | None, Option("--baseline", metavar="REPORT", help="Compare with this public report.")
]
Repository = Annotated[str | None, Option("--repository", metavar="DIR", help="As --root.")]


def quality(
    checks: Checks = None,
    folder: Output = None,
    baseline: Baseline = None,
    base: options.Base = None,
    projects: options.Projects = None,
    trust_project: options.TrustProject = False,
    allow_env: options.AllowEnv = None,
    jobs: options.Jobs = None,
    timeout: options.Timeout = None,
    timeout_ms: options.TimeoutMs = None,
    no_cache: options.NoCache = False,
    no_observe: options.NoObserve = False,
    repository: Repository = None,
    policy_overlay: options.PolicyOverlay = None,
    adapters: options.Adapters = None,
    root: options.Root = None,
    cache_dir: options.CacheDir = None,
    format: options.Format = None,
    detailed: options.Detailed = False,
) -> int:
    """Run every check, and measure coverage, duplication and complexity.

    \b
      stillgreen quality                                    a table of figures
      stillgreen quality --checks test,coverage             only these
      stillgreen quality --output ../new --baseline ../old  reports, with deltas

    JSON is the public report, and with --detailed the private one. Exit codes are as for `run`.
    """
    from stillgreen.api.quality import measure_quality
    from stillgreen.cli.cancel import cancellation
    from stillgreen.cli.commands.run import ask_if_untrusted
    from stillgreen.cli.progress import progress_for
    from stillgreen.quality.text import write_quality

    if (
        None not in (root, repository)
        and len({os.path.realpath(p or "") for p in (root, repository)}) > 1
    ):
        raise InputError("--repository and --root name different folders. Give only one of them.")
    root = root if repository is None else repository
    each_timeout = options.seconds_of("--timeout", timeout)
    if not trust_project:
        ask_if_untrusted(root, cache_dir, adapters or ())
    is_text = output.wants_text(format)
    with cancellation() as cancelled, progress_for(is_text=is_text, stream=False) as progress:
        report = measure_quality(
            root,
            trust_project=trust_project,
            checks=checks or (),
            projects=projects or (),
            base=base,
            output=folder,
            baseline=baseline,
            allow_env=allow_env or (),
            cache=not no_cache,
            observe=not no_observe,
            jobs=jobs,
            timeout=each_timeout,
            run_timeout=timeout_ms and timeout_ms / 1000,
            policy_overlay=policy_overlay,
            adapters=adapters or (),
            cache_dir=cache_dir,
            cancelled=cancelled,
            _progress=progress,
        )

    def write(page: Page) -> None:
        survey = report._survey
        here = output.here_in(survey.run.root) if survey.run else "."
        write_quality(
            page, survey, report._public, report._moved, folder and folder.rstrip("/"), here
        )

    output.warn(report.warnings)
    if streams.in_ci() and not is_text:
        streams.aside(output.rendered(write, streams.STDERR))
    output.show(format, detailed, lambda: report.to_json(detailed=detailed), write)
    return report.exit_code
