"""`[quality.audit]` for Python: one audit for each environment."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from typing import cast

from packaging.utils import canonicalize_name

from stillgreen.actions.checks import own
from stillgreen.actions.checks.adapter import CheckKind, Context
from stillgreen.actions.checks.python import installers, tools
from stillgreen.actions.model import Action
from stillgreen.actions.quality.audit import planning
from stillgreen.actions.verdict import Verdict, not_run
from stillgreen.cas.places import join
from stillgreen.graph import parse
from stillgreen.graph.model import Project

VERSION = 1
ID = "quality.pip-audit"
CHECKS = (CheckKind(ID, "quality", "[quality.audit] in stillgreen.toml", planning.UNVERIFIED),)

# A finding is put where the first of these names its package.
LOCKS = ("uv.lock", "poetry.lock", "pdm.lock")
LISTS = ("requirements.txt", "pyproject.toml")
KEYED = ("PIP_AUDIT_VULNERABILITY_SERVICE", "PIP_AUDIT_OSV_URL", "REQUESTS_CA_BUNDLE")
QUIET = {"PIP_DISABLE_PIP_VERSION_CHECK": "1", "PYTHONDONTWRITEBYTECODE": "1"}
# With a marker, it may rightly be absent.
_ALWAYS = re.compile(r"\s*([A-Za-z0-9][\w.-]*)\s*(?:[\[=<>~!(#][^;]*)?")

Environment = tools.Interpreter | Verdict

verdict = own.verdict


def actions(project: Project, context: Context) -> Iterator[Action]:
    if project.ecosystem != "python" or project.path not in (hosts := _environments(context)):
        return
    (python, users), files = hosts[project.path], context.files
    naming = [join(project.path, name) for name in LOCKS]  # a member's is of its former life
    naming += (join(one.path, name) for name in LISTS for one in users)
    manifests = (join(one.path, name) for one in users for name in ("setup.py", "setup.cfg"))
    action = planning.action(ID, context, [*naming, *manifests])
    if isinstance(python, Verdict):
        yield replace(action, blocked=python)
        return
    name = tools.typed(python.python, project, context)
    install = installers.install_command(project, context, name)
    program = tools.program("pip-audit", project, context)
    if isinstance(program, Verdict):
        yield replace(action, blocked=program)
    elif not python.site_packages:
        reason = f"It has no environment to audit. Make a .venv, then run `{install}`."
        yield replace(action, blocked=not_run("unavailable", "missing-environment", reason))
    else:
        service = context.config.section(planning.TABLE).osv_url
        typed = [tools.typed(program, project, context), "--skip-editable"]
        typed += (f"--path {tools.typed(site, project, context)}" for site in python.site_packages)
        typed += ["-s osv --osv-url", shlex.quote(service)] if service else []
        command = own.command("stillgreen.actions.quality.audit.pip", " ".join(typed))
        ours = {one.name for one in context.projects.values() if one.ecosystem == "python"}
        data = {
            "tool": "pip-audit",
            "program": program,
            "service": service,
            "sites": list(python.site_packages),
            "mentions": list(filter(files.is_file, naming)),
            "required": sorted({name for one in users for name in _required(one, context)} - ours),
            "install": install,
        }
        command = replace(command, env=QUIET, keyed_env=KEYED)
        yield replace(action, command=command, data=action.data | data)


def _environments(context: Context) -> dict[str, tuple[Environment, list[Project]]]:
    """Each with the projects that use it, under the path of the outermost of them."""
    if ID not in context.memo:
        users: dict[object, tuple[Environment, list[Project]]] = {}
        projects = (p for p in context.projects.values() if p.ecosystem == "python")
        for one in sorted(projects, key=lambda p: (p.path != ".", p.path.count("/"), p.path)):
            if not one.problem:
                found = tools.interpreter(one, context)
                key = found.reason if isinstance(found, Verdict) else found.python
                users.setdefault(key, (found, []))[1].append(one)
        context.memo[ID] = {some[0].path: (found, some) for found, some in users.values()}
    return cast(dict[str, tuple[Environment, list[Project]]], context.memo[ID])


def _required(project: Project, context: Context) -> Iterator[str]:
    """What it cannot run without. An audit that lacks one of these is not whole."""
    lines = parse.table(project.manifest, "project").get("dependencies")
    if not isinstance(lines, list):
        text = parse.read_text(context.files, join(project.path, "requirements.txt"))
        lines = (text or "").splitlines()
    for named in filter(None, map(_ALWAYS.fullmatch, map(str, lines))):
        if not named[1].endswith((".whl", ".zip", ".gz")):
            yield canonicalize_name(named[1])
