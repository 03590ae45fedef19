"""Guidance, review contexts and receipts.

These answers have caps of their own and are never cut: a context's digest covers all of it.
"""

from stillgreen.actions.workspace import Workspace
from stillgreen.cas.codec import Json
from stillgreen.cas.errors import InputError
from stillgreen.graph.checktrail import strict_json as js
from stillgreen.mcp.bounds import clipped
from stillgreen.mcp.desk import Desk
from stillgreen.mcp.errors import WITHHELD, Refusal, unfit
from stillgreen.mcp.questions import inside
from stillgreen.review.context import context_of
from stillgreen.review.documents import context_document, receipt_document
from stillgreen.review.guidance import checks_in, guidance_document
from stillgreen.review.readers import Seen, readers_of
from stillgreen.review.receipt import read_review

_KINDS = {"context": "a whole, unedited context", "input": "a valid assessment"}


def _workspace(desk: Desk) -> Workspace:
    return Workspace(desk.root, desk.store.folder, desk.environ)


def guidance(desk: Desk, asked: Json) -> Json:
    with desk.looking(asked) as session:
        checks = checks_in(session)
    return guidance_document(checks, asked.get("topics", ()), desk.detailed)


def context(desk: Desk, asked: Json) -> Json:
    try:
        made = context_of(_workspace(desk), asked["files"], asked["topics"])
    except js.FieldError as error:
        field = error.cause.split("`")[1]
        cause = f"`{field}` cannot be reviewed: select UTF-8 sources, 64 KiB each and 128 in all."
        said = f"{error.cause}. {error.step}" if desk.detailed else f"{cause} {WITHHELD}"
        raise Refusal(clipped(said)) from error

    def readers() -> dict[str, Seen]:
        with desk.looking({}) as session:
            return readers_of(session, made["selection"]["files"])

    return context_document(made, readers, desk.detailed, desk.flags.allow_review_source)


def receipt(desk: Desk, asked: Json) -> Json:
    for field in _KINDS:
        inside(desk.root, asked[field], field)
    labels = ("`context`", "`input`")
    try:
        review = read_review(_workspace(desk), asked["context"], asked["input"], labels)
    except InputError as error:
        for name, kind in _KINDS.items():
            if str(error).startswith(f"`{name}`"):
                raise unfit(error, asked, name, kind, desk.detailed) from error
        raise
    return receipt_document(review, desk.detailed, desk.flags.allow_review_source)
