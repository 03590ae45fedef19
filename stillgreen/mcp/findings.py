"""The comparison of a run's findings with a baseline."""

from stillgreen.actions.baseline import expiry
from stillgreen.actions.baseline.document import Baseline
from stillgreen.actions.baseline.marks import Texts
from stillgreen.baselines.comparison import compared
from stillgreen.baselines.reported import baseline_in, files_in
from stillgreen.baselines.views import comparison_document
from stillgreen.cas.codec import Json
from stillgreen.cas.errors import InputError
from stillgreen.mcp.bounds import MOST_ITEMS, PAGE_BYTES, bounded, page
from stillgreen.mcp.desk import Desk
from stillgreen.mcp.errors import Refusal, unfit
from stillgreen.mcp.questions import inside
from stillgreen.mcp.runs import SUMMARY_HINT


def comparison(desk: Desk, asked: Json) -> Json:
    status = desk.task(asked).poll()
    if status.report is None:
        raise Refusal(f"`runId`: that run is {status.state}, and has no findings to compare.")
    baseline = _read(desk, asked, "baseline")
    previous = _read(desk, asked, "previousBaseline") if "previousBaseline" in asked else None
    report, texts = status.report.to_json(detailed=True), Texts(files_in(desk.root))
    try:
        found = compared(report, baseline, previous, texts, expiry.now())
    except InputError as error:  # it names no path
        raise Refusal(str(error)) from error
    answer = bounded(comparison_document(found, detailed=False))
    if not desk.detailed:
        return answer | ({} if found.outcome == "passed" else {"hint": SUMMARY_HINT})
    entries = [
        {"id": one.id, "status": one.status, "occurrences": one.occurrences, "address": one.check}
        | one.finding.to_json()
        for one in sorted(found.entries, key=lambda one: one.status == "matched")
    ]
    new = [{"address": one.check} | one.finding.to_json() for one in found.new]
    answer |= bounded({"newFindings": new})
    answer["newFindingIds"] = list(dict.fromkeys(one.id for one in found.new))[:MOST_ITEMS]
    return answer | page("entries", entries, dict, int(asked.get("offset", 0)), PAGE_BYTES // 2)


def _read(desk: Desk, asked: Json, field: str) -> Baseline:
    inside(desk.root, asked[field], field)
    try:
        return baseline_in(desk.root, asked[field], f"`{field}`")
    except InputError as error:
        raise unfit(error, asked, field, "a baseline file", desk.detailed) from error
