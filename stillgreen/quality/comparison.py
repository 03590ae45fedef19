"""Signed deltas against a baseline, or every reason why there can be none."""

from collections.abc import Callable

from stillgreen.cas.codec import Json
from stillgreen.quality.measures import AUDIT, TABLE_OF

_IDENTITIES: dict[str, Callable[[Json], object]] = {
    "tools": lambda one: one["toolsDigest"],
    "settings": lambda one: one["settingsDigest"],
    "selected-inventory": lambda one: one["scope"]["selectedDigest"],
    "measured-inventory": lambda one: one["scope"]["measuredDigest"],
}


def compared(baseline: Json, report: Json) -> Json:
    """No text of the baseline's is passed on: names are those of `report`, or known ones."""
    if baseline["schemaVersion"] != report["schemaVersion"]:
        return _whole({}, ["schema"], [])
    faults = {
        "policy": not report["policyDigest"] or baseline["policyDigest"] != report["policyDigest"],
        "environment": baseline["environment"] != report["environment"],
        "unstable-baseline": not _is_stable(baseline),
        "unstable-source": not _is_stable(report),
    }
    reasons = [reason for reason, applies in faults.items() if applies]
    before = {one["id"]: one for one in baseline["measures"]}
    after = {one["id"]: one for one in report["measures"]}
    names = [*after, *(name for name in TABLE_OF if name in before and name not in after)]
    source = baseline["source"]
    about = {
        "finishedAt": baseline["finishedAt"],
        "commit": source["commit"],
        "sourceDigest": source["digest"],
    }
    return _whole(about, reasons, [_one(n, before.get(n), after.get(n), reasons) for n in names])


def _whole(about: Json, reasons: list[str], measures: list[Json]) -> Json:
    return {
        "baseline": {"historical": True} | about,
        "comparable": not reasons,
        "reasons": reasons,
        "measures": measures,
    }


def _is_stable(report: Json) -> bool:
    source = report["source"]
    return bool(
        report["current"] and source["digest"] and source["digest"] == source["finalDigest"]
    )


def _one(name: str, before: Json | None, after: Json | None, shared: list[str]) -> Json:
    # Advisories are published as time passes, so a change in them need not be the code's.
    reasons = [*shared, *(["audit"] if TABLE_OF.get(name) == AUDIT else [])]
    for side, one in (("baseline", before), ("now", after)):
        if not one or not one["complete"]:
            reasons.append(f"{'partial' if one else 'unmeasured'}-{side}")
    deltas = {}
    if before and after:
        reasons += [why for why, of in _IDENTITIES.items() if of(before) != of(after)]
        for figure, now in () if reasons else after["figures"].items():
            if (then := before["figures"].get(figure)) is not None:
                deltas[figure] = {"before": then, "after": now, "delta": round(now - then, 6)}
    return {"id": name, "comparable": not reasons, "reasons": reasons, "deltas": deltas}
