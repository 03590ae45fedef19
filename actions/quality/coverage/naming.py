"""Which file of the workspace a name in a report means."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence

from stillgreen.actions.quality.coverage.model import Report
from stillgreen.cas.places import is_under, join
from stillgreen.graph.model import INSTALLED


def placed(
    report: Report, root: str, folders: Sequence[str], sources: Sequence[str] = (), home: str = "."
) -> tuple[Report, list[str]]:
    """The report under root-relative names, and the names that could not be placed.

    A relative name is tried from the report's own roots, then from each of `folders`. One that
    means no file, such as an import path or a path in a container, may end like one of `sources`,
    taken from the root or from `home`.
    """
    found, lost = Report(lacks_branches=report.lacks_branches), []
    guessed: dict[str, str | None] = {}
    by_name: dict[str, list[str]] = {}
    for source in sources:
        by_name.setdefault(os.path.basename(source), []).append(source)
    for name, covered in report.files.items():
        paths = [os.path.join(one, name).replace("\\", "/") for one in (*report.roots, "")]
        if "\0" in "".join(paths):
            lost.append(name)
        elif not (files := next(_existing(paths, root, folders), None)):
            alike = by_name.get(os.path.basename(paths[-1]))
            guessed[name] = _ending_alike(paths, alike, root, home) if alike else None
        elif len(files) > 1:  # as coverage.py writes two `source` folders' __init__.py
            lost.append(name)
        elif is_under(files[0], root):
            path = os.path.relpath(files[0], root)
            if INSTALLED.isdisjoint(path.split("/")):
                found.add(path, covered)
    claims = Counter([*guessed.values(), *found.files])
    for name, guess in guessed.items():
        if guess and claims[guess] == 1:
            found.add(guess, report.files[name])
        else:
            lost.append(name)
    return found, sorted(lost)


def _existing(paths: list[str], root: str, folders: Sequence[str]) -> Iterator[list[str]]:
    for group in (paths[:-1], paths[-1:]):
        for folder in folders:
            full = (os.path.join(root, folder, path) for path in group)
            if files := {os.path.realpath(path) for path in full if os.path.isfile(path)}:
                yield sorted(files)


def _ending_alike(paths: list[str], sources: list[str], root: str, home: str) -> str | None:
    """The one source that is the longest end of a path, or else that a path is the end of."""
    ends = [os.path.normpath(f"/{path}").lstrip("/") for path in paths]
    for folder in dict.fromkeys((".", home)):
        for parts in (end.split("/") for end in ends):
            tails = (join(folder, "/".join(parts[start:])) for start in range(len(parts)))
            # Any file will do here, so that another project's is never taken for one of ours.
            if tail := next((one for one in tails if os.path.isfile(f"{root}/{one}")), None):
                return tail if tail in sources else None
    longer = [source for source in sources if any(source.endswith(f"/{end}") for end in ends)]
    return longer[0] if len(longer) == 1 else None
