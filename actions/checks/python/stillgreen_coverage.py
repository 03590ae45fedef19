"""Runs tests under coverage.py, and hands its figures to stillgreen.

The arguments are an order in JSON, and then those of `coverage run`. Like stillgreen_evidence.py,
this keeps to the syntax of Python 3.8.
"""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import sys
from importlib import import_module
from typing import Any

FOLDER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "coverage-data")


def main(order: dict[str, Any], words: list[str]) -> tuple[int, dict[str, Any]]:
    sys.path[0] = os.getcwd()  # as with -m, since `plugins` may name the project's own module
    try:
        coverage = import_module("coverage")
        coverage.Coverage  # noqa: B018 - a folder of reports may have that name
    except (ImportError, AttributeError):
        return 1, {"missing": True}
    os.mkdir(FOLDER)
    os.environ["COVERAGE_FILE"] = os.path.join(FOLDER, ".coverage")
    given = [*order["addopts"], *shlex.split(os.environ.get("PYTEST_ADDOPTS", "")), *words]
    names = [word.partition("=")[0] for word in given]
    has_plugin = "--cov" in names and "--no-cov" not in names
    try:
        tool = coverage.Coverage(config_file=(has_plugin and _value(given, "--cov-config")) or True)
    except coverage.CoverageException as error:
        return 1, {"refusal": str(error)}
    config = tool.config
    is_chosen = has_plugin or any(
        getattr(config, name, None)
        for name in ("source", "source_pkgs", "source_dirs", "run_include")
    )
    # Without settings, branches are measured too, which leaves the figure for lines as it is.
    options: dict[str, Any] = {} if config.config_file else {"branch": True}
    if not is_chosen and "multiprocessing" not in (config.concurrency or ()):
        options["source"] = order["folders"]
    # Jinja's templates, for one, run as code and are no Python. A source would show as omitted.
    config.ignore_errors = True
    run = []
    if not has_plugin:
        os.environ["STILLGREEN_COVERAGE_OPTIONS"] = json.dumps(options)
        run = ["-m", "coverage", "run", "--parallel-mode", *["--branch"] * ("branch" in options)]
        run += ["--source=" + ",".join(options["source"])] if "source" in options else []
    code = subprocess.call([sys.executable, *run, *words])
    if code:
        return code, {"error": "the tests did not pass"}
    try:
        return 0, {"version": coverage.__version__, "onlySources": not is_chosen, **_figures(tool)}
    except coverage.CoverageException as error:
        return 0, {"error": str(error)}


def _value(words: list[str], option: str) -> str | None:
    found = None
    for index, word in enumerate(words):
        name, equals, value = word.partition("=")
        if name == option:
            found = value if equals else "".join(words[index + 1 : index + 2])
    return found


def _figures(tool: Any) -> dict[str, Any]:
    tool.load()
    tool.combine([FOLDER])
    path = os.path.join(FOLDER, "report.json")
    tool.json_report(outfile=path)
    with open(path, encoding="utf-8") as stream:
        report = json.load(stream)
    files = {}
    for name, file in report["files"].items():
        sums = file["summary"]
        statements = [*file["executed_lines"], *file["missing_lines"]]
        if len(statements) != sums["num_statements"]:  # some releases list docstrings as executed
            statements = tool.analysis2(name)[1]
        files[name] = {
            "statements": statements,
            "missed": file["missing_lines"],
            "lines": [sums["covered_lines"], sums["num_statements"]],
            "branches": [sums.get("covered_branches", 0), sums.get("num_branches", 0)],
        }
    return {"files": files, "seesBranches": report["meta"]["branch_coverage"]}


if __name__ == "__main__":
    asked = json.loads(sys.argv[1])
    status, answer = main(asked, sys.argv[2:])
    with open(asked["report"], "w", encoding="utf-8") as out:
        json.dump(answer, out)
    if status < 0:  # end as the tests did
        os.kill(os.getpid(), -status)
    sys.exit(status)
