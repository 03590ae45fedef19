"""Contracts and what became of them. No result holds a payload's value."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from stillgreen.actions.verdict import plural
from stillgreen.graph.checktrail.strict_json import shown

Outcome = Literal["passed", "failed", "incomplete"]
NO_SAMPLES = "It has no sample, so nothing was shown. Capture one."
PARTIAL = "Its capture is marked as not complete. Capture it again."


class Sample(NamedTuple):
    name: str
    payload: Any


class Contract(NamedTuple):
    id: str
    schema: Any
    samples: tuple[Sample, ...]
    gap: str = ""  # why these samples cannot be all


class Violation(NamedTuple):
    keyword: str
    instance_path: str
    schema_path: str
    message: str  # what the schema asks for

    @property
    def sentence(self) -> str:
        return f"{shown(self.instance_path) or 'The payload'} {self.message}"


class SampleResult(NamedTuple):
    name: str
    errors: tuple[Violation, ...]

    @property
    def accepted(self) -> bool:
        return not self.errors


class ContractResult(NamedTuple):
    id: str
    outcome: Outcome
    reason: str
    samples: tuple[SampleResult, ...] = ()


class Answer(NamedTuple):
    """About one sample, or without one about the schema."""

    contract: int
    sample: int | None
    errors: tuple[Violation, ...] = ()
    doubt: str = ""  # why it could not be judged


def results_of(
    contracts: Sequence[Contract], answers: Iterable[Answer], unfinished: str
) -> list[ContractResult]:
    """`unfinished` says why a sample may have no answer."""
    heard: list[dict[int | None, Answer]] = [{} for _ in contracts]
    for answer in answers:
        heard[answer.contract][answer.sample] = answer
    return [_result(one, own, unfinished) for one, own in zip(contracts, heard, strict=True)]


def _result(contract: Contract, heard: dict[int | None, Answer], unfinished: str) -> ContractResult:
    samples = tuple(
        SampleResult(sample.name, heard[index].errors)
        for index, sample in enumerate(contract.samples)
        if index in heard and not heard[index].doubt
    )
    total = len(contract.samples)
    if rejected := sum(not sample.accepted for sample in samples):
        rest = f" {total - len(samples)} could not be checked." if len(samples) < total else ""
        reason = f"The schema rejects {rejected} of {plural(total, 'sample')}.{rest}"
        return ContractResult(contract.id, "failed", reason, samples)
    doubt = next((answer.doubt for answer in heard.values() if answer.doubt), contract.gap)
    if doubt or not total or len(samples) < total:
        reason = doubt or (unfinished if total else NO_SAMPLES)
        return ContractResult(contract.id, "incomplete", reason)
    return ContractResult(
        contract.id, "passed", f"The schema accepts {plural(total, 'sample')}.", samples
    )


def outcome_of(results: Sequence[ContractResult]) -> Outcome:
    outcomes = {result.outcome for result in results}
    if "failed" in outcomes:
        return "failed"
    return "passed" if outcomes == {"passed"} else "incomplete"


def counts_of(results: Sequence[ContractResult]) -> dict[str, int]:
    outcomes = [result.outcome for result in results]
    accepted = [sample.accepted for result in results for sample in result.samples]
    return {
        "contracts": len(results),
        "passed": outcomes.count("passed"),
        "failed": outcomes.count("failed"),
        "unverified": outcomes.count("incomplete"),
        "samples": len(accepted),
        "accepted": accepted.count(True),
        "rejected": accepted.count(False),
    }


def out_of_time(milliseconds: int) -> str:
    return (
        f"It was not checked to the end within {milliseconds} ms. Allow more time, or look for a "
        "pattern that backtracks."
    )
