"""What a command asks for, and the checks that its filters mean."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import filterfalse
from typing import NamedTuple

from stillgreen.actions.environment import Grants
from stillgreen.actions.model import Action, Plan
from stillgreen.cas.errors import InputError


class Shard(NamedTuple):
    number: int  # from 1
    total: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    checks: tuple[str, ...] = ()  # addresses, IDs or task names
    projects: tuple[str, ...] = ()  # globs
    base: str | None = None
    arguments: tuple[str, ...] = ()  # passed on, so the result is not the whole check's
    grants: Grants = Grants()  # noqa: RUF009
    use_cache: bool = True
    observe: bool = True
    require_observed: bool = False
    jobs: int = 1
    timeout: float | None = None  # for each action
    run_timeout: float | None = None
    memory: int | None = None  # bytes, for all running checks together
    most_output: int | None = None  # bytes, for all checks together
    verify: bool = False
    retries: int = 0
    fail_fast: bool = False
    stream: bool = False
    remote_cache: str | None = None  # a URL
    upload: bool = False
    executor: str | None = None  # a Dask scheduler's URL
    worker_setup: str | None = None  # a shell line
    shard: Shard | None = None
    timings: dict[str, int] = field(default_factory=dict)  # milliseconds, by address


def chosen(plan: Plan, request: Request) -> list[Action]:
    """The checks that the filters name. One that names nothing is an error."""
    actions = list(plan.actions)
    if not request.projects and not request.checks:
        return actions
    if request.projects:
        paths = {path for pattern in request.projects for path in _projects(plan, pattern)}
        actions = [action for action in actions if action.project in paths]
    if request.checks:
        named = {a.address for pattern in request.checks for a in _checks(plan, actions, pattern)}
        actions = [action for action in actions if action.address in named]
    return actions


def projects_in_view(plan: Plan, request: Request) -> set[str]:
    """The projects that the filters could have meant, whether or not they have checks."""
    paths = {project.path for project in plan.projects}
    if request.projects:
        paths = {path for pattern in request.projects for path in _projects(plan, pattern)}
    if request.checks and all("#" in pattern for pattern in request.checks):
        places = [pattern.rpartition("#")[0] for pattern in request.checks]
        paths &= {p.path for p in plan.projects if any(_is_at(place, p.path) for place in places)}
    return paths


def with_needs(addresses: Iterable[str], plan: Plan) -> set[str]:
    needs = {action.address: action.needs for action in plan.actions}
    found, pending = set(), list(addresses)
    while pending:
        if (address := pending.pop()) not in found:
            found.add(address)
            pending += filterfalse(found.__contains__, needs[address])
    return found


def _is_at(pattern: str, path: str) -> bool:
    from stillgreen.graph import globs

    return pattern in ("*", path) or globs.matches(pattern, path)


def _projects(plan: Plan, pattern: str) -> list[str]:
    from stillgreen.graph.suggest import did_you_mean

    found = [p.path for p in plan.projects if _is_at(pattern, p.path) or _is_at(pattern, p.name)]
    # A folder's name only as a fallback, so that it never widens a path or a package's name.
    found = found or [p.path for p in plan.projects if _is_at(pattern, p.path.rpartition("/")[2])]
    if not found:
        known = [text for project in plan.projects for text in (project.path, project.name)]
        known = list(filter(None, known))  # the workspace's stand-in has no name
        raise InputError(f"--project {pattern} matches no project. {did_you_mean(pattern, known)}")
    return found


def _checks(plan: Plan, actions: list[Action], pattern: str) -> list[Action]:
    from stillgreen.graph.globs import names_check
    from stillgreen.graph.suggest import did_you_mean

    found = [a for a in actions if names_check(pattern, a.project, a.id, a.task)]
    if found:
        return found
    names = [name for a in actions for name in ([a.address] if "#" in pattern else [a.id, a.task])]
    problems = "".join(f" {project.problem}" for project in plan.problems)
    raise InputError(f"`{pattern}` matches no check. {did_you_mean(pattern, names)}{problems}")
