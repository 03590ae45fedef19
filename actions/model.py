"""Actions and plans: frozen values that do no I/O."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

from stillgreen.actions.bits import bits_of, chosen_by
from stillgreen.actions.verdict import Verdict
from stillgreen.cas.codec import Json
from stillgreen.graph.model import Project, members_by_path

# Stand-ins within a command, filled in when it starts, so that they stay out of its key.
# cas.places has those for the root and the home folder.
SCRATCH = "${STILLGREEN_SCRATCH}"  # a private folder, which holds the support files
REPORTS = f"{SCRATCH}/reports"  # whatever is written here reaches the adapter's `verdict`
JOBS = "${STILLGREEN_JOBS}"  # how many workers a `parallel` command may start
WARM = "${STILLGREEN_WARM}"  # where a build tool with a `guide` keeps its work; see actions.warm
PYTHON, IMPORTS = "${STILLGREEN_PYTHON}", "${STILLGREEN_IMPORTS}"  # our own, and its search path
NAMED_REPORT = "named"  # what `verdict` finds an action's own `report` under
PLAIN = "custom"  # as in graph.search, which a run with nothing to do must not import
CUSTOM = "custom.command"  # the adapter of the actions that stillgreen.toml defines
EXTERNAL = "external.command"  # that of the checks that --adapter brings
WORKSPACE = "workspace"  # stands for an ecosystem in the checks that belong to none
# The checks that give a reviewer's word, and so prove no execution, with their axes.
REVIEWS = {"quality.spec-review": "spec", "quality.standards-review": "standards"}

Task = Literal["test", "lint", "typecheck", "build", "quality"]
Basis = Literal["observed", "declared"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Command:
    """Runs in its project's folder."""

    argv: tuple[str, ...] = ()  # the first is an absolute path; a user's arguments are appended
    native: str = ""  # the shell line that a person would type there
    native_separator: str = ""  # what goes between that line and more arguments, such as " --"
    native_end: str = ""  # its last words, if more arguments go before them, such as " ./..."
    env: dict[str, str] = field(default_factory=dict)
    prepend: dict[str, str] = field(default_factory=dict)  # put before the user's own value
    keyed_env: tuple[str, ...] = ()  # the user's variables that this tool gets; globs too
    support: tuple[str, ...] = ()  # files below actions/checks/ to copy into SCRATCH
    sound_caches: tuple[str, ...] = ()  # absolute folders whose content cannot sway a verdict
    parallel: bool = False
    guide: str = ""  # the module, below actions.checks, that explains its build tool
    warm: str = ""  # names a WARM that lasts; a checkout's commands with one name take turns in it
    peers: tuple[str, ...] = ()  # for the guide, and not in the key: all the tool's projects
    go_folders: tuple[str, ...] = ()  # the local Go modules that it builds: supervisor/go_index.py
    replays: bool = False  # Go may reuse its own test results: see supervisor/epoch.py
    pin: str = ""  # the external adapter to copy into SCRATCH; its path is not in the key
    gets_data: str = ""  # the file in SCRATCH that is to hold its action's `data`


