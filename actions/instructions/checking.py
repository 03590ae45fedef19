"""All that there is to say about a file of assertions, for the command and for a run."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from stillgreen.actions.instructions.assertions import STATUSES, Assertion, Result, load
from stillgreen.actions.instructions.citations import SourceWarning, source_warnings
from stillgreen.actions.instructions.contradictions import Contradiction, contradictions
from stillgreen.actions.instructions.evaluation import OUT_OF_TIME, evaluated
from stillgreen.actions.instructions.repository import Repository, UnverifiableError, normal
from stillgreen.actions.verdict import Finding, Verdict, plural
from stillgreen.cas.codec import Json
from stillgreen.graph.checktrail.strict_json import shown
from stillgreen.graph.settings.instructions import Settings

NOTHING_VERIFIED = "nothing-verified"


@dataclass(frozen=True, slots=True, kw_only=True)
class Checked:
    repository: Repository
    settings: Settings
    results: list[Result]  # in the file's order
    source_warnings: list[SourceWarning]
    oddities: list[tuple[int, str]]
    contradictions: list[Contradiction]

    @property
    def counts(self) -> dict[str, int]:
        return {status: sum(one.status == status for one in self.results) for status in STATUSES}

    @property
    def in_print_order(self) -> list[Result]:
        return sorted(self.results, key=lambda one: STATUSES.index(one.status))

    def verdict(self) -> Verdict:
        counts, settings = self.counts, self.settings
        tally = ", ".join(f"{count:,} {status}" for status, count in counts.items() if count)
        found = Verdict(status="passed", reason=f"{tally}.", unverifiable=counts["unverifiable"])
        if counts["failing"]:
            reason = f"{tally}. Correct the instructions, or the repository."
            return found.instead("failed", "stale-instructions", reason)
        if settings.fail_on_unverifiable and counts["unverifiable"]:
            reason = f"{tally}, and `fail-on-unverifiable` is set."
            return found.instead("failed", "unverifiable-assertions", reason)
        if settings.strict_sources and self.source_warnings:
            stale = plural(len(self.source_warnings), "stale source")
            reason = f"{tally}, {stale}, and `strict-sources` is set."
            return found.instead("failed", "stale-sources", reason)
        if not counts["passing"]:
            reason = f"{tally}, so nothing is shown to hold. Give the assertions what they need."
            return found.instead("inconclusive", NOTHING_VERIFIED, reason)
        return found

    def findings(self) -> Iterator[Finding]:
        settings = self.settings
        for result in self.in_print_order:
            assertion, status, _ = result
            if status != "passing":
                label = "" if status == "failing" else "Unverifiable: "
                message = f'{label}"{_claim(assertion)}": {result.brief}'
                is_error = status == "failing" or settings.fail_on_unverifiable
                found = Finding(assertion.kind, message, level="error" if is_error else "warning")
                yield self._at_claim(found, assertion)
        for needs, forbids, reason in self.contradictions:
            message = f"{shown(needs.source)} contradicts {shown(forbids.source)}: {reason}."
            yield self._at_claim(Finding("contradiction", message, level="warning"), needs)
        for warning in self.source_warnings:
            message = f'"{_claim(warning.assertion)}": {warning}'
            found = Finding("stale-source", message, settings.file, warning.assertion.line)
            yield found if settings.strict_sources else found._replace(level="warning")
        for line, note in self.oddities:
            yield Finding("ignored-key", note, settings.file, line, "warning")

    def _at_claim(self, finding: Finding, assertion: Assertion) -> Finding:
        """Where `source` names no file, the assertion is the next best place."""
        file, line, end = assertion.place
        try:
            is_there = self.repository.exists(file) and normal(file) != "."
        except UnverifiableError:
            is_there = False
        if not is_there:
            return finding._replace(file=self.settings.file, line=assertion.line)
        end = end if line and end and end > line else None
        return finding._replace(file=normal(file), line=line or None, end_line=end)


def _claim(assertion: Assertion) -> str:
    return shown(" ".join(assertion.claim.split()))


def checked(
    repository: Repository,
    settings: Settings,
    *,
    is_cancelled: Callable[[], bool] = bool,
    may_fork: bool = False,
    most_seconds: float = float("inf"),
) -> Checked:
    """Raises InputError for a file that is missing or malformed."""
    assertions, oddities = load(repository.root, settings.file)
    evaluate = partial(
        evaluated, is_cancelled=is_cancelled, may_fork=may_fork, most_seconds=most_seconds
    )
    results = evaluate(repository, assertions)
    return Checked(
        repository=repository,
        settings=settings,
        results=results,
        source_warnings=source_warnings(repository, assertions),
        oddities=oddities,
        contradictions=contradictions(repository, results, evaluate),
    )


def check(root: str, data: Json) -> Verdict:
    """As an observed process. The plan names the tracked files, so Git's index is no input."""
    settings = Settings(*data["settings"])
    repository = Repository(root, settings.file)
    repository.tracked = data["withoutGit"] or data["planned"]
    found = checked(repository, settings, may_fork=True, most_seconds=data["mostSeconds"])
    is_hurried = any(one.detail == OUT_OF_TIME for one in found.results)
    return replace(
        found.verdict(),
        findings=tuple(found.findings()),
        details={
            "counts": found.counts,
            "results": [
                {"source": one.assertion.source, "status": one.status, "detail": one.detail}
                for one in found.results
            ],
        },
        obstacle="A regex ran out of time, and may not on another run." if is_hurried else None,
    )
