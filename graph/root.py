"""Find the workspace root from a folder inside it."""

import os
from contextlib import suppress
from dataclasses import dataclass

from stillgreen.cas.errors import InputError
from stillgreen.graph.model import SAMPLE_FOLDERS

CONFIG = "stillgreen.toml"
CHECKTRAIL = "checktrail.json"
BASELINE = "stillgreen-baseline.json"
_DECLARING_FILES = ("go.work",)
_GRADLE = ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
_MANIFESTS = (
    "pyproject.toml",
    "setup.py",
    "package.json",
    "requirements.txt",
    "setup.cfg",
    "Cargo.toml",
    "go.mod",
    "pom.xml",
    *_GRADLE,
    "composer.json",
)


@dataclass(frozen=True, slots=True)
class _Manifest:
    """The little of a manifest that decides the root. Discovery reports what is wrong with it."""

    is_project: bool
    patterns: list[str] | None = None  # of its members; exclusions start with "!"
    manager: str | None = None  # the JavaScript package manager that reads them
    cargo_root: str | None = None  # its folder, if Cargo's rules say who its members are

    def includes(self, path: str) -> bool:
        from stillgreen.graph.globs import matches

        if self.cargo_root:
            return _cargo_includes(self.cargo_root, path)
        if self.manager:
            from stillgreen.graph.manifests import npm_globs

            with suppress(InputError):
                return npm_globs.includes(self.manager, self.patterns or (), path)
            return True
        fitting = [one for one in self.patterns or () if matches(one.lstrip("!"), path)]
        return bool(fitting) and not any(one.startswith("!") for one in fitting)


def _bytes(path: str, most: int = 16 << 20) -> bytes:
    try:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read(most)
    except OSError:
        pass
    return b""


def _manifests(folder: str) -> dict[str, _Manifest]:
    """By ecosystem. A broken declaration takes in everything, so that its error is shown."""
    found = {"python": _Manifest(True)} if os.path.isfile(f"{folder}/setup.py") else {}
    for ecosystem, name, read in (
        ("python", "pyproject.toml", _pyproject),
        ("javascript", "package.json", _package),
        ("rust", "Cargo.toml", lambda text: _cargo(folder, text)),
    ):
        if data := _bytes(f"{folder}/{name}"):
            try:
                wide = data.startswith((b"\xff\xfe", b"\xfe\xff"))
                found[ecosystem] = read(data.decode("utf-16" if wide else "utf-8-sig"))
            except (ValueError, TypeError, AttributeError, RecursionError):
                declares = any(x in data for x in (b"uv.workspace", b'"workspaces"', b"[workspace"))
                found[ecosystem] = _Manifest(True, ["**"] if declares else None)
    if _has(folder, ("go.mod", "go.work")):
        found["go"] = _Manifest(True, _go_members(folder) if _has(folder, ("go.work",)) else None)
    if _has(folder, ("composer.json",)):
        found["php"] = _Manifest(True)
    if _has(folder, ("pom.xml",)):
        found["jvm"] = _Manifest(True, _maven_modules(folder))
    elif _has(folder, _GRADLE):
        found["jvm"] = _Manifest(True, _gradle_modules(folder))
    if solutions := _solutions(folder):
        found["dotnet"] = _Manifest(True, _solution_members(folder, solutions))
    package = found.get("javascript")
    if (package and package.patterns is not None) or _has(folder, ("pnpm-workspace.yaml",)):
        found["javascript"] = _workspace(folder)
    return found


def _workspace(folder: str) -> _Manifest:
    from stillgreen.cas.places import Places
    from stillgreen.cas.tree import Tree
    from stillgreen.graph.files import Files
    from stillgreen.graph.manifests.npm_workspace import declared

    try:
        found = declared(Files(Tree(Places(folder))), ".")
    except InputError:
        return _Manifest(True, ["**"])
    return _Manifest(True, list(found.patterns), found.manager) if found else _Manifest(True)


