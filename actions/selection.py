"""`--base`: which checks must be shown to pass, and why."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import pygit2

from stillgreen.actions import keys
from stillgreen.actions.baseline import expiry, waivable
from stillgreen.actions.model import Action, Plan
from stillgreen.actions.records import Record
from stillgreen.actions.session import Session
from stillgreen.actions.verdict import plural
from stillgreen.cas import facts as f
from stillgreen.cas.atomic import DamagedError
from stillgreen.cas.codec import Json
from stillgreen.cas.digest import Digest, digest_of, digest_of_stream, digest_of_texts
from stillgreen.cas.places import in_workspace, is_under, parent_of
from stillgreen.graph import globs
from stillgreen.graph.git import Git
from stillgreen.graph.grounds import Grounds
from stillgreen.graph.impact import Impact, impact_of


@dataclass(frozen=True, slots=True)
class Selection:
    impact: Impact
    reasons: dict[str, str]  # for each selected address
    git: Git

    def to_json(self, plan: Plan) -> Json:
        impact = self.impact
        changed = plural(len(impact.changed), "file")
        usual = f"{changed} changed since the merge base; only what that reaches runs."
        selected = {action.project for action in plan.actions if action.address in self.reasons}
        selected |= {p.path for p in plan.projects if impact.everything or p.path in impact.reached}
        commits = {"baseCommit": impact.base_commit, "headCommit": impact.head_commit}
        return {
            "mode": "full" if impact.everything else "affected",
            "reason": impact.everything or usual,
            "publicReason": impact.public_reason or usual,
            "changedFiles": list(impact.changed),
            "selectedProjects": sorted(selected),
            **({"git": commits | _checkout(self.git)} if impact.base_commit else {}),
        }


def _checkout(git: Git) -> Json:
    try:
        with open(git.index_file or os.devnull, "rb") as file:
            index = digest_of_stream(file)
    except OSError:  # nothing has been staged yet
        index = digest_of(b"")
    version = f"libgit2 {pygit2.LIBGIT2_VERSION}"
    return {"version": version, "worktreeId": digest_of_texts(git.top), "indexFingerprint": index}


def select(session: Session, revision: str) -> Selection:
    workspace = session.workspace
    plan = workspace.plan
    grounds = Grounds(**workspace.grounds) if workspace.grounds else None
    ignore = (*plan.ignore, f"/{globs.escape(plan.baseline)}")  # it reaches only what it can waive
    impact = impact_of(
        revision, workspace.sources, plan.projects, ignore, grounds, plan.policy_files
    )
    selector = _Selector(session, impact)
    reasons = {a.address: reason for a in plan.actions if (reason := selector.reason(a))}
    # What reads a selected build's outputs is reached too, whether or not a manifest says so.
    waiting = [action for action in plan.actions if action.address not in reasons]
    newest = set(reasons)
    while newest:
        behind = {}
        for action in waiting:
            producers = (*action.needs, *session.history.of(action.address).after)
            if not newest.isdisjoint(producers):
                last = next(one for one in reversed(producers) if one in newest)
                behind[action.address] = f"It uses the outputs of {last}, which is selected."
        reasons |= behind
        newest = set(behind)
        waiting = [action for action in waiting if action.address not in behind]
    if reasons or impact.reached:
        late = (action.address for action in waiting if action.late and not action.derived)
        reasons |= dict.fromkeys(late, "It judges what the change reaches.")
    return Selection(impact, reasons, workspace.sources.git)


class _Selector:
    def __init__(self, session: Session, impact: Impact) -> None:
        self.session = session
        self.impact = impact
        self._touched: dict[Digest, str | None] = {}
        self._changed = set(impact.changed)
        self._members = session.workspace.plan.members
        path, files = session.workspace.plan.baseline, session.workspace.sources.files
        self._baseline = sorted(self._changed & {path, files.places.name(files.real(path))})
        self._relisted = {parent_of(path): path for path in sorted(impact.came_or_went)}

    def reason(self, action: Action) -> str | None:
        if self.impact.everything:
            return self.impact.everything
        covered = (action.project, *(self._members[action.project] if action.spans else ()))
        for project in covered:
            if route := self.impact.reached.get(project):
                return f"{route[0]} changed, which reaches it: {' -> '.join(route[1:])}."
        for changed in self.impact.changed if action.concerns else ():
            if globs.covered(action.concerns, changed):
                return f"{changed} changed, which concerns it."
        if waivable.applies_to(action.id, action.task) and self._baseline:
            return f"{self._baseline[0]} changed, which is the baseline."
        if expiry.last_passed(action) is not None:
            return "An exception for it has expired."
        past = self.session.history.of(action.address)
        records = [record for _, record in self.session.catalog.records_of(action)]
        for record in records:
            if path := next(filter(None, map(self._touching, record.fact_sets)), None):
                return f"{path} changed, and an earlier run relied on it."
        latest = self.session.catalog.record_or_none(past.record) or next(iter(records), None)
        status = past.status or (latest and latest.verdict.status)
        if status and status not in ("passed", "unaffected"):
            return f"Its last result was `{status}`."
        if latest is None:
            return "Its last result is no longer in the cache." if status else None
        unseen = next(self._unseen_differences(action, latest), None)
        return unseen and f"{unseen}, which Git cannot see."

    def _touching(self, fact_set: Digest) -> str | None:
        """A changed path that one of these facts is about."""
        if fact_set not in self._touched:
            self._touched[fact_set] = None
            with suppress(DamagedError):
                paths = map(self._path_behind, self.session.catalog.fact_set(fact_set))
                self._touched[fact_set] = next(filter(None, paths), None)
        return self._touched[fact_set]

    def _path_behind(self, question: str) -> str | None:
        kind, name = question[0], f.subject_of(question).removeprefix("./")
        if kind == f.LISTING:
            return self._relisted.get(name)
        if kind == f.FOUND:
            matches = re.compile(question.partition(f.DETAIL)[2]).search
            start = 0 if name == "." else len(name) + 1
            below = (path for path in self.impact.came_or_went if is_under(path, name))
            return next((path for path in below if matches(path[start:])), None)
        if name in self.impact.came_or_went or (kind == f.CONTENT and name in self._changed):
            return name
        return None

    def _unseen_differences(self, action: Action, latest: Record) -> Iterator[str]:
        if action.derived:  # what it needs is asked instead
            return
        key = self.session.key(action, latest.basis)
        for part in key.differences(latest.key, latest.parts):
            if part not in (keys.COMMAND, keys.PLANNED):
                yield f"{part[0].upper()}{part[1:]} changed"
        sources = self.session.workspace.sources
        try:
            for change in self.session.lookup.changes(latest):
                names = change.names if f.is_about_workspace(change.question) else ["/"]
                if not all(in_workspace(name) and sources.is_source_now(name) for name in names):
                    yield str(change)
        except DamagedError:
            yield "The cache is damaged"
