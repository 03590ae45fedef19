"""Compare two runtime inventories. Nothing of the project's is executed, or even planned."""

import os
from typing import Any

from stillgreen.actions.results import EXIT_CODES
from stillgreen.actions.runtime.comparison import Outcome, compared, outcome_of
from stillgreen.api.opening import Place
from stillgreen.graph.root import checked_root
from stillgreen.reports.runtime_comparison import comparison_document
from stillgreen.reports.runtime_input import Side, read_inventory


class RuntimeComparison:
    """Each of `collections` has `kind`, `status`, `reason`, `added`, `removed` and `reordered`."""

    def __init__(self, before: Side, after: Side) -> None:
        self._sides = before, after
        self.collections = compared(before.inventory, after.inventory)
        self.outcome: Outcome = outcome_of(self.collections)
        self.exit_code: int = EXIT_CODES[self.outcome]

    def to_json(self, *, detailed: bool = False) -> dict[str, Any]:
        """As schemas/compare-runtime.schema.json describes it."""
        return comparison_document(*self._sides, self.collections, detailed)

    def __repr__(self) -> str:
        return f"<RuntimeComparison {self.outcome}>"


def compare_runtime(
    root: Place = None, *, before: str | os.PathLike[str], after: str | os.PathLike[str]
) -> RuntimeComparison:
    """Both files are relative to the root, and inside it."""
    top = checked_root(None if root is None else os.fspath(root))
    old = read_inventory(top, os.fspath(before), "--before")
    return RuntimeComparison(old, read_inventory(top, os.fspath(after), "--after"))
