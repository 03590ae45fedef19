"""The answers about runs: a report that leads with its failures, a log, and the stored ones."""

from collections import Counter
from dataclasses import replace
from functools import partial

from stillgreen.actions.records import Evidence
from stillgreen.actions.results import Result, Run
from stillgreen.api.tasks import DIED, Task, TaskStatus
from stillgreen.cas.codec import Json
from stillgreen.evidence.stored import Entry, Query, moment_of, search
from stillgreen.mcp.bounds import MOST_CHARACTERS, PAGE_BYTES, bounded, checks_page, clipped, page
from stillgreen.mcp.desk import Desk
from stillgreen.mcp.errors import Refusal
from stillgreen.reports.clock import timestamp
from stillgreen.reports.document import HEADER, counts_of, present, report_document
from stillgreen.reports.page import plain_lines
from stillgreen.reports.shell import reproduction

SUMMARY_HINT = "For addresses, files, messages and logs, the user must add --detailed to `serve`."
WORKING_HINT = "Call `validation_report` with this runId and a waitMs until it has ended."
USUAL_RUNS = 10


def task_answer(desk: Desk, task: Task, status: TaskStatus, asked: Json) -> Json:
    head = HEADER | {"runId": task.run_id, "state": status.state}
    if status.report:
        return head | _report(status.report._run, desk.detailed, asked)
    running = status.running if desk.detailed else None
    head |= {"progress": bounded({"done": status.done, "total": status.total, "running": running})}
    if status.state == "working":
        return head | {"hint": WORKING_HINT}
    reason = clipped(status.reason or DIED) if desk.detailed else DIED
    return head | {"outcome": "incomplete", "reason": reason}


def _report(run: Run, detailed: bool, asked: Json) -> Json:
    summary = report_document(replace(run, results=()), detailed=False)
    head = {name: summary[name] for name in ("durationMs", "sourceChanged", "sourceError")}
    head |= {
        "statuses": dict(Counter(result.status for result in run.results)),
        "counts": counts_of(run),
        "selection": summary.get("selection"),
    }
    if detailed:
        head |= {"reason": run.reason, "warnings": run.warnings, "problems": run.problems}
    elif "hint" in summary:
        head["hint"] = SUMMARY_HINT
    checks = checks_page(run.results, _rank, partial(_check, run, detailed), asked)
    return {"outcome": run.outcome} | checks | bounded(head)


def _rank(result: Result) -> int | None:
    """What only follows from another check's failure comes after that failure."""
    if result.is_setback:
        return {"failed": 0, "error": 1, "skipped": 3}.get(result.status, 2)
    is_fine = result.status in ("passed", "unaffected") or result.action.skip is not None
    return None if is_fine and not (result.flaky or result.verdict.unverifiable) else 4


def _check(run: Run, detailed: bool, result: Result) -> Json:
    alone = report_document(replace(run, results=(result,)), detailed=False)
    document: Json = alone["checks"][0]
    if not detailed:
        return document
    document = {"address": result.address, "project": result.action.project} | document
    if _rank(result) is None:
        return document
    document["reason"] = result.verdict.reason
    document["changedSources"] = result.changed_sources
    if evidence := result.evidence:
        errors_first = sorted(evidence.findings, key=lambda finding: finding.level != "error")
        document["findings"] = [finding.to_json() for finding in errors_first]
        if evidence.native:
            document["reproduce"] = reproduction(evidence.native, result.action.project, ".")
        if not evidence.findings:
            document["logTail"] = _tail_of(evidence)
    return document


def _tail_of(evidence: Evidence) -> str:
    """The end of each stream, since either may hold the cause."""
    streams = [text for text in (evidence.stdout, evidence.stderr) if text.strip()]
    cleaned = ("\n".join(plain_lines(text[-PAGE_BYTES:])).strip("\n") for text in streams)
    return "\n".join(text[1 - MOST_CHARACTERS // len(streams) :] for text in cleaned)


def _text_of(evidence: Evidence) -> str:
    streams = (text for text in (evidence.stdout, evidence.stderr) if text.strip())
    return "".join(f"{line}\n" for text in streams for line in plain_lines(text))


def log(desk: Desk, asked: Json) -> Json:
    if not desk.detailed:
        raise Refusal("Logs are withheld. Only the user can add --detailed to `serve`.")
    task = desk.task(asked)
    status = task.poll()
    if status.report is None:
        raise Refusal(f"`runId`: that run is {status.state}, and has no logs to show.")
    result = _named(status.report._run, asked.get("check"))
    if (evidence := result.evidence) is None:
        raise Refusal("`check` has no log: it did not run, or the cache was trimmed. Run it.")
    text, offset = _text_of(evidence), int(asked.get("offset", 0))
    start = max(len(text) + offset, 0) if offset < 0 else min(offset, len(text))
    end = min(start + PAGE_BYTES, len(text))
    if end < len(text):
        end = text.rfind("\n", start, end) + 1 or end
    return present(
        {
            "runId": task.run_id,
            "address": clipped(result.address),
            "status": result.status,
            "text": text[start:end],
            "offset": start,
            "nextOffset": end if end < len(text) else None,
            "length": len(text),
            "truncated": evidence.truncated,
        }
    )


def _named(run: Run, name: str | None) -> Result:
    if name is None:
        if wanting := [result for result in run.results if _rank(result) is not None]:
            return min(wanting, key=lambda result: _rank(result) or 0)
        raise Refusal("`check` is needed, since nothing in that run failed. Give an address.")
    for result in run.results:
        if name in (result.address, clipped(result.address)):
            return result
    raise Refusal("`check` is no address in that run. `validation_report` with `all` lists them.")


def evidence(desk: Desk, asked: Json) -> Json:
    query = Query(
        root=desk.root,
        checks=tuple(asked.get("checks", ())),
        projects=tuple(asked.get("projects", ())),
        statuses=tuple(asked.get("statuses", ())),
        since=moment_of(asked["since"]) if "since" in asked else None,
        limit=int(asked.get("limit", USUAL_RUNS)),
    )
    found = search(desk.store.folder, query)

    def show(entry: Entry) -> Json:
        run = entry.run
        results = entry.results if query.wants_results else ()
        return {
            "runId": run.id,
            "startedAt": timestamp(run.started_at),
            "outcome": run.outcome,
            "commit": run.commit,
            "statuses": dict(entry.statuses),
            "checks": [
                {
                    "address": result.address if desk.detailed else None,
                    "id": result.action.id,
                    "status": result.status,
                    "origin": result.origin,
                }
                for result in sorted(results, key=lambda result: not result.is_setback)
            ],
        }

    runs = page("runs", found.entries, show, int(asked.get("offset", 0)))
    warnings = found.warnings if desk.detailed else ()
    return HEADER | runs | bounded({"more": found.has_more, "warnings": warnings})
