"""Checktrail's two commands on reports. They execute nothing and write nothing."""

import os
from typing import Any

from stillgreen.actions.baseline import expiry
from stillgreen.actions.baseline.marks import Texts
from stillgreen.actions.results import EXIT_CODES
from stillgreen.actions.verdict import Finding
from stillgreen.api.opening import Place
from stillgreen.baselines.comparison import Comparison, Outcome, compared
from stillgreen.baselines.drafting import drafted
from stillgreen.baselines.reported import baseline_in, files_in, report_in
from stillgreen.baselines.views import comparison_document
from stillgreen.graph.root import checked_root


class BaselineDraft:
    """A baseline in Checktrail's format."""

    def __init__(self, document: dict[str, Any]) -> None:
        self._document = document
        self.entry_count: int = len(document["entries"])

    def to_json(self, *, detailed: bool = False) -> dict[str, Any]:
        """The file itself if `detailed`; see schemas/create-baseline.schema.json."""
        if detailed:
            return self._document
        counts = {"entries": self.entry_count, "limits": self._document["limits"]}
        return {"schemaVersion": 1, "provenance": "baseline-draft"} | counts

    def __repr__(self) -> str:
        return f"<BaselineDraft of {self.entry_count}>"


class FindingComparison:
    """How a report's findings compare with a baseline."""

    def __init__(self, found: Comparison) -> None:
        self._found = found
        self.outcome: Outcome = found.outcome
        self.exit_code: int = EXIT_CODES[found.outcome]
        self.counts: dict[str, int] = found.counts
        self.new_findings: tuple[Finding, ...] = tuple(one.finding for one in found.new)

    def to_json(self, *, detailed: bool = False) -> dict[str, Any]:
        """As schemas/compare-findings.schema.json describes it."""
        return comparison_document(self._found, detailed)

    def __repr__(self) -> str:
        return f"<FindingComparison {self.outcome}>"


def create_baseline(
    root: Place = None, *, input: str | os.PathLike[str], owner: str, reason: str
) -> BaselineDraft:
    """From a detailed report, whose path is relative to the root and inside it."""
    name = os.fspath(input)
    return BaselineDraft(drafted(report_in(checked_root(root), name), name, owner, reason))


def compare_findings(
    root: Place = None,
    *,
    input: str | os.PathLike[str],
    baseline: str | os.PathLike[str],
    previous_baseline: Place = None,
) -> FindingComparison:
    """The files are relative to the root, and inside it. A baseline may be in either format."""
    top, previous = checked_root(root), None
    report = report_in(top, os.fspath(input))
    held = baseline_in(top, os.fspath(baseline), "--baseline")
    if previous_baseline is not None:
        previous = baseline_in(top, os.fspath(previous_baseline), "--previous-baseline")
    return FindingComparison(compared(report, held, previous, Texts(files_in(top)), expiry.now()))
