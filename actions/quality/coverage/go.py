"""`go test -coverprofile`."""

from dataclasses import replace

from stillgreen.actions.checks.adapter import Context, Finished
from stillgreen.actions.checks.go import test
from stillgreen.actions.model import REPORTS, Action
from stillgreen.actions.quality.coverage import formats
from stillgreen.actions.quality.coverage.model import Report
from stillgreen.actions.quality.coverage.runs import Reading
from stillgreen.graph.model import Project

PROFILE = "cover.out"


def action_of(project: Project, context: Context) -> Action | None:
    tests = next((one for one in test.actions(project, context) if one.id == test.ID), None)
    if tests is None:
        return None
    command = tests.command
    # A result that Go replays would hide what its tests read.
    argv = command.argv and (*command.argv, "-count=1", f"-coverprofile={REPORTS}/{PROFILE}")
    command = replace(command, argv=argv, native=f"{command.native} -cover", replays=False)
    return replace(tests, command=command, adapter="go.test")


def read(finished: Finished) -> Reading:
    if PROFILE not in finished.reports:
        return Reading([])
    files = formats.parsed(finished.reports[PROFILE], PROFILE).files
    module = f"{finished.action.data['module']}/"
    own = {name.removeprefix(module): covered for name, covered in files.items()}
    return Reading([Report(own)], sees_branches=False)
