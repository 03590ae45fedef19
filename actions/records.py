"""A record is one answer to an action: its verdict, its evidence and the facts it relied on."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import cast

from stillgreen.actions.model import Basis
from stillgreen.actions.verdict import Case, Finding, Verdict
from stillgreen.cas import codec
from stillgreen.cas.atomic import DamagedError
from stillgreen.cas.codec import Json
from stillgreen.cas.digest import ActionKey, Digest

FORMAT = 1


def shared_digests(digests: Iterable[Digest]) -> tuple[Digest, ...]:
    """Thousands of records name the same few thousand sets."""
    return cast(tuple[Digest, ...], tuple(map(sys.intern, digests)))


def _loaded(data: bytes, what: str) -> Json:
    try:
        value = codec.loads(data)
    except ValueError as error:
        raise DamagedError(f"a stored {what} is not JSON") from error
    if not isinstance(value, dict) or value.get("version") != FORMAT:
        raise DamagedError(f"a stored {what} has a format that this release does not know")
    return value


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    address: str
    key: ActionKey
    parts: dict[str, str]  # Key.fingerprints
    basis: Basis
    verdict: Verdict  # without findings and cases
    fact_sets: tuple[Digest, ...]
    evidence: Digest
    outputs: Digest | None
    obstacles: tuple[str, ...]  # why it cannot be reused, whatever its facts
    skip_words: tuple[str, ...]  # possible names of variables in its reasons for skipping
    notes: tuple[str, ...]
    run_id: str
    commit: str | None
    finished_at: float
    duration_ms: int
    worker: str | None = None  # the remote worker that ran it
    split: Json | None = None  # the parts that it was joined from; see actions.split.joining
    glances: tuple[str, ...] = ()  # see actions.glances

    def encode(self) -> bytes:
        return codec.dumps(
            {
                "version": FORMAT,
                "address": self.address,
                "key": self.key,
                "parts": self.parts,
                "basis": self.basis,
                "verdict": self.verdict.to_json(),
                "factSets": self.fact_sets,
                "evidence": self.evidence,
                "outputs": self.outputs,
                "obstacles": self.obstacles,
                "skipWords": self.skip_words,
                "notes": self.notes,
                "runId": self.run_id,
                "commit": self.commit,
                "finishedAt": self.finished_at,
                "durationMs": self.duration_ms,
            }
            | ({"worker": self.worker} if self.worker else {})
            | ({"split": self.split} if self.split else {})
            | ({"glances": self.glances} if self.glances else {})
        )

    @classmethod
    def decode(cls, data: bytes) -> "Record":
        value = _loaded(data, "record")
        return cls(
            address=value["address"],
            key=value["key"],
            parts=value["parts"],
            basis=value["basis"],
            verdict=Verdict.from_json(value["verdict"]),
            fact_sets=shared_digests(value["factSets"]),
            evidence=value["evidence"],
            outputs=value["outputs"],
            obstacles=tuple(value["obstacles"]),
            skip_words=tuple(value["skipWords"]),
            notes=tuple(value["notes"]),
            run_id=value["runId"],
            commit=value["commit"],
            finished_at=value["finishedAt"],
            duration_ms=value["durationMs"],
            worker=value.get("worker"),
            split=value.get("split"),
            glances=tuple(value.get("glances", ())),
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Evidence:
    """The bulk of a record, which is decoded only when someone asks to see it."""

    argv: tuple[str, ...]
    native: str
    variables: tuple[str, ...]  # names only
    scope: tuple[str, ...]
    exit_code: int | None
    signal: str | None
    stopped: str | None  # the reason code, if we ended it
    stdout: str
    stderr: str
    truncated: bool
    findings: tuple[Finding, ...]
    cases: tuple[Case, ...]
    runtime: Json | None = None  # Inventory.to_json
    details: Json | None = None
    waived: tuple[Finding, ...] = ()

    def encode(self) -> bytes:
        return codec.dumps(
            {
                "version": FORMAT,
                "argv": self.argv,
                "native": self.native,
                "variables": self.variables,
                "scope": self.scope,
                "exitCode": self.exit_code,
                "signal": self.signal,
                "stopped": self.stopped,
                "stdout": self.stdout,
                "stderr": self.stderr,
                "truncated": self.truncated,
                "findings": [list(finding) for finding in self.findings],
                "cases": [list(case if case.cause else case[:-1]) for case in self.cases],
            }
            | ({"runtime": self.runtime} if self.runtime else {})
            | ({"details": self.details} if self.details else {})
            | ({"waived": [list(finding) for finding in self.waived]} if self.waived else {})
        )

    @classmethod
    def decode(cls, data: bytes) -> "Evidence":
        value = _loaded(data, "log")
        return cls(
            argv=tuple(value["argv"]),
            native=value["native"],
            variables=tuple(value["variables"]),
            scope=tuple(value["scope"]),
            exit_code=value["exitCode"],
            signal=value["signal"],
            stopped=value["stopped"],
            stdout=value["stdout"],
            stderr=value["stderr"],
            truncated=value["truncated"],
            findings=tuple(Finding(*finding) for finding in value["findings"]),
            cases=tuple(Case(*case) for case in value["cases"]),
            runtime=value.get("runtime"),
            details=value.get("details"),
            waived=tuple(Finding(*finding) for finding in value.get("waived", ())),
        )
