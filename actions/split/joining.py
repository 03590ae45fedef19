"""Join the results of a suite's parts into one record of the whole check.

It relies on all that the roll call and the parts relied on, so that everything else can treat a
split check like any other: while it holds, no part is even looked up.
"""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress

from stillgreen.actions import glances, outputs
from stillgreen.actions.records import Evidence, Record
from stillgreen.actions.results import Result
from stillgreen.actions.session import Session
from stillgreen.actions.settle import Miss
from stillgreen.actions.split.arrangement import Roll
from stillgreen.actions.split.shares import digest_of_files
from stillgreen.actions.split.tally import verdict_of, worst_of
from stillgreen.actions.supervisor.capture import shortened
from stillgreen.actions.supervisor.messages import Execution
from stillgreen.actions.verdict import Verdict, not_run
from stillgreen.cas import codec
from stillgreen.cas import facts as f
from stillgreen.cas.atomic import DamagedError
from stillgreen.cas.codec import Json
from stillgreen.cas.digest import Digest, digest_of

KEPT_OUTPUT = 2 << 20
DAMAGED = not_run("inconclusive", "unreadable-report", "A part's log is damaged. Run it again.")


def own_verdict(part: Result) -> Verdict:
    """Before the rule on withheld variables, which is applied to the whole."""
    return part.record.verdict if part.record else part.verdict


