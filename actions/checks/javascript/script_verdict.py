"""One verdict from a script's exit code and the reports of the tools that it ran."""

import re
from dataclasses import replace

from stillgreen.actions.checks.adapter import Finished
from stillgreen.actions.checks.javascript import tap
from stillgreen.actions.checks.javascript.registry import RUNNERS
from stillgreen.actions.checks.javascript.runner import Reading
from stillgreen.actions.model import Task
from stillgreen.actions.verdict import (
    Verdict,
    missing_tool,
    not_run,
    of_cases,
    of_exit_code,
    of_findings,
)

NOT_FOUND = 127
# As dash, bash and env say it.
_NOT_FOUND = re.compile(r"(?m)([\w@./+-]+)\W?: (?:(?:command )?not found|No such file[ a-z]*)$")
# As npx, and the wrappers that are written for Node, say it; they exit with 1.
_NOT_STARTED = re.compile(
    r'npx canceled due to missing packages[^"\n]*"([^"]+)"|^Error: spawn (\S+) ENOENT$', re.M
)


def verdict(finished: Finished) -> Verdict:
    runners = {runner.CHECK.id: runner for runner in RUNNERS}
    readings = [
        (runners[check].CHECK.task, runners[check].read(finished, report, data))
        for check, _, report, data in finished.action.data["uses"]
    ]
    if printed := tap.read(finished):
        readings.append(("test", printed))
    found = [reading for _, reading in readings if reading]
    tasks = {task for task, reading in readings if reading}
    merged = _merged(found, tasks, finished)
    if merged.code == "tests-failed":
        return merged
    if missing := _missing_program(finished, has_started=bool(found)):
        return replace(merged, status=missing.status, code=missing.code, reason=missing.reason)
    # After a failure, the rest of a chain rightly never starts.
    if len(found) < len(readings):
        merged = replace(merged, findings_complete=False)
        if not finished.exit_code:
            return _cut_off(merged)
    if finished.exit_code and finished.action.data.get("mayStopEarly"):
        return replace(merged, findings_complete=False)
    return merged


def _merged(readings: list[Reading], tasks: set[Task], finished: Finished) -> Verdict:
    code, task = finished.exit_code, finished.action.task
    findings = [finding for reading in readings for finding in reading.findings]
    is_complete = all(reading.is_complete for reading in readings)
    if not readings:
        return of_exit_code(code)
    if "test" in tasks:
        cases = [case for reading in readings for case in reading.cases]
        merged = of_cases(cases, code, is_complete=is_complete)
        merged = replace(merged, findings=(*merged.findings, *findings))
    else:
        merged = of_findings(findings, code, is_complete=is_complete)
        if not (is_complete or code):
            merged = _cut_off(merged)
    if merged.code != "tests-failed" and any(reading.has_failed for reading in readings):
        reason = "The run failed outside its tests, as in a hook. Fix what the output shows."
        merged = merged.instead("failed", "tests-failed", reason)
    problem = next((reading.problem for reading in readings if reading.problem), None)
    is_weak = problem and problem.status == "inconclusive" and merged.code == "findings"
    if problem and not is_weak and merged.code != "tests-failed":
        merged = merged.instead(problem.status, problem.code or "", problem.reason)
    if task not in tasks and merged.status == "passed":  # no report covers its main work
        merged = replace(merged, reason=of_exit_code(0).reason, exit_code_only=True)
    tools = dict.fromkeys(tool for reading in readings for tool in reading.tools)
    return replace(merged, tools=tuple(tools))


def _cut_off(merged: Verdict) -> Verdict:
    reason = "A tool in the script left no whole report. See that the script runs it to its end."
    return replace(merged.instead("inconclusive", "report-cut-off", reason), exit_code_only=False)


def _missing_program(finished: Finished, has_started: bool) -> Verdict | None:
    install = finished.action.data["install"]
    if finished.exit_code == NOT_FOUND:
        names = _NOT_FOUND.findall(finished.stderr)
        if not names:
            reason = f"A program that the script runs was not found. Run `{install}`."
            return not_run("unavailable", "missing-tool", reason)
        steps = {"node": "nvm install --lts", "npm": "nvm install --lts"}
        steps |= dict.fromkeys(("pnpm", "yarn"), "corepack enable")
        return missing_tool(f"`{names[-1]}`", steps.get(names[-1]) or str(install))
    if finished.exit_code and not has_started and (match := _NOT_STARTED.search(finished.stderr)):
        return missing_tool(f"`{match[1] or match[2]}`", install)
    return None
