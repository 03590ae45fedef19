"""The commands. To add one, write its module in commands/ and give it a row here."""

from typing import NamedTuple


class Entry(NamedTuple):
    # MODULE:NAME below commands/, imported only when it is asked for. It names a function (see
    # parameters.py) or, for a group, a dictionary of them.
    place: str
    summary: str


GROUPS = {
    "Validate": {
        "run": Entry("run:run", "Run the checks that have no valid pass."),
        "watch": Entry("watch:watch", "Run the checks, and again those that a save touches."),
        "plan": Entry("plan:plan", "Show what a run would do, and why."),
        "status": Entry("status:status", "Show which checks are still green."),
        "why": Entry("status:why", "Show what changed since a check last passed."),
        "evidence": Entry(
            "evidence:evidence", "Show stored results, or whether a revision passed."
        ),
    },
    "Set up": {
        "trust": Entry("trust:trust", "Let this workspace's checks run from now on."),
        "doctor": Entry("onboarding:doctor", "Find what is in the way of a run, and its fix."),
        "init": Entry(
            "onboarding:init", "Propose a configuration; carry over turbo.json or nx.json."
        ),
        "inspect": Entry("plan:inspect", "Show the projects, their edges and their checks."),
        "graph": Entry("graph:graph", "Show the project graph; find edges that are not declared."),
        "adapters": Entry("adapters:adapters", "List the ecosystems and checks that are known."),
        "fetch-pack": Entry(
            "fetch_pack:fetch_pack", "Download and verify a pack of required checks."
        ),
        "completion": Entry("completion:completion", "Print the completion script for a shell."),
    },
    "CI and coding agents": {
        "merge": Entry("merge:merge", "Join the reports of a sharded run into one verdict."),
        "cache": Entry("cache:cache", "Measure, verify, trim, export or import the cache."),
        "export-sarif": Entry("exchange:export_sarif", "Turn a detailed report into SARIF."),
        "import-junit": Entry("exchange:import_junit", "Judge a JUnit file from another tool."),
        "serve": Entry("serve:serve", "Answer a coding agent over MCP."),
        "mcp-config": Entry("mcp_config:mcp_config", "Print the set-up for a coding agent."),
    },
    "Evidence beyond pass and fail": {
        "quality": Entry("quality:quality", "Measure coverage, duplication and more; report."),
        "baseline": Entry("baseline:baseline", "Record today's findings; fail only on new ones."),
        "check-architecture": Entry(
            "architecture:check_architecture", "Check layers, forbidden edges and cycles."
        ),
        "check-contracts": Entry("contracts:check_contracts", "Check payloads against schemas."),
        "instructions": Entry("instructions:instructions", "Find what is stale in AGENTS.md."),
        "guidance": Entry("review:guidance", "List questions for a reviewer."),
        "review-context": Entry("review:review_context", "Gather the files for a review."),
        "review-receipt": Entry("review:review_receipt", "Show whether a review is still current."),
        "mutate": Entry("mutate:mutate", "Try mutants on the tests, in a private copy."),
        "create-baseline": Entry("findings:create_baseline", "Print a baseline as Checktrail's."),
        "compare-findings": Entry("findings:compare_findings", "Compare a report with a baseline."),
        "export-runtime": Entry("runtime:export_runtime", "Print a run's runtime inventory."),
        "compare-runtime": Entry("runtime:compare_runtime", "Compare two runtime inventories."),
    },
}
COMMANDS = {name: entry for group in GROUPS.values() for name, entry in group.items()}

# These may also come before the command. True: it takes a value.
GLOBAL_FLAGS = {"--root": True, "--cache-dir": True, "--format": True, "--detailed": False}
HELP_FLAGS = ["-h", "--help"]

_HELP = """\
Usage: stillgreen [OPTIONS] COMMAND [ARGS]...

Validate a monorepo, and rerun only the checks whose inputs really changed.
It finds your projects and their checks itself; no configuration is needed.

  stillgreen trust              once: checks run this workspace's code
  stillgreen run                every check; valid passes come from the cache
  stillgreen run --base main    only what your changes can reach

{commands}

Options, before or after the command:
  --root DIR          The workspace. Default: the one around this folder.
  --cache-dir DIR     The cache. Default: your cache folder.
  --format text|json  Default: text on a terminal, else json.
  --detailed          Show everything. In JSON: paths, commands and logs.
  --version           Show the version.
  -h, --help          Show this, or a command's own options.

Exit codes: 0 passed or unaffected, 1 failed, 2 incomplete or bad input.
"""


def overview() -> str:
    width = max(map(len, COMMANDS))
    parts = (
        f"{title}:" + "".join(f"\n  {name:<{width}}  {one.summary}" for name, one in group.items())
        for title, group in GROUPS.items()
    )
    return _HELP.format(commands="\n\n".join(parts))
