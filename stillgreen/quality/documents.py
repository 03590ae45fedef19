"""The two reports. The public one is built by allow-list, and never by taking things out."""

import hashlib
import time
from collections import Counter
from dataclasses import dataclass, replace

from stillgreen.cas import codec
from stillgreen.cas.codec import Json
from stillgreen.quality.comparison import compared
from stillgreen.quality.digests import environment
from stillgreen.quality.source import PRIVATE, PUBLIC, Snapshot
from stillgreen.quality.survey import Gap, Survey
from stillgreen.quality.totals import measure_document
from stillgreen.quality.wording import RUN_REASONS
from stillgreen.reports.clock import timestamp
from stillgreen.reports.document import HEADER, present, report_document


@dataclass(kw_only=True)
class Setting:
    """What is known around a run. One that broke off leaves some of it unknown."""

    started_at: float
    baseline: Json | None = None
    policy: str | None = None
    before: Snapshot | None = None
    after: Snapshot | None = None
    error: str | None = None

    @property
    def moved(self) -> list[str]:
        return self.before.differences(self.after) if self.before and self.after else []


def held_to_the_source(survey: Survey, setting: Setting) -> Survey:
    """Figures of sources that moved are kept, and the run fails."""
    if not (setting.moved or (survey.run and survey.run.source_changed)):
        return survey
    reason = f"{RUN_REASONS['source-changed']} If a check writes there, add that to .gitignore."
    shown = survey.shown and replace(survey.shown, outcome="failed", reason=reason)
    return replace(survey, outcome="failed", code="source-changed", shown=shown)


def encoded(document: Json) -> bytes:
    return codec.dumps(document, indent=True) + b"\n"


def documents_of(survey: Survey, setting: Setting) -> tuple[Json, Json]:
    """The public report, and the private one whose digest it holds."""
    summary = _summary(survey, setting)
    details = {
        "error": setting.error,
        "changedSources": setting.moved,
        "gaps": [_private_gap(gap) for gap in survey.gaps],
        "run": survey.run and report_document(survey.run, detailed=True),
    }
    private = {"format": PRIVATE} | summary | present(details)
    digest = hashlib.sha256(encoded(private)).hexdigest()
    return {"format": PUBLIC} | summary | {"evidenceDigest": digest}, private


def _summary(survey: Survey, setting: Setting) -> Json:
    before, after, run, now = setting.before, setting.after, survey.run, time.time()
    selection = (run and run.selection) or {}
    summary = HEADER | {
        "outcome": survey.outcome,
        "reasonCode": survey.code,
        "current": bool(before and after) and survey.code != "source-changed",
        "startedAt": timestamp(setting.started_at),
        "finishedAt": timestamp(now),
        "durationMs": max(round((now - setting.started_at) * 1000), 0),
        "policyDigest": setting.policy,
        "environment": environment(),
        "source": {
            "commit": before and before.commit,
            "baseCommit": selection.get("git", {}).get("baseCommit"),
            "dirty": before and before.is_dirty,
            "digest": before and before.digest,
            "finalDigest": after and after.digest,
        },
        "measures": [
            measure_document(name, some, survey.omitted(name))
            for name, some in survey.readings.items()
        ],
        "unmeasured": _unmeasured(survey.gaps),
    }
    if setting.baseline is not None:
        summary["comparison"] = compared(setting.baseline, summary)
    return summary


def _unmeasured(gaps: tuple[Gap, ...]) -> list[Json]:
    counts: Counter[tuple[str, str]] = Counter()
    for gap in gaps:
        counts[gap.measure, gap.code] += len(gap.places)
    return [public_gap(measure, code, count) for (measure, code), count in counts.items()]


def public_gap(measure: str, code: str, count: int) -> Json:
    noun = "projects" if code == "projects-without-check" else "checks"
    return {"id": measure, "reasonCode": code} | ({noun: count} if count else {})


def _private_gap(gap: Gap) -> Json:
    more = {"places": list(gap.places), "reason": gap.step or None}
    return {"id": gap.measure, "reasonCode": gap.code} | present(more)
