"""Check an agent's instructions. Nothing of the project's is executed, or planned."""

import os
from collections.abc import Callable
from typing import Any

from stillgreen.actions.instructions.checking import Checked, checked
from stillgreen.actions.instructions.repository import Repository
from stillgreen.api.opening import Place
from stillgreen.cas.places import Places
from stillgreen.cas.tree import Tree
from stillgreen.graph.files import Files
from stillgreen.graph.root import CONFIG, checked_root
from stillgreen.graph.settings.instructions import FILE, TABLE, Settings
from stillgreen.reports.instructions import instructions_document


class InstructionReport:
    """Each of `results` has `assertion`, `status` and `detail`; they are in the file's order."""

    def __init__(self, found: Checked) -> None:
        self._found = found
        self.results = tuple(found.results)
        self.source_warnings = tuple(found.source_warnings)
        self.contradictions = tuple(found.contradictions)
        self.counts = found.counts
        status = found.verdict().status
        self.outcome = "incomplete" if status == "inconclusive" else str(status)
        self.exit_code = int(status == "failed")  # as groundtruth's: unverifiable never fails

    def to_json(self, *, detailed: bool = False) -> dict[str, Any]:
        """As schemas/instructions-check.schema.json describes it."""
        return instructions_document(self._found, self.outcome, detailed)

    def __repr__(self) -> str:
        return f"<InstructionReport {self.outcome}>"


def check_instructions(
    root: Place = None,
    *,
    file: str | os.PathLike[str] | None = None,
    strict_sources: bool = False,
    fail_on_unverifiable: bool = False,
    cancelled: Callable[[], bool] = bool,
) -> InstructionReport:
    """`file` is relative to the root, and inside it. Any thread may call this."""
    top = root_for(root, file)
    usual = settings_in(top, file)
    settings = usual._replace(
        strict_sources=strict_sources or usual.strict_sources,
        fail_on_unverifiable=fail_on_unverifiable or usual.fail_on_unverifiable,
    )
    repository = Repository(top, settings.file)
    return InstructionReport(checked(repository, settings, is_cancelled=cancelled))


def root_for(root: Place, file: str | os.PathLike[str] | None = None) -> str:
    """`root` if given, else the nearest folder of this repository with the file."""
    usual = checked_root(None if root is None else os.fspath(root))
    if root is not None or os.path.isabs(name := os.fspath(file or FILE)):
        return usual
    folder = os.path.realpath(".")
    while not os.path.lexists(os.path.join(folder, name)):
        if folder == "/" or any(os.path.lexists(f"{folder}/{one}") for one in (".git", CONFIG)):
            return usual
        folder = os.path.dirname(folder)
    return folder


def settings_in(root: str, file: str | os.PathLike[str] | None = None) -> Settings:
    """Those of `[instructions]`, so that the commands and a run agree. `file` wins."""
    found = Settings()
    if os.path.lexists(f"{root}/{CONFIG}"):
        from stillgreen.graph.config_file import load_config

        found = load_config(Files(Tree(Places(root)))).section(TABLE) or found
    if file is None:
        return found
    if os.path.isabs(name := os.fspath(file)) and "\0" not in name:
        name = os.path.relpath(os.path.realpath(name), root)
    return found._replace(file=name)
