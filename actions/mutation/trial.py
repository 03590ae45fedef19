"""Try one mutant on the checks that read its file."""

from dataclasses import replace
from hashlib import sha256

from stillgreen.actions.mutation import failures
from stillgreen.actions.mutation.bench import Bench, Edit, Round
from stillgreen.actions.mutation.model import Observation, Part, Ruling, Trial
from stillgreen.actions.mutation.reach import Reach
from stillgreen.actions.results import Result, outcome_of
from stillgreen.actions.verdict import Counts, plural

SLACK_SECONDS, SLOWDOWN = 10, 4
WRECKED = b"\0 no language takes this ) ] } '\" \n"

_UNREAD = "No check reads the file, or anything that is made from it. Write a test that does."
_NO_EFFECT = "It changes nothing that a test reads: the builds made the same files from it."
_UNPROVEN = (
    "Unobserved, no check can be shown to read the copy's file: none fails when it is wrecked."
)


class Trials:
    """The methods raise HaltedError."""

    def __init__(self, bench: Bench, reach: Reach, baseline: Round, is_flat: bool) -> None:
        self._bench, self._reach, self._baseline, self._is_flat = bench, reach, baseline, is_flat
        self._tests = {a: r for a, r in baseline.results.items() if not r.action.builds}
        # How each check fares unmutated in the copy itself, where that is known.
        self._controls = {address: baseline.results[address] for address in baseline.in_copy}

    def run(self, trial: Trial, edit: Edit) -> Trial:
        reach, name = self._reach, edit[0]
        made = reach.made_from(name, self._baseline)
        readers = {a for a, result in self._tests.items() if reach.touches(result, made)}
        left_out = {
            address
            for address, result in self._tests.items()
            if not self._is_sound(result)
            and (address in readers or reach.may_concern(result, name))
        }
        readers -= left_out
        spared = tuple(a for a in self._tests if a not in readers | left_out)
        trial = replace(trial, spared=spared, left_out=tuple(sorted(left_out)))
        if not readers:
            if left_out:
                return ruled(trial, self._unsound(left_out)._replace(status="not-run"))
            return ruled(trial, self._unread("not-read", _UNREAD))
        # A compiler starts cold in the copy, so the checkout's times say nothing of it.
        self._control({a for a in readers if _compiles(self._tests[a])})
        found = self._bench.settle(readers, edit, timeouts=self._timeouts())
        changed = reach.changed(name, self._baseline, found)
        reached = {
            address: result
            for address, result in found.results.items()
            if result.status != "passed" or reach.touches(result, changed)
        }
        answers = {a: self._answer(result, changed) for a, result in reached.items()}
        self._confirm_kills(answers)
        ruling = self._ruling(answers, left_out, found, name)
        parts = tuple(_part(reached[address], answer) for address, answer in answers.items())
        trial = replace(trial, spared=tuple(sorted({*spared, *(readers - reached.keys())})))
        return ruled(replace(trial, checks=parts, observation=observation_of(found)), ruling)

    def _is_sound(self, result: Result) -> bool:
        tests = result.verdict.tests
        has_gaps = self._is_flat and (tests is None or tests.skipped > 0)
        return result.status == "passed" and not (result.flaky or has_gaps)

    def _answer(self, result: Result, changed: set[str]) -> list[str] | Ruling:
        """The tests that killed the mutant, or why the check cannot say."""
        reach, before = self._reach, self._baseline.results.get(result.address)
        if stray := reach.stray_source(result, changed):
            reason = (
                f"read {stray} in the checkout, and not in the copy. Look for an absolute path, "
                "or an editable install outside a virtual environment."
            )
            return Ruling("inconclusive", "read-original", reason)
        if result.action.builds or before is None:
            if result.verdict.code == "timeout":
                return failures.TIMEOUT
            failed = Ruling("inconclusive", "build-failed", "could not build the mutant.")
            return [] if result.status == "passed" else failed
        answer = failures.killers(before, result, self._is_flat)
        if isinstance(answer, list) and result.flaky:
            return Ruling("inconclusive", "flaky", "has both passed and failed on this mutant.")
        if isinstance(answer, list) and not reach.reads(result, changed):
            return Ruling("inconclusive", "flaky", "failed without reading the mutant.")
        return answer

    def _confirm_kills(self, answers: dict[str, list[str] | Ruling]) -> None:
        """A pass in the checkout does not show that the copy alone would not fail it.

        One check that passes in the unmutated copy is enough, so the quickest is tried first.
        """
        killing = [a for a, answer in answers.items() if isinstance(answer, list) and answer]
        killing.sort(key=lambda a: (a not in self._controls, _seconds(self._tests[a])))
        is_confirmed = False
        for address in killing:
            if not is_confirmed:
                self._control({address})
            if control := self._controls.get(address):
                if self._is_sound(control):
                    is_confirmed = True
                else:
                    reason = (
                        "also fails in the copy without the mutant. Is it flaky, or tied to a path?"
                    )
                    answers[address] = Ruling("inconclusive", "baseline-failed", reason)

    def _ruling(
        self, answers: dict[str, list[str] | Ruling], left_out: set[str], found: Round, name: str
    ) -> Ruling:
        doubts = {a: answer for a, answer in answers.items() if isinstance(answer, Ruling)}
        tests = {a: one for a, one in answers.items() if isinstance(one, list) and a in self._tests}
        if killing := [names for names in tests.values() if names]:
            count = plural(sum(map(len, killing)), "test")
            return Ruling("killed", None, f"{count} failed, in {plural(len(killing), 'check')}.")
        if doubts:
            address = min(doubts, key=self._tests.__contains__)  # a build is the likelier cause
            return doubts[address]._replace(reason=f"{address} {doubts[address].reason}")
        if left_out:
            return self._unsound(left_out)
        if not tests:
            is_built = len(self._reach.changed(name, self._baseline, found)) > 1
            return self._unread(*(("not-read", _UNREAD) if is_built else ("no-effect", _NO_EFFECT)))
        if not self._is_shown_to_read({a: found.results[a] for a in tests}, name):
            return self._unread("unproven", _UNPROVEN)
        return Ruling(
            "survived", None, f"It was read by {plural(len(tests), 'check')}, and no test failed."
        )

    def _is_shown_to_read(self, results: dict[str, Result], name: str) -> bool:
        """Declared facts are only presumed. But a check that a wrecked file breaks has read it."""
        if any(one.record and one.record.basis == "observed" for one in results.values()):
            return True
        wrecked = self._bench.settle(set(results), (name, WRECKED), timeouts=self._timeouts())
        ran = (wrecked.results[address] for address in results)
        return any(one.record is not None and one.status != "passed" for one in ran)

    def _unread(self, code: str, reason: str) -> Ruling:
        """To Checktrail, whatever the same tests pass on has survived."""
        return Ruling("survived" if self._is_flat else "inconclusive", code, reason)

    def _unsound(self, addresses: set[str]) -> Ruling:
        result = self._tests[min(addresses)]
        why = result.verdict.reason
        if result.status == "passed":
            why = "It is flaky." if result.flaky else "This profile allows no skipped test."
        reason = f"{result.address} does not pass unmutated, so it can give no verdict. {why}"
        return Ruling("inconclusive", "baseline-failed", reason)

    def _control(self, addresses: set[str]) -> None:
        if missing := addresses - self._controls.keys():
            found = self._bench.settle(missing, is_control=True)
            self._controls |= {address: found.results[address] for address in missing}

    def _timeouts(self) -> dict[str, float]:
        limits = {}
        for address, result in (self._baseline.results | self._controls).items():
            limit = SLACK_SECONDS + SLOWDOWN * _seconds(result)
            limits[address] = min(limit, result.action.timeout or limit)
        return limits