class Joiner:
    def __init__(self, session: Session, miss: Miss, call: Result, roll: Roll) -> None:
        self._session = session
        self._store = session.workspace.store
        self._miss = miss
        self._call = call
        self._roll = roll
        self._blobs: list[bytes] = []  # what the record in the making names

    def joined(self, parts: Sequence[Result], edited: list[str]) -> Execution:
        session, check, key = self._session, self._miss.action, self._miss.key
        logs = [part.evidence for part in parts]
        verdicts = [
            DAMAGED if part.record and log is None else own_verdict(part)
            for part, log in zip(parts, logs, strict=True)
        ]
        verdict = verdict_of(verdicts, is_share=check.share is not None)
        evidence = self._evidence(parts, logs, verdicts).encode()
        everything = (self._call, *parts)
        records = [one.record for one in everything if one.record]
        self._blobs = [evidence]
        fact_sets, sets = self._facts(records)
        record = Record(
            address=check.address,
            key=key.digest,
            parts=key.fingerprints(key.digest),
            basis=key.basis,
            verdict=verdict,
            fact_sets=fact_sets,
            evidence=digest_of(evidence),
            outputs=self._outputs(records),
            obstacles=_once(record.obstacles for record in records),
            skip_words=_once(record.skip_words for record in records),
            notes=_once(record.notes for record in records),
            run_id=session.run_id,
            commit=session.commit,
            finished_at=round(time.time(), 3),
            duration_ms=sum(part.record.duration_ms for part in parts if part.record),
            glances=self._glances(records),
            split={
                "listed": digest_of_files(self._roll.files),
                "isShare": check.share is not None,
                "edited": edited,
                "parts": list(map(self._entry, parts, logs)),
            },
        )
        stored = None
        try:  # blobs first, so that a crash leaves only orphans
            for data in self._blobs:
                self._store.put(data)
            stored = self._store.put(record.encode())
        except OSError as error:
            session.workspace.warn(self._store.warning(error))
        disturbers = _once(one.disturbed_by for one in everything)
        return Execution(
            record=record,
            evidence=evidence,
            fact_sets=sets,
            stored=stored,
            is_whole=DAMAGED not in verdicts and all(map(self._is_indexed, everything)),
            changed_sources=_once(one.changed_sources for one in everything),
            disturbed_by=tuple(a for a in disturbers if not a.startswith(f"{check.address}[")),
        )

    def _is_indexed(self, result: Result) -> bool:
        """Only a run that ended by itself, on inputs that held still, is."""
        with suppress(DamagedError):
            entries = self._session.catalog.entries(result.record.key) if result.record else []
            return any(entry.record == result.record_digest for entry in entries)
        return False

    def _facts(self, records: list[Record]) -> tuple[tuple[Digest, ...], dict[Digest, f.Facts]]:
        """Each fact once. Where two parts saw different things, no state may satisfy the whole."""
        digests = tuple(dict.fromkeys(one for record in records for one in record.fact_sets))
        merged: f.Facts = {}
        try:
            for facts in map(self._session.catalog.fact_set, digests):
                if any(merged.setdefault(q, answer) != answer for q, answer in facts.items()):
                    return digests, {}
        except DamagedError:
            return digests, {}
        sets = {}
        for facts in f.in_sets(merged):
            self._blobs.append(f.encode(facts))
            sets[digest_of(self._blobs[-1])] = facts
        return tuple(sets), sets

    def _glances(self, records: list[Record]) -> tuple[str, ...]:
        with suppress(DamagedError):
            if any(record.glances for record in records):
                facts = self._session.catalog.facts
                return glances.joined((set(one.glances), facts(one)) for one in records)
        return ()

    def _outputs(self, records: list[Record]) -> Digest | None:
        """Where several parts wrote one file, the last to finish has the last word."""
        in_order = sorted(records, key=lambda record: record.finished_at)
        lists = (outputs.load_or_none(record.outputs, self._store) for record in in_order)
        made = {one.name: list(one) for listed in lists for one in listed}
        if not made:
            return None
        rows = [made[name] for name in sorted(made)]
        self._blobs.append(codec.dumps({"version": outputs.FORMAT, "outputs": rows}))
        return digest_of(self._blobs[-1])

    def _entry(self, part: Result, log: Evidence | None) -> Json:
        record, files, verdict = part.record, part.action.scope, own_verdict(part)
        measured: Counter[str | None] = Counter()
        for case in log.cases if log else ():
            measured[case.file] += round(case.duration_ms)
        duration = record.duration_ms if record else 0
        # Imports and fixtures are in no test's time, so they are shared out evenly.
        rest = max(duration - self._roll.start_ms - sum(measured[name] for name in files), 0)
        return {
            "files": {name: measured[name] + rest // len(files) for name in files},
            "status": verdict.status,
            "tests": verdict.tests and list(verdict.tests),
            "durationMs": duration,
            "runId": record and record.run_id,
        }

    def _evidence(
        self, parts: Sequence[Result], logs: list[Evidence | None], verdicts: list[Verdict]
    ) -> Evidence:
        check, worst = self._miss.action, worst_of(verdicts)
        known = [row for row in zip(parts, logs, verdicts, strict=True) if row[1]]
        every = [log for log in logs if log]
        # The output of the parts that passed would bury a failure's.
        shown = [(p, log) for p, log, v in known if log and (not worst or v.status != "passed")]
        ending = next((log for _, log, verdict in known if verdict is worst), None)
        stdout = "".join(_headed(part, log.stdout) for part, log in shown)
        stderr = "".join(_headed(part, log.stderr) for part, log in shown)
        call = self._call.evidence
        return Evidence(
            argv=check.command.argv,
            native=check.command.native,
            variables=call.variables if call else (),
            scope=check.scope,
            exit_code=ending.exit_code if ending else None if worst else 0,
            signal=ending.signal if ending else None,
            stopped=ending.stopped if ending else None,
            stdout=shortened(stdout, KEPT_OUTPUT),
            stderr=shortened(stderr, KEPT_OUTPUT),
            truncated=any(log.truncated for _, log in shown)
            or max(len(stdout), len(stderr)) > KEPT_OUTPUT,
            findings=tuple(finding for log in every for finding in log.findings),
            cases=tuple(case for log in every for case in log.cases),
        )

    def attempts(self, parts: Sequence[Result]) -> tuple[Result, ...]:
        """The earlier rounds, each as a result of the whole, with the parts that had then ended."""
        rounds = []
        for index in range(max((len(part.attempts) for part in parts), default=0)):
            then = [(*part.attempts, part)[min(index, len(part.attempts))] for part in parts]
            ended = self.joined(then, [])
            rounds.append(
                Result(
                    action=self._miss.action,
                    verdict=ended.record.verdict,
                    origin="executed",
                    record=ended.record,
                    record_digest=ended.stored,
                    evidence_bytes=None if ended.stored else ended.evidence,
                    store=self._store,
                    why=self._miss.why,
                )
            )
        return tuple(rounds)


def _headed(part: Result, text: str) -> str:
    first, *more = part.action.scope
    title = f"{first} and {len(more)} more" if more else first
    return f"[part: {title}]\n{text.rstrip()}\n" if text.strip() else ""


def _once(lists: Iterable[Iterable[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(item for items in lists for item in items))
