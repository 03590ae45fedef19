"""Mocha, through a required module that listens to its runner, whatever the reporter."""

import re

from stillgreen.actions.checks.adapter import CheckKind, Finished
from stillgreen.actions.checks.javascript import traces
from stillgreen.actions.checks.javascript.runner import Additions, Invocation, Reading
from stillgreen.actions.model import JOBS, SCRATCH
from stillgreen.actions.verdict import Case, Tool
from stillgreen.cas.codec import Json
from stillgreen.cas.places import join

VERSION = 1
CHECK = CheckKind("javascript.mocha", "test", "its `test` script runs Mocha")

_NO_RUN = {"--version", "-V", "--help", "-h", "--list-reporters", "--list-interfaces"}
_SETTINGS = [f".mocharc.{end}" for end in ("cjs", "js", "mjs", "yaml", "yml", "jsonc", "json")]
_PARALLEL = re.compile(rb"""\bparallel["']?\s*:(?!\s*false)""")


def instrument(invocation: Invocation) -> Additions | None:
    arguments = invocation.arguments
    if invocation.program not in ("mocha", "_mocha"):
        return None
    if arguments[:1] == ("init",) or _NO_RUN.intersection(arguments):
        return None
    return Additions(
        # Mocha adds this to the modules that its settings require, and ignores unknown options.
        first=(
            f"--require={SCRATCH}/mocha_listener.cjs",
            f"--stillgreen-log={invocation.report_path}.mocha",
            "--no-watch",
        ),
        env={"STILLGREEN_WORKERS": JOBS},
        keyed_env=("MOCHA_OPTIONS", "BABEL_ENV", "TS_NODE_*"),
        support=("javascript/mocha_listener.cjs",),
        parallel=_may_be_parallel(invocation),
    )


def _may_be_parallel(invocation: Invocation) -> bool:
    """Told from text, as planning runs nothing. A run that this misses gets one worker."""
    package = invocation.package
    if any(word.partition("=")[0] in ("--parallel", "-p") for word in invocation.arguments):
        return True
    own = package.project.manifest.get("mocha")
    if isinstance(own, dict) and own.get("parallel"):
        return True
    paths = [join(package.project.path, name) for name in invocation.values("--config")]
    paths = paths or [join(folder, name) for folder in package.folders for name in _SETTINGS]
    return any(_PARALLEL.search(package.files.read(path) or b"") for path in paths)


def read(finished: Finished, report: str, data: Json) -> Reading | None:
    """There is a log for each time that the command ran: a script may loop."""
    logs = [finished.events(n) for n in finished.reports if n.startswith(f"{report}.mocha.")]
    events = [event for log in logs for event in log]
    if not events:
        return None
    return Reading(
        cases=tuple(_case(finished, event) for event in events if event["event"] == "case"),
        tools=tuple(Tool("mocha", e["version"], e["path"]) for e in events if "version" in e),
        is_complete=all(any(event["event"] == "end" for event in log) for log in logs),
        problem=traces.no_tests() if any(e["event"] == "no-files" for e in events) else None,
    )


def _case(finished: Finished, event: Json) -> Case:
    file = finished.relative(event["file"]) if event["file"] else None
    file, line = traces.place(finished, event["stack"], file)
    name = event["name"] or file or "Loading the tests"
    message, cause = traces.plain(event["message"]), traces.cause_in(event["stack"])
    return Case(name, event["status"], file, line, message, event["ms"], cause)
