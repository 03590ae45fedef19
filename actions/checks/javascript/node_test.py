"""Node's own test runner."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from stillgreen.actions.checks.adapter import CheckKind, Finished
from stillgreen.actions.checks.javascript.package import Package
from stillgreen.actions.checks.javascript.runner import Additions, Invocation, Reading
from stillgreen.actions.checks.javascript.traces import case_of
from stillgreen.actions.model import JOBS, SCRATCH
from stillgreen.actions.verdict import Finding, Tool
from stillgreen.cas.codec import Json

VERSION = 2
CHECK = CheckKind("javascript.node-test", "test", "its `test` script runs `node --test`")

# Every name that any release of Node takes for a test, when it is given none.
TEST_FILES = r"(^|/)(test/.*|test|test-[^/]*|[^/]*[._-]test)\.[cm]?[jt]s\Z"

_takes_value = re.compile(
    r"-[rC]|--(require|import|(experimental-)?(loader|test-isolation|config-file|default-type)"
    r"|conditions|env-file(-if-exists)?|tsconfig|disable-warning|unhandled-rejections|watch-path"
    r"|test-(reporter(-destination)?|(name|skip)-pattern|concurrency|timeout|shard|global-setup"
    r"|rerun-failures|coverage-\w+))"
).fullmatch


def instrument(invocation: Invocation) -> Additions | None:
    if invocation.program not in ("node", "nodejs", "tsx"):
        return None
    options, paths = _split(invocation.arguments)
    if "--test" not in options:
        return None
    package = invocation.package
    inherited = invocation.assignments.get("NODE_OPTIONS", package.settings.get("node-options", ""))
    flags = [
        f"--require={SCRATCH}/node_preload.cjs",
        *_reporters(_split(tuple(inherited.split()))[0], options, invocation.report_path),
    ]
    parallel = "--test-concurrency" not in options and _has_concurrency(package)
    return Additions(
        first=(*flags, f"--test-concurrency={JOBS}") if parallel else tuple(flags),
        env={"STILLGREEN_FIND": TEST_FILES},
        support=("javascript/node_preload.cjs", "javascript/node_reporter.cjs"),
        scope=() if invocation.has_moved else tuple(_planned(package, paths)),
        parallel=parallel,
    )


def _split(arguments: tuple[str, ...]) -> tuple[list[str], tuple[str, ...]]:
    """The names of Node's options, and the words after them: `node x --test` runs no tests."""
    options, index = [], 0
    while index < len(arguments) and arguments[index].startswith(("-", "$")):
        options.append(arguments[index].partition("=")[0])
        index += 2 if _takes_value(arguments[index]) else 1
    return options, arguments[index:]


def _reporters(inherited: list[str], options: list[str], report: str) -> Iterator[str]:
    """Node pairs reporters with destinations by position, and has defaults only for one."""
    to_stdout = "--test-reporter-destination=stdout"
    has_destination = "--test-reporter-destination" in inherited + options
    if "--test-reporter" not in inherited + options:
        yield from ("--test-reporter=spec", to_stdout)
    if "--test-reporter" in inherited and not has_destination:
        yield to_stdout
    yield f"--test-reporter={SCRATCH}/node_reporter.cjs"
    yield f"--test-reporter-destination={report}.node"
    if "--test-reporter" in options and not has_destination:
        yield to_stdout


def _has_concurrency(package: Package) -> bool:
    """Planning runs nothing, so the version comes from the header that ships beside Node."""
    node, memo = package.binary("node"), package.context.memo
    if node and ("node-concurrency", node) not in memo:
        prefix = os.path.dirname(os.path.dirname(package.files.real(node)))
        header = package.files.read(f"{prefix}/include/node/node_version.h") or b""
        version = tuple(map(int, re.findall(rb"#define NODE_M(?:AJ|IN)OR_VERSION (\d+)", header)))
        memo["node-concurrency", node] = version >= (20, 10) or (18, 19) <= version < (19, 0)
    return bool(memo.get(("node-concurrency", node)))


def _planned(package: Package, paths: tuple[str, ...]) -> Iterator[str]:
    project = package.project
    start = 0 if project.path == "." else len(project.path) + 1
    patterns = [os.path.normpath(path).replace("**/", "*") for path in paths]
    for path in project.files if patterns else project.files.like(TEST_FILES):
        name = path[start:]
        is_default = re.search(TEST_FILES, name)
        if (is_default and not patterns) or any(
            fnmatchcase(name, one) or (is_default and name.startswith(f"{one}/"))
            for one in patterns
        ):
            yield path


def read(finished: Finished, report: str, data: Json) -> Reading | None:
    """There is a log for each time that the command ran: a script may loop."""
    names = [name for name in finished.reports if name.startswith(f"{report}.node.")]
    events = [event for name in names for event in finished.events(name)]
    if not events:
        return None
    kinds = [event["event"] for event in events]

    def file_of(event: Json) -> str | None:
        return finished.relative(event["file"]) if event["file"] else None

    findings = tuple(
        Finding("suite-failed", f"{e['name']}: {e['message']}", file_of(e), e["line"])
        for e in events
        if e["event"] == "suite-failed"
    )
    return Reading(
        cases=tuple(case_of(event, file_of(event)) for event in events if event["event"] == "case"),
        findings=findings,
        tools=tuple(Tool("node", e["version"], e["path"]) for e in events if e["event"] == "start"),
        is_complete=kinds.count("end") == len(names) and "cut-off" not in kinds,
        has_failed=bool(findings),
    )
