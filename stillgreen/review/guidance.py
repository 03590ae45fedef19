"""The questions that some checks or topics raise."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from stillgreen.cas.codec import Json
from stillgreen.graph.checktrail import strict_json as js
from stillgreen.graph.checktrail.hashing import sha256_of
from stillgreen.reports.document import HEADER
from stillgreen.review.questions import TOPICS, VERSION

if TYPE_CHECKING:
    from stillgreen.actions.session import Session

TOPIC = js.one_of(*TOPICS)
TOPIC_LIST = js.list_of(TOPIC)
INPUT = {"checks": js.list_of(js.text(most=256), most=1000), "topics": TOPIC_LIST}


def checks_in(session: "Session") -> set[str]:
    """The IDs of those that a run would have to show, whether or not they have a pass."""
    from stillgreen.actions.agenda import agenda_of

    session.only_looks = True
    agenda = agenda_of(session)
    return {a.id for a in agenda.actions if a.address in agenda.required and a.skip is None}


def topics_of(checks: set[str]) -> list[str]:
    return [name for name, topic in TOPICS.items() if checks.intersection(topic.checks.split())]


def guidance_document(checks: Iterable[str], topics: Iterable[str], detailed: bool) -> Json:
    asked = {"checks": sorted(set(checks)), "topics": sorted(set(topics))}
    catalogue, items = list(map(_item, TOPICS)), []
    for item in catalogue:
        matched = {by: [x for x in item["triggers"][by] if x in asked[by]] for by in asked}
        if not any(matched.values()):
            continue
        if detailed:
            items.append(item | {"matched": {"schemaVersion": js.VERSION} | matched})
        else:
            items.append({name: value for name, value in item.items() if name != "triggers"})
    return HEADER | {
        "channel": "advisory",
        "provenance": "builtin-guidance-selection",
        "catalogueDigest": sha256_of(catalogue),
        "automatedCoverage": False,
        "selectionBasis": "exact-check-or-topic",
        **({"context": {"schemaVersion": js.VERSION} | asked} if detailed else {}),
        "items": items,
    }


def _item(name: str) -> Json:
    topic = TOPICS[name]
    return {
        "id": f"review.{name}",
        "version": VERSION,
        "title": topic.title,
        "triggers": {"checks": topic.checks.split(), "topics": [name]},
        "questions": list(topic.questions),
        "references": [],
    }
