"""Give each check its own part of the baseline, so that editing another's does not rerun it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from stillgreen.actions.baseline import checktrail
from stillgreen.actions.baseline.document import Baseline, parsed
from stillgreen.actions.baseline.marks import Entry, Texts, seconds_of
from stillgreen.actions.baseline.matching import after_moves
from stillgreen.actions.baseline.waivable import applies_to
from stillgreen.actions.checks.adapter import Context
from stillgreen.actions.model import Action
from stillgreen.cas.codec import Json
from stillgreen.cas.errors import InputError
from stillgreen.cas.places import is_under
from stillgreen.graph import parse
from stillgreen.graph.checktrail import strict_json as js
from stillgreen.graph.files import Files
from stillgreen.graph.input_file import MOST_BYTES
from stillgreen.graph.model import folders_up, is_external

_FORMAT_JSON = ("javascript.prettier", "javascript.biome")


def load(files: Files, path: str) -> Baseline | None:
    """None if there is no such file."""
    if not is_under(files.real(path), files.root):
        raise InputError(f"{path}: leads out of the root. Keep the baseline inside.")
    if files.is_dir(path):
        raise parse.not_a_file(path)
    if (data := files.read(path, MOST_BYTES)) is None:
        return None
    try:
        return parsed(data.decode("utf-8-sig"), path)
    except UnicodeDecodeError as error:
        raise js.refusal(path, "not valid UTF-8", "Save it as UTF-8.") from error


def with_baseline(actions: Sequence[Action], path: str, context: Context) -> list[Action]:
    baseline = load(context.files, path)
    if baseline is None:
        context.warnings.append(f"{path} does not exist. Run `stillgreen baseline create`.")
        return list(actions)
    if baseline.exact:
        parts = _exact_parts(baseline.exact, path)
    else:
        parts = _parts(_followed(baseline, actions, context), baseline)
    strays = sorted(parts.keys() - {action.address for action in actions})
    if strays := [one for one in strays if not is_external(one.rpartition("#")[2])]:
        step = "Remove them" if baseline.exact else "Run `stillgreen baseline prune`"
        context.warnings.append(
            f"{path} has entries for `{js.shown(strays[0])}`, which is no check. {step}."
        )
    for action in () if baseline.exact else actions:
        if action.id in _FORMAT_JSON and is_under(path, action.project):
            parts.setdefault(action.address, _no_entries())["file"] = path
    return [replace(action, baseline=parts.get(action.address)) for action in actions]


def _exact_parts(document: Json, path: str) -> dict[str, Json]:
    needed = checktrail.limits_of(document["entries"])
    if name := checktrail.exceeded(needed, document["limits"]):
        cause = f"`limits.{name}` is {document['limits'][name]}, but there are {needed[name]}"
        raise js.refusal(path, cause, "Remove entries, or raise the limit.")
    parts: dict[str, Json] = defaultdict(lambda: {"exact": {}, "expiries": []})
    for entry in document["entries"]:
        part = parts[checktrail.address_of(entry)]
        expiry = seconds_of(entry["expiresAt"]) if "expiresAt" in entry else None
        part["exact"][entry["id"]] = [entry["occurrences"], expiry]
        part["expiries"] += [expiry] * (expiry is not None and expiry not in part["expiries"])
    return dict(parts)


def _no_entries() -> Json:
    return {"entries": [], "sketches": {}, "expiries": []}


def _parts(entries: Sequence[Entry], baseline: Baseline) -> dict[str, Json]:
    parts: dict[str, Json] = defaultdict(_no_entries)
    for entry in sorted(entries):
        part = parts[entry.check]
        part["entries"].append(list(entry[1:]))
        part["sketches"][entry.file] = baseline.sketches[entry.file]
        if entry.expires and seconds_of(entry.expires) not in part["expiries"]:
            part["expiries"].append(seconds_of(entry.expires))
    return dict(parts)


def _followed(baseline: Baseline, actions: Sequence[Action], context: Context) -> list[Entry]:
    files = context.files
    addresses = {one.address for one in actions if applies_to(one.id, one.task)}

    @cache
    def named(name: str) -> set[str]:
        pattern = rf"(?:\A|/){re.escape(name)}\Z"
        return {path for one in context.projects.values() for path in one.files.like(pattern)}

    def namesakes(check_id: str, name: str) -> Iterator[tuple[str, str]]:
        for path in named(name):
            above = (f"{folder}#{check_id}" for folder in folders_up(path))
            if address := next((one for one in above if one in addresses), None):
                yield address, path

    lines = Texts(files).lines
    return after_moves(baseline.entries, baseline.sketches, files.is_file, namesakes, lines)
