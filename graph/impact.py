"""Which projects a change reaches, through the graph as it is now and as it was at the base."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from stillgreen.cas import facts as f
from stillgreen.cas.errors import InputError
from stillgreen.cas.places import is_under, join
from stillgreen.cas.tree import Tree
from stillgreen.graph import analysis, globs
from stillgreen.graph.changes import Changes, changes_since
from stillgreen.graph.config_file import load_config
from stillgreen.graph.discover import Discovery, discover
from stillgreen.graph.files import Files
from stillgreen.graph.git import UNREADABLE
from stillgreen.graph.grounds import Grounds
from stillgreen.graph.locks.formats import FORMATS, GO_FILES
from stillgreen.graph.model import Owners, Project, folders_up, is_external, needs_by_path
from stillgreen.graph.revision import RevisionTree
from stillgreen.graph.root import CONFIG
from stillgreen.graph.sources import Sources, with_folders
from stillgreen.graph.toolchain_files import governed_by


@dataclass(frozen=True, kw_only=True)
class Impact:
    everything: str | None = None  # why nothing can be left out
    public_reason: str = ""  # the same, without paths
    changed: tuple[str, ...] = ()
    # For each project reached: what changed, then the projects that lead from it to this one.
    reached: dict[str, list[str]] = field(default_factory=dict)
    base_commit: str | None = None
    head_commit: str | None = None
    # The changed paths, and folders above them, whose kind is not what it was.
    came_or_went: frozenset[str] = frozenset()


def impact_of(
    revision: str,
    sources: Sources,
    projects: Sequence[Project],
    ignore: Sequence[str],
    grounds: Grounds | None = None,
    policy_files: Iterable[str] = (),
) -> Impact:
    """`grounds` are those of `projects`. They can show that the base has the same ones."""
    try:
        changes = changes_since(sources.git, revision)
        return _compare(changes, sources, projects, ignore, grounds, policy_files)
    except InputError as error:
        reason = f"{error} Meanwhile, everything runs."
    except (*UNREADABLE, RecursionError):
        reason = f"The files at `{revision}` cannot be read, so everything runs. Fetch them."
    return Impact(everything=reason, public_reason=reason)


def _compare(
    changes: Changes,
    sources: Sources,
    projects: Sequence[Project],
    ignore: Sequence[str],
    grounds: Grounds | None,
    policy_files: Iterable[str],
) -> Impact:
    before = RevisionTree(sources.files.tree, sources, changes.base)
    was_tracked = set(map(sources.git.from_top, before.blobs))
    # Bytecode and coverage reports that nobody ignored are litter, not changes.
    changed = tuple(p for p in changes.paths if p in was_tracked or sources.is_source(p))
    counted = [path for path in changed if not globs.covered(ignore, path)]
    everything, public_reason = None, ""
    moved = frozenset(_of_another_kind(with_folders(changed), before, sources.files.tree))
    earlier = Discovery((), (), ())
    try:
        if grounds and _has_same_projects(grounds, changes, moved, before, sources):
            earlier = Discovery(tuple(projects), (), ())
        elif counted:
            earlier = _discovery_at(before)
    except InputError as error:
        public_reason = "The projects at the base cannot be read, so everything runs."
        everything = f"{public_reason} {error}"
    if policy := next((path for path in policy_files if path in changed), None):
        everything = f"{policy} changed, so everything runs."
        public_reason = "The policy changed, so everything runs."
    if CONFIG in changed:
        everything = public_reason = f"{CONFIG} changed, so everything runs."
    views = (Owners(projects), Owners(earlier.projects))
    marked = {project.path for project in projects if is_external(project.ecosystem)}
    links = _links_by_target(before, sources)
    starts = dict(_unseen(projects, sources))
    sides = (Files(before), earlier.projects), (sources.files, projects)
    for path in counted:
        linked = [link for folder in folders_up(path) for link in links.get(folder, ())]
        owners = {view.owner(link) for view in views for link in linked}
        lock = None
        if os.path.basename(path) in (*FORMATS, *GO_FILES):
            from stillgreen.graph.locks.reach import reach_of

            lock = reach_of(path, *sides)
        if lock:
            starts = lock.causes | starts
            is_unowned = False
            if lock.problem and everything is None and all(p.path in lock.causes for p in projects):
                public_reason = "A lock file's change cannot be narrowed, so everything runs."
                everything = f"{path} {lock.problem}, so everything runs."
        elif path.startswith("../"):
            owners |= earlier.outward
            # Tools look for their settings in the folders above the root, and not beside it.
            is_unowned = set(path.split("/")[:-1]) == {".."}
        else:
            own = {view.owner(path) for view in views} | governed_by(path, *sides)
            # An external adapter checks the files around its members without owning them.
            owners |= own | (marked & {views[0].nearest(path)})
            is_unowned = own == {None}
        if is_unowned and everything is None:
            public_reason = "A changed file belongs to no project, so everything runs."
            everything = (
                f"{path} belongs to no project, so everything runs. If no check depends on it, "
                f"add `ignore = [{_pattern_for(path, projects)}]` under [impact] in {CONFIG}."
            )
        for owner in sorted(filter(None, owners)):
            starts.setdefault(owner, path)
    routes = analysis.reached_from(needs_by_path([*projects, *earlier.projects]), starts)
    return Impact(
        everything=everything,
        public_reason=public_reason,
        changed=changed,
        reached={project: [starts[route[0]], *route] for project, route in routes.items()},
        base_commit=str(changes.base.id),
        head_commit=changes.head,
        came_or_went=moved,
    )


def _has_same_projects(
    grounds: Grounds, changes: Changes, moved: frozenset[str], before: Tree, sources: Sources
) -> bool:
    """Whether discovery would read the same at the base, which spares doing it twice."""
    now, places = sources.files.tree, sources.files.places
    if changes.is_sparse:
        return False
    for path in changes.paths:
        kinds = {tree.kind(f"{places.root}/{path}") for tree in (before, now)}
        if path.startswith("../") or not kinds <= {f.FILE, f.ABSENT}:
            return False
        if path not in moved and not sources.is_tracked(path):  # it may be a source no more
            return False
    return grounds.hold_despite(places, changes.paths, moved)


def _links_by_target(before: RevisionTree, sources: Sources) -> dict[str, list[str]]:
    """A link that came or moved since the base is a change itself, so the old ones are enough."""
    found: dict[str, list[str]] = {}
    for link in before.links():
        target = os.path.relpath(sources.files.real(link), sources.files.root)
        found.setdefault(target, []).append(link)
    return found


def _unseen(projects: Sequence[Project], sources: Sources) -> Iterator[tuple[str, str]]:
    """Projects that Git ignores, or that are links out of the repository, may always differ."""
    for project in projects:
        real = sources.files.real(project.path)
        name = join(os.path.relpath(real, sources.files.root), project.markers[0])
        if not is_under(real, sources.git.top) or not sources.is_source(name):
            yield project.path, f"{project.path} is out of Git's sight and may have"


def _of_another_kind(names: Iterable[str], before: Tree, now: Tree) -> Iterator[str]:
    paths = ((name, os.path.normpath(f"{now.places.root}/{name}")) for name in names)
    return (name for name, path in paths if before.kind(path) != now.kind(path))


def _discovery_at(before: RevisionTree) -> Discovery:
    sources = before.sources()
    return discover(sources, load_config(sources.files))


def _pattern_for(path: str, projects: Sequence[Project]) -> str:
    """As a TOML string: the file's whole top folder, if no project is in it."""
    top, sign, _ = path.partition("/")
    pattern = globs.escape(path) if sign else f"/{globs.escape(path)}"
    if sign and top != ".." and not any(is_under(project.path, top) for project in projects):
        pattern = f"{globs.escape(top)}/**"
    return json.dumps(re.sub(r"[\ud800-\udfff]|^!", "?", pattern), ensure_ascii=False)
