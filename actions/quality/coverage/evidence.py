"""What both gates start from: one project's sources, and what its reports say of them."""

import os
from collections.abc import Collection
from dataclasses import dataclass, field

from stillgreen.actions.quality import inventory
from stillgreen.actions.quality.coverage import code, formats, naming
from stillgreen.actions.quality.coverage.model import Report
from stillgreen.actions.quality.inventory import Inventory
from stillgreen.actions.verdict import Tool
from stillgreen.cas.codec import Json
from stillgreen.cas.errors import InputError
from stillgreen.cas.places import is_under, parent_of
from stillgreen.graph.model import folders_up

MOST_REPORT_BYTES = 128 << 20
MOST_NAMED = 3


class BadEvidenceError(Exception):
    """With a reason code, and the reason."""


@dataclass(slots=True)
class Gathered:
    root: str
    sources: Inventory
    files: dict[str, Json] = field(default_factory=dict)  # Covered.to_json, for those that count
    unplaced: list[str] = field(default_factory=list)  # names in a report that mean no file
    tools: tuple[Tool, ...] = ()
    lacks_branches: bool = False
    sees_branches: bool = False  # so a count of none is true

    def read(self, path: str) -> bytes:
        return _read(self.root, path)

    def omitted(self) -> list[str]:
        absent = (path for path in self.sources.selected if path not in self.files)
        return [path for path in absent if code.has_code(path, self.read(path))]


def gathered(root: str, data: Json, only: Collection[str] | None = None) -> Gathered:
    """`data` is a gate's, once bound. With `only`, no other source is read."""
    listed = Inventory.from_json(data["sources"])
    wanted = tuple(path for path in listed.selected if only is None or path in only)
    sources = inventory.sifted(
        Inventory(wanted, listed.excluded), lambda path: _read(root, path), data["exclude"]
    )
    found = Gathered(root, sources)
    selected = set(sources.selected)

    def counts(path: str) -> bool:
        is_own = is_under(path, data["project"]) and not any(
            is_under(path, member) for member in data["members"]
        )
        is_wanted = sources.excluded.get(path) not in ("excluded", "not-included")
        return path in selected or (only is None and is_own and is_wanted)

    for run in data["runs"]:
        is_kept = selected.__contains__ if run["onlySources"] else counts
        found.files |= {path: one for path, one in run["files"].items() if is_kept(path)}
        found.tools += tuple(Tool(*tool) for tool in run["tools"])
        found.sees_branches |= run["seesBranches"]
        found.lacks_branches |= run["lacksBranches"]
    if data["reports"]:
        supplied = _supplied(found, data)
        found.files |= {path: one.to_json() for path, one in supplied.items() if counts(path)}
        _refuse_outdated(found, selected)
    return found


def _supplied(found: Gathered, data: Json) -> Json:
    merged = Report()
    known = [*data["sources"]["selected"], *data["sources"]["excluded"]]
    for name, writer in sorted(data["reports"].items()):
        content = _read(found.root, name, MOST_REPORT_BYTES + 1)
        try:
            if len(content) > MOST_REPORT_BYTES:
                raise InputError(f"{name}: larger than {MOST_REPORT_BYTES >> 20} MiB. Split it.")
            report = formats.parsed(content, name)
        except InputError as error:
            raise BadEvidenceError("unreadable-report", str(error)) from error
        # A name starts where its tool ran, which is seldom the report's own folder.
        folders = [*folders_up(parent_of(name))]
        folders.sort(key=lambda folder: folder not in (data["project"], writer["project"]))
        home = data["project"] if is_under(name, data["project"]) else writer["project"]
        report, lost = naming.placed(report, found.root, [*folders, writer["project"]], known, home)
        for path, covered in report.files.items():
            merged.add(path, covered)
        found.unplaced += lost
        found.lacks_branches |= report.lacks_branches
    return merged.files


def _refuse_outdated(found: Gathered, selected: set[str]) -> None:
    for path in sorted(selected & found.files.keys()):
        one = found.files[path]
        last = max((span[1] for span in (*one["hit"], *one["missed"])), default=0)
        # JaCoCo numbers what Kotlin inlines past the end, and some tools count a last empty line.
        if last > code.line_count(found.read(path)) + 1 and not path.endswith(".kt"):
            reason = (
                f"The report describes line {last} of {path}, which is shorter, so it is about "
                "other sources. Have its tool start without the data of earlier runs."
            )
            raise BadEvidenceError("coverage-outdated", reason)


def _read(root: str, path: str, most: int = -1) -> bytes:
    try:
        with open(os.path.join(root, path), "rb") as file:
            return file.read(most)
    except OSError as error:
        reason = f"{path} cannot be read ({error.strerror}). Restore it, and run again."
        raise BadEvidenceError("unreadable-report", reason) from error


def some(paths: list[str]) -> str:
    more = f" and {len(paths) - MOST_NAMED:,} more" if paths[MOST_NAMED:] else ""
    return ", ".join(paths[:MOST_NAMED]) + more


def settings_of(data: Json) -> Json:
    """All that sways the figures."""
    return {name: data[name] for name in ("include", "exclude", "patterns", "commands")}
