"""A check's verdict under its part of the baseline. This runs in the supervisor."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from stillgreen.actions.baseline import checktrail, waivable
from stillgreen.actions.baseline.marks import WHOLE_FILE_RULES, Entry, Texts
from stillgreen.actions.baseline.matching import paired
from stillgreen.actions.model import Action
from stillgreen.actions.verdict import Finding, Verdict, plural
from stillgreen.cas.codec import Json
from stillgreen.graph.checktrail.strict_json import shown
from stillgreen.graph.files import Files


class _Sorting(NamedTuple):
    waived: set[int]  # positions among the findings
    fixed: int
    expired: list[str]  # a sentence for each


def applied(action: Action, verdict: Verdict, files: Files, now: float) -> Verdict:
    """`now` is the time that the check's key stands for."""
    part = action.baseline
    if part and "file" in part:
        verdict = _without_layout_of(part["file"], action, verdict)
    if not part or part.get("entries") == []:
        return verdict
    has_failed = verdict.status == "failed"
    if not (has_failed or (verdict.status == "passed" and verdict.findings_complete)):
        return verdict
    if has_failed and (obstacle := waivable.obstacle(action.id, action.task, verdict)):
        return replace(verdict, reason=f"{verdict.reason} The baseline is not applied: {obstacle}.")
    findings, is_exact = verdict.findings, "exact" in part
    if is_exact:
        sorting = _by_line(action, part, findings, now)
    else:
        sorting = _by_text(action, part, findings, files, now)
    waived, new = _parted(action.id, findings, sorting.waived)
    tally = {"waived": len(sorting.waived), "fixed": sorting.fixed, "expired": len(sorting.expired)}
    verdict = replace(
        verdict, findings=new, waived=waived, baseline={"nativeStatus": verdict.status} | tally
    )
    count = sum(not waivable.is_remark(action.id, one) for one in new)
    said = f"The baseline waives {plural(len(sorting.waived), 'finding')}."
    if count and (has_failed or is_exact):
        lapses = list(dict.fromkeys(sorting.expired))[:3]
        reason = " ".join([f"{plural(count, 'new finding')} to fix.", *lapses, said])
        return verdict.instead("failed", "findings", reason)
    if is_exact and (outdated := sorting.fixed + len(sorting.expired)):
        reason = (
            f"The baseline, in Checktrail's format, lists {plural(outdated, 'finding')} that "
            "expired, moved or went away. Remove each from it."
        )
        return verdict.instead("failed", "baseline-outdated", reason)
    if not has_failed:
        return verdict
    return replace(verdict, status="passed", code=None, reason=f"No new findings. {said}")


def _without_layout_of(file: str, action: Action, verdict: Verdict) -> Verdict:
    """We lay the baseline out for small diffs. Writing it must not fail a formatter."""
    rest = tuple(
        one for one in verdict.findings if one.file != file or one.rule not in WHOLE_FILE_RULES
    )
    if rest == verdict.findings or waivable.obstacle(action.id, action.task, verdict):
        return verdict
    if rest:
        return replace(verdict, findings=rest, reason=f"{plural(len(rest), 'finding')} to fix.")
    reason = "No findings, but for the layout of the baseline."
    return replace(verdict, status="passed", code=None, reason=reason, findings=())


def _parted(
    check_id: str, findings: Sequence[Finding], chosen: set[int]
) -> tuple[tuple[Finding, ...], tuple[Finding, ...]]:
    """The waived ones, and the others. A remark goes with the finding before it."""
    waived: list[Finding] = []
    others: list[Finding] = []
    side = waived if chosen else others
    for position, finding in enumerate(findings):
        if position in chosen:
            side = waived
        elif not waivable.is_remark(check_id, finding):
            side = others
        side.append(finding)
    return tuple(waived), tuple(others)


def _by_text(
    action: Action, part: Json, findings: Sequence[Finding], files: Files, now: float
) -> _Sorting:
    texts, entries = Texts(files), [Entry(action.address, *row) for row in part["entries"]]
    places = [i for i, one in enumerate(findings) if not waivable.is_remark(action.id, one)]
    found = [texts.entry(action.address, findings[i]) for i in places]
    pairs = paired(entries, found, part["sketches"], texts.lines)
    lapsed = {new: entries[old] for new, old in pairs.items() if entries[old].has_expired(now)}
    return _Sorting(
        {places[new] for new in pairs if new not in lapsed},
        len(entries) - len(pairs),
        [
            f"The exception that {shown(one.owner)} owns expired on {one.expires}."
            for one in lapsed.values()
        ],
    )


def _by_line(action: Action, part: Json, findings: Sequence[Finding], now: float) -> _Sorting:
    held = part["exact"].items()
    live = {key: count for key, (count, expiry) in held if expiry is None or expiry > now}
    room, waived = Counter(live), set()
    for position, finding in enumerate(findings):
        if room[key := checktrail.finding_id(action.id, action.project, finding)] > 0:
            room[key] -= 1
            waived.add(position)
    return _Sorting(waived, room.total(), ["An entry has expired."] * (len(held) - len(live)))
