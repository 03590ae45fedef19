"""`stillgreen baseline`: each of its commands runs the lint and type checks, then writes."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated

from stillgreen.cli import options, output
from stillgreen.cli.cancel import cancellation
from stillgreen.cli.commands.findings import Owner, Reason
from stillgreen.cli.parameters import Argument, Command, Option
from stillgreen.reports.page import Page, Span

if TYPE_CHECKING:
    from stillgreen.api.baselines import BaselineEdit, RunOptions

Force = Annotated[bool, Option("--force", help="Change the baseline that is there.")]
Place = Annotated[str, Argument("FILE[:LINE]", "From the root, as a run shows it.")]
Rule = Annotated[str | None, Option("--rule", metavar="RULE", help="Only this rule's findings.")]
Expires = Annotated[
    str, Option("--expires", metavar="DATE", help="The day, in UTC, from which they fail again.")
]


def create(
    checks: options.Checks = None,
    force: Force = False,
    projects: options.Projects = None,
    trust_project: options.TrustProject = False,
    policy_overlay: options.PolicyOverlay = None,
    adapters: options.Adapters = None,
    allow_env: options.AllowEnv = None,
    root: options.Root = None,
    cache_dir: options.CacheDir = None,
    format: options.Format = None,
    detailed: options.Detailed = False,
) -> int:
    """Record today's lint and type findings, so that only new ones fail a run.

    Exits with 2 if a check still cannot pass; the others are recorded all the same.
    """
    from stillgreen.api.baselines import write_baseline

    asked = _asked(projects, trust_project, policy_overlay, adapters, allow_env, cache_dir)
    edit = partial(write_baseline, force=force, checks=checks or ())
    return _carry_out(edit, root, asked, format, detailed)


def prune(
    checks: options.Checks = None,
    projects: options.Projects = None,
    trust_project: options.TrustProject = False,
    policy_overlay: options.PolicyOverlay = None,
    adapters: options.Adapters = None,
    allow_env: options.AllowEnv = None,
    root: options.Root = None,
    cache_dir: options.CacheDir = None,
    format: options.Format = None,
    detailed: options.Detailed = False,
) -> int:
    """Remove the entries that are fixed, and follow renamed files. It never adds one.

    Exits with 2 if a check gave no whole list of findings; its entries stay.
    """
    from stillgreen.api.baselines import prune_baseline

    asked = _asked(projects, trust_project, policy_overlay, adapters, allow_env, cache_dir)
    return _carry_out(partial(prune_baseline, checks=checks or ()), root, asked, format, detailed)


def except_(
    place: Place,
    owner: Owner,
    reason: Reason,
    expires: Expires,
    rule: Rule = None,
    projects: options.Projects = None,
    trust_project: options.TrustProject = False,
    policy_overlay: options.PolicyOverlay = None,
    adapters: options.Adapters = None,
    allow_env: options.AllowEnv = None,
    root: options.Root = None,
    cache_dir: options.CacheDir = None,
    format: options.Format = None,
    detailed: options.Detailed = False,
) -> int:
    """Waive the findings at one place until a date, or renew their exception."""
    from stillgreen.api.baselines import add_exception

    asked = _asked(projects, trust_project, policy_overlay, adapters, allow_env, cache_dir)
    edit = partial(
        add_exception, place=place, owner=owner, reason=reason, expires=expires, rule=rule
    )
    return _carry_out(edit, root, asked, format, detailed)


def _asked(
    projects: list[str] | None,
    trust_project: bool,
    policy_overlay: str | None,
    adapters: list[str] | None,
    allow_env: list[str] | None,
    cache_dir: str | None,
) -> "RunOptions":
    return {
        "projects": projects or (),
        "trust_project": trust_project,
        "policy_overlay": policy_overlay,
        "adapters": adapters or (),
        "allow_env": allow_env or (),
        "cache_dir": cache_dir,
    }


def _carry_out(
    edit: Callable[..., "BaselineEdit"],
    root: str | None,
    asked: "RunOptions",
    format: str | None,
    detailed: bool,
) -> int:
    from stillgreen.cli.commands.run import ask_if_untrusted
    from stillgreen.cli.progress import progress_for

    if not asked["trust_project"]:
        cache_dir = asked["cache_dir"]
        ask_if_untrusted(root, str(cache_dir) if cache_dir else None, asked["adapters"])
    is_text = output.wants_text(format)
    with cancellation() as cancelled, progress_for(is_text=is_text, stream=False) as progress:
        done = edit(root, **asked, cancelled=cancelled, _progress=progress)
    output.show(format, detailed, partial(done.to_json, detailed=detailed), partial(_write, done))
    return done.exit_code


def _write(done: "BaselineEdit", page: Page) -> None:
    rows: list[list[Span]] = [[name, (f"  {why}", "dim")] for name, why in done.left_out.items()]
    page.section("Left out; `stillgreen run` shows more", rows, "yellow")
    page.gap()
    changes = {"added": done.added, "removed": done.removed, "updated": done.updated}
    tally = [f"{count:,} {name}" for name, count in changes.items() if count]
    if done.written:
        told = ", ".join([*tally, f"{done.entry_count:,} in all"])
        page.line((f"Wrote {done.path}: ", "green"), f"{told}. Commit it.")
    else:
        page.line("Nothing to change." if done.entry_count else "No finding needs a baseline.")


baseline: dict[str, Command] = {"create": create, "prune": prune, "except": except_}
