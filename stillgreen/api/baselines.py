"""Write the baseline that runs apply. Each of these runs the lint and type checks first."""

import os
import re
import stat
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from stillgreen.actions.baseline import expiry
from stillgreen.actions.baseline.document import TERMS, Baseline, written
from stillgreen.actions.baseline.marks import Entry, Texts, seconds_of
from stillgreen.actions.baseline.planning import load
from stillgreen.actions.baseline.waivable import TASKS, applies_to
from stillgreen.actions.request import Request, chosen
from stillgreen.actions.verdict import Finding
from stillgreen.api import validate
from stillgreen.api.opening import Place, open_workspace, texts
from stillgreen.baselines.drafting import argument
from stillgreen.baselines.editing import Edit, Editor
from stillgreen.baselines.reported import checks_in, files_in
from stillgreen.cas.atomic import publishing
from stillgreen.cas.errors import InputError
from stillgreen.graph.checktrail.strict_json import shown
from stillgreen.graph.input_file import MOST_BYTES
from stillgreen.graph.model import is_external
from stillgreen.reports.document import HEADER

if TYPE_CHECKING:
    from stillgreen.actions.scheduler import Progress


class RunOptions(TypedDict, total=False):
    """As for `run`."""

    trust_project: bool
    checks: Sequence[str]
    projects: Sequence[str]
    policy_overlay: Place
    adapters: Sequence[str]
    allow_env: Sequence[str]
    jobs: int | None
    cache_dir: Place
    env: Mapping[str, str] | None
    cancelled: Callable[[], bool] | None
    _progress: "Progress | None"


class BaselineEdit:
    """What changed in the baseline. `left_out` says, by address, why a check had no part in it."""

    def __init__(self, path: str, edit: Edit, is_written: bool) -> None:
        self.path = path
        self.written = is_written
        self.entry_count: int = len(edit.entries)
        self.added: int = edit.added
        self.removed: int = edit.removed
        self.updated: int = edit.updated
        self.left_out: dict[str, str] = edit.left_out
        self.exit_code: int = 2 if edit.left_out else 0

    def to_json(self, *, detailed: bool = False) -> dict[str, Any]:
        """As schemas/baseline-edit.schema.json describes it."""
        counts = {"entries": self.entry_count, "added": self.added, "removed": self.removed}
        counts |= {"updated": self.updated, "leftOut": len(self.left_out)}
        summary = HEADER | {"written": self.written, "counts": counts}
        left_out = [{"address": name, "reason": why} for name, why in self.left_out.items()]
        return summary | {"path": self.path, "leftOut": left_out} if detailed else summary

    def __repr__(self) -> str:
        return f"<BaselineEdit +{self.added} -{self.removed}>"


def write_baseline(
    root: Place = None, *, force: bool = False, **options: Unpack[RunOptions]
) -> BaselineEdit:
    """Record the findings of the checks that fail. `force` lets it change an existing baseline."""
    task = _Task(root, options)
    if task.held is not None and not force:
        raise InputError(
            f"{task.path} exists. Pass --force to add the new findings to it, or use "
            "`stillgreen baseline prune` or `stillgreen baseline except`."
        )
    if task.held and task.held.exact and task.is_narrowed:
        raise InputError(
            f"{task.path} is in Checktrail's format. Replace it for all checks at once."
        )
    editor = task.run()
    return task.save(editor, editor.created())


def prune_baseline(root: Place = None, **options: Unpack[RunOptions]) -> BaselineEdit:
    """Remove the entries whose findings are fixed, and follow renamed files. It adds none."""
    task = _Task(root, options)
    if task.held is None:
        raise InputError(f"{task.path} does not exist. Run `stillgreen baseline create`.")
    task.refuse_checktrails()
    planned = {action.address for action in task.plan.actions}

    def is_gone(address: str) -> bool:
        is_sure = not (task.is_narrowed or task.plan.problems)
        return is_sure and address not in planned and not is_external(address.rpartition("#")[2])

    editor = task.run()
    return task.save(editor, editor.pruned(is_gone))


