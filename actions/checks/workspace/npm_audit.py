"""`[quality.audit]` for JavaScript: one audit for each lock file."""

import shlex
from collections.abc import Iterator
from dataclasses import replace

from stillgreen.actions.checks import own
from stillgreen.actions.checks.adapter import CheckKind, Context
from stillgreen.actions.checks.javascript.package import Package
from stillgreen.actions.model import Action
from stillgreen.actions.quality.audit import planning
from stillgreen.actions.verdict import missing_tool, not_run
from stillgreen.cas.places import join
from stillgreen.graph.manifests import npm_workspace
from stillgreen.graph.model import Project, relative

VERSION = 1
ID = "quality.npm-audit"
CHECKS = (CheckKind(ID, "quality", "[quality.audit] in stillgreen.toml", planning.UNVERIFIED),)

LOCKS = {"npm": ("npm-shrinkwrap.json", "package-lock.json"), "pnpm": ("pnpm-lock.yaml",)}
# Withholding these would send a private registry's package names to the public one.
KEYED = (
    *("npm_config_registry", "NPM_CONFIG_REGISTRY", "pnpm_config_registry", "XDG_CONFIG_HOME"),
    *("npm_config_userconfig", "NPM_CONFIG_USERCONFIG", "NODE_EXTRA_CA_CERTS"),
    *("npm_config_globalconfig", "NPM_CONFIG_GLOBALCONFIG"),
)
QUIET = {"COREPACK_ENABLE_NETWORK": "0", "COREPACK_ENABLE_AUTO_PIN": "0"}

verdict = own.verdict


def actions(project: Project, context: Context) -> Iterator[Action]:
    if project.ecosystem != "javascript":
        return
    files, package = context.files, Package(project, context)
    is_shared = package.settings.get("shared-workspace-lockfile") != "false"
    if project.declared_by and is_shared:
        return
    manager = npm_workspace.manager_at(files, project.path, project.manifest) or package.manager
    others = (one for one in context.projects.values() if one.ecosystem == project.ecosystem)
    covered = [project, *(one for one in others if is_shared and one.declared_by == project.path)]
    locks = [join(project.path, name) for name in LOCKS.get(manager, ("yarn.lock", "bun.lock"))]
    lock = next(filter(files.is_file, locks), None)
    if not lock and not any(Package(one, context).dependencies for one in covered):
        return
    manifests = (join(one.path, "package.json") for one in covered)
    action = planning.action(ID, context, [*locks, join(project.path, ".npmrc"), *manifests])
    program = package.binary(manager)
    if manager not in LOCKS:
        reason = f"Only npm and pnpm can be audited. Run {manager}'s audit as a custom action."
        yield replace(action, blocked=not_run("unavailable", "unsupported-check", reason))
    elif not lock:
        reason = f"There is no {locks[-1]} to audit. Run `{manager} install`."
        yield replace(action, blocked=not_run("unavailable", "missing-environment", reason))
    elif not program:
        install = "corepack enable" if manager == "pnpm" else "apt-get install npm"
        yield replace(action, blocked=missing_tool(manager, install))
    else:
        service = context.config.section(planning.TABLE).registry
        # pnpm would climb to a workspace of which this is no member.
        is_apart = manager == "pnpm" and not (project.declared_by or len(covered) > 1)
        is_apart &= not files.is_file(join(project.path, npm_workspace.PNPM))
        flags = ["--ignore-workspace"] * is_apart
        typed = [manager, "audit", *flags, *[f"--registry={service}"] * bool(service)]
        command = own.command(f"stillgreen.actions.quality.audit.{manager}", shlex.join(typed))
        data = {
            "tool": manager,
            "program": program,
            "flags": flags,
            "service": service,
            "lock": lock,
            "importers": [relative(one.path, project.path) for one in covered],
        }
        command = replace(command, env=QUIET, keyed_env=KEYED)
        yield replace(action, command=command, data=action.data | data)
