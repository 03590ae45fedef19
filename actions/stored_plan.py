"""Planning is cached like any action: by the facts that it relied on."""

import sys
from typing import TYPE_CHECKING

from stillgreen.actions.model import Plan
from stillgreen.cas.codec import Json
from stillgreen.cas.digest import digest_of_texts
from stillgreen.cas.version import VERSION
from stillgreen.graph.files import Files

if TYPE_CHECKING:
    from stillgreen.actions.workspace import Workspace

CHECKOUTS, PLANS = "checkouts", "plans"
FORMAT = "5"


def planned(workspace: "Workspace") -> tuple[Plan, Json]:
    """The plan, and the fields of its Grounds."""
    variables = (f"{name}={value}" for name, value in workspace.planning_environ.items())
    flags = (workspace.overlay or "", "\0".join(workspace.pins), " ".join(workspace.assumed))
    key = digest_of_texts(VERSION, FORMAT, __file__, *flags, *variables)
    stored = workspace.store.load_or_none(PLANS, workspace.id)
    if stored and stored["key"] == key and _stands(workspace, stored):
        workspace.plan_facts = stored["facts"]
        return Plan.from_json(stored["plan"]), stored["leeway"] | {"facts": stored["facts"]}
    plan, grounds = _anew(workspace)
    workspace.try_writing(lambda: workspace.store.save(CHECKOUTS, workspace.id, workspace.root))
    if not plan.problems:  # a file that could not be read may be readable next time
        leeway = {name: value for name, value in grounds.items() if name != "facts"}
        document = {"key": key, "facts": grounds["facts"], "leeway": leeway, "plan": plan.to_json()}
        _save(workspace, document)
    return plan, grounds


def _stands(workspace: "Workspace", stored: Json) -> bool:
    if not any(workspace.tree.changes(stored["facts"])):
        return True
    from stillgreen.graph.grounds import Grounds

    grounds = Grounds(facts=stored["facts"], **stored["leeway"])
    if not grounds.renew(workspace.tree, lambda: workspace.new_sources(Files(workspace.tree))):
        return False
    stored["facts"] = grounds.facts
    _save(workspace, stored)
    return True


def _anew(workspace: "Workspace") -> tuple[Plan, Json]:
    from stillgreen.actions.planner import make_plan
    from stillgreen.graph.grounds import Grounds

    sources = workspace.new_sources(Files(workspace.tree))
    workspace.plan_facts = sources.files.facts
    flags = (workspace.overlay, workspace.pins, workspace.assumed)
    plan = make_plan(sources, workspace.planning_environ, *flags)
    # An install from Git can change the planner and keep the version.
    for name, module in list(sys.modules.items()):
        if name.startswith(("stillgreen.graph.", "stillgreen.actions.")) and module.__file__:
            sources.files.content(module.__file__)
    vars(workspace).setdefault("sources", sources)  # spares reading Git's index again
    return plan, Grounds.of(sources).to_json()


def _save(workspace: "Workspace", document: Json) -> None:
    workspace.try_writing(lambda: workspace.store.save(PLANS, workspace.id, document))
