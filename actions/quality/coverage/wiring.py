"""Ties the gates to the actions that they take figures from, once all actions are known."""

from dataclasses import replace

from stillgreen.actions import keys
from stillgreen.actions.model import Action
from stillgreen.cas.digest import digest_of_texts
from stillgreen.graph.config import Config
from stillgreen.graph.globs import is_glob, names_check
from stillgreen.graph.settings.quality.coverage import KEYS, CoverageTable, names_project
from stillgreen.graph.suggest import did_you_mean

ID, CHANGED = "quality.coverage", "quality.changed-coverage"
ADAPTER = "workspace.coverage"


def wired(actions: list[Action], config: Config, is_whole: bool) -> list[Action]:
    table: CoverageTable = config.section(ID)
    found = {action.address: action for action in actions}
    others = [action for action in actions if action.adapter != ADAPTER]
    if is_whole:
        _check_names(config, table, actions, others)
    gates = [a for a in actions if a.adapter == ADAPTER and a.derived]
    wanted: set[str] = set()
    for gate in gates:
        # Switching coverage off for a project switches all of it off.
        skip = gate.skip or found[f"{gate.project}#{ID}"].skip
        makers = gate.data["measuredBy"]
        if gate.data["patterns"]:
            needs = table.of(gate.project).needs
            makers = [a.address for a in others if any(_names(n, gate, a) for n in needs)]
            for address in makers if skip is None and gate.id == ID else ():
                found[address] = _vouching(found[address], gate)
        makers = [address for address in makers if address in found]  # its project may be broken
        wanted.update(makers if skip is None else ())
        data = gate.data | {"measuredBy": makers}
        found[gate.address] = replace(gate, needs=(*gate.needs, *makers), data=data, skip=skip)
    for action in actions:
        if action.adapter == ADAPTER and "tests" in action.data:
            tests = found.get(f"{action.project}#{action.data['tests']}", action)
            if action.address in wanted and not (tests.lock or tests.split):
                # Two runs of one suite at once would fight over its files and ports.
                tests = found[tests.address] = replace(tests, lock=action.lock or tests.address)
            found[action.address] = _like(tests, action, action.address in wanted)
    return list(found.values())


def _names(pattern: str, gate: Action, action: Action) -> bool:
    """A bare name means the project's own checks, or the custom action that has it."""
    is_near = "#" in pattern or action.project == gate.project
    return (is_near and names_check(pattern, action.project, action.id, action.task)) or (
        action.is_custom and action.id == pattern != action.task
    )


def _vouching(maker: Action, gate: Action) -> Action:
    """A report is as old as its writer's run, so that must run again when a source changes."""
    describes = tuple(sorted({*maker.describes, *gate.data["sources"]["selected"]}))
    payloads = tuple(dict.fromkeys([*maker.payloads, *gate.data["patterns"]]))
    planned = digest_of_texts(maker.identity[keys.PLANNED], *describes, *payloads)
    identity = maker.identity | {keys.PLANNED: planned}
    return replace(maker, describes=describes, payloads=payloads, identity=identity)


def _like(tests: Action, run: Action, is_wanted: bool) -> Action:
    return replace(
        run,
        needs=tuple(sorted({*run.needs, *tests.needs})),
        timeout=run.timeout or tests.timeout,
        lock=run.lock or tests.lock,
        cache=tests.cache if run.cache == "auto" else run.cache,
        observe=run.observe and tests.observe,
        skip=run.skip or (None if is_wanted else "no gate takes its figures."),
    )


def _check_names(
    config: Config, table: CoverageTable, actions: list[Action], others: list[Action]
) -> None:
    """Refuse what would silently do nothing."""
    paths = {action.project for action in actions}
    for key in table.projects:
        if not is_glob(key) and not any(names_project(key, path) for path in paths):
            cause = f"no project with production sources is at `{key}`"
            raise config.error((*KEYS, "projects", key), cause, did_you_mean(key, paths))
    tables = {(*KEYS, "projects", key): own for key, own in table.projects.items()}
    for place, own in ((KEYS, table.shared), *tables.items()):
        for need in own.get("needs", ()):
            if not any(names_check(need, a.project, a.id, a.task) for a in others):
                step = did_you_mean(need, {a.address if "#" in need else a.id for a in others})
                raise config.error((*place, "needs"), f"`{need}` names no check", step)