@dataclass(frozen=True, slots=True, kw_only=True)
class Action:
    # From the adapter.
    id: str
    task: Task
    command: Command = Command()
    scope: tuple[str, ...] = ()  # the planned files
    blocked: Verdict | None = None  # why it cannot run
    spans: bool = False  # it also covers the projects inside its folder
    needs: tuple[str, ...] = ()  # addresses; the planner adds the builds that come first
    declared_inputs: tuple[str, ...] = ()  # declared mode: more files or folders; globs too
    declared_outputs: tuple[str, ...] = ()  # declared mode: root-relative globs
    report: str | None = None  # a file in the workspace that it writes as its evidence
    data: Json = field(default_factory=dict)  # for the adapter's `verdict`; part of the key
    go_policy: Json | None = None  # `goScope` and `goBuild`, for reports; not part of the key
    external: Json | None = None  # its external adapter's `id`, `version` and `sha256`
    concerns: tuple[str, ...] = ()  # globs: files anywhere that it may read; they select it too
    late: bool = False  # it settles after the others, and its adapter's `bind` completes `data`
    live: bool = False  # it asks a service whose answer moves, so no result of it is ever reused
    derived: bool = False  # late, and judges only what it needs, even if that did not pass
    # From the planner.
    project: str = "."
    project_name: str = ""
    ecosystem: str = ""
    adapter: str = ""  # its module, below actions.checks
    identity: dict[str, str] = field(default_factory=dict)  # the parts of its key that are fixed
    env: tuple[str, ...] = ()
    optional_env: tuple[str, ...] = ()
    pass_env: tuple[str, ...] = ()
    timeout: float | None = None
    lock: str | None = None
    cache: str = "auto"
    observe: bool = True
    advisory: bool = False
    skip: str | None = None
    split: bool = False
    strict: bool = False  # checktrail.json lists it
    reserved: tuple[str, ...] = ()  # variables that checktrail.json keeps for other projects
    baseline: Json | None = None  # its part of the baseline; see actions.baseline.planning
    payloads: tuple[str, ...] = ()  # globs: its outputs there go to a contract, so none may linger
    describes: tuple[str, ...] = ()  # files that its payloads are about, and so its inputs
    # From actions.split, and never in a plan.
    part_of: str | None = None  # the address of the split check that it lists, or runs a part of
    share: Json | None = None  # the ranges of its test files that this shard owns
    # From `Session.bound`, and never in a plan.
    taken: Json | None = None  # what `bind` added to `data`

    @property
    def address(self) -> str:
        return f"{self.project}#{self.id}"

    @property
    def builds(self) -> bool:
        return self.task == "build"

    @property
    def is_custom(self) -> bool:
        return self.adapter == CUSTOM

    @property
    def is_extra(self) -> bool:
        """It belongs to no ecosystem, and is no stand-in for a project's own checks."""
        return self.adapter.startswith(f"{WORKSPACE}.")


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    projects: tuple[Project, ...]
    actions: tuple[Action, ...]
    ignore: tuple[str, ...]  # [impact] ignore
    excluded: tuple[str, ...]
    warnings: tuple[str, ...]
    policy: str  # the configuration's digest
    policy_files: dict[str, str] = field(default_factory=dict)  # Checktrail's, with their content
    is_listed: bool = False  # a checktrail.json selects the checks
    workspace: Json | None = None  # that file's `workspace`
    baseline: str = ""  # the baseline's path, whether or not it is there

    @property
    def problems(self) -> list[Project]:
        return [project for project in self.projects if project.problem]

    @property
    def members(self) -> dict[str, set[str]]:
        return members_by_path(self.projects)

    @property
    def unselected(self) -> list[Project]:
        """Those that checktrail.json leaves out. That is a choice, and so no gap."""
        if not self.is_listed:
            return []
        listed = {(action.project, action.ecosystem) for action in self.actions if action.strict}
        idle = (p for p in self.projects if (p.path, p.ecosystem) not in listed)
        return [project for project in idle if not (project.virtual or project.problem)]

    @property
    def unchecked(self) -> list[Project]:
        """A build does not count: it makes something, and tests nothing."""
        if self.is_listed:
            return []
        checks = [action for action in self.actions if not (action.builds or action.is_extra)]
        # Linting workflows says nothing of the Terraform or Helm files beside them.
        checked = {(a.project, a.ecosystem) for a in checks if a.ecosystem != "infrastructure"}
        spanning = {(a.project, a.ecosystem) for a in checks if a.spans and not a.is_custom}
        by_hand = {action.project for action in checks if action.is_custom}
        used = {need for project in self.projects if not project.virtual for need in project.needs}
        for project in self.projects:
            # A folder of data is checked through the projects that use it.
            if project.path in by_hand or (project.ecosystem == PLAIN and project.path in used):
                checked.add((project.path, project.ecosystem))
            # So is a CMake folder that is no project by itself; any other has its own check.
            if project.path in used and "CMakeLists.txt" in project.markers:
                checked.add((project.path, project.ecosystem))
            if (project.path, project.ecosystem) in spanning:
                checked |= {(member, project.ecosystem) for member in project.members}
        idle = (p for p in self.projects if (p.path, p.ecosystem) not in checked)
        return [project for project in idle if not (project.virtual or project.problem)]

    def to_json(self) -> Json:
        """Neighbours are much alike, so each holds only what differs from the one before."""
        actions, commands = self.actions, [action.command for action in self.actions]
        blocked = [action.blocked and action.blocked.to_json() for action in actions]
        distinct = dict.fromkeys(action.needs for action in actions)
        needed = sorted(set().union(*distinct))
        positions = {address: position for position, address in enumerate(needed)}
        hexes = {needs: f"{bits_of(needs, positions):x}" for needs in distinct}
        return _fields_of(self) | {
            "projects": _differences(_fields_of(p, "files", "manifest") for p in self.projects),
            "actions": _differences(
                _fields_of(a, "command", "blocked") | {"needs": hexes[a.needs]} for a in actions
            ),
            "needed": needed,
            "commands": _differences(_fields_of(command, "env") for command in commands),
            "envs": _differences(command.env for command in commands),
            "blocked": blocked,
        }

    @classmethod
    def from_json(cls, data: Json) -> "Plan":
        parts = (_wholes(data[name]) for name in ("actions", "commands", "envs"))
        needs_of = cache(lambda digits: chosen_by(int(digits, 16), data["needed"]))
        actions = tuple(
            Action(
                **action | {"needs": needs_of(action["needs"])},
                command=Command(**command, env=env),
                blocked=blocked and Verdict.from_json(blocked),
            )
            for action, command, env, blocked in zip(*parts, data["blocked"], strict=True)
        )
        return cls(
            projects=tuple(Project(**one) for one in _wholes(data["projects"])),
            actions=actions,
            ignore=tuple(data["ignore"]),
            excluded=tuple(data["excluded"]),
            warnings=tuple(data["warnings"]),
            policy=data["policy"],
            policy_files=data["policy_files"],
            is_listed=data["is_listed"],
            workspace=data["workspace"],
            baseline=data["baseline"],
        )


def _fields_of(value: Any, *without: str) -> Json:
    return {name: getattr(value, name) for name in value.__slots__ if name not in without}


def _differences(rows: Iterable[Json]) -> list[Json | list[Json]]:
    """A row with other keys than the one before is given whole, in a list."""
    found: list[Json | list[Json]] = []
    last: Json = {}
    for row in rows:
        is_alike = row.keys() == last.keys()
        found.append({k: v for k, v in row.items() if v != last[k]} if is_alike else [row])
        last = row
    return found


def _wholes(differences: list[Any]) -> Iterator[Json]:
    row: Json = {}
    for one in differences:
        row, new = ({}, one[0]) if type(one) is list else (row.copy(), one)
        for key, value in new.items():
            row[key] = tuple(value) if type(value) is list else value
        yield row
