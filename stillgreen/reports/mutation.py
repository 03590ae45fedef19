"""A mutation experiment, as JSON and as text. A summary names no mutant, file or test."""

from collections import Counter
from collections.abc import Iterator

from stillgreen.actions.mutation.model import Experiment, Observation, Part, Trial, TrialStatus
from stillgreen.actions.verdict import plural
from stillgreen.cas.codec import Json
from stillgreen.reports.document import HEADER, present
from stillgreen.reports.page import Page, Span, Style, column

MOST_NAMES = 100  # of the tests that killed one mutant in one check
_SHOWN_NAMES = 3
_STYLES: dict[TrialStatus, Style] = {
    "killed": "green",
    "survived": "red",
    "invalid": "yellow",
    "inconclusive": "yellow",
    "not-run": "yellow",
}


def experiment_document(experiment: Experiment, detailed: bool) -> Json:
    counts = Counter(trial.status for trial in experiment.trials)
    document = HEADER | {
        "profile": experiment.profile,
        "channel": "advisory",
        "provenance": "temporary-copy-mutation-experiment",
        "recipeDigest": experiment.recipe_digest,
        "sourceFingerprint": experiment.fingerprint,
        "finalSourceFingerprint": experiment.final_fingerprint,
        "complete": experiment.complete,
        "reason": experiment.reason,
        "durationMs": experiment.duration_ms,
        "counts": {"total": len(experiment.trials)}
        | {status.replace("-run", "Run"): counts[status] for status in _STYLES},
    }
    if experiment.node:
        document["runtime"] = {"name": "node", "version": experiment.node.removeprefix("v")}
    if not detailed:
        return document
    if experiment.baseline:
        checks = [_part(part) for part in experiment.baseline_checks]
        document["baseline"] = _observation(experiment.baseline) | {"checks": checks}
    trials = [trial_document(trial) for trial in experiment.trials]
    return document | {"excluded": list(experiment.excluded), "trials": trials}


def trial_document(trial: Trial) -> Json:
    return present(
        {
            "id": trial.id,
            "file": trial.file,
            "status": trial.status,
            "reasonCode": trial.code,
            "reason": trial.reason,
            "checks": [_part(part) for part in trial.checks],
            "spared": list(trial.spared),
            "leftOut": list(trial.left_out),
            "observation": trial.observation and _observation(trial.observation),
        }
    )


def _part(part: Part) -> Json:
    document = {name: getattr(part, name) for name in ("address", "status", "origin", "reason")}
    if part.killed_by:
        names = list(part.killed_by[:MOST_NAMES])
        document |= {"killedBy": names, "killedByCount": len(part.killed_by)}
    return present(document)


def _observation(seen: Observation) -> Json:
    return present(
        {
            "runId": seen.run_id,
            "outcome": seen.outcome,
            "durationMs": seen.duration_ms,
            "sourceFingerprint": seen.fingerprint,
            "sourceChanged": seen.source_changed,
            "sourceError": False,
            "tests": seen.tests and seen.tests.to_json(),
        }
    )


def write_experiment(page: Page, experiment: Experiment) -> None:
    if checks := experiment.baseline_checks:
        cached = sum(part.origin == "cache" for part in checks)
        page.line((f"Unmutated: {plural(len(checks), 'check')}, {cached} from the cache", "dim"))
        unsound = (part for part in checks if part.status != "passed")
        page.listing([[(p.status, "yellow"), f"  {p.address}  {p.reason}"] for p in unsound])
    for trial in experiment.trials:
        page.gap()
        status = (f"{trial.status:<14}", _STYLES[trial.status])
        page.line(status, (trial.id, "bold"), f"  {trial.file}")
        page.prose(trial.reason)
        for row in _rows(trial, page.detailed):
            page.line("  ", *row)
    page.gap()
    counts = Counter(trial.status for trial in experiment.trials)
    tally = ", ".join(f"{counts[status]} {status}" for status in _STYLES if counts[status])
    if experiment.complete:
        page.line(("Complete: ", "bold"), f"{tally}.")
    else:
        page.line(("Incomplete: ", "yellow"), f"{tally}. {experiment.reason}")


def _rows(trial: Trial, detailed: bool) -> Iterator[list[Span]]:
    addresses = column([part.address for part in trial.checks])
    for address, part in zip(addresses, trial.checks, strict=True):
        if trial.reason == part.reason.replace("It", part.address, 1):  # it is shown above
            continue
        said = f"killed it with {plural(len(part.killed_by), 'test')}" if part.killed_by else None
        yield [address, said or part.reason, (" (cached)" * (part.origin == "cache"), "dim")]
        for name in part.killed_by if detailed else part.killed_by[:_SHOWN_NAMES]:
            yield [(f"  {name}", "dim")]
    for title, listed in (("Failing unmutated", trial.left_out), ("Spared", trial.spared)):
        if listed:
            shown = listed if detailed else listed[:_SHOWN_NAMES]
            rest = f" and {len(listed) - len(shown)} more" if len(listed) > len(shown) else ""
            yield [(f"{title}: {', '.join(shown)}{rest}", "dim")]
