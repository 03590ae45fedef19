"""What `baseline create`, `prune` and `except` make of a baseline and a run's findings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from stillgreen.actions.baseline import checktrail, waivable
from stillgreen.actions.baseline.document import Baseline
from stillgreen.actions.baseline.marks import Entry, Texts, likeness
from stillgreen.actions.baseline.measures import measure_of
from stillgreen.actions.verdict import Finding
from stillgreen.baselines.reported import Check, Sorted, sorted_out
from stillgreen.cas.codec import Json

FRESH = 0.75  # a sketch that is less like its file is taken anew


@dataclass(slots=True)
class Edit:
    entries: list[Entry] = field(default_factory=list)
    added: int = 0
    removed: int = 0
    updated: int = 0  # they followed a renamed file or a lower measure, or got other terms
    left_out: dict[str, str] = field(default_factory=dict)  # addresses, each with the reason


class Editor:
    def __init__(self, baseline: Baseline, checks: Sequence[Check], texts: Texts) -> None:
        self._baseline, self._texts = baseline, texts
        self._checks = {check.address: check for check in checks}
        self._sorted = sorted_out(checks, baseline, texts)
        self._settled: set[str] = set()  # the files whose findings are as they are now

    def created(self) -> Edit:
        """Every finding of a check that fails. Exceptions keep their terms, even expired ones."""
        edit = Edit()
        for address, one in self._sorted.items():
            check = self._checks.get(address)
            if not check or self._is_left_out(check, one, edit):
                edit.entries += one.entries
                continue
            self._keep_matched(one, edit)
            for position, entry in enumerate(one.found if check.status == "failed" else ()):
                if position not in one.pairs:
                    self._add(self._as_before(entry, check, one.findings[position]), edit)
        return edit

    def pruned(self, is_gone: Callable[[str], bool]) -> Edit:
        """`is_gone` says of an address that no check has it any more."""
        edit = Edit()
        for address, one in self._sorted.items():
            check = self._checks.get(address)
            if check and check.is_accounted:
                self._keep_matched(one, edit)
            elif is_gone(address):
                edit.removed += len(one.entries)
            else:
                edit.entries += one.entries
                if check and one.entries:
                    edit.left_out[address] = _why_not(check)
        return edit

    def excepted(self, is_meant: Callable[[Finding], bool], terms: Entry, now: float) -> Edit:
        """Those that fail now, or else those that have an entry."""
        edit, meant = Edit(), []
        for address, one in self._sorted.items():
            positions = [i for i, finding in enumerate(one.findings) if is_meant(finding)]
            if positions and not self._is_left_out(self._checks[address], one, edit):
                meant += [(address, one, position) for position in positions]
        failing = [
            (address, one, i)
            for address, one, i in meant
            if i not in one.pairs or one.entries[one.pairs[i]].has_expired(now)
        ]
        entries = {address: list(one.entries) for address, one in self._sorted.items()}
        for address, one, i in failing or meant:
            if i in one.pairs:
                entries[address][one.pairs[i]] = one.entries[one.pairs[i]].with_terms_of(terms)
                edit.updated += 1
                continue
            # Entries under the file's old name would no longer be found beside this one.
            for new, old in one.pairs.items():
                if one.found[new].file == one.found[i].file != entries[address][old].file:
                    entries[address][old] = one.found[new].with_terms_of(entries[address][old])
                    edit.updated += 1
            self._add(one.found[i].with_terms_of(terms), edit)
        edit.entries += [entry for group in entries.values() for entry in group]
        return edit

    def baseline_of(self, edit: Edit) -> Baseline:
        return Baseline(edit.entries, {one.file: self._sketch(one.file) for one in edit.entries})

    def _sketch(self, file: str) -> str:
        """Kept while it is good enough, so that the file's diff stays small."""
        old, lines = self._baseline.sketches.get(file), self._texts.lines(file)
        if old is not None and (
            file not in self._settled or likeness(old, lines or set()) >= FRESH
        ):
            return old
        return self._texts.sketch(file)

    def _is_left_out(self, check: Check, one: Sorted, edit: Edit) -> bool:
        if not check.is_accounted:
            reason = _why_not(check)
        elif check.status == "failed" and not all(map(waivable.is_placed, one.findings)):
            reason = "One of its findings is in no file of the workspace."
        else:
            return False
        if check.matters:
            edit.left_out[check.address] = reason
        return True

    def _keep_matched(self, one: Sorted, edit: Edit) -> None:
        edit.removed += len(one.entries) - len(one.pairs)
        for new, old in one.pairs.items():
            entry, now = one.entries[old], one.found[new]
            self._settled.add(now.file)
            has_eased = now.message != entry.message and measure_of(now.rule, now.message)
            if entry.file != now.file or has_eased:
                entry = now.with_terms_of(entry)
                edit.updated += 1
            edit.entries.append(entry)

    def _add(self, entry: Entry, edit: Edit) -> None:
        self._settled.add(entry.file)
        edit.entries.append(entry)
        edit.added += 1

    def _as_before(self, entry: Entry, check: Check, finding: Finding) -> Entry:
        """An entry of Checktrail's that expires goes on doing so."""
        if not self._baseline.exact:
            return entry
        old = self._expiring.get(checktrail.finding_id(check.id, check.project, finding))
        if not old:
            return entry
        return entry._replace(owner=old["owner"], reason=old["reason"], expires=old["expiresAt"])

    @cached_property
    def _expiring(self) -> dict[str, Json]:
        entries = self._baseline.exact["entries"] if self._baseline.exact else ()
        return {entry["id"]: entry for entry in entries if "expiresAt" in entry}


def _why_not(check: Check) -> str:
    if check.obstacle:
        return f"It failed, and {check.obstacle}."
    return f"Its status is `{check.status}`."
