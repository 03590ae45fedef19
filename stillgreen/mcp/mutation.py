"""A mutation experiment. It has the slot of a run, and ends when its call is cancelled."""

import threading
from collections import Counter
from collections.abc import Callable

import anyio
from anyio.to_thread import run_sync

from stillgreen.actions.mutation.model import Experiment, Trial
from stillgreen.actions.mutation.recipe import Recipe, read_recipe
from stillgreen.cas.codec import Json
from stillgreen.cas.errors import InputError
from stillgreen.mcp.arguments import taking
from stillgreen.mcp.bounds import bounded, page
from stillgreen.mcp.desk import Desk
from stillgreen.mcp.errors import unfit
from stillgreen.mcp.questions import inside
from stillgreen.mcp.runs import SUMMARY_HINT
from stillgreen.mcp.shapes import COUNT, COUNTS, FLAG, OPEN, TEXT, _answer, _many, _record, _texts
from stillgreen.mcp.waiting import HEARTBEAT_SECONDS, TICK_SECONDS, Notify
from stillgreen.reports.mutation import experiment_document, trial_document

_RECIPE = TEXT | {"minLength": 1, "maxLength": 1024}
TAKES = taking(
    "checks",
    "projects",
    "timeoutMs",
    "offset",
    required="input",
    input=_RECIPE | {"description": "The recipe file, relative to the root."},
)
_CHECK = _record(
    "address", **_texts("address status origin reason"), killedBy=_many(TEXT), killedByCount=COUNT
)
GIVES = _answer(
    "complete",
    "counts",
    **_texts("profile channel provenance recipeDigest sourceFingerprint reason"),
    finalSourceFingerprint={"type": ["string", "null"]},
    complete=FLAG,
    durationMs=COUNT,
    runtime=OPEN,
    counts=COUNTS,
    reasonCodes=COUNTS,
    baseline=OPEN,
    trials=_many(
        _record(
            "id",
            "status",
            **_texts("id file status reasonCode reason"),
            checks=_many(_CHECK),
            spared=_many(TEXT),
            leftOut=_many(TEXT),
            observation=OPEN,
        )
    ),
)


async def experiment(desk: Desk, asked: Json, notify: Notify) -> Json:
    cancelled, ended = threading.Event(), threading.Event()
    found: list[Experiment | Exception] = []
    counted: list[Callable[[], int]] = []

    def work() -> None:
        from stillgreen.actions.mutation.experiment import Experimenter

        try:
            with desk.experimenting(asked, cancelled) as (workspace, request):
                experimenter = Experimenter(workspace, request, _recipe(desk, asked["input"]))
                counted.append(lambda: experimenter.done)
                found.append(experimenter.run(None, cancelled.is_set))
        except Exception as error:
            found.append(error)
        finally:
            ended.set()

    threading.Thread(target=work).start()
    try:
        beats, told_at = 0, anyio.current_time()
        while not ended.is_set():
            if counted and anyio.current_time() - told_at >= HEARTBEAT_SECONDS:
                beats, told_at = beats + 1, anyio.current_time()
                await notify(beats, None, f"Mutants tried: {counted[0]()}")
            await anyio.sleep(TICK_SECONDS)
    finally:
        cancelled.set()
    if isinstance(found[0], Exception):
        raise found[0]
    return await run_sync(_shown, found[0], desk.detailed, int(asked.get("offset", 0)))


def _recipe(desk: Desk, name: str) -> Recipe:
    inside(desk.root, name, "input")
    try:
        return read_recipe(desk.root, name, "`input`")
    except InputError as error:
        raise unfit(
            error, {"input": name}, "input", "a valid mutation recipe", desk.detailed
        ) from error


def _shown(found: Experiment, detailed: bool, offset: int) -> Json:
    answer = experiment_document(found, detailed=False)
    if not detailed:
        codes = Counter(trial.code for trial in found.trials if trial.code)
        return answer | {"reasonCodes": dict(codes), "hint": SUMMARY_HINT}
    baseline = experiment_document(found, detailed=True).get("baseline")
    trials: list[Trial] = sorted(found.trials, key=lambda trial: trial.status == "killed")
    more = bounded({"baseline": baseline, "warnings": found.warnings})
    return answer | more | page("trials", trials, trial_document, offset)
