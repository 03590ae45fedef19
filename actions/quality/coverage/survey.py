"""While planning: each project's production sources, and the runs that can measure them."""

from functools import cached_property
from typing import cast

from stillgreen.actions.checks.adapter import Context
from stillgreen.actions.model import Action
from stillgreen.actions.quality import inventory
from stillgreen.actions.quality.coverage import runs
from stillgreen.actions.quality.inventory import Inventory
from stillgreen.actions.verdict import Verdict, not_run
from stillgreen.graph.model import Project, folders_up, members_by_path
from stillgreen.graph.settings.quality.coverage import CoverageTable

# A project answers for these alone: no Python tool measures the C of an extension.
LANGUAGES = {
    "cpp": ("c", "cpp", "objective-c"),
    "dotnet": ("csharp", "fsharp", "visual-basic"),
    "go": ("go",),
    "infrastructure": (),
    "javascript": ("javascript", "typescript", "vue", "svelte"),
    "jvm": ("java", "kotlin", "scala", "groovy"),
    "php": ("php",),
    "python": ("python",),
    "ruby": ("ruby",),
    "rust": ("rust",),
    "swift": ("swift",),
}
_WRITERS = {
    "cpp": "gcovr --cobertura",
    "dotnet": "coverlet",
    "jvm": "JaCoCo",
    "php": "phpunit --coverage-cobertura",
    "ruby": "simplecov-cobertura",
    "rust": "cargo llvm-cov --lcov",
    "swift": "llvm-cov export -format=lcov",
}


def survey_of(context: Context) -> "Survey":
    if __name__ not in context.memo:
        context.memo[__name__] = Survey(context)
    return cast(Survey, context.memo[__name__])


class Survey:
    """Gates belong to a folder, which several ecosystems may share."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._table: CoverageTable = context.config.section("quality.coverage")
        self._members = members_by_path(context.projects.values())
        self._at: dict[str, list[Project]] = {}
        for project in context.projects.values():
            self._at.setdefault(project.path, []).append(project)

    @cached_property
    def sources(self) -> dict[str, Inventory]:
        """For each folder that has some."""
        settings = self._table.of(".")
        whole = inventory.listed(self._context, settings.include, settings.exclude)
        selected: dict[str, list[str]] = {}
        excluded: dict[str, dict[str, str]] = {}
        for path in (*whole.selected, *whole.excluded):
            folder = next((one for one in folders_up(path) if one in self._at), "")
            if any(_speaks(project, path) for project in self._at.get(folder, ())):
                if why := whole.excluded.get(path):
                    excluded.setdefault(folder, {})[path] = why
                else:
                    selected.setdefault(folder, []).append(path)
        return {at: Inventory(tuple(own), excluded.get(at, {})) for at, own in selected.items()}

    def members(self, path: str) -> list[str]:
        return sorted(self._members[path] - {path})

    def hosts(self, project: Project) -> bool:
        sound = (one for one in self._at[project.path] if not one.problem)
        return project.path in self.sources and next(sound, None) is project

    def arguments(self, run: Action) -> list[str]:
        return list(self._context.config.check(run.project, run.data["tests"], "test").args)

    def own_run(self, project: Project) -> Action | None:
        """Its run with coverage on, if some gate takes figures from that."""
        folders = (one for one in (project.path, *project.members) if one in self.sources)
        found = (run for folder in folders for run in self.runs_for(folder)[0])
        own = f"{project.path}#{runs.run_id(project.ecosystem)}"
        return next((run for run in found if run.address == own), None)

    def runs_for(self, path: str) -> tuple[list[Action], Verdict | None]:
        """Those that measure the folder, or else why it cannot be measured."""
        if self._table.of(path).reports:
            return [], None
        selected = self.sources[path].selected
        projects = [p for p in self._at[path] if any(_speaks(p, source) for source in selected)]
        found = [run for project in projects if (run := self._run_of(project))]
        if obstacle := next((run.blocked for run in found if run.blocked), None):
            return [], obstacle
        return found, None if found else _unmeasured(projects[0])

    def _run_of(self, project: Project) -> Action | None:
        """Its own, or one further up whose tests span it."""
        above = (runs.action_of(one, self._context) for one in self._context.above(project))
        own = runs.action_of(project, self._context)
        return own or next((run for run in above if run and run.spans), None)


def _speaks(project: Project, path: str) -> bool:
    languages = LANGUAGES.get(project.ecosystem)
    return languages is None or inventory.language_of(path) in languages


def _unmeasured(project: Project) -> Verdict:
    cause = "We cannot measure this project's coverage by ourselves."
    if project.ecosystem in runs.MEASURED:
        cause = "It has no tests that we can run with coverage on."
    writer = f" ({_WRITERS[project.ecosystem]})" if project.ecosystem in _WRITERS else ""
    step = (
        f"Have an action write a report{writer}, and name both with `reports` and `needs` in "
        "[quality.coverage]; or switch the check off with `skip`."
    )
    return not_run("unavailable", "coverage-unmeasured", f"{cause} {step}")
