"""Vitest, with a reporter of ours beside the project's own."""

from stillgreen.actions.checks.adapter import CheckKind, Finished
from stillgreen.actions.checks.javascript.runner import Additions, Invocation, Reading
from stillgreen.actions.checks.javascript.traces import case_of
from stillgreen.actions.model import JOBS, REPORTS, SCRATCH
from stillgreen.actions.verdict import Finding, Tool
from stillgreen.cas.codec import Json
from stillgreen.cas.places import join

VERSION = 1
CHECK = CheckKind("javascript.vitest", "test", "its `test` script runs Vitest")

_OTHER_COMMANDS = {"bench", "list", "init", "complete"}
_NO_RUN = {"--version", "-v", "--help", "-h", "--clearCache"}


def instrument(invocation: Invocation) -> Additions | None:
    arguments, package = invocation.arguments, invocation.package
    if invocation.program != "vitest":
        return None
    if _OTHER_COMMANDS.intersection(arguments[:1]) or _NO_RUN.intersection(arguments):
        return None
    flags = [flag for flag in ("--run", "--no-cache") if flag not in arguments]
    return Additions(
        # The query tells the reporter which log is its own.
        last=(*flags, f"--reporter={SCRATCH}/vitest_reporter.mjs?{invocation.report}"),
        env={"STILLGREEN_REPORTS": REPORTS, "STILLGREEN_WORKERS": JOBS},
        keyed_env=("VITE_*",),
        support=("javascript/vitest_reporter.mjs",),
        # Vite bundles its settings there under a new name each time, and removes them again.
        sound_caches=tuple(
            join(package.files.root, f"{folder}/.vite-temp") for folder in package.installs
        ),
        parallel=True,
    )


def read(finished: Finished, report: str, data: Json) -> Reading | None:
    """There is a log for each time that the command ran: a script may loop."""
    names = [name for name in finished.reports if name.startswith(f"{report}.vitest.")]
    events = [event for name in names for event in finished.events(name)]
    if not events:
        return None

    def file_of(event: Json) -> str | None:
        return finished.relative(event["file"]) if event["file"] else None

    findings = tuple(
        Finding(e["event"], f"{e['name']}: {e['message']}", file_of(e), e["line"])
        for e in events
        if e["event"] in ("suite-failed", "unhandled-error")
    )
    return Reading(
        cases=tuple(case_of(event, file_of(event)) for event in events if event["event"] == "case"),
        findings=findings,
        tools=tuple(Tool("vitest", e["version"], e["path"]) for e in events if "version" in e),
        is_complete=sum(e["event"] == "end" for e in events) == len(names),
        has_failed=bool(findings),
    )
