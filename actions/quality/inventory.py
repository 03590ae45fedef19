"""Which files are production sources. Every quality figure is about these.

Names decide while planning (`listed`): put its `to_json()` in the action's `data`, and a source
that comes or goes changes the key. Content decides when the check runs (`sifted`), so that an
edit does not renew the plan.
"""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import TYPE_CHECKING

from stillgreen.cas.codec import Json
from stillgreen.cas.digest import digest_of_texts
from stillgreen.graph import globs

if TYPE_CHECKING:
    from stillgreen.actions.checks.adapter import Context

_EXTENSIONS = {
    "c": "c h",
    "cpp": "cc cpp cxx hh hpp hxx",
    "csharp": "cs",
    "fsharp": "fs",
    "go": "go",
    "groovy": "groovy",
    "java": "java",
    "javascript": "js cjs mjs jsx",
    "kotlin": "kt",
    "objective-c": "m mm",
    "php": "php",
    "python": "py",
    "ruby": "rb",
    "rust": "rs",
    "scala": "scala",
    "svelte": "svelte",
    "swift": "swift",
    "typescript": "ts cts mts tsx",
    "visual-basic": "vb",
    "vue": "vue",
}
LANGUAGES = {one: name for name, some in _EXTENSIONS.items() for one in some.split()}

# Each maps why a file is left out to an expression for a whole name.
_FOLDERS = {
    "test": r"[Tt]ests?|__tests__|__mocks__|.+\.\w*Tests?",
    "fixture": r"fixtures?|__fixtures__|__snapshots__|test[-_]?data",
    "vendored": r"_?vendor(?:ed)?|third[-_]?party|bower_components|Pods",
    "generated": r"generated|__generated__",
    "tooling": r"\..+",
}
# Within a package's own code these are ordinary words, as in src/main/java/com/example.
_OUTER_FOLDERS = {
    "test": r"specs?|e2e|cypress|test[-_]d|.+[-_]tests|(?:integration|unit)[-_]?[Tt]ests?",
    "example": r"examples?|samples?|docs?|bench(?:es|marks?)?",
    "generated": r"dist",
}
_INNER = frozenset({"src", "lib", "app", "apps", "Sources", "internal", "pkg"})
_NAMES = {
    "test": r"test_.*\.(?:py|rb|c|cc|cpp)|conftest\.py|tests?\.(?:rs|[cm]?[jt]s)"
    r"|.*_test\.\w+|.*_unittest\.c\w*|.*_spec\.rb"
    r"|.*\.(?:test|spec|test-d|tst|cy|e2e-spec)\.\w+"
    r"|.*[a-z\d]Tests?\.(?:java|kt|scala|groovy|cs|fs|vb|php|swift)",
    "example": r".*\.(?:stories|bench)\.\w+",
    "minified": r".*[.-]min\.[cm]?js|.*\.bundle\.js",
    "generated": r".*_pb2(?:_grpc)?\.py|.*\.pb(?:\.gw)?\.\w+|.*_pb\.(?:js|ts|d\.ts|rb)"
    r"|.*\.(?:generated|gen|g|g\.i|[Dd]esigner)\.\w+|zz_generated.*",
    "tooling": r"\..*|Package\.swift",
}
_OUTER_NAMES = {"tooling": r"setup\.py|noxfile\.py|build\.rs|.*\.conf(?:ig)?\.[cm]?[jt]s"}
_RULES = [
    re.compile("|".join(f"(?P<{why}>{one})" for why, one in rules.items()), re.DOTALL).fullmatch
    for rules in (_FOLDERS, _OUTER_FOLDERS, _NAMES, _OUTER_NAMES)
]
_GENERATED = re.compile(
    rb"^(?:\xef\xbb\xbf)?[ \t]*(?://|#|/?\*|'|<!--).{0,200}?"
    rb"(?:@generated\b|<auto-?generated|\bgenerated\b.{0,200}\bdo not (?:edit|modify)"
    rb"|\bthis (?:file|code) (?:is|was|has been) (?:auto-?|automatically )generated)",
    re.IGNORECASE | re.MULTILINE,
)
_TESTING = re.compile(rb"^(?:import|from) .*\b(?:pytest|unittest|\w*TestCase)\b", re.MULTILINE)
_HEAD_BYTES = 2048
_MINIFIED_LINE = 500  # bytes, on average


