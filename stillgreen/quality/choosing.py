"""From `--checks` to the tables to switch on, and the checks to run."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from stillgreen.actions.model import Action, Plan
from stillgreen.actions.request import Request, chosen
from stillgreen.cas.errors import InputError
from stillgreen.graph import globs
from stillgreen.graph.suggest import did_you_mean
from stillgreen.quality.measures import AUDIT, NEVER_MEASURED, PREFIX, TABLE_OF, TASKS, measure_of

_GROUPS = {
    "audit": ("npm-audit", "pip-audit"),
    "review": ("spec-review", "standards-review"),
}
# Syndical's IDs, each as a task and the ecosystem that it is for.
_FOREIGN = {
    "dotnet-build": ("dotnet.build", "dotnet"),
    "dotnet-tests": ("test", "dotnet"),
    "typescript": ("typecheck", "javascript"),
    "typescript-tests": ("test", "javascript"),
    "desktop-build": ("build", "javascript"),
}


class Choice(NamedTuple):
    patterns: tuple[str, ...] | None  # for the request; None if there is nothing to run
    named: tuple[tuple[str, ...], ...]  # for each name of a measure, those that it stands for


def names_in(values: Sequence[str]) -> tuple[str, ...]:
    """Each value may be a list with commas. One with a glob's braces is left whole."""
    parts = (part for one in values for part in ([one] if "{" in one else one.split(",")))
    names = tuple(dict.fromkeys(filter(None, map(str.strip, parts))))
    if values and not names:
        raise InputError("--checks names nothing. Give a list such as `test,coverage`.")
    return names


def measures_named(name: str) -> tuple[str, ...]:
    """A task or a glob names none: it takes what there is, and so never starts an audit."""
    short = name.rpartition("#")[2].removeprefix(PREFIX)
    return _GROUPS.get(short) or ((short,) if short in TABLE_OF else ())


def named_tables(names: Sequence[str]) -> set[str]:
    return {TABLE_OF[measure] for name in names for measure in measures_named(name)}


def tables_for(names: Sequence[str]) -> tuple[str, ...]:
    """An audit sends the dependency list to a service, so it is never assumed unasked."""
    return tuple(sorted(({*TABLE_OF.values()} - {AUDIT}) | named_tables(names)))


def with_named_counting(plan: Plan, request: Request) -> Plan:
    """Whoever names advisory checks alone wants their verdict, so then they decide the outcome."""
    named = [action for action in chosen(plan, request) if action.skip is None]
    if not all(action.advisory for action in named):
        return plan
    counting = {action.address: replace(action, advisory=False) for action in named}
    return replace(plan, actions=tuple(counting.get(a.address, a) for a in plan.actions))


def choose(
    plan: Plan, names: Sequence[str], projects: tuple[str, ...], tables: Collection[str]
) -> Choice:
    """`tables` are stillgreen.toml's. Raises InputError for a name that means nothing here."""
    actions = chosen(plan, Request(projects=projects))
    if not names:
        return Choice((), ())
    patterns: list[str] = []
    for name in names:
        found = [one for one in _patterns(name, actions) if _matching([one], actions)]
        if not found and not measures_named(name):
            raise _unknown(name, actions, plan)
        patterns += found
    if AUDIT not in tables:  # naming one audit must not let a task or a glob start the other
        named = _matching(
            [p for n in names if measures_named(n) for p in _patterns(n, ())], actions
        )
        unnamed = {a.address for a in actions if TABLE_OF.get(measure_of(a)) == AUDIT} - named
        if not unnamed.isdisjoint(asked := _matching(patterns, actions)):
            patterns = [globs.escape(address) for address in sorted(asked - unnamed)]
    return Choice(tuple(patterns) or None, tuple(filter(None, map(measures_named, names))))


def _patterns(name: str, actions: Sequence[Action]) -> list[str]:
    if measures := measures_named(name):
        place, sign, _ = name.rpartition("#")
        return [f"{place}{sign}{PREFIX}{measure}" for measure in measures]
    if name in _FOREIGN and all(action.id != name for action in actions):
        kind, ecosystem = _FOREIGN[name]
        alike = (a for a in actions if a.ecosystem == ecosystem and kind in (a.id, a.task))
        return list(dict.fromkeys(action.id for action in alike))
    try:
        globs.check(name)
    except ValueError as error:
        raise InputError(f"--checks {error}.") from error
    return [name]


def _matching(patterns: Collection[str], actions: Sequence[Action]) -> frozenset[str]:
    return frozenset(
        a.address
        for a in actions
        if any(globs.names_check(one, a.project, a.id, a.task) for one in patterns)
    )


def _unknown(name: str, actions: Sequence[Action], plan: Plan) -> InputError:
    known = [*TABLE_OF, *_GROUPS, *TASKS, *(a.address if "#" in name else a.id for a in actions)]
    is_known = name in _FOREIGN or name in TASKS
    step = "`stillgreen inspect` lists them." if is_known else did_you_mean(name, known)
    if name in NEVER_MEASURED:
        step = "This command does not measure it." + " Use `stillgreen mutate`." * (
            name == "mutation"
        )
    problems = "".join(f" {project.problem}" for project in plan.problems)
    return InputError(f"--checks: `{name}` matches no check here. {step}{problems}")
