"""A report against a baseline, by Checktrail's rules: the two must agree exactly."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from stillgreen.actions.baseline import checktrail
from stillgreen.actions.baseline.document import Baseline, written
from stillgreen.actions.baseline.marks import Entry, Texts, gist, samples_in, seconds_of
from stillgreen.actions.baseline.matching import after_moves, paired
from stillgreen.actions.verdict import Finding
from stillgreen.baselines.reported import Check, checks_in, is_source_verified, sorted_out
from stillgreen.cas import codec
from stillgreen.cas.codec import Json
from stillgreen.cas.errors import InputError
from stillgreen.graph.checktrail.hashing import sha256_of

State = Literal["matched", "stale", "expired", "changed", "unverified"]
Outcome = Literal["passed", "failed", "incomplete"]


class Held(NamedTuple):
    """An entry, and how it fared."""

    id: str
    status: State
    occurrences: int  # in the report
    check: str
    finding: Finding  # as far as the baseline tells


class New(NamedTuple):
    id: str
    check: str
    finding: Finding


@dataclass(kw_only=True)
class Comparison:
    validation_outcome: str
    source_verified: bool
    checks: dict[str, Check]
    fingerprint: str = ""
    current: int = 0
    entries: list[Held] = field(default_factory=list)
    new: list[New] = field(default_factory=list)
    expanded: int = 0
    modified: int = 0
    limit_exceeded: bool = False

    @property
    def unaccounted(self) -> list[Check]:
        return [check for check in self.checks.values() if check.matters and check.obstacle]

    @property
    def counts(self) -> dict[str, int]:
        states = Counter(entry.status for entry in self.entries)
        return (
            {"current": self.current, "new": len(self.new)}
            | {state: states[state] for state in get_args(State)}
            | {"expanded": self.expanded, "modified": self.modified}
        )

    @property
    def outcome(self) -> Outcome:
        counts = self.counts
        differences = ("new", "stale", "expired", "changed", "expanded", "modified")
        if self.limit_exceeded or self.unaccounted or any(map(counts.get, differences)):
            return "failed"
        is_whole = self.source_verified and self.validation_outcome != "incomplete"
        has_doubts = any(check.matters and check.is_in_doubt for check in self.checks.values())
        return "passed" if is_whole and not (has_doubts or counts["unverified"]) else "incomplete"

    def state(self, check: str, has_expired: bool, allowed: int, seen: int) -> State:
        if has_expired:
            return "expired"
        if not (self.source_verified and check in self.checks and self.checks[check].is_accounted):
            return "unverified"
        return "matched" if seen == allowed else "changed" if seen else "stale"


def compared(
    report: Json, baseline: Baseline, previous: Baseline | None, texts: Texts, now: float
) -> Comparison:
    """Only our format makes use of `texts`."""
    if previous and bool(previous.exact) != bool(baseline.exact):
        raise InputError(
            "The previous baseline has another `format` than the baseline, so their entries "
            "cannot be compared. Leave it out this once."
        )
    found = Comparison(
        validation_outcome=report["outcome"],
        source_verified=is_source_verified(report),
        checks={check.address: check for check in checks_in(report)},
    )
    if baseline.exact:
        _by_line(found, baseline.exact, now)
        if previous and previous.exact:
            _since_exact(found, baseline.exact, previous.exact)
    else:
        _by_text(found, baseline, texts, now)
        if previous:
            _since(found, baseline, previous)
    return found


def _by_line(found: Comparison, document: Json, now: float) -> None:
    current = [
        New(checktrail.finding_id(check.id, check.project, finding), check.address, finding)
        for check in found.checks.values()
        for finding in check.findings
    ]
    seen = Counter(one.id for one in current)
    for entry in document["entries"]:
        address, count = checktrail.address_of(entry), seen[entry["id"]]
        has_expired = "expiresAt" in entry and seconds_of(entry["expiresAt"]) <= now
        state = found.state(address, has_expired, entry["occurrences"], count)
        told = Finding(entry["ruleId"], "", entry["file"], entry["line"], entry["level"])
        found.entries.append(Held(entry["id"], state, count, address, told))
    known = {entry.id for entry in found.entries}
    found.new = [one for one in current if one.id not in known and found.checks[one.check].matters]
    found.current, found.fingerprint = len(current), sha256_of(document)
    needed = checktrail.limits_of(document["entries"])
    found.limit_exceeded = bool(checktrail.exceeded(needed, document["limits"]))


def _since_exact(found: Comparison, document: Json, previous: Json) -> None:
    earlier = {entry["id"]: entry for entry in previous["entries"]}
    found.expanded = sum(entry["id"] not in earlier for entry in document["entries"])
    found.modified = sum(earlier.get(one["id"], one) != one for one in document["entries"])
    found.limit_exceeded |= bool(checktrail.exceeded(document["limits"], previous["limits"]))


def _by_text(found: Comparison, baseline: Baseline, texts: Texts, now: float) -> None:
    """Each occurrence has its own entry here, so none is ever `changed`."""
    for address, one in sorted_out(list(found.checks.values()), baseline, texts).items():
        matched, twins = set(one.pairs.values()), Counter[Entry]()
        for position, entry in enumerate(one.entries):
            seen = int(position in matched)
            state = found.state(address, entry.has_expired(now), 1, seen)
            told = Finding(entry.rule, entry.message, entry.file)
            found.entries.append(Held(_id_of(entry, twins), state, seen, address, told))
        check = found.checks.get(address)
        if check and check.matters and check.status != "passed":  # as in a run
            found.new += [
                New(_id_of(entry, twins), address, one.findings[position])
                for position, entry in enumerate(one.found)
                if position not in one.pairs
            ]
        found.current += len(one.found)
    found.fingerprint = sha256_of(codec.loads(written(baseline)))


def _id_of(entry: Entry, twins: Counter[Entry]) -> str:
    """Counts it among `twins`."""
    known = Entry(entry.check, entry.file, entry.rule, gist(entry.message), entry.source)
    twins[known] += 1
    return sha256_of([*known[:5], twins[known]])


def _since(found: Comparison, baseline: Baseline, previous: Baseline) -> None:
    """An entry that followed its file to a new name is no new entry."""
    sketched = {file: samples_in(sketch) for file, sketch in baseline.sketches.items()}
    places = {(entry.check, entry.file) for entry in baseline.entries}

    def namesakes(check_id: str, name: str) -> list[tuple[str, str]]:
        fitting = (one for one in places if f"/{one[1]}".endswith(f"/{name}"))
        return [one for one in fitting if one[0].endswith(f"#{check_id}")]

    earlier = _by_check(
        after_moves(
            previous.entries, previous.sketches, sketched.__contains__, namesakes, sketched.get
        )
    )
    for address, entries in _by_check(baseline.entries).items():
        before = earlier.get(address, [])
        pairs = paired(before, entries, previous.sketches, sketched.get)
        found.expanded += len(entries) - len(pairs)
        found.modified += sum(
            entries[new].with_terms_of(before[old]) != entries[new] for new, old in pairs.items()
        )


def _by_check(entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    groups: dict[str, list[Entry]] = {}
    for entry in sorted(entries):
        groups.setdefault(entry.check, []).append(entry)
    return groups