def ruled(trial: Trial, ruling: Ruling) -> Trial:
    return replace(trial, status=ruling.status, code=ruling.code, reason=ruling.reason)


def part_of(result: Result) -> Part:
    return Part(result.address, result.status, result.origin, result.verdict.reason)


def _part(result: Result, answer: list[str] | Ruling) -> Part:
    if isinstance(answer, Ruling):
        return part_of(result)._replace(reason=f"It {answer.reason}")
    return part_of(result)._replace(killed_by=tuple(answer))


def observation_of(found: Round) -> Observation:
    results = tuple(found.results.values())
    counts = [result.verdict.tests for result in results if result.verdict.tests]
    sets = {digest for one in results if one.record for digest in one.record.fact_sets}
    return Observation(
        run_id=found.run_id,
        outcome=outcome_of(results, has_gap=False).replace("unaffected", "incomplete"),
        duration_ms=found.duration_ms,
        fingerprint=sha256(repr(sorted(sets)).encode()).hexdigest(),
        source_changed=any(result.changed_sources for result in results),
        tests=Counts(*map(sum, zip(*counts, strict=True))) if counts else None,
    )


def _seconds(result: Result) -> float:
    return result.record.duration_ms / 1000 if result.record else 0


def _compiles(result: Result) -> bool:
    return bool(result.action.command.guide or result.action.command.go_folders)
