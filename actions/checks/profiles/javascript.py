"""Vue Router and Nuxt: each probe must match its chain, and each record must be probed."""

import os
import re
from dataclasses import replace
from typing import Literal

from stillgreen.actions.checks.adapter import CheckKind, Context, Finished
from stillgreen.actions.checks.javascript.package import SOUND_CACHES, Package
from stillgreen.actions.checks.javascript.strict.planning import not_installed
from stillgreen.actions.checks.profiles import judging, settings
from stillgreen.actions.model import REPORTS, SCRATCH, Action
from stillgreen.actions.verdict import (
    Case,
    Counts,
    Finding,
    Tool,
    Verdict,
    missing_tool,
    not_run,
    plural,
)
from stillgreen.cas.codec import Json
from stillgreen.cas.places import join
from stillgreen.graph import parse
from stillgreen.graph.model import Project

REPORT = "routes.jsonl"
_NUXT = {"NUXT_TELEMETRY_DISABLED": "1", "NODE_ENV": "production", "JITI_FS_CACHE": "false"}
_UNPREPARED = re.compile(r"\.nuxt/tsconfig[\w.]*\.json")
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[{}\n]')


def action(kind: CheckKind, project: Project, context: Context) -> Action:
    planned = settings.configured(kind, project, context)
    if planned.blocked:
        return planned
    package, name = Package(project, context), planned.data["tool"]
    if not (node := package.binary("node")):
        return replace(planned, blocked=missing_tool("Node.js", "nvm install --lts"))
    homes = (f"{folder}/{name}" for folder in package.installs)
    home = next((one for one in homes if context.files.is_file(f"{one}/package.json")), None)
    if home is None:
        return replace(planned, blocked=not_installed(package, name))
    collector = f"stillgreen_{name.replace('-', '_')}.mjs"
    places = (f"{REPORTS}/{REPORT}", os.path.basename(planned.data["file"]))
    # Vite bundles its settings there under a new name each time, and removes them again.
    bundles = (join(context.files.root, f"{folder}/.vite-temp") for folder in package.installs)
    command = replace(
        planned.command,
        argv=(node, f"{SCRATCH}/{collector}", *places, join(context.files.root, home)),
        env=package.environment() | (_NUXT if name == "nuxt" else {}),
        prepend={"PATH": os.pathsep.join(package.search_path)},
        keyed_env=("NODE_PATH", "VITE_*"),
        support=(f"profiles/{collector}", "profiles/stillgreen_routes.mjs"),
        sound_caches=(*SOUND_CACHES, *bundles),
    )
    return replace(planned, command=command, declared_inputs=tuple(package.declared_inputs()))


def verdict(finished: Finished) -> Verdict:
    events, data = finished.events(REPORT), finished.action.data
    probes, wanted = judging.having(events, "probe"), data["settings"]["probes"]
    if any(_UNPREPARED.search(event["message"]) for event in judging.having(events, "error")):
        reason = "tsconfig.json needs the files that Nuxt generates. Run `npx nuxt prepare`."
        return not_run("unavailable", "missing-environment", reason)
    if len(probes) < len(wanted):
        events = [event for event in events if event["event"] != "end"]
    lines = _probe_lines(parse.read_text(finished.files, data["file"]) or "")
    cases, findings = [], []
    for index, (probe, asked) in enumerate(zip(probes, wanted, strict=False)):
        place: tuple[str | None, int | None] = data["file"], lines.get(index)
        rule, message = _fault(probe, asked)
        if not rule:
            status: Literal["passed", "skipped"] = (
                "skipped" if probe["matched"] is None else "passed"
            )
            cases.append(Case(asked["path"], status, *place))
        else:
            cases.append(Case(asked["path"], "failed", *place, message))
            thrown = judging.place_of(finished, probe.get("places", ()))
            findings.append(Finding(rule, message, *(thrown if thrown[0] else place)))
    routes = judging.having(events, "route")
    found = Verdict(
        status="passed",
        reason=f"{plural(len(cases), 'probe')} matched, covering {plural(len(routes), 'route')}.",
        tests=Counts(*(sum(c.status == status for c in cases) for status in Counts._fields)),
        findings=tuple(findings),
        cases=tuple(cases),
    )
    if findings:
        reason = f"{plural(len(findings), 'probe')} failed. Fix the route, or the probe."
        found = found.instead("failed", "tests-failed", reason)
    tools = tuple(Tool(data["tool"], one["version"]) for one in judging.having(events, "start"))
    gaps = _unprobed(routes, probes, data["file"])
    return replace(judging.judged(finished, events, found, gaps), tools=tools)


def _fault(probe: Json, asked: Json) -> tuple[str | None, str]:
    if probe.get("failure"):
        return "request-failed", f"{asked['path']} {probe['failure']}"
    if probe["matched"] not in (None, asked["matched"]):  # None: it met no router, which is a gap
        got, wanted = _chain(probe["matched"]), _chain(asked["matched"])
        return "wrong-route", f"{asked['path']} matches {got}, but should match {wanted}."
    return None, ""


def _chain(records: list[Json]) -> str:
    return " > ".join(map(_record, records)) or "nothing"


def _record(record: Json) -> str:
    return f"{record['path']} ({record['name']})" if record["name"] else str(record["path"])


def _unprobed(routes: list[Json], probes: list[Json], file: str) -> list[str]:
    if not routes:
        return ["The router has no route. Add one, or switch the check off."]
    covered = {index for probe in probes for index in probe["covered"]}
    return [
        f"No probe matches {_record(route['attributes'])}. Add one to {file}."
        for index, route in enumerate(routes)
        if index not in covered
    ]


def _probe_lines(text: str) -> dict[int, int]:
    """By position. In a valid file the probes are the only objects directly within the top one."""
    lines, line, depth = [], 1, 0
    for token in _TOKEN.findall(text):
        line += token == "\n"
        depth += (token == "{") - (token == "}")
        if token == "{" and depth == 2:
            lines.append(line)
    return dict(enumerate(lines))
