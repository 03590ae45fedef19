"""The edges that files declare, each with the line that does so."""

import os
import re
from collections.abc import Iterator, Sequence

from stillgreen.cas.places import join
from stillgreen.graph import parse
from stillgreen.graph.architecture.model import Dependency, Kind, Pair
from stillgreen.graph.config import Config
from stillgreen.graph.files import Files
from stillgreen.graph.model import Project
from stillgreen.graph.root import CHECKTRAIL, CONFIG

# Where an ecosystem also takes edges from, beside its markers.
_ALSO = {"javascript": r"tsconfig.*\.json", "python": r".*requirements.*\.(txt|in)"}
_COMMENT = re.compile(r"\s*(#|//|<!--)")
_TABLE = re.compile(r"\s*\[+[^\]=,]+\]+\s*(#.*)?$")
_OPENING = re.compile(r"[\[({]\s*(#.*)?$|<dependencies>|<ItemGroup")
_CLOSING = re.compile(r"\s*([\])}]|</dependencies>|</ItemGroup)")
_DECLARES = re.compile(r"(?i)depend|requir|reference|implementation|\bapi\b|link_lib|\bgem\b")
_FOR_DEVELOPMENT = re.compile(r"(?i)dev|test|groups")
_DESCRIBES = re.compile(
    r"""\s*["']?(name|description|keywords|homepage|url|module)\b["']?\s*[=: ]"""
)
_WORD = re.compile(r"[\w@][\w@./-]*")

Mention = tuple[str, int, bool]  # a file, a line, and whether that is about development


def declared_in(projects: Sequence[Project], config: Config, files: Files) -> list[Dependency]:
    """Where a folder has several manifests, an edge is one of development only if all say so."""
    names: dict[str, list[str]] = {}
    for project in projects:
        names.setdefault(project.path, []).append(project.name)
    found: dict[Pair, Dependency] = {}
    for project in projects:
        mentions = _mentions(project, files) if project.needs else {}
        for need in project.needs:
            edge = _configured(project.path, need, config, files) or _in_manifest(
                project, need, names.get(need, []), mentions
            )
            if edge.pair not in found or found[edge.pair].kind == "development":
                found[edge.pair] = edge
    return [found[pair] for pair in sorted(found)]


def _configured(path: str, need: str, config: Config, files: Files) -> Dependency | None:
    if need in config.project(path).depends_on:
        table = next((key for key in config.projects if os.path.normpath(key) == path), "projects")
        line = parse.line_of(config.text, "projects", table, "depends-on", need)
        return Dependency(path, need, "configured", CONFIG, line)
    if need in config.producers(path):
        line = parse.line_of(parse.read_text(files, CHECKTRAIL) or "", "dependencies", path)
        return Dependency(path, need, "configured", CHECKTRAIL, line)
    return None


def _in_manifest(
    project: Project, need: str, names: list[str], mentions: dict[str, list[Mention]]
) -> Dependency:
    is_development = need in project.dev_needs
    # Maven's names start with a group, and a path or a Gradle project ends in the folder's.
    words = (*(name.rpartition(":")[2] for name in names), os.path.basename(need))
    places = [place for word in words for place in mentions.get(_plain(word), ())]
    manifest = (join(project.path, project.markers[0]) if project.markers else None, None, False)
    file, line, _ = min(places, key=lambda one: one[2] != is_development) if places else manifest
    kind: Kind = "development" if is_development else "declared"
    return Dependency(project.path, need, kind, file, line)


def _plain(word: str) -> str:
    return re.sub(r"[-_.]+", "-", word).strip("-/").lower()


def _mentions(project: Project, files: Files) -> dict[str, list[Mention]]:
    """The words of its lists of dependencies, whatever their syntax; whole ones come first."""
    others = (
        files.entries_like(project.path, also) if (also := _ALSO.get(project.ecosystem)) else ()
    )
    whole: dict[str, list[Mention]] = {}
    parts: dict[str, list[Mention]] = {}
    for name in dict.fromkeys((*project.markers, *sorted(others))):
        file = join(project.path, name)
        text = (files.read(file) or b"").decode(errors="replace")
        for number, line, context in _declaring(text, name):
            place = (file, number, bool(_FOR_DEVELOPMENT.search(context)))
            for word in _WORD.findall(line.replace("dependencies.", " ")):  # [dependencies.NAME]
                whole.setdefault(_plain(word), []).append(place)
                for part in word.split("/"):
                    parts.setdefault(_plain(part), []).append(place)
    return parts | whole


def _declaring(text: str, file: str) -> Iterator[tuple[int, str, str]]:
    """Each line that may name a dependency, with the headings and keys that it stands under."""
    table, opened = file if "requirements" in file else "", list[str]()
    for number, line in enumerate(text.split("\n"), 1):
        if _COMMENT.match(line) or (_DESCRIBES.match(line) and "dependencies" not in line):
            continue
        if _TABLE.match(line):
            table, opened = line, []
        elif _CLOSING.match(line):
            opened = opened[:-1]
        heading = " ".join([table, *opened[-3:]])
        if _DECLARES.search(heading):
            yield number, line, heading
        elif key := _DECLARES.search(line):
            yield number, line, f"{heading} {line[max(key.start() - 12, 0) : key.end() + 4]}"
        if _OPENING.search(line):
            opened.append(line)
