"""A package's `test` script, rewritten so that its runners write LCOV into our own folder.

If a command in the script measures coverage, those that do give the figures. Otherwise every
runner is measured. The tool's own thresholds are left to the plain check.
"""

import shlex
from dataclasses import replace

from stillgreen.actions.checks.adapter import Context, Finished
from stillgreen.actions.checks.javascript import script
from stillgreen.actions.checks.javascript.expansion import Expansion
from stillgreen.actions.checks.javascript.package import Package
from stillgreen.actions.model import SCRATCH, Action
from stillgreen.actions.quality.coverage import formats
from stillgreen.actions.quality.coverage.rewriting import FOLDER, Measuring
from stillgreen.actions.quality.coverage.runs import Reading
from stillgreen.actions.verdict import Tool, missing_tool
from stillgreen.cas import codec
from stillgreen.graph.model import Project

# Each tool gets a folder, since it may empty it. Only files right in `reports` reach a verdict.
_COLLECT = (
    f'folder={shlex.quote(FOLDER)}; mkdir -p "$folder/node"; "$@"; code=$?; '
    'for file in "$folder"/*/*.info; do [ -f "$file" ] && '
    f'mv "$file" {shlex.quote(SCRATCH)}/reports/lcov.$((count += 1)); done; exit $code'
)
_ADD = {"npm": "npm install --save-dev", "pnpm": "pnpm add -D", "yarn": "yarn add -D"}


def action_of(project: Project, context: Context) -> Action | None:
    package = Package(project, context)
    if not package.scripts.get("test", "").strip():
        return None
    measuring = Measuring(package, adds=False)
    if not measuring.tools:
        measuring = Measuring(package, adds=True)
    if not measuring.tools:
        return None
    tests = script.action_of(measuring, "test")
    versions = {name: _version(package, name) for name in sorted(measuring.tools)}
    if not (tests.blocked or package.has_plug_n_play) and (lacking := _lacking(package, versions)):
        step = f"{_ADD.get(package.manager, 'bun add -d')} {lacking}"
        tests = replace(tests, blocked=missing_tool(lacking, step))
    command = replace(
        tests.command,
        argv=("/bin/sh", "-c", _COLLECT, "sh", *tests.command.argv),
        env=tests.command.env | {"STILLGREEN_COVERAGE": "1"},
    )
    plain = script.action_of(Expansion(package, "test", "test"), "test")
    data = {"tests": plain.id, "measurers": versions, "onlySources": measuring.counts_tests}
    return replace(tests, command=command, adapter="javascript.script", data=tests.data | data)


def _version(package: Package, name: str) -> str | None:
    for folder in package.installs:
        if text := package.files.read(f"{folder}/{name}/package.json"):
            try:
                return str(codec.loads(text)["version"])
            except (ValueError, KeyError, TypeError):
                return None
    return None


def _lacking(package: Package, versions: dict[str, str | None]) -> str | None:
    providers = ("@vitest/coverage-v8", "@vitest/coverage-istanbul")
    if versions.get("vitest") and not any(_version(package, name) for name in providers):
        return f"{providers[0]}@{versions['vitest']}"
    return "c8" if "c8" in versions and not package.binary("c8") else None


def read(finished: Finished) -> Reading:
    data = finished.action.data
    names = [name for name in finished.reports if name.startswith("lcov.")]
    reports = [formats.parsed(finished.reports[name], "lcov.info") for name in names]
    tools = (Tool(*one) for one in data["measurers"].items() if one[0] in ("c8", "nyc"))
    return Reading(reports, tuple(tools), only_sources=data["onlySources"])
