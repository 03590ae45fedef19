"""The architecture of a sharded run, judged again with what every shard saw."""

from collections.abc import Sequence

from stillgreen.actions.architecture.answer import check
from stillgreen.actions.architecture.shards import united
from stillgreen.actions.checks.workspace.architecture import ID
from stillgreen.actions.results import Result
from stillgreen.reports.document import present
from stillgreen.reports.reading import malformed, result_from
from stillgreen.reports.shard_roll import Piece


def rejudged(results: tuple[Result, ...], pieces: Sequence[Piece]) -> tuple[Result, ...]:
    """A result that is no judgement, such as a timeout, stays unless there is a violation."""
    whole = {
        one.address
        for one in results
        if one.status in ("passed", "failed") and one.record and one.record.basis == "observed"
    }
    try:
        data = united([piece.shard[ID] for piece in pieces if ID in piece.shard], whole)
        verdict = check(".", data) if data else None
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise malformed(pieces[0].path, f"shard.{ID}", "of it or another is damaged") from error

    def anew(result: Result) -> Result:
        if not (verdict and result.reported and result.address == f".#{ID}"):
            return result
        if result.status != "passed" and verdict.status != "failed":
            return result
        news = {
            "status": verdict.status,
            "reasonCode": verdict.code,
            "reason": verdict.reason,
            "why": [*result.why, "`merge` judged it again, with what every shard saw."],
            "reusable": False if verdict.status == "failed" else result.reported.get("reusable"),
            "findings": [finding.to_json() for finding in verdict.findings],
            "findingsComplete": verdict.findings_complete,
            "details": verdict.details,
        }
        return result_from(present(result.reported | news), pieces[0].report)

    return tuple(map(anew, results))
