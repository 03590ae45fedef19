"""Which file of the workspace a name in a report means."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence

from stillgreen.actions.quality.coverage.model import Report
from stillgreen.cas.places import is_under
from stillgreen.graph.model import INSTALLED


def placed(
    report: Report, root: str, folders: Sequence[str], sources: Sequence[str] = ()
) -> tuple[Report, list[str]]:
    """The report under root-relative names, and the names that could not be placed.

    A relative name is tried from the report's own roots, then from each of `folders`. One that
    means no file, such as an import path or a path in a container, may end like one of `sources`.
    """
    found, guessed, lost = Report(lacks_branches=report.lacks_branches), {}, []
    by_name: dict[str, list[str]] = {}
    for source in sources:
        by_name.setdefault(os.path.basename(source), []).append(source)
    for name, covered in report.files.items():
        paths = [os.path.join(one, name).replace("\\", "/") for one in (*report.roots, "")]
        if "\0" in "".join(paths):
            lost.append(name)
        elif not (files := next(_existing(paths, root, folders), None)):
            guessed[name] = _ending_alike(paths, by_name.get(os.path.basename(paths[-1]), []))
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


def _ending_alike(paths: list[str], sources: list[str]) -> str | None:
    """The one source that shares the longest end with a path, if one is the other's end."""

    def shared(source: str) -> int:
        ends = (os.path.normpath(f"/{path}") for path in paths)
        fits = (e for e in ends if e.endswith(f"/{source}") or f"/{source}".endswith(e))
        return max((min(len(end), len(source) + 1) for end in fits), default=0)

    lengths = {source: shared(source) for source in sources}
    best = [source for source, length in lengths.items() if length == max(lengths.values()) > 0]
    return best[0] if len(best) == 1 else None
