"""Where one check stands by its own records, whatever the builds that it needs."""

import sys
from dataclasses import replace

from stillgreen.actions.keys import Key
from stillgreen.actions.lookup import Found
from stillgreen.actions.model import Action
from stillgreen.actions.records import Record
from stillgreen.actions.session import Session
from stillgreen.actions.settle import RETRIED, UNOBSERVED
from stillgreen.actions.verdict import Verdict
from stillgreen.cas.atomic import DamagedError
from stillgreen.evidence.changes import Comparer
from stillgreen.evidence.model import CheckStatus, Recorded, State

FLAKY = "It is flaky: it has both passed and failed on these very files."
DECLARED = "Its last pass was in declared mode, which counts here only with --no-observe."
GONE = "Its last pass is no longer in the cache."


def find(session: Session, action: Action) -> tuple[Key, Found]:
    """As a run would, but whether we can observe here is tried only if the answer matters."""
    if sys.platform != "linux" or not (session.request.observe and action.observe):
        return session.find(action)
    key = session.key(action, "observed")
    found = session.lookup.find(key)
    if found.hit or all(r.basis == "observed" for _, r in session.catalog.records_of(action)):
        return key, found
    return session.find(action)


class Judge:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.comparer = Comparer(session)

    def forget(self) -> None:
        self.session.lookup.forget()
        self.comparer.forget()

    def of(self, action: Action) -> tuple[CheckStatus, Record | None]:
        """With the pass that it stands on, if any."""
        session = self.session
        if obstacle := session.obstacle(action):
            state = self._unproven(action) if action.skip is None else "skipped"
            return _status(action, state, None, obstacle.reason), None
        if action.derived and (answer := session.bound(action).blocked):
            return self._answered(action, answer), None
        key, found = find(session, action)
        if session.request.require_observed and key.basis == "declared":
            return _status(action, self._unproven(action), None, UNOBSERVED.reason), None
        record = found.hit.record if found.hit else self._newest_holding(action, key, found)
        if record is None:
            return self._compared(_status(action, self._unproven(action)), action, key, found), None
        verdict = session.with_environment(action, record)
        flaky = [FLAKY] * found.is_flaky
        if verdict.status == "passed" and action.live:
            status = _status(action, "stale", None, *record.obstacles)
            return replace(status, last_pass=Recorded.of(record)), None
        if verdict.status == "passed":
            state = "green" if found.hit else "not-reusable"
            status = _status(action, state, record, *flaky, *record.obstacles)
            is_flaky = found.is_flaky or RETRIED in record.obstacles
            return replace(status, flaky=is_flaky, last_pass=status.result), record
        if verdict.status == "failed":
            services = (one for one in record.obstacles if one != RETRIED)
            status = _status(action, "failed", record, *flaky, verdict.reason, *services)
        else:
            reason = f"Its last result was `{verdict.status}`. {verdict.reason}"
            status = _status(action, "stale", record, reason)
        return self._compared(replace(status, flaky=found.is_flaky), action, key, found), None

    def _answered(self, action: Action, answer: Verdict) -> CheckStatus:
        """Its adapter answers for it without a run, so no record will ever speak for it."""
        states: dict[str, State] = {"skipped": "skipped", "unaffected": "unaffected"}
        is_waiting = answer.code == "needs-failed"  # the need is named, with its state
        state = states.get(answer.status) or self._unproven(action)
        return _status(action, state, None, *([] if is_waiting else [answer.reason]))

    def _newest_holding(self, action: Action, key: Key, found: Found) -> Record | None:
        """History adds what look-up never offers, such as a timeout after a pass."""
        records = [match.record for match in (found.failed, found.passed) if match]
        last = self.session.catalog.record_or_none(self.session.history.of(action.address).record)
        if last and last.key == key.digest and last.verdict.status != "passed":
            try:
                records += [last] * self.session.lookup.holds(last)
            except DamagedError:
                return None
        return max(records, key=lambda record: record.finished_at, default=None)

    def _unproven(self, action: Action) -> State:
        session = self.session
        has_run = session.history.of(action.address).status or any(
            session.catalog.records_of(action)
        )
        return "stale" if has_run else "never-run"

    def _compared(self, status: CheckStatus, action: Action, key: Key, found: Found) -> CheckStatus:
        """Add what has changed since its last pass."""
        session, reasons, damage = self.session, list(status.reasons), found.damage
        earlier = found.passed.record if found.passed else session.last_pass(action)
        if earlier:
            status = replace(status, last_pass=Recorded.of(earlier))
            if (earlier.basis, key.basis) == ("declared", "observed"):
                reasons.append(DECLARED)
                key = session.key(action, "declared")
            try:
                status = replace(status, changes=self.comparer.since(earlier, action, key))
            except DamagedError as error:
                damage = str(error)
        if damage:
            reasons.append(f"The cache is damaged: {damage}. Running the check repairs it.")
        if not reasons and not status.changes:
            if earlier:
                reasons = list(earlier.obstacles) or [GONE]
            elif session.history.of(action.address).last_pass:
                reasons = [GONE]
            elif status.state == "stale":
                reasons = ["It has run, but has not passed yet."]
        return replace(status, reasons=tuple(reasons))


def _status(
    action: Action, state: State, record: Record | None = None, *reasons: str
) -> CheckStatus:
    return CheckStatus(
        address=action.address,
        id=action.id,
        project=action.project,
        state=state,
        reasons=reasons,
        advisory=action.advisory,
        basis=record.basis if record else None,
        result=Recorded.of(record) if record else None,
    )
