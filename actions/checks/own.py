"""Checks whose tool is stillgreen itself. They run as observed processes, like any other.

A module takes part with `check(root: str, data: Json) -> Verdict`, where `data` is its action's.
It may raise InputError.
"""

import os
import sys
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING

from stillgreen.actions.model import IMPORTS, PYTHON, SCRATCH, Command
from stillgreen.actions.verdict import Case, Finding, Tool, Verdict, not_run
from stillgreen.cas import codec
from stillgreen.cas.errors import InputError
from stillgreen.cas.places import ROOT_TOKEN
from stillgreen.cas.version import VERSION

if TYPE_CHECKING:
    from stillgreen.actions.checks.adapter import Finished

DATA, ANSWER = "data.json", "verdict.json"
# Isolated, so that nothing in the workspace or the environment is imported in our name.
_BOOT = (
    "import os, sys; sys.path[:] = sys.argv[1].split(os.pathsep); "
    f"from {__name__} import main; main(*sys.argv[3:])"
)


def command(module: str, native: str) -> Command:
    """The release is among the arguments, since declared mode cannot see our code being read."""
    argv = (PYTHON, "-I", "-S", "-B", "-c", _BOOT, IMPORTS, VERSION, module, ROOT_TOKEN, SCRATCH)
    return Command(argv=argv, native=native, gets_data=DATA)


def main(module: str, root: str, scratch: str, *arguments: str) -> None:
    with open(f"{scratch}/{DATA}", "rb") as file:
        data = codec.loads(file.read())
    try:
        if arguments:
            raise InputError("It takes no arguments. Leave them out.")
        found: Verdict = import_module(module).check(root, data)
    except InputError as error:
        found = not_run("error", "bad-configuration", str(error))
    bulk = {"findings": list(map(list, found.findings)), "cases": list(map(list, found.cases))}
    with open(f"{scratch}/reports/{ANSWER}", "wb") as answer:
        answer.write(codec.dumps(found.to_json() | bulk | {"details": found.details}))
    sys.stdout.flush()
    os._exit(0)  # a thread that is stuck in a user's pattern must not keep us


def verdict(finished: "Finished") -> Verdict:
    if finished.exit_code or ANSWER not in finished.reports:
        reason = f"It ended with {finished.exit_code} and gave no answer. See its output."
        return not_run("inconclusive", "report-missing", reason)
    answer = codec.loads(finished.reports[ANSWER])
    found = Verdict.from_json(answer)
    return replace(
        found,
        tools=found.tools or (Tool("stillgreen", VERSION),),
        findings=tuple(Finding(*finding) for finding in answer["findings"]),
        cases=tuple(Case(*case) for case in answer["cases"]),
        details=answer["details"],
    )
