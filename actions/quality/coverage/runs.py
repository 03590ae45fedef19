"""A project's tests, run once more with coverage on. It has no gate, so none can rerun it."""

from dataclasses import replace
from importlib import import_module
from typing import NamedTuple, Protocol, cast

from stillgreen.actions.checks.adapter import Context, Finished, load_adapter
from stillgreen.actions.model import Action
from stillgreen.actions.quality.coverage import naming
from stillgreen.actions.quality.coverage.model import Report
from stillgreen.actions.verdict import Tool, Verdict
from stillgreen.cas.errors import InputError
from stillgreen.graph.model import Project

MEASURED = ("python", "javascript", "go")


class Reading(NamedTuple):
    reports: list[Report]
    tools: tuple[Tool, ...] = ()
    sees_branches: bool = True
    only_sources: bool = False  # nothing says what to measure, and the tool would count tests


class Measurer(Protocol):
    """A module satisfies this. It is named for its ecosystem."""

    def action_of(self, project: Project, context: Context) -> Action | None:
        """The test check with coverage on, and with the `adapter` that judges its tests."""

    def read(self, finished: Finished) -> Reading | Verdict:
        """Called even if the tests failed, as the tool may never have started them."""


def run_id(ecosystem: str) -> str:
    return f"quality.coverage.{ecosystem}"


def _measurer(ecosystem: str) -> Measurer:
    return cast(Measurer, import_module(f"{__package__}.{ecosystem}"))


def action_of(project: Project, context: Context) -> Action | None:
    if project.ecosystem not in MEASURED or project.problem:
        return None
    if (key := (__name__, project.path, project.ecosystem)) not in context.memo:
        context.memo[key] = _action_of(project, context)
    return cast(Action | None, context.memo[key])


def _action_of(project: Project, context: Context) -> Action | None:
    from stillgreen.actions.planner import with_arguments

    if not (tests := _measurer(project.ecosystem).action_of(project, context)):
        return None
    check = tests.data.get("tests", tests.id)
    settings = context.config.check(project.path, check, "test")
    if settings.skip is not None:
        return None
    judge = [tests.adapter, load_adapter(tests.adapter).VERSION]
    return replace(
        with_arguments(tests, settings.args),
        id=run_id(project.ecosystem),
        task="quality",
        project=project.path,
        data=tests.data | {"tests": check, "judge": judge, "testsCache": settings.cache},
    )


def verdict(finished: Finished) -> Verdict:
    action = finished.action
    as_tests = replace(action, id=action.data["tests"], task="test")
    tests = load_adapter(action.data["judge"][0]).verdict(replace(finished, action=as_tests))
    # The plain check counts them, and nobody should see each test twice.
    tests = replace(tests, tests=None, cases=())
    try:
        reading = _measurer(action.ecosystem).read(finished)
    except InputError as error:
        reading = tests.instead("inconclusive", "unreadable-report", str(error))
    if isinstance(reading, Verdict):
        return reading if tests.status == "passed" or reading.status != "inconclusive" else tests
    if tests.status != "passed":
        return tests
    if not reading.reports:
        reason = "The tests passed, but their tool wrote no coverage report. See its output."
        return tests.instead("inconclusive", "report-missing", reason)
    merged, root = Report(), finished.files.root
    for report in reading.reports:
        merged.lacks_branches |= report.lacks_branches
        for path, covered in naming.placed(report, root, [action.project])[0].files.items():
            merged.add(path, covered)
    details = {
        "files": {path: covered.to_json() for path, covered in sorted(merged.files.items())},
        "onlySources": reading.only_sources,
        "seesBranches": reading.sees_branches,
        "lacksBranches": merged.lacks_branches,
    }
    return replace(tests, tools=(*tests.tools, *reading.tools), details=details)
