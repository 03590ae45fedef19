"""No shard sees every check, so each hands over what it saw, and `merge` judges the whole."""

from collections.abc import Container, Sequence

from stillgreen.actions.architecture.inference import STATES, learned
from stillgreen.actions.architecture.seen import seen_in
from stillgreen.actions.model import Action
from stillgreen.actions.session import Session
from stillgreen.cas.codec import Json


def handed_over(action: Action, session: Session, owned: Container[str]) -> Json:
    """For the shard's report. The check's owner adds the survey."""
    seen = seen_in(session, action.data)
    if action.address in owned:
        return {"seen": seen, "survey": action.data}
    return {"seen": {address: one for address, one in seen.items() if address in owned}}


def united(parts: Sequence[Json], whole: Container[str]) -> Json | None:
    """The data of the check, or None if its owner's part is missing.

    `whole` are the checks that were observed to their end, if only by several shards together.
    """
    survey: Json | None = next((part["survey"] for part in parts if "survey" in part), None)
    if survey is None:
        return None
    seen: Json = {}
    for address, one in (item for part in parts for item in part["seen"].items()):
        known = seen.setdefault(address, {"project": one["project"], "state": one["state"]})
        known["state"] = min(known["state"], one["state"], key=STATES.index)
        if use := one.get("use"):
            old = known.get("use", use)
            touched = sorted({*old["touched"], *use["touched"]})
            known["use"] = use | {"reads": use["reads"] | old["reads"], "touched": touched}
    for address, one in seen.items():
        if address in whole and one["project"] in survey["projects"]:
            one["state"] = "observed"
    return survey | learned(survey, seen)
