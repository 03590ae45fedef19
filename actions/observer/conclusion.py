"""From a finished trace: the facts, the outputs, and what stands against reusing the result."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field

from stillgreen.actions.observer.journal import WROTE
from stillgreen.actions.observer.location import Location
from stillgreen.actions.observer.movement import moved_paths
from stillgreen.actions.observer.trace import Depth, Sight, Trace
from stillgreen.cas import facts as f
from stillgreen.cas import scratch
from stillgreen.cas.places import is_under
from stillgreen.cas.stamps import stamp_of


@dataclass(frozen=True, slots=True, kw_only=True)
class Terms:
    builds: bool  # it exists to make its outputs, so it does not depend on finding them
    planned: frozenset[str]  # absolute paths
    made_before: frozenset[str]  # names of its outputs last time
    is_source: Callable[[str, bool], bool]
    is_tracked: Callable[[str], bool]
    report: str | None = None  # the absolute path of its evidence, which is like a build's output


@dataclass(slots=True)
class Conclusion:
    facts: f.Facts = field(default_factory=dict)
    outputs: list[str] = field(default_factory=list)
    changed_sources: list[str] = field(default_factory=list)
    moved: list[str] = field(default_factory=list)  # other inputs that did not hold still
    disturbed_by: set[str] = field(default_factory=set)  # our own actions, which moved them
    glanced: set[str] = field(default_factory=set)  # see actions.glances


def conclude(trace: Trace, terms: Terms) -> Conclusion:
    return _Reading(trace, terms).conclusion()


class _Reading:
    def __init__(self, trace: Trace, terms: Terms) -> None:
        self.trace = trace
        self.terms = terms
        self.places = trace.places
        self.result = Conclusion()
        self.written = {path for path in trace.written if self._took_effect(path)}
        inside = [path for path in self.written if self.places.contains(path)]
        self.own_reports = {folder for path in inside if (folder := self._report_of(path))}
        self.made = {path for path in inside if os.path.lexists(path)}
        # Where its own output goes, what it found is no fact.
        own = [path for path in inside if terms.builds or path == terms.report]
        self.own_place = self._with_own_folders(own)
        self.made |= {path for path in self.own_place if os.path.isdir(path)}

    def conclusion(self) -> Conclusion:
        for path in sorted(self.written):
            if self.places.contains(path):
                self._judge_write(path)
                self._judge_removal(path)
        self._judge_movement()
        self._collect_facts()
        self.result.outputs = sorted(self.places.name(p) for p in self.made if self._is_kept(p))
        return self.result

    def _took_effect(self, path: str) -> bool:
        """A write that failed or wrote nothing leaves the path an ordinary input."""
        trace = self.trace
        before, now = trace.sights[path], Sight(trace.tree, path)
        if before.status is None or now.status is None or now.kind != before.kind:
            return True
        if path in trace.assumed:
            return True
        if before.kind != f.DIRECTORY and stamp_of(now.status) != stamp_of(before.status):
            return True
        if before.content is not None and before.content != trace.tree.content(path):
            return True
        depth = max(trace.looked.get(path, Depth.KIND), trace.looked_late.get(path, Depth.KIND))
        trace.looked[path] = depth
        trace.sight(path, depth > Depth.KIND)
        return False

    def _with_own_folders(self, written: list[str]) -> set[str]:
        """Add each folder that holds nothing but what the check wrote."""
        own = set(written)
        folders = {os.path.dirname(path) for path in own}
        while folders:
            depth = max(folder.count("/") for folder in folders)
            deepest = {folder for folder in folders if folder.count("/") == depth}
            folders -= deepest
            for folder in deepest - {self.places.root}:
                names = f.entries_of(self.trace.tree.listing(folder))
                if folder in own or (names and all(f"{folder}/{name}" in own for name in names)):
                    own.add(folder)
                    folders.add(os.path.dirname(folder))
        return own

    def _report_of(self, path: str) -> str | None:
        if not self.places.contains(path):
            return None
        folder = scratch.report_folder(self.places.root, self.places.name(path))
        return folder and self.places.path(folder)

    def _is_kept(self, path: str) -> bool:
        """Raw coverage data and tools' caches are not worth restoring."""
        name = "/" + self.places.name(path)
        raw = ("/coverage/tmp/", "/coverage/.tmp/", "/.nyc_output/", "/.coverage.")
        if self._report_of(path) and any(part in name + "/" for part in raw):
            return False
        return "/.git/" not in name and "/node_modules/.cache/" not in name + "/"

    def _judge_write(self, path: str) -> None:
        """Overwriting a source is a change of source, unless that is how it is generated."""
        trace, terms, name = self.trace, self.terms, self.places.name(path)
        before = trace.sights[path]
        if before.status is None or before.kind == f.DIRECTORY or name in terms.made_before:
            return
        if not terms.is_source(name, False):
            return
        is_same = before.content == trace.tree.content(path)
        if terms.builds:
            was_input = trace.looked.get(path) == Depth.READ or path in terms.planned
            if is_same or not was_input:
                return
        trace.looked[path] = Depth.READ
        # To put a file back, a check has to write it a second time.
        if not is_same or trace.written[path] > 1:
            self.result.changed_sources.append(name)
        # An untracked one may be its leftover from a run by hand, so it is its own from now on.
        if terms.is_tracked(name) or path in terms.planned:
            self.made.discard(path)

    def _judge_removal(self, path: str) -> None:
        """A hit would leave in place what this run deleted, so such a run is not reused."""
        was_there = self.trace.sights[path].status is not None
        is_gone = was_there and not os.path.lexists(path)
        if is_gone and self._is_kept(path) and not self._is_no_fact(path, Depth.KIND):
            self.result.moved.append(self.places.name(path))

    def _judge_movement(self) -> None:
        trace, result = self.trace, self.result
        moved = moved_paths(trace, self.terms.planned, self.written)
        writers = trace.journal.read(WROTE) if moved else {}
        for path in sorted(moved):
            name = self.places.name(path)
            if self._is_no_fact(path, trace.looked.get(path, Depth.KIND)):
                continue
            if others := writers.get(name, set()) - {trace.address}:
                result.disturbed_by |= others
                result.moved.append(name)
            elif self.places.contains(path) and self.terms.is_source(name, os.path.isdir(path)):
                result.changed_sources.append(name)
            else:
                result.moved.append(name)
        unsure = sorted(trace.unsure - moved - self.written)
        result.moved += (self.places.name(p) for p in unsure if not self._is_no_fact(p, Depth.READ))

    def _is_no_fact(self, path: str, depth: Depth) -> bool:
        sight = self.trace.sights.get(path)
        was_read = depth == Depth.READ and sight is not None and sight.kind == f.FILE
        if path in self.own_place:
            return not was_read
        if self.own_reports and any(is_under(path, folder) for folder in self.own_reports):
            return not was_read
        # A linter that walks into another check's coverage report does not depend on it.
        if depth == Depth.KIND and (report := self._report_of(path)):
            return os.path.dirname(report) in self.trace.listings
        return False

    def _collect_facts(self) -> None:
        trace, facts = self.trace, self.result.facts
        location = Location(trace)
        trace.tree.forget()
        inside, only_kind = self.places.root + "/", Depth.KIND
        has_own = self.own_place or self.own_reports
        for path, depth in trace.looked.items():
            # Each name of a report has one of these in it.
            if (has_own or "cov" in path or ".nyc" in path) and self._is_no_fact(path, depth):
                continue
            sight = trace.sights[path]
            if sight.kind == f.FILE and depth > only_kind:
                kind, answer = f.CONTENT, sight.content or f.DENIED
            else:
                kind, answer = f.KIND, sight.kind
            if path.startswith(inside):
                facts[kind + self.places.name(path)] = answer
                continue
            if location.is_above_root(path):
                continue
            for name in location.names(path):
                facts[kind + name] = answer
            if sight.status is None and (question := location.search_above(path)):
                facts[question] = trace.tree.answer(question)
        for folder, entries in trace.listings.items():
            if self._is_no_fact(folder, Depth.KIND):
                continue
            own = self._own_names(folder)
            listing = f.listing_of({n: kind for n, kind in entries.items() if n not in own})
            for name in location.names(folder):
                facts[f.listing_question(name, own)] = listing
        for program in trace.searched:
            question = f.ON_PATH + program + f.DETAIL
            facts[question] = trace.tree.answer(question)
        facts.update(trace.found)
        # What a build made outside the workspace is never restored, so it must still be there.
        for path in self.written if self.terms.builds else ():
            name = self.places.name(path)
            if not (self.places.contains(path) or name.startswith("~/.")) and os.path.isfile(path):
                facts.setdefault(f.CONTENT + name, trace.tree.content(path))

    def _own_names(self, folder: str) -> set[str]:
        """The entries that are a build's output. Temporary names would differ every time."""
        before = self.trace.listings[folder]
        names = {*before, *f.entries_of(self.trace.tree.listing(folder))} if self.own_place else ()
        return {name for name in names if f"{folder}/{name}" in self.own_place}