def _pyproject(text: str) -> _Manifest:
    from stillgreen.graph.parse import toml_of

    data = toml_of(text)
    tool = data.get("tool", {})
    workspace = tool.get("uv", {}).get("workspace")
    if workspace is None:
        return _Manifest(bool({"project", "build-system"} & data.keys()) or "poetry" in tool)
    excluded = ("!" + pattern for pattern in workspace.get("exclude", ()))
    return _Manifest(True, [*map(str, workspace.get("members", ())), *excluded])


def _cargo(folder: str, text: str) -> _Manifest:
    from stillgreen.graph.parse import newer_toml_of

    if "workspace" in newer_toml_of(text):
        return _Manifest(True, [], cargo_root=folder)
    return _Manifest(True)


def _cargo_includes(folder: str, path: str) -> bool:
    from stillgreen.cas.places import Places
    from stillgreen.cas.tree import Tree
    from stillgreen.graph.files import Files
    from stillgreen.graph.manifests.cargo_workspace import is_member

    with suppress(InputError):
        return is_member(Files(Tree(Places(folder))), ".", path)
    return True


def _go_members(folder: str) -> list[str]:
    import glob

    from stillgreen.cas.places import Places
    from stillgreen.cas.tree import Tree
    from stillgreen.graph.files import Files
    from stillgreen.graph.manifests import go_syntax

    with suppress(InputError):
        if work := go_syntax.read(Files(Tree(Places(folder))), "go.work"):
            paths = (os.path.relpath(os.path.join(folder, use), folder) for use in work.uses)
            return list(map(glob.escape, paths))
    return ["**"]


def _maven_modules(folder: str) -> list[str] | None:
    """An aggregator that lists its neighbours is not the top of its workspace."""
    import glob

    from stillgreen.cas.places import Places
    from stillgreen.cas.tree import Tree
    from stillgreen.graph.files import Files
    from stillgreen.graph.manifests import maven

    with suppress(InputError):
        members = maven.read(Files(Tree(Places(folder))), ".", ()).members
        is_top = members and not any(one.startswith("..") for one in members)
        return list(map(glob.escape, members)) if members and is_top else None
    return ["**"] if b"<modules" in _bytes(f"{folder}/pom.xml") else None


def _gradle_modules(folder: str) -> list[str] | None:
    import glob

    from stillgreen.cas.places import Places
    from stillgreen.cas.tree import Tree
    from stillgreen.graph.files import Files
    from stillgreen.graph.manifests import gradle

    with suppress(InputError):
        members = gradle.declared_folders(Files(Tree(Places(folder))), ".")
        is_top = members and not any(one.startswith("..") for one in members)
        return list(map(glob.escape, members)) if members and is_top else None
    return ["**"]


def _solutions(folder: str) -> list[str]:
    with suppress(OSError):
        return [name for name in os.listdir(folder) if name.endswith((".sln", ".slnx"))]
    return []


def _solution_members(folder: str, solutions: list[str]) -> list[str] | None:
    """None if it lists no other folder's project, or one beside it: then it is no root."""
    import glob

    from stillgreen.cas.places import Places
    from stillgreen.cas.tree import Tree
    from stillgreen.graph.files import Files
    from stillgreen.graph.manifests.dotnet import projects_of

    with suppress(InputError):
        files = Files(Tree(Places(folder)))
        paths = {os.path.dirname(path) for one in solutions for path in projects_of(files, one)}
        is_whole = any(paths) and not any(path.split("/")[0] == ".." for path in paths)
        return list(map(glob.escape, paths - {""})) if is_whole else None
    return ["**"]


def _package(text: str) -> _Manifest:
    import json

    data = json.loads(text)
    is_project = bool({"name", "scripts", "workspaces"} & data.keys())
    return _Manifest(is_project, None if data.get("workspaces") is None else [])


def _has(folder: str, names: tuple[str, ...]) -> bool:
    return any(os.path.isfile(os.path.join(folder, name)) for name in names)


