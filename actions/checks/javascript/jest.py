"""Jest, through its own JSON report, which leaves the project's reporters in place."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from stillgreen.actions.checks.adapter import CheckKind, Finished
from stillgreen.actions.checks.javascript.runner import Additions, Invocation, Reading
from stillgreen.actions.checks.javascript.traces import cause_in
from stillgreen.actions.model import JOBS, SCRATCH
from stillgreen.actions.verdict import Case, Tool
from stillgreen.cas import codec
from stillgreen.cas.codec import Json
from stillgreen.cas.places import join

VERSION = 1
CHECK = CheckKind("javascript.jest", "test", "its `test` script runs Jest")

MOST_SETTINGS_FILES = 20
_ENDINGS = (".js", ".ts", ".mjs", ".cjs", ".mts", ".cts", ".json")
_NO_RUN = {"--version", "-v", "--help", "-h", "--init", "--listTests", "--showConfig"}
_NO_RUN |= {"--clearCache", "--list-tests", "--show-config", "--clear-cache"}
_WORKERS = {"--maxWorkers", "--max-workers", "-w", "--runInBand", "--run-in-band", "-i"}
_SHARED_SETTINGS = re.compile(
    r"""(?:require\(|import\(|from|preset["']?:)\s*["'](?:<rootDir>/)?([^"'\n\0]+)["']"""
)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_FRAME = re.compile(r"(?m)^\s+at (?:.*? \(|async )?(?:file://)?([^\n]+?):(\d+):\d+\)?$")
_SYNTAX = re.compile(r"SyntaxError: (/.+?): .*\((\d+):\d+\)|(\S+):(\d+):\d+ - error TS")
_STATUSES: dict[str, Literal["passed", "failed", "skipped"]] = {
    "passed": "passed",
    "failed": "failed",
}


def instrument(invocation: Invocation) -> Additions | None:
    options = {word.partition("=")[0] for word in invocation.arguments}
    if invocation.program != "jest" or options & _NO_RUN:
        return None
    own_report = invocation.values("--outputFile", "--output-file")
    if own_report and (invocation.has_moved or "$" in own_report[-1]):
        return None
    # --ci keeps it from writing snapshots. Its map of files trusts mtimes, so it starts empty.
    flags = ["--ci", "--no-watchman", "--json", "--testLocationInResults"]
    has_cache = options & {"--cacheDirectory", "--cache-directory"}
    flags.append("--no-cache" if has_cache else f"--cacheDirectory={SCRATCH}/jest")
    if not own_report:
        flags.append(f"--outputFile={invocation.report_path}.json")
    parallel = not _has_own_workers(invocation)
    workers = f"--maxWorkers={JOBS}"
    return Additions(
        before=(invocation.package.binary("node") or "node", f"{SCRATCH}/jest_launcher.cjs"),
        last=(*flags, workers) if parallel else tuple(flags),
        env={"STILLGREEN_JEST_WORKERS": workers} if parallel else {},
        support=("javascript/jest_launcher.cjs",),
        keyed_env=("BABEL_ENV",),
        parallel=parallel,
        data={"ownReport": own_report[-1] if own_report else None, "tool": _tool(invocation)},
    )


def _tool(invocation: Invocation) -> list[str | None]:
    package = invocation.package
    for folder in package.installs:
        if text := package.files.read(f"{folder}/jest/package.json"):
            version = re.search(rb'"version":\s*"([\w.+-]+)"', text)
            return ["jest", version[1].decode() if version else None, f"{folder}/jest"]
    return ["jest", None, None]


def _has_own_workers(invocation: Invocation) -> bool:
    """Planning runs nothing, so this goes by the text of its settings and of what they load."""
    if any(
        word.partition("=")[0] in _WORKERS or re.fullmatch(r"-w\d+%?", word)
        for word in invocation.arguments
    ):
        return True
    package = invocation.package
    given = invocation.values("--config", "-c")
    inline = [codec.dumps(package.project.manifest.get("jest")).decode(), *given]
    here = package.project.path
    names = [name for name in given if not name.startswith("{")] or ["jest.config"]
    pending = [(here, text) for text in inline]
    pending += [(here, f'from "{os.path.join(".", name)}"') for name in names]
    seen: set[str] = set()
    while pending and len(seen) < MOST_SETTINGS_FILES:
        folder, text = pending.pop()
        if "maxWorkers" in text or "runInBand" in text:
            return True
        for name in _SHARED_SETTINGS.findall(text):
            path = next(_modules(invocation, folder, name), None)
            if path and path not in seen:
                seen.add(path)
                content = (package.files.read(path) or b"").decode(errors="replace")
                pending.append((os.path.dirname(path), content))
    return False


def _modules(invocation: Invocation, folder: str, name: str) -> Iterator[str]:
    package = invocation.package
    is_path = name.startswith((".", "/"))
    for start in [folder] if is_path else package.installs:
        base = os.path.normpath(os.path.join(package.files.root, start, name))
        stems = (base, f"{base}/jest-preset", f"{base}/index")
        for path in (base, *(stem + ending for stem in stems for ending in _ENDINGS)):
            if package.files.is_file(path):
                yield path


def read(finished: Finished, report: str, data: Json) -> Reading | None:
    text = finished.reports.get(f"{report}.json", b"")
    if data["ownReport"] and "Test results written to" in finished.stdout + finished.stderr:
        # Its own output, and so no fact.
        folder = join(finished.files.root, finished.action.project)
        with suppress(OSError), open(os.path.join(folder, data["ownReport"]), "rb") as file:
            text = file.read()
    tools = (Tool(*data["tool"]),)
    if not text:
        return None
    try:
        results = codec.loads(text)
        cases = tuple(case for suite in results["testResults"] for case in _cases(finished, suite))
    except (ValueError, KeyError, TypeError):  # a results processor may return anything
        return Reading(tools=tools, is_complete=False)
    return Reading(cases=cases, tools=tools, is_complete=not results.get("wasInterrupted"))


def _cases(finished: Finished, suite: Json) -> Iterator[Case]:
    file, tests = finished.relative(suite["name"]), suite["assertionResults"]
    for test in tests:
        name = " > ".join([*test["ancestorTitles"], test["title"]])
        line = (test.get("location") or {}).get("line")
        status = _STATUSES.get(test["status"], "skipped")
        case = Case(name, status, file, line, "", test.get("duration") or 0)
        yield _failed(finished, case, test["failureMessages"][:1]) if status == "failed" else case
    if suite["status"] == "failed" and all(test["status"] != "failed" for test in tests):
        yield _failed(finished, Case(file, "failed", file), [suite["message"]])


def _failed(finished: Finished, case: Case, messages: list[str]) -> Case:
    text = _COLOUR.sub("", "".join(messages)).replace("● Test suite failed to run", "")
    found = [(one[1] or one[3], one[2] or one[4]) for one in _SYNTAX.finditer(text)]
    places: list[tuple[str | None, int | None]] = [
        (finished.relative(file), int(line))
        for file, line in (*found, *_FRAME.findall(text))
        if "node_modules/" not in file and not file.startswith(("node:", "<"))
    ]
    own = [place for place in places if place[0] == case.file]
    file, line = (own or places or [(case.file, case.line)])[0]
    # Jest puts a page of advice before a syntax error.
    start = max(text.find("SyntaxError: "), 0) if "unexpected token" in text else 0
    message = re.split(r"\n\s+(?:at |>? *\d+ \|)", text[start:], maxsplit=1)[0]
    return case._replace(file=file, line=line, message=message.strip(), cause=cause_in(text))
