"""With a checktrail.json, only what it lists is planned, with the builds that those checks need."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from stillgreen.actions.checks.adapter import CheckKind, adapter_names, load_adapter
from stillgreen.actions.model import CUSTOM, Action
from stillgreen.actions.verdict import not_run
from stillgreen.graph.checktrail import inventory
from stillgreen.graph.checktrail.check_ids import CHECK_IDS
from stillgreen.graph.checktrail.strict_json import refusal, shown
from stillgreen.graph.config import Config
from stillgreen.graph.discover import Discovery
from stillgreen.graph.files import Files
from stillgreen.graph.globs import is_glob, names_check
from stillgreen.graph.manifests.registry import ECOSYSTEMS
from stillgreen.graph.model import Project, dependencies_of, is_external, needs_by_path
from stillgreen.graph.root import CHECKTRAIL, CONFIG
from stillgreen.graph.suggest import did_you_mean

EMPTY_SCOPE = not_run(
    "unavailable",
    "empty-scope",
    f"It has no file to check here. Add one, or take the check out of {CHECKTRAIL}.",
)
UNSUPPORTED = not_run(
    "unavailable",
    "unsupported-check",
    f"This release cannot run it. Run it another way, and switch it off with `skip` in {CONFIG}.",
)


def _kinds(ecosystem: str) -> dict[str, tuple[str, CheckKind]]:
    """Each check of the ecosystem by its ID, with its adapter."""
    names = adapter_names(ecosystem)
    return {kind.id: (name, kind) for name in names for kind in load_adapter(name).CHECKS}


def _ids(ecosystem: str) -> set[str]:
    return {*_kinds(ecosystem), *(one for one in CHECK_IDS if one.startswith(f"{ecosystem}."))}


def prepared(config: Config, found: Discovery, files: Files) -> Discovery:
    """Each listed project is given the files that Checktrail would find in it."""
    _refuse_unknown(config, found.projects)
    projects = (
        inventory.with_inventory(one, files) if one.path in config.listed else one
        for one in found.projects
    )
    return replace(found, projects=tuple(projects))


def _refuse_unknown(config: Config, projects: Sequence[Project]) -> None:
    at: dict[str, list[str]] = {}
    for project in projects:
        at.setdefault(project.path, []).append(project.ecosystem)
    for path, listed in config.listed.items():
        for check, file in listed.checks.items():
            if is_external(check) and not config.has_adapter_of(check):
                cause = f"`{shown(check)}` belongs to an external adapter that is not loaded"
                raise refusal(file, cause, "Pass `--adapter PATH#sha256=DIGEST`.")
        if path not in at:
            raise refusal(listed.file, f"no project is at `{shown(path)}`", did_you_mean(path, at))
        known = {check for ecosystem in at[path] for check in _ids(ecosystem)}
        known |= {c.id for one in config.adapters if one.id in at[path] for c in one.checks}
        known |= {name for name, action in config.actions.items() if action.project == path}
        for check, file in listed.checks.items():
            if check in known:
                continue
            if any(check in _ids(ecosystem.name) for ecosystem in ECOSYSTEMS):
                kinds = " and ".join(at[path])
                cause = f"`{check}` does not apply to `{shown(path)}`, a {kinds} project"
                raise refusal(file, cause, "`stillgreen adapters` lists each ecosystem's checks.")
            cause = f"unknown check `{shown(check)}` for `{shown(path)}`"
            raise refusal(file, cause, did_you_mean(check, sorted(known)))


def held_to_the_list(config: Config, project: Project, offered: list[Action]) -> list[Action]:
    """A listed check that has nothing to do is unavailable, and is never just dropped."""
    asked = config.project(project.path)
    declared = {name for listed in config.listed.values() for name in listed.environment}
    reserved = tuple(sorted(declared.difference(asked.env, asked.optional_env, asked.pass_env)))
    actions = []
    for action in (*offered, *_not_offered(config, project, offered)):
        is_strict = config.is_strict(project.path, action.id)
        is_empty = is_strict and action.id in CHECK_IDS and not action.scope
        blocked = action.blocked or (EMPTY_SCOPE if is_empty else None)
        actions.append(replace(action, strict=is_strict, reserved=reserved, blocked=blocked))
    return actions


def _not_offered(config: Config, project: Project, offered: list[Action]) -> Iterator[Action]:
    if project.problem or project.path not in config.listed:
        return
    kinds = _kinds(project.ecosystem)
    lacking = _ids(project.ecosystem).difference(action.id for action in offered)
    for check in filter(lacking.__contains__, config.listed[project.path].checks):
        if check in kinds:
            adapter, kind = kinds[check]
            yield Action(id=check, task=kind.task, adapter=adapter, blocked=EMPTY_SCOPE)
        else:
            yield Action(id=check, task="lint", blocked=UNSUPPORTED)


def selected(config: Config, actions: list[Action], warnings: list[str]) -> list[Action]:
    """`actions` are already ordered, so each names all that it needs."""
    needs = {action.address: action.needs for action in actions}
    chosen = tuple(action.address for action in actions if action.strict or action.is_extra)
    wanted = dependencies_of("", needs | {"": chosen})
    kept = [action for action in actions if action.address in wanted]
    for action in kept:
        if action.strict:
            _refuse_fixed_variables(config, action)
    idle = [a.address for a in actions if a.adapter == CUSTOM and a.address not in wanted]
    idle += [
        pattern
        for pattern in config.checks
        if not is_glob(pattern)
        and not any(names_check(pattern, one.project, one.id, one.task) for one in kept)
    ]
    warnings += (
        f"{CONFIG} sets up `{name}`, but {CHECKTRAIL} does not list it, so it does not run."
        for name in idle
    )
    return kept


def _refuse_fixed_variables(config: Config, action: Action) -> None:
    for name, file in config.listed[action.project].environment.items():
        if name in action.command.env:
            cause = f"`{shown(action.project)}` asks for {name}, which {action.id} sets itself"
            raise refusal(file, cause, "Take it out of the project's variables.")


def with_relevant_problems(config: Config, projects: list[Project]) -> list[Project]:
    """A broken manifest counts only if a listed project has it, depends on it or lies below it."""
    reached = dependencies_of("", {**needs_by_path(projects), "": set(config.listed)})
    return [
        replace(one, problem=None) if reached.isdisjoint((one.path, *one.members)) else one
        for one in projects
    ]