def _within_reach(start: str) -> tuple[list[str], bool]:
    """The folders from `start` up that can be the root, and whether the last is a repository's."""
    folders = [start]
    while not os.path.lexists(os.path.join(folders[-1], ".git")):
        if folders[-1] == "/":
            return folders, False
        folders.append(os.path.dirname(folders[-1]))
    top = folders[-1]
    marks = (CONFIG, CHECKTRAIL, *_MANIFESTS)
    nearest = next((folder for folder in folders if _has(folder, marks)), top)
    # A name in the index settles the usual case without loading pygit2.
    tracked = os.fsencode(os.path.relpath(nearest, top)) + b"/"
    if nearest != top and tracked not in _bytes(f"{top}/.git/index", -1):
        from stillgreen.graph.git import Git

        if Git(nearest).repository is None and (outer := Git(top)).repository is not None:
            ignored = [f for f in folders[:-1] if outer.ignores(os.path.relpath(f, top), True)]
            return ignored or [nearest], False
    # A home folder under Git holds dotfiles, and is no workspace.
    return folders, top != os.path.realpath(os.path.expanduser("~"))


def _is_member(inner: str, kinds: set[str], outer: list[str]) -> bool:
    return any(
        one.includes(os.path.relpath(inner, folder))
        for folder in outer
        for kind, one in _manifests(folder).items()
        if kind in kinds
    )


def find_root(start: str) -> str:
    """The nearest folder with our configuration, else the nearest that declares a workspace.

    Failing that it is the top of the repository, and outside Git the nearest project. A project
    that such a root would leave out, as no member or as a sample, is a root itself.
    """
    folders, in_git = _within_reach(os.path.realpath(start))
    if len(folders) == 1:
        return folders[0]
    inner, first, is_workspace = None, None, False
    kinds: set[str] = set()
    for folder in folders:
        here = _manifests(folder)
        declared = {kind: one for kind, one in here.items() if one.patterns is not None}
        declares = bool(declared) or _has(folder, _DECLARING_FILES)
        if inner is not None:
            path = os.path.relpath(inner, folder)
            if holders := [d for k, d in declared.items() if k in kinds and d.includes(path)]:
                # Of JavaScript's managers, only Berry takes in the members of a member.
                is_flat = all(one.manager not in (None, "berry") for one in holders)
                if is_flat and first and not holders[0].includes(os.path.relpath(first, folder)):
                    return inner
                is_workspace, first = False, first if is_flat else None
            elif kinds <= declared.keys() or (
                here
                and not _has(folder, _DECLARING_FILES)
                and not SAMPLE_FOLDERS.isdisjoint(path.split("/")[:-1])
                and not _is_member(inner, kinds, folders[folders.index(folder) + 1 :])
            ):
                return inner
        if _has(folder, (CONFIG, CHECKTRAIL)):
            return folder
        if (declares and not is_workspace) or (
            not inner and any(m.is_project for m in here.values())
        ):
            inner, is_workspace, kinds = folder, declares, set(here) or {"other"}
            first = first or (folder if "javascript" in here else None)
    if inner is not None and (is_workspace or not in_git):
        return inner
    if in_git:
        return folders[-1]
    # A CMake project has a CMakeLists.txt in many folders, so the outermost counts.
    tops = [folder for folder in folders if _has(folder, ("CMakeLists.txt",))] or folders[:1]
    return next((folder for folder in folders if _has(folder, _MANIFESTS)), tops[-1])


def checked_root(root: str | os.PathLike[str] | None) -> str:
    """`root` itself if given, else the workspace around the current folder."""
    try:
        path = find_root(os.getcwd()) if root is None else os.path.realpath(root)
    except OSError as error:
        raise InputError("The current folder no longer exists. Change to another.") from error
    if not os.path.isdir(path):
        raise InputError(f"{root}: not a folder. Give --root the top folder of the workspace.")
    return path
