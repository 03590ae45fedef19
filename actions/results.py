"""How each check, and the run as a whole, came out."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from stillgreen.actions.model import REVIEWS, Action
from stillgreen.actions.records import Evidence, Record
from stillgreen.actions.verdict import Status, Verdict
from stillgreen.cas.atomic import DamagedError
from stillgreen.cas.codec import Json
from stillgreen.cas.digest import Digest
from stillgreen.cas.store import Store

Outcome = Literal["passed", "failed", "incomplete", "unaffected"]
Origin = Literal["executed", "cache"]
EXIT_CODES: dict[Outcome, int] = {"passed": 0, "unaffected": 0, "failed": 1, "incomplete": 2}
ONLY_REVIEWS = "Reviews do not prove execution. Run a test or another check beside them."


class Verification(NamedTuple):
    claim: Literal["passed", "unaffected"]  # what it would have been without --verify
    difference: str | None


@dataclass(frozen=True, kw_only=True)
class Result:
    action: Action
    verdict: Verdict
    origin: Origin | None = None
    record: Record | None = None
    record_digest: Digest | None = None  # unless the cache refused it
    evidence_bytes: bytes | None = None  # kept here only if it is small, or stored nowhere
    store: Store | None = None
    why: tuple[str, ...] = ()  # why it was selected, and why there was no hit
    changed_sources: tuple[str, ...] = ()
    disturbed_by: tuple[str, ...] = ()  # our own actions, which moved its inputs
    flaky: bool = False
    verification: Verification | None = None
    attempts: tuple["Result", ...] = ()  # the earlier ones in this run
    reported: Json | None = None  # in a merged run: the check as its shard's report has it

    @property
    def address(self) -> str:
        return self.action.address

    @property
    def status(self) -> Status:
        return self.verdict.status

    @property
    def counts(self) -> bool:
        """Whether it moves the outcome."""
        return not self.action.advisory and self.action.skip is None

    @property
    def is_setback(self) -> bool:
        """Whether it keeps the run from passing."""
        return self.counts and self.status not in ("passed", "unaffected")

    @property
    def evidence(self) -> Evidence | None:
        """Decoded anew each time, so that a run never holds every log at once."""
        data = self.evidence_bytes
        try:
            if data is None and self.record and self.store:
                data = self.store.get(self.record.evidence)
            return Evidence.decode(data) if data else None
        except DamagedError:
            return None


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    id: str
    started_at: float
    duration_ms: int
    root: str
    commit: str | None
    policy: str
    outcome: Outcome
    reason: str | None  # why it is incomplete, where no check says so
    results: tuple[Result, ...]
    source_changed: bool
    selection: Json | None = None  # as the detailed report has it, with `publicReason`
    unchecked: tuple[Json, ...] = ()
    unselected: tuple[Json, ...] = ()  # the projects that checktrail.json leaves out
    problems: tuple[Json, ...] = ()
    excluded: tuple[str, ...] = ()
    warnings: tuple[str, ...] = field(default=())
    shard: Json | None = None  # as the detailed report has it, less the prerequisites
    prerequisites: tuple[Result, ...] = ()  # settled for this shard, and not its own
    merged: Json | None = None  # as the detailed report has it


def outcome_of(results: tuple[Result, ...], *, has_gap: bool) -> Outcome:
    """`has_gap` says that something besides the checks' own results is unproven."""
    statuses = {result.status for result in results if result.counts}
    if "failed" in statuses:
        return "failed"
    if has_gap or statuses - {"passed", "unaffected"}:
        return "incomplete"
    proofs = (result for result in results if result.counts and result.action.id not in REVIEWS)
    return "passed" if any(result.status == "passed" for result in proofs) else "unaffected"


def only_reviews(results: tuple[Result, ...]) -> bool:
    """Reviews prove no execution, so they alone make no pass."""
    counted = [result.action.id for result in results if result.counts]
    return bool(counted) and all(check in REVIEWS for check in counted)
