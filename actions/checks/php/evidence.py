"""What the PHP checks' verdicts share."""

import json
import os
import re
from collections.abc import Iterable
from dataclasses import replace

from stillgreen.actions.checks.adapter import Finished
from stillgreen.actions.verdict import Finding, Tool, Verdict, not_run, of_findings, plural
from stillgreen.cas import facts as f
from stillgreen.cas.codec import Json
from stillgreen.cas.places import is_under, join

_DIAGNOSTIC = re.compile(
    r"(?m)^(?:PHP )?(Parse error|Fatal error|Warning|Deprecated|Notice): +"
    r"(.*) in (.+?)(?: on line |:)(\d+)$"
)
_PLATFORM = re.compile(
    r"Composer detected issues in your platform|PHPUnit requires (?:the \"|PHP )"
    r"|This version of PHPUnit (?:is supported on|requires) PHP"
)
_NO_AUTOLOADER = re.compile(r"(?:Cannot open|Failed opening required) .*/autoload\.php")


def text(finished: Finished, report: str) -> str:
    return os.fsdecode(finished.reports.get(report, b""))


def document(output: str) -> Json | None:
    """The JSON object that starts a line, among whatever PHP printed around it."""
    for start in re.finditer(r"(?m)^\{", output):
        try:
            found: Json = json.JSONDecoder().raw_decode(output, start.start())[0]
        except ValueError:
            continue
        return found
    return None


def diagnostics(finished: Finished, output: str) -> list[Finding]:
    """PHP's own messages, which its settings may print twice."""
    found = (
        Finding(
            kind.lower().replace(" ", "-"),
            message,
            finished.relative(path),
            int(line),
            "error" if kind.endswith("error") else "warning",
        )
        for kind, message, path, line in _DIAGNOSTIC.findall(output)
    )
    return list(dict.fromkeys(found))


def obstacle(finished: Finished) -> Verdict | None:
    """Why a tool that left no report could not start, if the installation is at fault."""
    output = f"{finished.stdout}\n{finished.stderr}"
    if "php" not in finished.reports or finished.exit_code in (126, 127):
        return not_run("error", "cannot-start", "PHP or its tool did not start. Reinstall it.")
    if _PLATFORM.search(output):
        reason = "It needs another PHP, or an extension. Run `composer check-platform-reqs`."
        return not_run("unavailable", "missing-environment", reason)
    if _NO_AUTOLOADER.search(output):
        reason = "Its packages are not installed. Run `composer install` in its folder."
        return not_run("unavailable", "missing-environment", reason)
    return None


def without_report(finished: Finished) -> Verdict:
    """For an analyser."""
    if known := obstacle(finished):
        return known
    output = f"{finished.stdout}\n{finished.stderr}"
    if re.search(r"Allowed memory size|reached configured PHP memory limit", output):
        return not_run("error", "tool-crashed", "It ran out of memory. Raise `memory_limit`.")
    if finished.exit_code == 1 and "{" not in text(finished, "output")[:1]:
        return not_run("error", "bad-configuration", "It refused to start. See its output.")
    if finished.exit_code > 1:
        return not_run("error", "tool-crashed", "It broke down. See its output.")
    return not_run("inconclusive", "report-cut-off", "Its report is not whole. Run it by hand.")


def of_report(finished: Finished, findings: list[Finding]) -> Verdict:
    verdict = of_findings(findings, finished.exit_code, is_complete=True)
    if findings and not finished.exit_code:
        return disagreeing(verdict, "it reports faults, but exited with 0")
    return replace(verdict, findings_complete=bool(findings) or not finished.exit_code)


def disagreeing(verdict: Verdict, why: str) -> Verdict:
    reason = f"Its report cannot be trusted: {why}. Run its command by hand."
    return verdict.instead("inconclusive", "report-disagrees", reason)


def covering(finished: Finished, verdict: Verdict, handled: Iterable[str], step: str) -> Verdict:
    """A pass needs every planned file among `handled`, which are relative to the root."""
    if verdict.status != "passed" and verdict.code != "findings":
        return verdict
    real = finished.files.real
    seen = set(map(real, handled))
    left = [path for path in finished.action.scope if real(path) not in seen]
    if not left:
        return verdict
    if verdict.status != "passed":
        return replace(verdict, findings_complete=False)
    more = f" and {plural(len(left) - 1, 'more file')}" if len(left) > 1 else ""
    return verdict.instead("inconclusive", "scope-gap", f"It left out {left[0]}{more}. {step}")


def concluded(finished: Finished, verdict: Verdict, *more: Tool) -> Verdict:
    """Name the tools, and refuse a result that rests on an outdated copy of a local package."""
    said = text(finished, "php").split("\n")
    if len(said) < 4:
        return verdict
    for path in filter(None, said[3:]):  # declared mode would not know of PHP's settings
        if not path.endswith("/ini/stillgreen.ini"):
            finished.files.content(path)
    tools = [Tool("php", said[0], said[2] or None), *more]
    if program := finished.action.data.get("tool"):
        name = os.path.basename(program)
        version = re.search(rf"(?i){name}\D*(\d+\.\d+[\w.+-]*\w)", text(finished, "version"))
        tools.insert(0, Tool(name, version and version[1], finished.files.places.local(program)))
    verdict = replace(verdict, tools=tuple(tools))
    if verdict.status in ("passed", "failed") and (stale := _outdated_copy(finished)):
        reason = f"{stale} differs from its source. Run `composer reinstall` for that package."
        if verdict.status == "passed":
            return verdict.instead("inconclusive", "stale-install", reason)
        return replace(verdict, reason=f"{verdict.reason} {reason}", findings_complete=False)
    return verdict


def _outdated_copy(finished: Finished) -> str | None:
    files = finished.files
    for copy, source in finished.action.data.get("copies", {}).items():
        for question in finished.facts:
            path = question[1:]
            is_read = question[0] == f.CONTENT and is_under(path, copy) and files.is_file(path)
            if is_read and files.read(path) != files.read(join(source, path[len(copy) + 1 :])):
                return path
    return None
