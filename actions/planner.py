"""From the workspace to a plan: ask each adapter, apply the settings, and order the builds."""

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import replace

from stillgreen.actions import keys
from stillgreen.actions.checks import workspace
from stillgreen.actions.checks.adapter import Context, adapter_names, load_adapter, support_path
from stillgreen.actions.large_tools import LargeTools
from stillgreen.actions.model import CUSTOM, EXTERNAL, PYTHON, Action, Plan
from stillgreen.actions.ordering import ordered, with_named_needs
from stillgreen.cas import codec
from stillgreen.cas.digest import digest_of_texts
from stillgreen.cas.errors import InputError
from stillgreen.cas.facts import ABSENT
from stillgreen.graph.config import Config
from stillgreen.graph.config_file import check_projects, load_config
from stillgreen.graph.discover import discover
from stillgreen.graph.files import Files
from stillgreen.graph.globs import is_glob, names_check
from stillgreen.graph.locks import outdated_installs
from stillgreen.graph.model import Project, is_external, needs_by_path
from stillgreen.graph.root import BASELINE, CONFIG
from stillgreen.graph.settings import defaults_of
from stillgreen.graph.sources import Sources
from stillgreen.graph.suggest import did_you_mean


def make_plan(
    sources: Sources,
    environ: Mapping[str, str],
    overlay: str | None = None,
    pins: tuple[str, ...] = (),
    assumed: tuple[str, ...] = (),
) -> Plan:
    files = sources.files
    config = load_config(files, overlay, pins)
    if assumed:
        config = replace(config, sections=config.sections | defaults_of(config, assumed))
    found = discover(sources, config)
    is_whole = not any(project.problem for project in found.projects)
    if is_whole:
        check_projects(config, (project.path for project in found.projects))
    if config.policy:
        from stillgreen.actions import listing

        found = listing.prepared(config, found, files)
    context = Context(
        files=files,
        config=config,
        environ=environ,
        projects={(project.path, project.ecosystem): project for project in found.projects},
        needs=needs_by_path(found.projects),
        sources=sources,
    )
    # Where several ecosystems share a folder, its custom actions go with the first.
    hosts = {project.path: project for project in reversed(found.projects) if not project.problem}
    known = {one: adapter_names(one) for one in {project.ecosystem for project in found.projects}}
    known |= {one.id: [EXTERNAL] for one in config.adapters}
    extras = workspace.wanted(files, config)
    projects, actions, tools = [], [], LargeTools(files)
    for project in found.projects:
        try:
            adapters = [] if project.problem else [*known[project.ecosystem], *extras]
            if config.actions and hosts.get(project.path) is project:
                adapters.append(CUSTOM)
            own = list(_actions_of(project, adapters, context))
            tools.expect(own)
            actions += own
            projects.append(project)
        except InputError as error:
            is_whole = False
            projects.append(replace(project, problem=str(error)))
    if extras:
        whole = workspace.stand_in(next(iter(extras.values())))
        actions += _actions_of(whole, list(extras), context)
        if all(project.path != "." for project in projects):
            projects.insert(0, whole)
    if is_whole:
        _check_names(config, actions, context.warnings)
    _refuse_taken_names(config, actions)
    context.warnings.extend(outdated_installs(files, found.projects))
    tools.finish()
    baseline = config.section("baseline") or BASELINE
    if baseline != BASELINE or files.kind(baseline) != ABSENT:
        from stillgreen.actions.baseline.planning import with_baseline

        actions = with_baseline(actions, baseline, context)
    actions = [replace(action, identity=_identity(action, files)) for action in actions]
    actions = with_named_needs(actions, config, is_whole)
    if config.section("quality.coverage"):
        from stillgreen.actions.quality.coverage.wiring import wired

        actions = wired(actions, config, is_whole)
    actions = ordered(actions, projects)
    if config.section("contracts"):
        from stillgreen.actions.checks.workspace.contracts import with_producers

        actions = with_producers(actions)
    if config.policy:
        actions = listing.selected(config, actions, context.warnings)
        projects = listing.with_relevant_problems(config, projects)
    return Plan(
        projects=tuple(projects),
        actions=tuple(actions),
        ignore=config.ignore,
        excluded=found.excluded,
        warnings=tuple(dict.fromkeys([*found.warnings, *context.warnings])),
        policy=config.fingerprint,
        policy_files={path: files.content(path) for path in config.policy_files},
        is_listed=config.policy is not None,
        workspace=config.policy.workspace if config.policy else None,
        baseline=baseline,
    )


