"""pytest or unittest under coverage.py, or pytest-cov where the project has that on."""

import os
from dataclasses import replace

from stillgreen.actions.checks.adapter import Context, Finished, load_adapter
from stillgreen.actions.checks.python import installers, suites, tools
from stillgreen.actions.model import REPORTS, SCRATCH, Action
from stillgreen.actions.quality.coverage.model import Covered, Report, Share
from stillgreen.actions.quality.coverage.runs import Reading
from stillgreen.actions.verdict import Tool, Verdict, missing_tool, not_run
from stillgreen.cas import codec
from stillgreen.cas.places import parent_of
from stillgreen.graph.model import Project

REPORT = "coverage.json"
DRIVER, PLUGIN = "stillgreen_coverage.py", "stillgreen_coverage_plugin"


def action_of(project: Project, context: Context) -> Action | None:
    for adapter in ("python.pytest", "python.unittest"):
        for tests in load_adapter(adapter).actions(project, context):
            tests = replace(tests, adapter=adapter)
            return tests if tests.blocked else _measuring(tests, project, context)
    return None


def _measuring(tests: Action, project: Project, context: Context) -> Action:
    command, addopts = tests.command, []
    python, *words = command.argv
    if tests.id == suites.PYTEST:
        found = suites.pytest_settings(project, context)
        addopts = list(found.words("addopts")) if found else []
        words += ["-p", PLUGIN]
    # coverage.py finds a file that never ran only in a package right below one of these.
    folders = {
        ".",
        *(os.path.relpath(parent_of(module), project.path) for module in project.modules),
    }
    order = {"report": f"{REPORTS}/{REPORT}", "folders": sorted(folders), "addopts": addopts}
    name = tools.typed(python, project, context)
    command = replace(
        command,
        argv=(python, f"{SCRATCH}/{DRIVER}", codec.dumps(order).decode(), *words),
        native=command.native.replace(" -m ", " -m coverage run -m ", 1),
        keyed_env=(*command.keyed_env, "COVERAGE_RCFILE", "COVERAGE_CORE"),
        support=(*command.support, f"python/{DRIVER}", f"python/{PLUGIN}.py"),
    )
    install = installers.install_command(project, context, name, "coverage")
    return replace(tests, command=command, data=tests.data | {"installCoverage": install})


def read(finished: Finished) -> Reading | Verdict:
    if REPORT not in finished.reports:
        return Reading([])
    said = codec.loads(finished.reports[REPORT])
    if said.get("missing"):
        return missing_tool("coverage.py", finished.action.data["installCoverage"])
    if refusal := said.get("refusal"):
        reason = f"coverage.py refuses its settings: {refusal.rstrip('.')}. Correct them."
        return not_run("error", "bad-configuration", reason)
    if error := said.get("error"):
        reason = f"coverage.py gave no report: {error.rstrip('.')}. Run its command by hand."
        return not_run("inconclusive", "report-missing", reason)
    report = Report()
    for name, file in said["files"].items():
        missed = set(file["missed"])
        covered = Covered({line: line not in missed for line in file["statements"]})
        covered.stated = Share(*file["lines"])
        covered.add_branches(None, *file["branches"])
        report.add(name, covered)
    tool = Tool("coverage.py", said["version"])
    return Reading([report], (tool,), said["seesBranches"], said["onlySources"])
