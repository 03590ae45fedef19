"""Try a recipe's mutants on the tests, in a private copy of the workspace."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from stillgreen.actions.mutation.experiment import Experimenter
from stillgreen.actions.mutation.model import Experiment
from stillgreen.actions.mutation.recipe import FLAT, WORKSPACE, read_recipe
from stillgreen.api.asking import check_trust, request_of
from stillgreen.api.opening import Place, open_workspace
from stillgreen.cas.errors import InputError
from stillgreen.reports.mutation import experiment_document

if TYPE_CHECKING:
    from stillgreen.actions.scheduler import Progress


class MutationReport:
    """Each of `trials` has `id`, `file`, `status`, `code`, `reason`, `checks` and `spared`."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self.trials = experiment.trials
        self.complete: bool = experiment.complete
        self.exit_code: int = 0 if self.complete else 2
        self.warnings: tuple[str, ...] = experiment.warnings

    def to_json(self, *, detailed: bool = False) -> dict[str, Any]:
        """As schemas/mutate.schema.json describes it."""
        return experiment_document(self._experiment, detailed)

    def __repr__(self) -> str:
        return f"<MutationReport {'complete' if self.complete else 'incomplete'}>"


def mutate(
    root: Place = None,
    *,
    input: str | os.PathLike[str],
    trust_project: bool = False,
    checks: Sequence[str] = (),
    projects: Sequence[str] = (),
    allow_env: Sequence[str] = (),
    cache: bool = True,
    observe: bool = True,
    require_observed: bool = False,
    jobs: int | None = None,
    timeout: float | None = None,
    run_timeout: float | None = None,
    policy_overlay: Place = None,
    adapters: Sequence[str] = (),
    cache_dir: Place = None,
    env: Mapping[str, str] | None = None,
    cancelled: Callable[[], bool] | None = None,
    _progress: "Progress | None" = None,
) -> MutationReport:
    """`input` is the recipe, relative to the root. The other arguments are as for `run`."""
    workspace = open_workspace(root, cache_dir, env, policy_overlay, adapters)
    check_trust(workspace, trust_project)
    request = request_of(
        workspace,
        checks=checks,
        projects=projects,
        allow_env=allow_env,
        cache=cache,
        observe=observe,
        require_observed=require_observed,
        jobs=jobs,
        timeout=timeout,
        run_timeout=run_timeout,
    )
    recipe = read_recipe(workspace.root, os.fspath(input), "--input")
    if recipe.is_flat and allow_env:
        raise InputError(
            f'--allow-env: the profile "{FLAT}" takes no variable. Set `profile` to "{WORKSPACE}".'
        )
    experimenter = Experimenter(workspace, request, recipe)
    return MutationReport(experimenter.run(_progress, cancelled or bool))
