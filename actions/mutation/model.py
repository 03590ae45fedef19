"""How each trial, and the experiment as a whole, came out."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from stillgreen.actions.verdict import Counts

TrialStatus = Literal["killed", "survived", "invalid", "inconclusive", "not-run"]


class Ruling(NamedTuple):
    status: TrialStatus
    code: str | None
    reason: str


class Part(NamedTuple):
    """What one check had to say."""

    address: str
    status: str
    origin: str | None
    reason: str
    killed_by: tuple[str, ...] = ()  # the names of tests


class Observation(NamedTuple):
    """One round of checks in the copy."""

    run_id: str
    outcome: str
    duration_ms: int
    fingerprint: str
    source_changed: bool
    tests: Counts | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Trial:
    id: str
    file: str
    status: TrialStatus
    code: str | None
    reason: str
    checks: tuple[Part, ...] = ()  # the tests and builds that the mutant reached
    spared: tuple[str, ...] = ()  # the tests that it did not
    left_out: tuple[str, ...] = ()  # those that it may reach, but which do not pass unmutated
    observation: Observation | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Experiment:
    profile: str
    recipe_digest: str
    fingerprint: str
    final_fingerprint: str | None
    reason: str
    duration_ms: int
    trials: tuple[Trial, ...]
    baseline: Observation | None
    baseline_checks: tuple[Part, ...]
    node: str | None  # its version, if it ran any test
    excluded: tuple[str, ...]
    warnings: tuple[str, ...]

    @property
    def complete(self) -> bool:
        is_decided = all(trial.status in ("killed", "survived") for trial in self.trials)
        return is_decided and self.fingerprint == self.final_fingerprint