def _actions_of(project: Project, adapters: list[str], context: Context) -> Iterator[Action]:
    config = context.config
    requested = config.project(project.path)
    offered = [
        replace(action, adapter=name)
        for name in adapters
        for action in load_adapter(name).actions(project, context)
    ]
    if config.policy:
        from stillgreen.actions.listing import held_to_the_list

        offered = held_to_the_list(config, project, offered)
    for action in offered:
        settings = config.check(project.path, action.id, action.task)
        planned = replace(
            with_arguments(action, settings.args),
            project=project.path,
            project_name=project.name,
            ecosystem=project.ecosystem,
            env=requested.env,
            optional_env=requested.optional_env,
            pass_env=requested.pass_env,
            timeout=settings.timeout,
            lock=settings.lock,
            cache="off" if action.live else settings.cache,
            observe=settings.observe,
            advisory=settings.advisory or action.advisory,
            skip=settings.skip,
        )
        if settings.split:
            from stillgreen.actions.split.planning import with_split

            planned = with_split(planned, project, context)
        yield planned


def with_arguments(action: Action, arguments: tuple[str, ...]) -> Action:
    if not arguments:
        return action
    command = action.command
    start = command.native.removesuffix(command.native_end)
    native = f"{start}{command.native_separator} {shlex.join(arguments)}{command.native_end}"
    return replace(action, command=replace(command, argv=command.argv + arguments, native=native))


def _identity(action: Action, files: Files) -> dict[str, str]:
    version = load_adapter(action.adapter).VERSION if action.adapter else None
    command, portable = action.command, files.places.portable
    described = {
        "adapter": [action.adapter, version, action.task, action.cache, action.spans],
        "command": [command.argv[1:], command.env, command.prepend, command.sound_caches],
        "support": [files.content(support_path(name)) for name in command.support],
        "declared": [action.declared_inputs, action.declared_outputs, action.report],
        "data": action.data,
    }
    if action.strict:
        described["strict"] = [True]
    tool = command.argv[0] if command.argv else ""
    # Its place counts too: two environments with one interpreter hold different packages.
    is_file = tool and tool != PYTHON
    fingerprint = (portable(tool), files.content(files.places.local(tool))) if is_file else ()
    pinned = {keys.EXTERNAL: action.external["sha256"]} if action.external else {}
    if action.baseline:
        pinned[keys.BASELINE] = digest_of_texts(codec.dumps(action.baseline).decode())
    return pinned | {
        keys.COMMAND: digest_of_texts(portable(codec.dumps(described).decode())),
        keys.PLANNED: digest_of_texts(*sorted(action.scope)),
        keys.TOOL: digest_of_texts(*fingerprint),
    }


def _refuse_taken_names(config: Config, actions: list[Action]) -> None:
    taken = {action.address for action in actions if not action.is_custom}
    for action in actions:
        if action.is_custom and action.address in taken:
            cause = f"`{action.address}` is already a check"
            raise config.error(("actions", action.id), cause, "Give the action another name.")


def _check_names(config: Config, actions: list[Action], warnings: list[str]) -> None:
    """Refuse settings for a check that does not exist: they would silently do nothing."""
    for pattern in config.checks:
        if not is_glob(pattern) and not any(
            names_check(pattern, action.project, action.id, action.task) for action in actions
        ):
            check = pattern.rpartition("#")[2]
            if is_external(check) and not config.has_adapter_of(check):
                warnings.append(f"{CONFIG} sets up `{pattern}`, which runs only with --adapter.")
                continue
            known = [action.address if "#" in pattern else action.id for action in actions]
            cause = f"no check is named `{pattern}`"
            raise config.error(("checks", pattern), cause, did_you_mean(pattern, known))
