"""From how a command ended to a verdict: first the rules for all checks, then the adapter's."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from stillgreen.actions.checks.adapter import Finished, load_adapter
from stillgreen.actions.environment import masked
from stillgreen.actions.keys import EXPIRED, Key
from stillgreen.actions.model import Action
from stillgreen.actions.supervisor.process import Exit
from stillgreen.actions.verdict import Verdict, not_run
from stillgreen.cas.errors import InputError
from stillgreen.graph.checktrail.check_ids import CHECK_IDS

LONGEST_MESSAGE = 4000


def prepare(action: Action) -> None:
    """Import now what the verdict would wait for. A failure shows when it is asked for."""
    with suppress(Exception):
        load_adapter(action.adapter)


def of_abrupt_end(ended: Exit) -> Verdict | None:
    """The verdict, unless the command ran to its end."""
    if ended.stop:
        return not_run("inconclusive", ended.stop.code, ended.stop.reason)
    if ended.start_error:
        reason = f"It could not be started: {ended.start_error}. Reinstall its tool."
        return not_run("error", "cannot-start", reason)
    if ended.signal:
        reason = f"It was ended by {ended.signal}. Look for a crash, or a lack of memory."
        return not_run("error", "signal", reason)
    return None


def of_finished(finished: Finished) -> Verdict:
    try:
        verdict = load_adapter(finished.action.adapter).verdict(finished)
        if finished.action.strict:
            verdict = _with_known_tools(finished.action, verdict)
        if finished.action.part_of:
            from stillgreen.actions.split.proof import judged

            verdict = judged(finished, verdict)
    except (ValueError, LookupError, TypeError, AttributeError, InputError) as error:
        reason = f"Its report could not be read ({error!r}). Run its command by hand."
        return not_run("inconclusive", "unreadable-report", reason)
    for tool in verdict.tools:
        if tool.path:  # the binary that really ran, behind any shim
            finished.files.content(tool.path)
    return verdict


def with_baseline(
    finished: Finished, verdict: Verdict, key: Key, secrets: Sequence[str]
) -> Verdict:
    """Entries were made from stored messages, so they are compared with such ones."""
    from stillgreen.actions.baseline.applying import applied

    action, now = finished.action, float(key.parts.get(EXPIRED, "-inf"))
    verdict = applied(action, without_secrets(verdict, secrets), finished.files, now)
    return _with_known_tools(action, verdict) if action.strict else verdict


def _with_known_tools(action: Action, verdict: Verdict) -> Verdict:
    """Checktrail accepts no pass from a tool whose version is unknown."""
    is_known = verdict.tools and all(tool.version for tool in verdict.tools)
    if is_known or verdict.status != "passed" or action.id not in CHECK_IDS:
        return verdict
    name = next((tool.name for tool in verdict.tools if not tool.version), "its tool")
    reason = f"It passed, but the version of {name} could not be told. Reinstall that tool."
    return verdict.instead("inconclusive", "tool-unidentified", reason)


def without_secrets(verdict: Verdict, secrets: Sequence[str]) -> Verdict:
    def clean(text: str) -> str:
        return masked(text, secrets)[:LONGEST_MESSAGE]

    return replace(
        verdict,
        reason=clean(verdict.reason),
        findings=tuple(one._replace(message=clean(one.message)) for one in verdict.findings),
        cases=tuple(
            one._replace(name=clean(one.name), message=clean(one.message)) for one in verdict.cases
        ),
        # Not cut short, which could hide a change from a comparison.
        runtime=verdict.runtime and verdict.runtime.cleaned(lambda text: masked(text, secrets)),
        details=_masked_within(verdict.details, secrets) if secrets else verdict.details,
    )


def _masked_within(value: Any, secrets: Sequence[str]) -> Any:
    if isinstance(value, dict):
        return {masked(key, secrets): _masked_within(one, secrets) for key, one in value.items()}
    if isinstance(value, list | tuple):
        return [_masked_within(one, secrets) for one in value]
    return masked(value, secrets) if isinstance(value, str) else value
