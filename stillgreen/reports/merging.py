"""Join shards into one run, which passes only if each planned check is accounted for once."""

import os
import time
import uuid
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from stillgreen.actions.results import ONLY_REVIEWS, Result, Run, only_reviews, outcome_of
from stillgreen.actions.split.shares import name_of
from stillgreen.actions.verdict import Verdict, not_run
from stillgreen.cas.codec import Json
from stillgreen.reports.document import present
from stillgreen.reports.reading import action_from, result_from
from stillgreen.reports.shard_roll import Piece, Roll
from stillgreen.reports.split_merging import joined

UNACCOUNTED = "The shards do not account for every check exactly once, so the run cannot pass."


def merged_run(paths: Sequence[str]) -> Run:
    """Raises InputError for a file that is whole JSON, and not a report."""
    roll = Roll(paths)
    whole = [piece for piece in roll.members if piece.is_detailed]
    reports = [piece.report for piece in whole]
    results = _results(roll, whole)
    if any("architecture" in piece.shard for piece in whole):
        from stillgreen.reports.architecture_merging import rejudged

        results = rejudged(results, whole)
    gap = UNACCOUNTED if roll.problems else _gap(whole, results)
    gap = gap or (ONLY_REVIEWS if only_reviews(results) else None)
    has_failed = any(piece.report["outcome"] == "failed" for piece in roll.members)
    first = reports[0] if reports else {}
    return Run(
        id=str(uuid.uuid4()),
        started_at=min((piece.started_at for piece in whole), default=time.time()),
        duration_ms=max((int(piece.report["durationMs"]) for piece in roll.members), default=0),
        root=os.curdir,
        commit=first.get("commit"),
        policy=first.get("policyFingerprint", ""),
        outcome="failed" if has_failed else outcome_of(results, has_gap=gap is not None),
        reason=gap,
        results=results,
        source_changed=any(piece.report["sourceChanged"] for piece in roll.members),
        selection=_selection([report["selection"] for report in reports if "selection" in report]),
        unchecked=tuple(first.get("unchecked", ())),
        unselected=tuple(first.get("unselected", ())),
        problems=tuple(first.get("problems", ())),
        excluded=tuple(first.get("excluded", ())),
        warnings=tuple(dict.fromkeys(text for report in reports for text in report["warnings"])),
        merged=present({"count": roll.count or None, "problems": roll.problems}),
    )


def durations_of(run: Run) -> dict[str, int]:
    """Of the checks that ran to their end. A cached pass tells what it took when it ran."""
    ended = (result for result in run.results if result.status in ("passed", "failed"))
    records = [result.record for result in ended if result.record]
    return {record.address: record.duration_ms for record in records if record.duration_ms} | {
        name_of(record.address, file): ms
        for record in records
        for part in (record.split["parts"] if record.split else ())
        for file, ms in part["files"].items()
    }


def updated(timings: dict[str, int], run: Run) -> dict[str, int]:
    """A split suite's test files are replaced together, so that deleted ones go."""
    new = durations_of(run)
    starts = tuple(f"{address}[" for address in new.keys() & {r.address for r in run.results})
    return {name: ms for name, ms in timings.items() if not name.startswith(starts)} | new


def _results(roll: Roll, whole: list[Piece]) -> tuple[Result, ...]:
    planned = whole[0].shard["planned"] if whole else []
    owners = {one["address"]: one.get("shards", [one["shard"]]) for one in planned}
    shares: dict[str, dict[int, Json]] = {}
    found: dict[str, Result] = {}

    def keep_the_worse(address: str, result: Result) -> None:
        found[address] = max(found.get(address, result), result, key=_badness)

    for piece in whole:
        _audit(roll, piece, owners)
        for check in piece.report["checks"]:
            address = check["address"]
            sharers = owners.get(address, ())
            if (
                sharers[1:]
                and piece.index in sharers
                and piece.index not in shares.get(address, ())
            ):
                shares.setdefault(address, {})[piece.index] = check
            elif not sharers[1:] or check["status"] == "failed":
                keep_the_worse(address, result_from(check, piece.report))
    for address, checks in shares.items():
        missing = [_missing(index, roll.count) for index in owners[address] if index not in checks]
        check = joined(list(checks.values()), missing)
        keep_the_worse(address, result_from(check, whole[0].report))
    # Its owner's pass of a build does not undo that it failed in another shard.
    for piece in whole:
        for check in piece.shard["prerequisites"]:
            if (result := result_from(check, piece.report)).is_setback:
                why = (*result.why, f"Shard {piece.index} ran it as a prerequisite.")
                told = replace(result, why=why, reported=check | {"why": list(why)})
                keep_the_worse(check["address"], told)
    absent = {one["address"]: _absent(one, roll.count) for one in planned}
    return tuple((absent | found).values())  # in the plan's order


def _badness(result: Result) -> tuple[bool, bool]:
    return result.status == "failed", result.status not in ("passed", "unaffected")


def _audit(roll: Roll, piece: Piece, owners: dict[str, list[int]]) -> None:
    told = Counter(check["address"] for check in piece.report["checks"])
    owned = {address for address, shards in owners.items() if piece.index in shards}
    where = (piece.index, piece.path)
    if lacking := owned - told.keys():
        roll.note("cut-off", f"{piece.name} lacks {_some(lacking)}. Run it again.", *where)
    if extra := told.keys() - owned:
        roll.note("foreign", f"{piece.name} does not own {_some(extra)}. Run it again.", *where)
    if twice := {address for address, times in told.items() if times > 1}:
        roll.note("doubled", f"{piece.name} repeats {_some(twice)}. Run it again.", *where)


def _some(addresses: Iterable[str]) -> str:
    first, *more = sorted(addresses)
    return f"{first} and {len(more)} more" if more else first


def _absent(planned: Json, count: int) -> Result:
    return Result(action=action_from(planned), verdict=_missing(planned["shard"], count))


def _missing(index: int, count: int) -> Verdict:
    reason = f"Shard {index}/{count} gave no result. Merge again with its whole report."
    return not_run("inconclusive", "shard-missing", reason)


def _gap(whole: list[Piece], results: tuple[Result, ...]) -> str | None:
    """The whole is never better than a shard said of itself."""
    for piece in whole:
        if piece.report.get("reason"):
            return str(piece.report["reason"])
    if not any(result.is_setback for result in results):
        for piece in whole:
            if piece.report["outcome"] == "incomplete" or piece.report["sourceChanged"]:
                return f"{piece.name} is incomplete. Run it again."
    return None


def _selection(selections: list[Json]) -> Json | None:
    """Each shard's own records may have selected more."""
    if not selections:
        return None
    first = selections[0]
    lists = {
        field: sorted({name for one in selections for name in one.get(field, ())})
        for field in ("changedFiles", "selectedProjects")
    }
    public = "Everything runs." if first["mode"] == "full" else first["reason"]
    return first | lists | {"publicReason": public}
