"""Which checks a file reaches, going by what each was seen to read."""

from contextlib import suppress

from stillgreen.actions import outputs
from stillgreen.actions.catalog import Catalog
from stillgreen.actions.mutation.bench import Round
from stillgreen.actions.results import Result
from stillgreen.actions.workspace import Workspace
from stillgreen.cas import facts as f
from stillgreen.cas.atomic import DamagedError
from stillgreen.cas.digest import Digest
from stillgreen.cas.places import in_workspace
from stillgreen.graph.model import Owners, dependencies_of, needs_by_path


class Reach:
    def __init__(self, checkout: Workspace, catalog: Catalog) -> None:
        self._checkout, self._catalog = checkout, catalog
        self._owners = Owners(checkout.plan.projects)
        self._needs = needs_by_path(checkout.plan.projects)
        self._read: dict[Digest, tuple[set[str], set[str]]] = {}

    def reads(self, result: Result, names: set[str]) -> bool:
        """Any of these files, in the copy."""
        return any(not names.isdisjoint(inside) for inside, _ in self._sets_of(result))

    def strayed(self, result: Result) -> set[str]:
        """The files that it read in the checkout itself."""
        return {name for _, original in self._sets_of(result) for name in original}

    def stray_source(self, result: Result, made: set[str]) -> str | None:
        """One of those that is a source, or among `made`."""
        is_source = self._checkout.sources.is_source
        return next((n for n in sorted(self.strayed(result)) if n in made or is_source(n)), None)

    def made_from(self, name: str, baseline: Round) -> set[str]:
        """The file, and all that builds may have made from it."""
        names = {name}
        builds = [result for result in baseline.results.values() if result.action.builds]
        while fed := [build for build in builds if self.touches(build, names)]:
            builds = [build for build in builds if all(build is not one for one in fed)]
            names.update(*map(self._outputs_of, fed))
        return names

    def touches(self, result: Result, names: set[str]) -> bool:
        return self.reads(result, names) or not names.isdisjoint(self.strayed(result))

    def may_concern(self, result: Result, name: str) -> bool:
        """For a check that did not get far enough to show what it reads."""
        tests, action = result.verdict.tests, result.action
        if result.verdict.code == "tests-failed" and tests and tests.passed:
            return False
        owner = self._owners.nearest(name)
        members = self._checkout.plan.members.get(action.project, ()) if action.spans else ()
        return owner in dependencies_of(action.project, self._needs) or owner in members

    def changed(self, name: str, baseline: Round, trial: Round) -> set[str]:
        """The mutated file, and the outputs that came out differently."""
        names = {name}
        for address, result in trial.results.items():
            if result.action.builds and address in baseline.results:
                before, after = map(self._outputs_of, (baseline.results[address], result))
                names.update(one for one, _ in before.items() ^ after.items())
        return names

    def _outputs_of(self, result: Result) -> dict[str, str]:
        digest = result.record.outputs if result.record else None
        made = outputs.load_or_none(digest, self._catalog.store)
        return {one.name: one.content for one in made if one.content != f.DIRECTORY}

    def _sets_of(self, result: Result) -> list[tuple[set[str], set[str]]]:
        digests = result.record.fact_sets if result.record else ()
        for digest in set(digests) - self._read.keys():
            inside, original = self._read[digest] = (set(), set())
            with suppress(DamagedError):
                self._sort(self._catalog.fact_set(digest), inside, original)
        return [self._read[digest] for digest in digests]

    def _sort(self, facts: f.Facts, inside: set[str], original: set[str]) -> None:
        places = self._checkout.places
        for question, answer in facts.items():
            if question[0] != f.CONTENT or not f.is_file(answer):
                continue
            name = question[1:]
            if in_workspace(name):
                inside.add(name.removeprefix("./"))
            elif name[0] in "/~" and places.contains(path := places.path(name)):
                original.add(places.name(path).removeprefix("./"))
