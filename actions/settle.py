"""Settle one action: from the cache if a record holds, else by a job. The scheduler says when."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from stillgreen.actions.environment import variable_words
from stillgreen.actions.keys import Key
from stillgreen.actions.lookup import SMALL_EVIDENCE, Found, Match
from stillgreen.actions.model import Action
from stillgreen.actions.records import shared_digests
from stillgreen.actions.results import Result
from stillgreen.actions.session import Session
from stillgreen.actions.verdict import Verdict, not_run
from stillgreen.cas import facts as f

if TYPE_CHECKING:
    from stillgreen.actions.restoring import Restorer
    from stillgreen.actions.supervisor.messages import Execution, Job

KEPT_FOR_ALL = 16 << 20  # of the output of all checks, shared out evenly
KEPT = (32 << 10, 2 << 20)  # the least and the most for one stream
RETRIED = "It failed first, and passed only on a retry."

UNAFFECTED = not_run("unaffected", "unaffected", "No change since the base reaches it.")
UNOBSERVED = not_run(
    "unavailable",
    "not-observed",
    "It would run in declared mode, which --require-observed refuses. Run it on Linux with "
    "seccomp notifications allowed, and without `observe = false`.",
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Miss:
    """An action that has to run."""

    action: Action
    key: Key
    found: Found
    why: tuple[str, ...]
    attempts: tuple[Result, ...] = ()
    verifies: bool = False  # without --verify it would have been a hit, or unaffected
    alone: bool = False  # it needs the whole memory budget


class Settler:
    """Used from the scheduler's thread only."""

    def __init__(
        self, session: Session, required: dict[str, str | None], partial: set[str]
    ) -> None:
        self.session = session
        self.workspace = session.workspace
        self.required = required  # the addresses that may not be left out, each with its reason
        self.partial = partial  # given arguments, so they stand for no whole check
        self.has_written = False
        self._printed = 0
        self._restorer: Restorer | None = None
        if session.shared:
            session.shared.expect(required)

    def look(self, action: Action) -> Result | Miss:
        session, address = self.session, action.address
        is_required = address in self.required or action.part_of is not None
        if obstacle := session.obstacle(action):
            shown = obstacle if is_required or action.skip is not None else UNAFFECTED
            return Result(action=action, verdict=shown)
        action, request, why = session.bound(action), session.request, []
        if action.blocked:  # its adapter has answered for it
            return Result(action=action, verdict=action.blocked if is_required else UNAFFECTED)
        key, found = session.find(action)
        if address in self.partial or not request.use_cache:
            key = session.key(action, session.basis(action))
            why = ["It was given arguments." if address in self.partial else "--no-cache is set."]
        hit = None if why else found.hit
        if request.verify and (hit or not is_required):
            key = session.key(action, session.basis(action))
            miss = Miss(action=action, key=key, found=found, why=("--verify is set.",))
            return replace(miss, verifies=True)
        if hit:
            obstacle_to_reuse = self._restore(action, hit)
            if obstacle_to_reuse is None:
                return self._reuse(action, hit)
            why = [obstacle_to_reuse]
        if not is_required:
            return Result(action=action, verdict=UNAFFECTED)
        if request.require_observed and key.basis == "declared":
            return Result(action=action, verdict=UNOBSERVED)
        if action.part_of:  # its check has said why
            return Miss(action=action, key=key, found=found, why=())
        reasons = [self.required[address], *(why or session.explain(action, key, found))]
        return Miss(action=action, key=key, found=found, why=tuple(filter(None, reasons)))

    def job(self, miss: Miss, jobs: int) -> "Job":
        from stillgreen.actions.supervisor.messages import Job

        session, action = self.session, miss.action
        declaration, budget = None, session.request.most_output
        if miss.key.basis == "declared":
            from stillgreen.actions import outputs
            from stillgreen.actions.declared import declaration_of

            made = (session.history.of(need).outputs for need in action.needs)
            built = [o.name for d in made for o in outputs.load_or_none(d, self.workspace.store)]
            declaration = declaration_of(action, self.workspace.plan, tuple(built))
        return Job(
            action=action,
            key=miss.key,
            env=session.environment.of(action).values,
            jobs=jobs,
            timeout=session.request.timeout or action.timeout,
            most_output=None if budget is None else max(budget - self._printed, 0),
            kept_output=min(
                max(KEPT_FOR_ALL // len(self.workspace.plan.actions), KEPT[0]), KEPT[1]
            ),
            obstacles=(RETRIED,) if miss.attempts else (),
            made_before=session.history.of(action.address).outputs,
            declaration=declaration,
            may_replay=session.request.use_cache and not session.request.verify,
        )

    def accept(self, miss: Miss, ended: "Execution | Verdict") -> Result | Miss:
        """Keep what a job brought back."""
        session, action = self.session, miss.action
        self.has_written = True
        if isinstance(ended, Verdict):
            session.history.note(action.address, status=ended.status, record=None)
            return Result(action=action, verdict=ended, why=miss.why, attempts=miss.attempts)
        record = replace(ended.record, fact_sets=shared_digests(ended.record.fact_sets))
        self._printed += ended.printed
        self.workspace.tree.stamps.merge(ended.stamps)
        self.workspace.warnings.update(dict.fromkeys(ended.warnings))
        for digest, facts in ended.fact_sets.items():
            if digest not in session.catalog.known_sets:
                session.catalog.known_sets[digest] = f.shared(facts)
        if ended.written:
            session.lookup.forget(ended.written)
        result = Result(
            action=action,
            verdict=session.with_environment(action, record),
            origin="executed",
            record=record,
            record_digest=ended.stored,
            evidence_bytes=None if ended.stored else ended.evidence,
            store=self.workspace.store,
            why=miss.why,
            changed_sources=ended.changed_sources,
            disturbed_by=ended.disturbed_by,
            attempts=miss.attempts,
        )
        stored = ended.stored
        if action.address in self.partial:
            session.history.note(action.address, outputs=record.outputs)
        else:
            if stored and ended.is_whole:
                self.workspace.try_writing(lambda: session.catalog.add(action, stored, record))
            self._remember(result, record.duration_ms if ended.is_whole else None)
            result = replace(result, flaky=_contradicts(result, miss.found))
            if stored and ended.is_whole:
                self._share(miss, result)
        if result.status == "failed" and len(miss.attempts) < session.request.retries:
            return replace(miss, attempts=(*miss.attempts, replace(result, attempts=())))
        if miss.attempts and result.status == "passed":
            result = replace(result, flaky=True)
        return self._with_hint(self._verified(miss, result) if miss.verifies else result)

    def _share(self, miss: Miss, result: Result) -> None:
        """Offer a pass to other machines, or take back one that this result casts doubt on."""
        shared, record, digest = self.session.shared, result.record, result.record_digest
        if not (shared and record and digest):
            return
        status = record.verdict.status
        if status == "passed" and not (result.flaky or miss.attempts):
            shared.offer(miss.action, digest, record, is_new=True)
        elif status == "passed" or (status == "failed" and not record.obstacles):
            shared.withdraw(miss.action, record)
            if result.flaky and miss.found.passed:
                shared.withdraw(miss.action, miss.found.passed.record)

    def _verified(self, miss: Miss, result: Result) -> Result:
        from stillgreen.actions.verification import verified

        claim = miss.found.hit
        first = miss.attempts[0] if miss.attempts else result
        verification = verified(first, claim.record if claim else None)
        if verification and verification.difference:
            self.workspace.warn(f"--verify: {result.address} differs. {verification.difference}")
            if claim and first.status != "passed" and not result.flaky:
                key, digest = claim.record.key, claim.digest
                self.workspace.try_writing(lambda: self.session.catalog.withdraw(key, digest))
                if self.session.shared:
                    self.session.shared.withdraw(miss.action, claim.record)
        return replace(result, verification=verification)

    def _restore(self, action: Action, match: Match) -> str | None:
        """Put the record's outputs in place. Returns why that cannot be done, if so."""
        made_before = self.session.history.of(action.address).outputs
        may_clear = made_before and (action.builds or action.payloads)
        if match.record.outputs is None and not may_clear:
            return None
        from stillgreen.actions import restoring

        self._restorer = self._restorer or restoring.Restorer(self.session)
        obstacle, has_written = self._restorer.restore(action, match.record)
        self.has_written |= has_written
        return obstacle

    def _reuse(self, action: Action, match: Match) -> Result:
        result = Result(
            action=action,
            verdict=self.session.with_environment(action, match.record),
            origin="cache",
            record=match.record,
            record_digest=match.digest,
            evidence_bytes=match.evidence if len(match.evidence) < SMALL_EVIDENCE else None,
            store=self.workspace.store,
        )
        self._remember(result, match.record.duration_ms)
        if self.session.shared:
            self.session.shared.offer(action, match.digest, match.record, is_new=False)
        return result

    def _remember(self, result: Result, duration_ms: int | None) -> None:
        assert result.record is not None
        past = self.session.history.of(result.address)
        self.session.history.note(
            result.address,
            status=result.status,
            record=result.record_digest,
            last_pass=result.record_digest if result.status == "passed" else past.last_pass,
            outputs=result.record.outputs,
            duration_ms=duration_ms or past.duration_ms,
        )

    def _with_hint(self, result: Result) -> Result:
        """A failure whose output names a withheld variable points to --allow-env."""
        evidence = result.evidence if result.status in ("failed", "error") else None
        if evidence is None:
            return result
        words = variable_words((evidence.stdout, evidence.stderr))
        withheld = self.session.environment.withheld_among(result.action, words)
        if not withheld:
            return result
        flags = " ".join(f"--allow-env {name}" for name in withheld[:3])
        hint = f"Its output names a variable that was withheld; if it needs that, pass `{flags}`."
        return replace(
            result, verdict=replace(result.verdict, reason=f"{result.verdict.reason} {hint}")
        )


def _contradicts(result: Result, found: Found) -> bool:
    """Whether the other verdict is on record for the very files that it has just run on."""
    other = {"passed": found.failed, "failed": found.passed}.get(result.status)
    records = (result.record, other and other.record)
    return not result.changed_sources and all(one and not one.obstacles for one in records)
