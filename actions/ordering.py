"""Only an action that needs another's outputs waits for it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, reduce
from operator import or_

from stillgreen.actions.bits import chosen_by
from stillgreen.actions.model import Action
from stillgreen.actions.verdict import not_run
from stillgreen.graph import analysis
from stillgreen.graph.config import Config
from stillgreen.graph.globs import is_glob, names_check
from stillgreen.graph.model import Project, dependencies_of, members_by_path, needs_by_path
from stillgreen.graph.suggest import did_you_mean


def with_named_needs(actions: list[Action], config: Config, is_whole: bool) -> list[Action]:
    """Turn each `needs` into addresses. Unless `is_whole`, a broken project may hold the rest."""

    at: dict[str, list[Action]] = {}
    for action in actions:
        at.setdefault(action.project, []).append(action)

    @cache
    def named(pattern: str, project: str | None) -> frozenset[str]:
        place = pattern.rpartition("#")[0]
        near = actions if project is None else at[project]
        if project is None and place in at and not is_glob(place):
            near = at[place]
        return frozenset(a.address for a in near if names_check(pattern, a.project, a.id, a.task))

    def resolved(action: Action) -> Action:
        needs = set(action.needs)
        for keys, pattern in _written_needs(action, config):
            found = named(pattern, None if "#" in pattern else action.project)
            if not found and is_whole:
                known = (f"{a.project}#{name}" for a in actions for name in (a.id, a.task))
                cause = f"{action.address} needs `{pattern}`, which names no check"
                raise config.error(keys, cause, did_you_mean(pattern, known))
            if not found:
                reason = f"It needs {pattern}, which was not found. Fix the broken manifest first."
                return replace(action, blocked=not_run("skipped", "needs-failed", reason))
            needs |= found - {action.address}
        return replace(action, needs=tuple(sorted(needs))) if needs else action

    return [resolved(action) for action in actions]


def _written_needs(action: Action, config: Config) -> Iterator[tuple[tuple[str, ...], str]]:
    if action.is_custom:
        yield from ((("actions", action.id, "needs"), n) for n in config.actions[action.id].needs)
    if action.adapter == "workspace.contracts":
        yield from config.section("contracts")[action.id].needs
    for need in config.check(action.project, action.id, action.task).needs:
        table = next(key for key, one in config.checks.items() if need in one.get("needs", ()))
        yield ("checks", table, "needs"), need


def ordered(actions: list[Action], projects: Sequence[Project]) -> list[Action]:
    """Give each action the builds that come before it. One on a cycle is blocked."""
    builds: dict[str, list[Action]] = {}
    for action in actions:
        if action.builds and action.skip is None:
            builds.setdefault(action.project, []).append(action)
    if not builds and not any(action.needs for action in actions):
        return actions
    edges = needs_by_path(projects)
    circles = analysis.cycles(edges) if analysis.has_cycle(edges) else {}
    for_checks = _BuildsBehind(edges, builds)
    for_builds = for_checks
    if circles:
        for_builds = _BuildsBehind(_without_development_cycles(projects, circles), builds)
    members = members_by_path(projects)
    named = {action.address: set(action.needs) for action in actions}
    followers: dict[str, set[str]] = {}
    for action in actions:
        for need in action.needs:
            followers.setdefault(need, set()).add(action.address)
    needs: dict[str, tuple[str, ...]] = {}
    for action in actions:
        behind = for_builds if action.builds else for_checks
        bits = behind.reached(action.project)
        if action.spans and not (action.is_custom and action.builds):  # it may generate for them
            bits |= behind.own(*members[action.project])
        if action.task in ("build", "lint"):
            bits &= ~behind.own(action.project)
        found = behind.addresses(bits)
        if action.needs or action.address in followers:
            # An order that the user wrote down outranks one that we inferred.
            implied = set(found) - dependencies_of(action.address, followers)
            found = tuple(sorted(implied | named[action.address]))
        needs[action.address] = found
    _put_generators_first(actions, builds, needs)
    cycles = analysis.cycles(needs) if analysis.has_cycle(needs) else {}
    return [
        _blocked(action, cycles[action.address])
        if action.address in cycles
        else replace(action, needs=needs[action.address])
        for action in actions
    ]


class _BuildsBehind:
    """The builds that each project reaches, as bits: thousands of sets would be too slow."""

    def __init__(self, edges: dict[str, set[str]], builds: dict[str, list[Action]]) -> None:
        ordered = sorted((one.address, path) for path, own in builds.items() for one in own)
        self._addresses = [address for address, _ in ordered]
        self._own: dict[str, int] = {}
        for bit, (_, path) in enumerate(ordered):
            self._own[path] = self._own.get(path, 0) | 1 << bit
        self._reached = analysis.gathered(edges, self._own)
        self._known: dict[int, tuple[str, ...]] = {}

    def own(self, *paths: str) -> int:
        return reduce(or_, (self._own.get(path, 0) for path in paths), 0)

    def reached(self, path: str) -> int:
        return self._reached[path]

    def addresses(self, bits: int) -> tuple[str, ...]:
        if bits not in self._known:
            self._known[bits] = chosen_by(bits, self._addresses)
        return self._known[bits]


def _put_generators_first(
    actions: list[Action], builds: dict[str, list[Action]], needs: dict[str, tuple[str, ...]]
) -> None:
    """A custom build also comes before its own project's lints and build script, if it can."""
    for action in actions:
        if action.task == "lint" or (action.builds and not action.is_custom):
            for build in builds.get(action.project, ()):
                if build.is_custom and action.address not in dependencies_of(build.address, needs):
                    needs[action.address] = tuple(sorted({*needs[action.address], build.address}))


def _without_development_cycles(
    projects: Sequence[Project], cycles: dict[str, list[str]]
) -> dict[str, set[str]]:
    """A build may use a development dependency, unless that one leads back to it."""

    def kept(project: Project) -> tuple[str, ...]:
        cycle = cycles.get(project.path)
        circular = {need for need in project.dev_needs if cycle and cycles.get(need) == cycle}
        return tuple(need for need in project.needs if need not in circular)

    return needs_by_path(replace(project, needs=kept(project)) for project in projects)


def _blocked(action: Action, cycle: list[str]) -> Action:
    reason = (
        f"These need each other's outputs: {' -> '.join(cycle)}. "
        "Remove one of the dependencies, or switch one off with `skip`."
    )
    return replace(action, needs=(), blocked=not_run("error", "cycle", reason))
