"""What became of a file of contracts, as JSON and as text. A summary holds no name or path."""

from collections.abc import Sequence

from stillgreen.actions.contracts.model import ContractResult, Violation, counts_of, outcome_of
from stillgreen.cas.codec import Json
from stillgreen.reports.document import HEADER
from stillgreen.reports.page import Page, Span, column
from stillgreen.reports.run_text import OUTCOME_STYLES

_REASONS = {
    "passed": "Every sample fits its consumer's schema. That proves nothing of other payloads.",
    "failed": "A consumer's schema rejects a sample.",
    "incomplete": "Not every contract could be checked.",
}


def contracts_document(results: Sequence[ContractResult], fingerprint: str, detailed: bool) -> Json:
    outcome = outcome_of(results)
    summary = HEADER | {
        "provenance": "imported-contract-samples",
        "outcome": outcome,
        "reason": _REASONS[outcome],
        "artifactFingerprint": fingerprint,
        "counts": counts_of(results),
    }
    return summary | {"contracts": list(map(_contract, results))} if detailed else summary


def _contract(result: ContractResult) -> Json:
    samples = [
        {"name": one.name, "accepted": one.accepted, "errors": list(map(error_of, one.errors))}
        for one in result.samples
    ]
    return {"id": result.id, "outcome": result.outcome, "reason": result.reason, "samples": samples}


def error_of(error: Violation) -> Json:
    paths = {"instancePath": error.instance_path, "schemaPath": error.schema_path}
    return {"keyword": error.keyword, **paths}


def write_contracts(page: Page, results: Sequence[ContractResult]) -> None:
    for name, one in zip(column([one.id for one in results]), results, strict=True):
        page.line((f"{one.outcome:<12}", OUTCOME_STYLES[one.outcome]), name, one.reason)
        rows: list[list[Span]] = [
            [f"{sample.name}: {error.sentence}", (f"  {error.schema_path}", "dim")]
            for sample in one.samples
            for error in sample.errors
        ]
        page.listing(rows)
    page.gap()
    outcome = outcome_of(results)
    page.line((f"{outcome.capitalize()}: ", OUTCOME_STYLES[outcome]), _REASONS[outcome])
