"""Plan a tool's run on each file, and conclude from what each run printed."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from stillgreen.actions.checks.adapter import Finished
from stillgreen.actions.model import JOBS, SCRATCH, Command
from stillgreen.actions.verdict import Finding, Tool, Verdict, not_run, of_findings
from stillgreen.graph.model import Project, relative

# Files in these are often invalid on purpose, or templates, or someone else's.
_SAMPLES = re.compile(r"(?i)(?:^|/)(?:_*fixtures?_*|test_?data|templates?|vendor)/")


class Run(NamedTuple):
    path: str  # relative to the root
    name: str  # as the tool was given it
    exit_code: int
    stdout: str
    stderr: str


def without_samples(paths: Sequence[str], project: Project) -> list[str]:
    return [path for path in paths if not _SAMPLES.search(relative(path, project.path))]


def command(project: Project, scope: Sequence[str], words: Sequence[str], native: str) -> Command:
    """Each file is put after `words`."""
    names = [re.sub(r"\A(?=[-@])", "./", relative(path, project.path)) for path in scope]
    start = ("/bin/sh", f"{SCRATCH}/stillgreen_each.sh", SCRATCH, JOBS, str(len(names)))
    return Command(
        argv=(*start, *names, *words),
        native=native,
        support=("per_file/stillgreen_each.sh",),
        parallel=True,
    )


def _runs(finished: Finished) -> Iterator[Run]:
    for report, content in finished.reports.items():
        fields = iter(content.split(b"\0")[:-1] if report.startswith("files.") else ())
        for name, code, *printed in zip(*[fields] * 4, strict=False):  # a cut-off one is dropped
            if code.isdigit():
                given = os.fsdecode(name)
                stdout, stderr = (one.decode(errors="replace") for one in printed)
                yield Run(finished.relative(given), given, int(code), stdout, stderr)


def concluded(
    finished: Finished,
    tool: str,
    version: str,
    findings_of: Callable[[Run], list[Finding]],
    doubt_of: Callable[[Run], Verdict | None],
) -> Verdict:
    """`version` finds the tool's own. `doubt_of` says why a run without errors is no pass."""
    if "version" not in finished.reports:
        reason = f"`{tool} --version` fails. See its output, and install or select a version."
        return not_run("unavailable", "missing-tool", reason)
    runs = sorted(_runs(finished))
    found = {run: findings_of(run) for run in runs}
    faulty = {run for run in runs if run.exit_code and any(f.level == "error" for f in found[run])}
    unexplained = [run for run in runs if run.exit_code and run not in faulty]
    left = sorted(set(finished.action.scope).difference(run.path for run in runs))
    findings = [finding for run in runs for finding in found[run]]
    verdict = of_findings(findings, int(bool(faulty)), is_complete=not (left or unexplained))
    said = re.search(version, finished.reports["version"].decode(errors="replace"))
    verdict = replace(verdict, tools=(Tool(tool, said and said[1], finished.action.data["tool"]),))
    if faulty:
        has_doubts = any(doubt_of(run) for run in runs if run not in faulty)
        return replace(verdict, findings_complete=False) if has_doubts else verdict
    if unexplained:
        run = unexplained[0]
        reason = f"{tool} exited with {run.exit_code} on {run.path}. See its output."
        code = "tool-crashed" if run.exit_code > 125 else "bad-configuration"
        return verdict.instead("error", code, reason)
    if left or not runs:
        reason = f"It has no result for {left[0] if left else 'any file'}. Run {tool} by hand."
        return verdict.instead("inconclusive", "report-cut-off", reason)
    if finished.exit_code or any(finding.level == "error" for finding in findings):
        reason = f"Its report and its exit code disagree. Run {tool} by hand."
        return verdict.instead("inconclusive", "report-disagrees", reason)
    doubt = next(filter(None, map(doubt_of, runs)), None)
    return verdict.instead(doubt.status, doubt.code or "", doubt.reason) if doubt else verdict
