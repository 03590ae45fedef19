"""A file of contracts, checked while other calls go on."""

import threading
from collections.abc import Callable, Sequence

from anyio.to_thread import run_sync

from stillgreen.actions.contracts.model import ContractResult, SampleResult, Violation
from stillgreen.api.contracts import DEFAULT_MS, MOST_MS, report_on
from stillgreen.cas import codec
from stillgreen.cas.codec import Json
from stillgreen.cas.errors import InputError
from stillgreen.mcp.arguments import ARGUMENTS as COMMON
from stillgreen.mcp.bounds import PAGE_BYTES, T, clipped
from stillgreen.mcp.desk import Desk
from stillgreen.mcp.errors import unfit
from stillgreen.mcp.questions import inside
from stillgreen.mcp.runs import SUMMARY_HINT
from stillgreen.mcp.waiting import Notify
from stillgreen.reports.contracts import error_of

MOST = 5  # samples of a contract, and errors of a sample
ARGUMENTS = {
    "input": COMMON["path"] | {"description": "The contract-samples file, relative to the root."},
    "timeoutMs": COMMON["timeoutMs"]
    | {"maximum": MOST_MS, "description": f"End as incomplete after this. Default: {DEFAULT_MS}."},
}
_ORDER = ("failed", "incomplete", "passed")


async def validation(desk: Desk, asked: Json, _: Notify) -> Json:
    inside(desk.root, asked["input"], "input")
    given_up = threading.Event()
    question = (desk.root, asked["input"], "`input`", int(asked.get("timeoutMs", DEFAULT_MS)))
    try:
        found = await run_sync(report_on, *question, given_up.is_set, abandon_on_cancel=True)
    except InputError as error:
        raise unfit(error, asked, "input", "a contract-samples file", desk.detailed) from error
    finally:
        given_up.set()
    if not desk.detailed:
        return found.to_json() | ({} if found.outcome == "passed" else {"hint": SUMMARY_HINT})
    ranked = sorted(found.contracts, key=lambda one: _ORDER.index(one.outcome))
    offset, room = int(asked.get("offset", 0)), PAGE_BYTES
    listed: list[Json] = []
    # Not by `bounds.page`, which drops empty fields: the top of a payload has an empty path.
    for one in map(_contract, ranked[offset:]):
        if (room := room - len(codec.dumps(one))) < 0 and listed:
            return found.to_json() | {"contracts": listed, "nextOffset": offset + len(listed)}
        listed.append(one)
    return found.to_json() | {"contracts": listed}


def _contract(result: ContractResult) -> Json:
    ranked = sorted(result.samples, key=lambda sample: sample.accepted)
    head = {"id": clipped(result.id), "outcome": result.outcome, "reason": clipped(result.reason)}
    return head | _first("samples", ranked, _sample)


def _sample(sample: SampleResult) -> Json:
    head = {"name": clipped(sample.name), "accepted": sample.accepted}
    return head | _first("errors", sample.errors, _error)


def _error(error: Violation) -> Json:
    return {name: clipped(text, 200) for name, text in error_of(error).items()}


def _first(name: str, items: Sequence[T], show: Callable[[T], Json]) -> Json:
    omitted = {"omitted": {name: len(items) - MOST}} if len(items) > MOST else {}
    return {name: list(map(show, items[:MOST])), **omitted}
