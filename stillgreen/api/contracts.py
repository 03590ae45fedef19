"""Check captured payloads against schemas. Nothing of the project's is executed, or planned."""

import os
from collections.abc import Callable
from typing import Any

from stillgreen.actions.contracts import model
from stillgreen.actions.contracts.bundle import bundle_of
from stillgreen.actions.contracts.worker import judged
from stillgreen.actions.results import EXIT_CODES
from stillgreen.api.opening import Place
from stillgreen.cas.errors import InputError
from stillgreen.graph import input_file
from stillgreen.graph.checktrail.strict_json import shown
from stillgreen.graph.root import checked_root
from stillgreen.reports.contracts import contracts_document

DEFAULT_MS, MOST_MS = 10_000, 30_000


class ContractReport:
    """Each of `contracts` has `id`, `outcome`, `reason` and `samples`."""

    def __init__(self, results: list[model.ContractResult], fingerprint: str) -> None:
        self.contracts = tuple(results)
        self.counts = model.counts_of(results)
        self.outcome: model.Outcome = model.outcome_of(results)
        self.exit_code: int = EXIT_CODES[self.outcome]
        self._fingerprint = fingerprint

    def to_json(self, *, detailed: bool = False) -> dict[str, Any]:
        """As schemas/check-contracts.schema.json describes it."""
        return contracts_document(self.contracts, self._fingerprint, detailed)

    def __repr__(self) -> str:
        return f"<ContractReport {self.outcome}>"


def check_contracts(
    root: Place = None, *, input: str | os.PathLike[str], timeout_ms: int = DEFAULT_MS
) -> ContractReport:
    """`input` is relative to the root, and inside it. Any thread may call this."""
    if type(timeout_ms) is not int or not 1 <= timeout_ms <= MOST_MS:
        raise InputError(f"`timeout_ms` must be a whole number from 1 to {MOST_MS}.")
    top = checked_root(None if root is None else os.fspath(root))
    return report_on(top, os.fspath(input), "--input", timeout_ms, lambda: False)


def report_on(
    root: str, name: str, label: str, timeout_ms: int, is_cancelled: Callable[[], bool]
) -> ContractReport:
    text = input_file.read_text(root, name, label, if_empty="Capture it again.")
    bundle = bundle_of(text, f"{label}: {shown(name)}")
    results = judged(root, bundle.contracts, timeout_ms, is_cancelled)
    return ContractReport(results, bundle.fingerprint)
