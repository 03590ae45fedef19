"""Which of other projects' files each check read, by its newest record in this checkout."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from stillgreen.actions import outputs
from stillgreen.actions.catalog import Catalog
from stillgreen.actions.glances import is_glanced
from stillgreen.actions.history import History
from stillgreen.actions.model import Action, Plan
from stillgreen.actions.records import Record
from stillgreen.actions.workspace import Workspace
from stillgreen.cas import facts as f
from stillgreen.cas.atomic import DamagedError
from stillgreen.cas.places import is_under
from stillgreen.cas.store import Store
from stillgreen.graph import globs
from stillgreen.graph.model import INSTALLED, Owners


@dataclass(frozen=True, slots=True)
class Read:
    """Files that one check read."""

    check: str
    files: tuple[str, ...]  # those that it opened come first
    is_opened: bool = True  # or else it only asked about each, as with `stat`


@dataclass(slots=True)
class Reads:
    between: dict[tuple[str, str], list[Read]] = field(default_factory=dict)  # by reader and owner
    ignored: list[Read] = field(default_factory=list)
    observed: list[str] = field(default_factory=list)
    outdated: list[str] = field(default_factory=list)
    unobserved: list[str] = field(default_factory=list)


def reads_in(workspace: Workspace) -> Reads:
    plan, store = workspace.plan, workspace.store
    history, catalog, owners = History(store, workspace.id), Catalog(store), Owners(plan.projects)
    makers = makers_of(plan, history, store)
    reads = Reads()
    for action in plan.actions:
        if action.skip is not None or action.is_extra:  # those read across projects by design
            continue
        address = action.address
        record = catalog.record_or_none(history.of(address).record)
        facts = None
        if record and record.basis == "observed":
            with suppress(DamagedError):
                facts = file_contents(catalog.facts(record))
        # One that broke down or was stopped shows true reads, but not all of them.
        if record is None or facts is None or record.verdict.status not in ("passed", "failed"):
            reads.unobserved.append(address)
        else:
            reads.observed.append(address)
            if any(workspace.tree.changes(facts)):
                reads.outdated.append(address)
        files = sorted(map(f.subject_of, facts or ()))
        by_owner: dict[str, list[str]] = {}
        for file in files:
            owner = makers.get(file) or owners.owner(file)
            if owner is None or owner == action.project:
                continue
            if not (action.spans and is_under(owner, action.project)):
                by_owner.setdefault(owner, []).append(file)
        glances = glances_of(action, record) if record else set()
        for owner, owned in by_owner.items():
            owned.sort(key=partial(is_glanced, glances=glances))
            read = Read(address, tuple(owned), not is_glanced(owned[0], glances))
            reads.between.setdefault((action.project, owner), []).append(read)
        if spared := tuple(file for file in files if globs.covered(plan.ignore, file)):
            reads.ignored.append(Read(address, spared))
    return reads


def glances_of(action: Action, record: Record) -> set[str]:
    """None for a build tool that keeps its work, which needs only a stat to use a file."""
    return set() if action.command.guide or action.command.go_folders else set(record.glances)


def makers_of(plan: Plan, history: History, store: Store) -> dict[str, str]:
    """For each output of a build, the build's project."""
    return {
        output.name: action.project
        for action in plan.actions
        if action.builds
        for output in outputs.load_or_none(history.of(action.address).outputs, store)
    }


def file_contents(facts: f.Facts) -> f.Facts:
    """An installed package is nobody's file, whichever project's folder holds it."""
    return {
        question: answer
        for question, answer in facts.items()
        if question[0] == f.CONTENT
        and f.is_file(answer)
        and f.is_about_workspace(question)
        and INSTALLED.isdisjoint(f.subject_of(question).split("/"))
    }
