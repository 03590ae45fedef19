"""What the API returns: typed views, with the JSON of the command line one call away."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from stillgreen.actions.model import Basis
from stillgreen.actions.results import EXIT_CODES, Origin, Outcome, Result, Run
from stillgreen.actions.verdict import Counts, Finding, Status
from stillgreen.reports.document import report_document, runtime_of

if TYPE_CHECKING:
    from stillgreen.actions.forecast import Decision, Outlook


class CheckResult:
    """How one check came out."""

    def __init__(self, result: Result) -> None:
        self._result = result
        self.address: str = result.address
        self.id: str = result.action.id
        self.project: str = result.action.project
        self.status: Status = result.status
        self.reason_code: str | None = result.verdict.code
        self.reason: str = result.verdict.reason
        self.origin: Origin | None = result.origin
        self.basis: Basis | None = result.record.basis if result.record else None
        self.flaky: bool = result.flaky
        self.tests: Counts | None = result.verdict.tests

    @property
    def findings(self) -> tuple[Finding, ...]:
        """Each has `rule`, `message`, `file`, `line` and `level`."""
        evidence = self._result.evidence
        return evidence.findings if evidence else ()

    @property
    def waived_findings(self) -> tuple[Finding, ...]:
        """Those that the baseline waives. They are not among `findings`."""
        evidence = self._result.evidence
        return evidence.waived if evidence else ()

    @property
    def runtime(self) -> dict[str, Any] | None:
        """A framework profile's inventory, as schemas/runtime-inventory.schema.json has it."""
        return runtime_of(self._result, self._result.evidence)

    def __repr__(self) -> str:
        return f"<CheckResult {self.address} {self.status}>"


class Report:
    """How a run came out."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self.run_id: str = run.id
        self.outcome: Outcome = run.outcome
        self.exit_code: int = EXIT_CODES[run.outcome]
        self.source_changed: bool = run.source_changed
        self.warnings: tuple[str, ...] = run.warnings

    @cached_property
    def checks(self) -> tuple[CheckResult, ...]:
        return tuple(map(CheckResult, self._run.results))

    def to_json(self, *, detailed: bool = False) -> dict[str, Any]:
        """As schemas/report.schema.json describes it."""
        return report_document(self._run, detailed)

    def __repr__(self) -> str:
        return f"<Report {self.run_id} {self.outcome}>"


@dataclass(frozen=True, slots=True)
class PlannedCheck:
    """What a run would do with one check."""

    address: str
    id: str
    project: str
    decision: "Decision"
    reasons: tuple[str, ...]


class Plan:
    """What a run would do."""

    def __init__(self, outlook: "Outlook") -> None:
        self._outlook = outlook
        self.projects: tuple[str, ...] = tuple(dict.fromkeys(p.path for p in outlook.plan.projects))
        self.checks: tuple[PlannedCheck, ...] = tuple(
            PlannedCheck(f.action.address, f.action.id, f.action.project, f.decision, f.reasons)
            for f in outlook.forecasts
        )
        self.warnings: tuple[str, ...] = outlook.warnings

    def to_json(self, *, detailed: bool = False) -> dict[str, Any]:
        """As schemas/plan.schema.json describes it."""
        from stillgreen.reports.plan_document import plan_document

        return plan_document(self._outlook, detailed)
