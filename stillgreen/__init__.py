"""Validate a monorepo, and rerun only the checks whose inputs really changed.

The names in `__all__` are the public API; every module below this one is private.
"""

from stillgreen.cas.errors import InputError
from stillgreen.cas.version import VERSION as __version__

TYPE_CHECKING = False  # importing typing would slow a replayed run by a third
if TYPE_CHECKING:
    from stillgreen.api.architecture import ArchitectureReport, check_architecture
    from stillgreen.api.baselines import BaselineEdit, add_exception, prune_baseline, write_baseline
    from stillgreen.api.contracts import ContractReport, check_contracts
    from stillgreen.api.findings import (
        BaselineDraft,
        FindingComparison,
        compare_findings,
        create_baseline,
    )
    from stillgreen.api.graphing import Edge, Graph, project_graph
    from stillgreen.api.instructions import InstructionReport, check_instructions
    from stillgreen.api.listing import AdapterInfo, adapters
    from stillgreen.api.merging import merge
    from stillgreen.api.mutation import MutationReport, mutate
    from stillgreen.api.onboarding import Diagnosis, Issue, Setup, doctor, init
    from stillgreen.api.quality import QualityReport, measure_quality
    from stillgreen.api.reading import Reader, Readers, why_file
    from stillgreen.api.review import (
        Guidance,
        ReviewContext,
        ReviewReceipt,
        guidance,
        review_context,
        review_receipt,
    )
    from stillgreen.api.runtime import RuntimeComparison, compare_runtime
    from stillgreen.api.sharding import Matrix, matrix
    from stillgreen.api.standing import Change, CheckStatus, Explanation, Status, status, why
    from stillgreen.api.stored import StoredRun, StoredRuns, stored_runs
    from stillgreen.api.tasks import Task, TaskStatus, find_task, start
    from stillgreen.api.trusting import trust
    from stillgreen.api.types import CheckResult, Plan, PlannedCheck, Report
    from stillgreen.api.validate import inspect, plan, run

__all__ = [
    "AdapterInfo",
    "ArchitectureReport",
    "BaselineDraft",
    "BaselineEdit",
    "Change",
    "CheckResult",
    "CheckStatus",
    "ContractReport",
    "Diagnosis",
    "Edge",
    "Explanation",
    "FindingComparison",
    "Graph",
    "Guidance",
    "InputError",
    "InstructionReport",
    "Issue",
    "Matrix",
    "MutationReport",
    "Plan",
    "PlannedCheck",
    "QualityReport",
    "Reader",
    "Readers",
    "Report",
    "ReviewContext",
    "ReviewReceipt",
    "RuntimeComparison",
    "Setup",
    "Status",
    "StoredRun",
    "StoredRuns",
    "Task",
    "TaskStatus",
    "__version__",
    "adapters",
    "add_exception",
    "check_architecture",
    "check_contracts",
    "check_instructions",
    "compare_findings",
    "compare_runtime",
    "create_baseline",
    "doctor",
    "find_task",
    "guidance",
    "init",
    "inspect",
    "matrix",
    "measure_quality",
    "merge",
    "mutate",
    "plan",
    "project_graph",
    "prune_baseline",
    "review_context",
    "review_receipt",
    "run",
    "start",
    "status",
    "stored_runs",
    "trust",
    "why",
    "why_file",
    "write_baseline",
]

_HOMES = {
    "architecture": ("ArchitectureReport", "check_architecture"),
    "baselines": ("BaselineEdit", "add_exception", "prune_baseline", "write_baseline"),
    "findings": ("BaselineDraft", "FindingComparison", "compare_findings", "create_baseline"),
    "contracts": ("ContractReport", "check_contracts"),
    "graphing": ("Edge", "Graph", "project_graph"),
    "instructions": ("InstructionReport", "check_instructions"),
    "listing": ("AdapterInfo", "adapters"),
    "merging": ("merge",),
    "mutation": ("MutationReport", "mutate"),
    "onboarding": ("Diagnosis", "Issue", "Setup", "doctor", "init"),
    "quality": ("QualityReport", "measure_quality"),
    "sharding": ("Matrix", "matrix"),
    "runtime": ("RuntimeComparison", "compare_runtime"),
    "review": (
        "Guidance",
        "ReviewContext",
        "ReviewReceipt",
        "guidance",
        "review_context",
        "review_receipt",
    ),
    "reading": ("Reader", "Readers", "why_file"),
    "standing": ("Change", "CheckStatus", "Explanation", "Status", "status", "why"),
    "stored": ("StoredRun", "StoredRuns", "stored_runs"),
    "tasks": ("Task", "TaskStatus", "find_task", "start"),
    "trusting": ("trust",),
    "types": ("CheckResult", "Plan", "PlannedCheck", "Report"),
    "validate": ("inspect", "plan", "run"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Import late: a supervisor, and a run with nothing to do, need little of this."""
        from importlib import import_module

        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"stillgreen.api.{module}"), name)
        raise AttributeError(f"module 'stillgreen' has no attribute {name!r}")