@dataclass(frozen=True, slots=True)
class Inventory:
    selected: tuple[str, ...]  # sorted, and relative to the root
    excluded: dict[str, str]  # the other files in these languages, each with a word for why

    def to_json(self) -> Json:
        return {"selected": list(self.selected), "excluded": self.excluded}

    @classmethod
    def from_json(cls, data: Json) -> "Inventory":
        return cls(tuple(data["selected"]), data["excluded"])

    def scope(self, measured: Collection[str]) -> Json:
        """The `scope` of a quality check's details."""
        return {
            "selected": len(self.selected),
            "measured": len(measured),
            "excluded": len(self.excluded),
            "selectedDigest": digest_of_texts(*self.selected),
            "measuredDigest": digest_of_texts(*sorted(measured)),
        }


def language_of(path: str) -> str | None:
    return LANGUAGES.get(path.rpartition(".")[2]) if "." in path else None


def listed(
    context: "Context",
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    languages: Collection[str] | None = None,
) -> Inventory:
    """All that Git does not ignore, in the whole workspace."""
    assert context.sources
    selected, excluded = [], {}
    for path in context.sources.named(rf".*\.(?:{'|'.join(_extensions(languages))})"):
        # What a link leads to is counted under its own name, or is not ours.
        if why := why_not(path, include, exclude) or (context.files.is_link(path) and "link"):
            excluded[path] = why
        else:
            selected.append(path)
    return Inventory(tuple(selected), excluded)


def sifted(
    inventory: Inventory, read: Callable[[str], bytes], exclude: Sequence[str] = ()
) -> Inventory:
    """Without the files whose content gives them away. Each is read once."""
    found = {path: _why_not_this(path, read(path)) for path in inventory.selected}
    more = {path: why for path, why in found.items() if why and _chosen(exclude, path) is None}
    selected = tuple(path for path in inventory.selected if path not in more)
    return Inventory(selected, dict(sorted((inventory.excluded | more).items())))


def why_not(path: str, include: Sequence[str] = (), exclude: Sequence[str] = ()) -> str | None:
    """Why a file of this name is no production source.

    `include` narrows the choice, and a folder that it spells out is not held against a file.
    In `exclude`, a leading `!` takes a file back from every other rule.
    """
    if (is_excluded := _chosen(exclude, path)) is not None:
        return "excluded" if is_excluded else None
    if include and not globs.covered(include, path):
        return "not-included"
    spelled = {part for one in include if globs.covers(one, path) for part in one.split("/")}
    *folders, name = path.split("/")
    if "/src/main/" in f"/{path}":  # Maven's layout says so itself; what follows is a package
        folders = [*folders[: f"/{path}".partition("/src/main/")[0].count("/")], "src"]
    outer = list(takewhile(lambda folder: folder not in _INNER, folders))
    outer_name = [name] if outer == folders else []
    for fits, parts in zip(_RULES, (folders, outer, [name], outer_name), strict=True):
        for part in parts:
            if part not in spelled and (found := fits(part)):
                return found.lastgroup
    return None


def concerns(languages: Collection[str] | None = None) -> tuple[str, ...]:
    """For `Action.concerns`: every file that may be a source, and what decides whether it is."""
    return (f"*.{{{','.join(_extensions(languages))}}}", ".gitignore")


def _extensions(languages: Collection[str] | None) -> Iterable[str]:
    return (one for one, name in LANGUAGES.items() if languages is None or name in languages)


def _chosen(exclude: Sequence[str], path: str) -> bool | None:
    """Whether the last pattern to cover it leaves it out. None if there is no such pattern."""
    for pattern in reversed(exclude):
        if globs.covers(pattern.removeprefix("!"), path):
            return not pattern.startswith("!")
    return None


def _why_not_this(path: str, content: bytes) -> str | None:
    if _GENERATED.search(content[:_HEAD_BYTES]):
        return "generated"
    # The name alone does not tell: Jinja's tests.py is part of the library.
    if path.rpartition("/")[2] in ("test.py", "tests.py") and _TESTING.search(content):
        return "test"
    is_dense = len(content) > _MINIFIED_LINE * (content.count(b"\n") + 1)
    return "minified" if is_dense and language_of(path) == "javascript" else None
