"""Quality evidence: one ordinary run, with a public and a private report of its figures."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from copy import deepcopy
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from stillgreen.actions import run as engine
from stillgreen.actions.results import EXIT_CODES, Outcome
from stillgreen.actions.session import Session
from stillgreen.api.asking import check_trust, request_of
from stillgreen.api.opening import Place, open_workspace, texts
from stillgreen.api.types import CheckResult
from stillgreen.cas.errors import InputError
from stillgreen.graph.config_file import load_config
from stillgreen.graph.files import Files
from stillgreen.quality import choosing
from stillgreen.quality.baseline import read_baseline
from stillgreen.quality.digests import policy_digest
from stillgreen.quality.documents import Setting, documents_of, encoded, held_to_the_source
from stillgreen.quality.folder import PRIVATE_JSON, PUBLIC_JSON, PUBLIC_TEXT, Folder, place_for
from stillgreen.quality.markdown import markdown_of
from stillgreen.quality.source import snapshot_of
from stillgreen.quality.survey import Survey, is_excused, stopped, survey_of

if TYPE_CHECKING:
    from stillgreen.actions.scheduler import Progress


class QualityReport:
    """`figures` has each measure's totals, and leaves out those whose reading is partial."""

    def __init__(self, survey: Survey, setting: Setting, folder: Folder | None) -> None:
        self._survey = held_to_the_source(survey, setting)
        self._moved = setting.moved
        self._public, self._private = documents_of(self._survey, setting)
        self.outcome: Outcome = self._survey.outcome
        self.exit_code: int = EXIT_CODES[self.outcome]
        self.current: bool = self._public["current"]
        self.figures: dict[str, dict[str, float]] = {
            one["id"]: dict(one["figures"]) for one in self._public["measures"] if one["complete"]
        }
        run = survey.run
        self.checks: tuple[CheckResult, ...] = tuple(map(CheckResult, run.results if run else ()))
        self.warnings: tuple[str, ...] = run.warnings if run else ()
        self.output: str | None = folder.path if folder else None

    def to_json(self, *, detailed: bool = False) -> dict[str, Any]:
        """The public report, or the private one: see schemas/quality-*.schema.json."""
        return deepcopy(self._private if detailed else self._public)

    def to_markdown(self) -> str:
        """The public report."""
        return markdown_of(self._public)

    def __repr__(self) -> str:
        return f"<QualityReport {self.outcome}>"


def measure_quality(
    root: Place = None,
    *,
    trust_project: bool = False,
    checks: Sequence[str] = (),
    projects: Sequence[str] = (),
    base: str | None = None,
    output: Place = None,
    baseline: Place = None,
    allow_env: Sequence[str] = (),
    cache: bool = True,
    observe: bool = True,
    jobs: int | None = None,
    timeout: float | None = None,
    run_timeout: float | None = None,
    policy_overlay: Place = None,
    adapters: Sequence[str] = (),
    cache_dir: Place = None,
    env: Mapping[str, str] | None = None,
    cancelled: Callable[[], bool] | None = None,
    _progress: "Progress | None" = None,
) -> QualityReport:
    """Run every check and take every quality measure. The arguments are as for `run`.

    `output` is a new folder for the reports, and `baseline` an earlier public one. A wrong
    argument raises InputError before that folder is made; any later error, after it is filled.
    """
    workspace = open_workspace(root, cache_dir, env, policy_overlay, adapters)
    check_trust(workspace, trust_project)
    names = choosing.names_in(texts(checks))
    workspace.assumed = choosing.tables_for(names)
    place = None if output is None else place_for(os.fspath(output), workspace.root)
    setting = Setting(started_at=time.time())
    if baseline is not None:
        setting.baseline = read_baseline(os.fspath(baseline), workspace.root)
    request = request_of(
        workspace,
        projects=projects,
        base=base,
        allow_env=allow_env,
        cache=cache,
        observe=observe,
        jobs=jobs,
        timeout=timeout,
        run_timeout=run_timeout,
    )

    def take(choice: choosing.Choice) -> Survey:
        run, required = None, config.sections.keys() | choosing.named_tables(names)
        if choice.patterns is not None:
            narrowed = replace(request, checks=choice.patterns)
            if names:
                vars(workspace)["plan"] = choosing.with_named_counting(workspace.plan, narrowed)
            with Session(workspace, narrowed) as session:
                session.is_excused = lambda result: is_excused(result, required)
                run = engine.run(session, _progress, cancelled or bool)
        return survey_of(run, workspace.plan, choice, required, bool(names))

    with ExitStack() as held:
        fault: BaseException | None = None
        survey = choice = None
        try:
            setting.before = snapshot_of(workspace)
            config = load_config(Files(workspace.tree), workspace.overlay, workspace.pins)
            setting.policy = policy_digest(config)
            workspace.plan  # noqa: B018 - a broken configuration gets its reports too
        except (Exception, KeyboardInterrupt) as error:
            fault = error
        else:
            choice = choosing.choose(workspace.plan, names, request.projects, config.sections)
        folder = None if place is None else Folder(place, held)
        try:
            survey = choice and take(choice)
        except (Exception, KeyboardInterrupt) as error:
            fault = error
        with suppress(InputError, OSError):  # then the figures are not known to be current
            setting.after = snapshot_of(workspace)
        setting.error = (str(fault) or type(fault).__name__) if fault else None
        report = QualityReport(survey or stopped(_code_of(fault)), setting, folder)
        if folder:
            _publish(report, folder)
    if fault:
        raise fault
    return report


def _code_of(fault: BaseException | None) -> str:
    if isinstance(fault, KeyboardInterrupt):
        return "cancelled"
    return "bad-input" if isinstance(fault, InputError) else "internal-error"


def _publish(report: QualityReport, folder: Folder) -> None:
    """The public JSON comes last, so whoever finds it finds the rest."""
    folder.write(
        {
            PRIVATE_JSON: encoded(report._private),
            PUBLIC_TEXT: report.to_markdown().encode(),
            PUBLIC_JSON: encoded(report._public),
        }
    )
