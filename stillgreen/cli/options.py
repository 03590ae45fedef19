"""Options that several commands share. Every command takes the four global ones."""

from enum import StrEnum
from typing import Annotated

from stillgreen.cas.errors import InputError
from stillgreen.cli.parameters import Argument, Option


class Form(StrEnum):
    text = "text"
    json = "json"


class RunForm(StrEnum):
    text = "text"
    json = "json"
    sarif = "sarif"
    junit = "junit"
    github = "github"
    html = "html"


def seconds_of(flag: str, text: str | None) -> float | None:
    if text is None:
        return None
    from stillgreen.graph.quantities import seconds

    try:
        return seconds(text)
    except ValueError as error:
        raise InputError(f"{flag}: {error}.") from error


def bytes_of(flag: str, text: str | None) -> int | None:
    if text is None:
        return None
    from stillgreen.graph.quantities import size

    try:
        amount = size(text)
    except ValueError as error:
        raise InputError(f"{flag}: {error}.") from error
    if not amount:
        raise InputError(f"{flag}: `{text}` is no room at all. Give a size such as 500MB.")
    return amount


Root = Annotated[
    str | None,
    Option("--root", metavar="DIR", help="The workspace. Default: the one around this folder."),
]
CacheDir = Annotated[
    str | None,
    Option(
        "--cache-dir",
        metavar="DIR",
        help="The cache. Default: STILLGREEN_CACHE_DIR, else your cache folder.",
    ),
]
Detailed = Annotated[
    bool, Option("--detailed", help="Show everything. In JSON: paths, commands and logs.")
]
Format = Annotated[Form | None, Option("--format", help="Default: text on a terminal, else json.")]
RunFormat = Annotated[
    RunForm | None, Option("--format", help="Default: text on a terminal, else json.")
]
Reports = Annotated[
    list[str] | None,
    Option("--report", metavar="FORMAT=FILE", help="Also write the report to a file. Repeats."),
]

Checks = Annotated[
    list[str] | None,
    Argument(
        metavar="CHECK",
        help="Addresses (PATH#ID), IDs, or test, lint, typecheck, build, quality. Default: all.",
    ),
]
Projects = Annotated[
    list[str] | None, Option("--project", metavar="GLOB", help="Only these projects. Repeats.")
]
Base = Annotated[
    str | None,
    Option("--base", metavar="REVISION", help="Only what the changes since this revision reach."),
]
PolicyOverlay = Annotated[
    str | None,
    Option("--policy-overlay", metavar="PATH", help="Add this file's checks to checktrail.json's."),
]
Adapters = Annotated[
    list[str] | None,
    Option("--adapter", metavar="PATH#sha256=DIGEST", help="Load this external adapter. Repeats."),
]
AllowEnv = Annotated[
    list[str] | None,
    Option("--allow-env", metavar="NAME", help="Let checks see this variable (or glob). Repeats."),
]
TrustProject = Annotated[
    bool, Option("--trust-project", help="Let the workspace's code run with your rights, once.")
]
Jobs = Annotated[
    int | None,
    Option(
        "--jobs", short="-j", min=1, metavar="N", help="Checks at once. Default: the usable cores."
    ),
]
Timeout = Annotated[
    str | None, Option("--timeout", metavar="DURATION", help="Limit for each check, such as 10m.")
]
TimeoutMs = Annotated[
    int | None, Option("--timeout-ms", min=1, metavar="MS", help="Limit for the whole run.")
]
Memory = Annotated[
    str | None, Option("--memory", metavar="SIZE", help="Limit for all checks together, as 4GB.")
]
MaxOutput = Annotated[
    str | None, Option("--max-output", metavar="SIZE", help="Limit for all that checks print.")
]
Verify = Annotated[
    bool, Option("--verify", help="Also run cached and unaffected checks; report any that differ.")
]
Retries = Annotated[
    int, Option("--retries", min=0, metavar="N", help="Run a failed check up to N more times.")
]
FailFast = Annotated[bool, Option("--fail-fast", help="Stop at the first failure.")]
NoCache = Annotated[bool, Option("--no-cache", help="Reuse no pass. New ones are still recorded.")]
RequireObserved = Annotated[
    bool, Option("--require-observed", help="Refuse checks that would run in declared mode.")
]
NoObserve = Annotated[
    bool, Option("--no-observe", help="Declared mode: assume inputs instead of observing them.")
]
Stream = Annotated[bool, Option("--stream", help="Print checks' output as it comes, prefixed.")]
Profile = Annotated[
    str | None, Option("--profile", metavar="FILE", help="Write a trace that Perfetto opens.")
]
Shard = Annotated[
    str | None, Option("--shard", metavar="I/N", help="Only the checks that shard I of N owns.")
]
Timings = Annotated[
    str | None, Option("--timings", metavar="FILE", help="Balance shards by these durations.")
]
Matrix = Annotated[
    bool, Option("--matrix", help="Print the shards that the work deserves, for GitHub Actions.")
]
MaxShards = Annotated[
    int | None, Option("--max-shards", min=1, metavar="N", help="For --matrix. Default: 8.")
]
RemoteCache = Annotated[
    str | None,
    Option("--remote-cache", metavar="URL", help="Also look in this shared cache: file: or s3:."),
]
Upload = Annotated[bool, Option("--upload", help="Write passes to the shared cache.")]
Executor = Annotated[
    str | None,
    Option("--executor", metavar="URL", help="Run checks on this Dask scheduler's workers."),
]
WorkerSetup = Annotated[
    str | None,
    Option("--worker-setup", metavar="COMMAND", help="What installs dependencies on a worker."),
]
