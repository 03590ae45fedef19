"""pytest or unittest under coverage.py, or pytest-cov where the project has that on."""

import os
from dataclasses import replace

from stillgreen.actions.checks.adapter import Context, Finished, load_adapter
from stillgreen.actions.checks.python import installers, runs, suites, tools
from stillgreen.actions.model import REPORTS, SCRATCH, Action
from stillgreen.actions.quality.coverage.model import Covered, Report, Share
from stillgreen.actions.quality.coverage.runs import Reading
from stillgreen.actions.verdict import Tool, Verdict, missing_tool, not_run
from stillgreen.cas import codec
from stillgreen.cas.places import is_under, parent_of
from stillgreen.graph.model import Project

REPORT = "coverage.json"
DRIVER, PLUGIN = "stillgreen_coverage.py", "stillgreen_coverage_plugin"


def action_of(project: Project, context: Context) -> Action | None:
    for adapter in ("python.pytest", "python.unittest"):
        for tests in load_adapter(adapter).actions(project, context):
            found = tests if tests.blocked else _measuring(tests, project, context)
            return replace(found, adapter=adapter)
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
    if module := _ran_elsewhere(finished, report):
        reason = (
            f"The tests ran an installed copy of {module}, which was not measured. Install it as "
            "editable, or map the copy to it in [tool.coverage.paths]."
        )
        return not_run("inconclusive", "nothing-measured", reason)
    tool = Tool("coverage.py", said["version"])
    return Reading([report], (tool,), said["seesBranches"], said["onlySources"])


def _ran_elsewhere(finished: Finished, report: Report) -> str | None:
    """A module of the project's that would otherwise show as never run."""
    events = (one for one in finished.events(runs.REPORT) if one["event"] == "imports")
    copies = {path.rpartition("-packages/")[2] for event in events for path in event["paths"]}
    ran = [finished.relative(name) for name, one in report.files.items() if any(one.lines.values())]
    for module in finished.action.data["modules"]:
        is_copied = is_under(module, finished.action.project) and os.path.basename(module) in copies
        if is_copied and not any(is_under(path, module) for path in ran):
            return str(module)
    return None
