"""Which projects each check was seen to use, beyond what the declared edges account for."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from stillgreen.actions import keys
from stillgreen.actions.architecture.inference import Needs, declared_needs, reached
from stillgreen.actions.architecture.installed import Installed
from stillgreen.actions.glances import is_glanced
from stillgreen.actions.model import Action
from stillgreen.actions.reads import file_contents, glances_of, makers_of
from stillgreen.actions.records import Record
from stillgreen.actions.session import Session
from stillgreen.cas import facts as f
from stillgreen.cas.atomic import DamagedError
from stillgreen.cas.codec import Json
from stillgreen.cas.digest import Digest
from stillgreen.cas.places import is_under, join
from stillgreen.graph.files import Files
from stillgreen.graph.model import Owners

# Tools open these for every member of a workspace, to learn what is in it.
_is_metadata = re.compile(
    r"(^|/)(package\.json|tsconfig[^/]*\.json|pyproject\.toml|go\.(mod|sum)|Cargo\.toml"
    r"|[^/]+\.(egg|dist)-info/[^/]+)\Z"
).search


def seen_in(session: Session, survey: Json) -> Json:
    """By address: a `state`, and for a check with something to explain, its `use`."""
    return dict(_Reader(session, survey).checks()) if survey["observes"] else {}


class _Reader:
    def __init__(self, session: Session, survey: Json) -> None:
        self._session, self._survey = session, survey
        self._plan = plan = session.workspace.plan
        self._projects = set(survey["projects"])
        self._members = plan.members
        self._owners = Owners(plan.projects)
        self._makers = makers_of(plan, session.history, session.workspace.store)
        self._markers = {join(one.path, name) for one in plan.projects for name in one.markers}
        self._needs: Needs = declared_needs(survey, development=False)
        self._all_needs: Needs = declared_needs(survey, development=True)
        self._files_in = cache(self._files)
        self._has_moved = cache(self._moved)
        installed = Installed(plan.projects, Files(session.workspace.tree))
        self._needed_in = cache(lambda one: installed.needed_by(session.catalog.fact_set(one)))
        # Such a run may never get to the check again, so its old reads would fail it for ever.
        self._heeds_outdated = session.request.base is None and session.request.shard is None

    def checks(self) -> Iterator[tuple[str, Json]]:
        for action in self._plan.actions:
            if action.skip is None and not action.is_extra:
                found: Json = {"state": "unobserved"}
                if action.project in self._projects:
                    with suppress(DamagedError):
                        found |= self._of(action)
                yield action.address, {"project": action.project} | found

    def _of(self, action: Action) -> Json:
        record, is_current = self._record_of(action)
        if record is None:
            return {}
        # One that broke down, or ran a share of its tests, shows true reads, but not all of them.
        is_whole = record.verdict.status in ("passed", "failed") and not _is_share(record)
        found: Json = {}
        if is_whole or not is_current:
            found["state"] = "observed" if is_current else "outdated"
        if (is_current or self._heeds_outdated) and (use := self._use(action, record)):
            found["use"] = use
        return found

    def _record_of(self, action: Action) -> tuple[Record | None, bool]:
        """Its last result here, unless another is about the files as they are now."""
        session = self._session
        last = session.catalog.record_or_none(session.history.of(action.address).record)
        last = last if last and last.basis == "observed" else None
        if last and last.run_id == session.run_id:
            return last, True
        key = session.key(action, "observed")
        if last and not any(map(self._has_moved, last.fact_sets)):
            is_alike = last.key == key.digest or _is_share(last)
            if is_alike or keys.PLANNED not in key.differences(last.key, last.parts):
                return last, True
        found = session.lookup.find(key)
        match = found.passed or found.failed
        return (match.record, True) if match else (last, False)

    def _moved(self, fact_set: Digest) -> bool:
        """Only the workspace's own files count: a worker's or an older tool's reads stay true."""
        session = self._session
        if not self._files_in(fact_set) or session.lookup.set_holds(fact_set):
            return False
        return any(session.lookup.tree.changes(file_contents(session.catalog.fact_set(fact_set))))

    def _files(self, fact_set: Digest) -> dict[str | None, list[str]]:
        """By their owners."""
        found: dict[str | None, list[str]] = {}
        for file in sorted(
            map(f.subject_of, file_contents(self._session.catalog.fact_set(fact_set)))
        ):
            found.setdefault(self._makers.get(file) or self._owners.owner(file), []).append(file)
        return found

    def _use(self, action: Action, record: Record) -> Json | None:
        glances = glances_of(action, record)
        touched: dict[str, list[list[str]]] = {}
        for fact_set in record.fact_sets:
            for owner, files in self._files_in(fact_set).items():
                is_covered = owner and action.spans and is_under(owner, action.project)
                if owner in self._projects and owner != action.project and not is_covered:
                    touched.setdefault(owner or "", []).append(files)
        expected = self._expected(action)
        reads = {}
        for owner in sorted(touched.keys() - reached(expected, self._needs, touched.keys())):
            opened = (
                file
                for files in touched[owner]
                for file in files
                if not (is_glanced(file, glances) or file in self._markers or _is_metadata(file))
            )
            if file := min(opened, default=""):
                reads[owner] = file
        if reads:  # only now, since it takes the manifests of all that was loaded
            expected.update(*map(self._needed_in, record.fact_sets))
            explained = reached(expected, self._needs, touched.keys())
            reads = {owner: file for owner, file in reads.items() if owner not in explained}
        if not reads:
            return None
        return {"reads": reads, "touched": sorted(touched), "expected": sorted(expected)}

    def _expected(self, action: Action) -> set[str]:
        """The projects that it may load itself with no new edge."""
        project = action.project
        covered = (project, *(self._members.get(project, ()) if action.spans else ()))
        found = {need for one in covered for need in self._all_needs.get(one, ())}
        if action.id.endswith("pytest"):
            found.update(self._survey["plugins"])
        if action.task == "lint":  # its settings and plug-ins are often the workspace root's
            for root in (path for path, members in self._members.items() if project in members):
                found |= self._all_needs.get(root, set()) - self._needs.get(root, set())
        for consumers, producers in self._survey["ignored"]:
            found.update(producers if project in consumers else ())
        return found


def _is_share(record: Record) -> bool:
    return bool(record.split and record.split["isShare"])