def add_exception(
    root: Place = None,
    *,
    place: str,
    owner: str,
    reason: str,
    expires: str,
    rule: str | None = None,
    **options: Unpack[RunOptions],
) -> BaselineEdit:
    """Waive the findings at `place`, FILE or FILE:LINE from the root, until a date in UTC."""
    flags = {"--owner": owner, "--reason": reason, "--expires": expires}
    for (flag, value), form in zip(flags.items(), TERMS.values(), strict=True):
        argument(form, value, flag)
    if seconds_of(expires) <= expiry.now():
        raise InputError(f"--expires {expires} has passed. Give a later date.")
    task = _Task(root, options)
    task.refuse_checktrails()
    name, *line = re.split(r":(\d{1,9})(?::\d+)?:?\Z", place)[:2]
    file = os.path.relpath(os.path.join(task.root, name), task.root)

    def is_meant(finding: Finding) -> bool:
        is_there = finding.file == file and (not line or finding.line == int(line[0]))
        return is_there and rule in (None, finding.rule)

    editor = task.run()
    terms = Entry("", "", "", "", owner=owner, reason=reason, expires=expires)
    edit = editor.excepted(is_meant, terms, expiry.now())
    if not (edit.added or edit.updated):
        for address, why in edit.left_out.items():
            raise InputError(f"{shown(address)} can have no exception. {why}")
        raise InputError(
            f"No lint or type check has {f'a `{shown(rule)}`' if rule else 'a'} finding at "
            f"{shown(place)}. Give FILE:LINE as `stillgreen run` shows it."
        )
    return task.save(editor, edit)


class _Task:
    def __init__(self, root: Place, options: RunOptions) -> None:
        where = (options.get("cache_dir"), options.get("env"), options.get("policy_overlay"))
        workspace = open_workspace(root, *where, options.get("adapters", ()))
        self.root, self.plan, self.options = workspace.root, workspace.plan, options
        self.path = self.plan.baseline
        self.held = load(files_in(self.root), self.path)
        self.filters = {
            "checks": texts(options.get("checks", ())),
            "projects": texts(options.get("projects", ())),
        }
        self.is_narrowed = any(self.filters.values())

    def refuse_checktrails(self) -> None:
        if self.held and self.held.exact:
            raise InputError(
                f"{self.path} is in Checktrail's format, which we only read. Edit it yourself, "
                "or replace it with `stillgreen baseline create --force`."
            )

    def run(self) -> Editor:
        request = Request(checks=self.filters["checks"], projects=self.filters["projects"])
        actions = [one for one in chosen(self.plan, request) if applies_to(one.id, one.task)]
        tasks = sorted({one.task if one.task in TASKS else one.id for one in actions})
        if not tasks:
            raise InputError(
                "No lint or type check is selected, and nothing else can be waived. "
                "`stillgreen inspect` lists the checks."
            )
        options: RunOptions = {**self.options, "checks": request.checks or tasks}
        report = validate.run(self.root, **options).to_json(detailed=True)
        cancelled = self.options.get("cancelled")
        if report["sourceChanged"] or (cancelled and cancelled()):
            cause = "A source changed during the run" if report["sourceChanged"] else "Cancelled"
            raise InputError(f"{cause}, so {self.path} is as it was. Try again.")
        return Editor(self.held or Baseline(), checks_in(report), Texts(files_in(self.root)))

    def save(self, editor: Editor, edit: Edit) -> BaselineEdit:
        baseline, files = editor.baseline_of(edit), files_in(self.root)
        data = written(baseline)
        if data == written(self.held or Baseline()) and not (self.held and self.held.exact):
            return BaselineEdit(self.path, edit, False)
        if len(data) > MOST_BYTES:
            raise InputError(f"{self.path} would be over 8 MiB. Switch off the noisiest rules.")
        if load(files, self.path) != self.held:
            raise InputError(f"{self.path} changed during the run, and is left so. Try again.")
        path = files.real(self.path)
        try:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with publishing(path) as file:
                file.write(data)
                with suppress(FileNotFoundError):
                    os.fchmod(file.fileno(), stat.S_IMODE(os.stat(path).st_mode))
        except OSError as error:
            cause = f"cannot be written ({error.strerror})"
            raise InputError(f"{self.path}: {cause}. Check its folder's permissions.") from error
        return BaselineEdit(self.path, edit, True)
