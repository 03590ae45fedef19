"""The comparison of two runtime inventories."""

from stillgreen.actions.runtime.comparison import compared
from stillgreen.cas import codec
from stillgreen.cas.codec import Json
from stillgreen.cas.errors import InputError
from stillgreen.mcp.bounds import bounded, page
from stillgreen.mcp.desk import Desk
from stillgreen.mcp.errors import unfit
from stillgreen.mcp.questions import inside
from stillgreen.mcp.runs import SUMMARY_HINT
from stillgreen.reports.runtime_comparison import changed_keys, comparison_document
from stillgreen.reports.runtime_input import Side, read_inventory


def comparison(desk: Desk, asked: Json) -> Json:
    before, after = _read(desk, asked, "before"), _read(desk, asked, "after")
    differences = compared(before.inventory, after.inventory)
    document = comparison_document(before, after, differences, detailed=False)
    if desk.detailed:
        for collection, one in zip(document["collections"], differences, strict=True):
            collection["changedKeys"] = changed_keys(one)
    answer = bounded(document)
    entries = [
        {"kind": one.kind, "change": change, "key": entry.key, "attributes": entry.attributes}
        for one in differences
        for change, side in (("removed", one.removed), ("added", one.added))
        for entry in side
    ]
    if not desk.detailed:
        return answer | ({"hint": SUMMARY_HINT} if entries else {})
    return answer | page("entries", entries, _shown, int(asked.get("offset", 0)))


def _shown(entry: Json) -> Json:
    """As one text, which is cut if it is long but loses no empty value."""
    return entry | {"attributes": codec.dumps(entry["attributes"]).decode()}


def _read(desk: Desk, asked: Json, field: str) -> Side:
    inside(desk.root, asked[field], field)
    try:
        return read_inventory(desk.root, asked[field], f"`{field}`")
    except InputError as error:
        raise unfit(error, asked, field, "a runtime inventory file", desk.detailed) from error
