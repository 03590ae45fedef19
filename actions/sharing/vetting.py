"""What may travel. The same rules hold on the way out and on the way in."""

import os
import re
from collections.abc import Callable
from typing import Any

from stillgreen.actions import outputs
from stillgreen.actions.outputs import Output
from stillgreen.actions.records import Evidence, Record
from stillgreen.cas import codec
from stillgreen.cas import facts as f
from stillgreen.cas.atomic import DamagedError
from stillgreen.cas.digest import is_digest
from stillgreen.cas.places import HOME_TOKEN, ROOT_TOKEN, in_workspace, join, parent_of


def _digest(value: object) -> bool:
    return isinstance(value, str) and is_digest(value)


def _size(value: object) -> bool:
    return type(value) is int and 0 <= value < 1 << 53


def _number(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < 1e11


def _texts(value: object) -> bool:
    return isinstance(value, dict) and all(isinstance(one, str) for one in value.values())


DIGEST, SIZE = _digest, _size
_RECORD = {
    "address": str,
    "key": DIGEST,
    "parts": _texts,
    "verdict": {
        "code": {None},
        "reason": str,
        "tests": {None, (SIZE, SIZE, SIZE)},
        "tools": [(str, str | None, str | None)],
        "exitCodeOnly": bool,
        "findingsComplete": bool,
        "status": str,
    },
    "basis": str,
    "factSets": [DIGEST],
    "evidence": DIGEST,
    "outputs": {None, DIGEST},
    "obstacles": [str],
    "skipWords": [str],
    "notes": [str],
    "runId": str,
    "commit": str | None,
    "finishedAt": _number,
    "durationMs": SIZE,
}
_SPLIT = {
    "listed": DIGEST,
    "isShare": bool,
    "edited": [str],
    "parts": [
        {
            "files": lambda files: isinstance(files, dict) and all(map(SIZE, files.values())),
            "status": ("passed",).__contains__,
            "tests": {None, (SIZE, SIZE, SIZE)},
            "durationMs": SIZE,
            "runId": str,
        }
    ],
}
_FINDING = (str, str, str | None, int | None, ("error", "warning", "note").__contains__)
_EVIDENCE = {
    "argv": [str],
    "native": str,
    "variables": [str],
    "scope": [str],
    "exitCode": int | None,
    "signal": str | None,
    "stopped": str | None,
    "stdout": str,
    "stderr": str,
    "truncated": bool,
    "findings": [{_FINDING, (*_FINDING, int | None)}],  # with or without its last line
    "cases": [(str, ("passed", "skipped").__contains__, str | None, int | None, str, int | float)],
}
_BASELINE = {"nativeStatus": str, "waived": SIZE, "fixed": SIZE, "expired": SIZE}
_OUTPUTS = {"version": lambda v: v == outputs.FORMAT, "outputs": [(str, str, SIZE, object, SIZE)]}


def fits(value: Any, shape: Any) -> bool:
    """In a shape, a list repeats its item, a tuple is a row, and a set is a choice."""
    if isinstance(shape, dict):
        return isinstance(value, dict) and all(
            name in value and fits(value[name], one) for name, one in shape.items()
        )
    if isinstance(shape, list):
        return isinstance(value, list) and all(fits(one, shape[0]) for one in value)
    if isinstance(shape, tuple):
        return isinstance(value, list) and len(value) == len(shape) and all(map(fits, value, shape))
    if isinstance(shape, set):
        return any(fits(value, one) for one in shape)
    if shape is None:
        return value is None
    if isinstance(shape, type) or not callable(shape):
        return isinstance(value, shape)
    return bool(shape(value))


def is_shareable(record: Record) -> bool:
    is_proven = record.basis == "observed" and not record.obstacles and bool(record.fact_sets)
    return is_proven and record.verdict.status == "passed"


def record_in(data: bytes) -> Record:
    _parsed(data, _RECORD, "record")
    if not is_shareable(record := Record.decode(data)):
        raise DamagedError("a record is not a reusable, observed pass")
    if record.split is not None and not fits(record.split, _SPLIT):
        raise DamagedError("a record's parts are malformed")
    if not fits(list(record.glances), [str]):
        raise DamagedError("a record's glances are malformed")
    if record.verdict.baseline is not None and not fits(record.verdict.baseline, _BASELINE):
        raise DamagedError("a record's counts of waived findings are malformed")
    return record


def check_evidence(data: bytes) -> None:
    _parsed(data, _EVIDENCE, "log")
    if not fits(codec.loads(data).get("waived", []), _EVIDENCE["findings"]):
        raise DamagedError("a log's waived findings are malformed")
    if not fits(codec.loads(data).get("details"), dict | None):
        raise DamagedError("a log's figures are malformed")
    if (runtime := Evidence.decode(data).runtime) is not None:
        from stillgreen.actions.runtime.shape import fault_in

        if fault_in(runtime):
            raise DamagedError("a log's runtime inventory is malformed")


def facts_in(data: bytes) -> f.Facts:
    try:
        facts = f.decode(data)
        for question in facts:
            if len(question) < 2:
                raise ValueError(question)
            if question[0] == f.FOUND:
                re.compile(question.partition(f.DETAIL)[2])
        if not facts:
            raise ValueError(data)
    except (ValueError, re.error, RecursionError, OverflowError) as error:
        raise DamagedError("a set of facts is malformed") from error
    return facts


def outputs_in(data: bytes) -> list[Output]:
    made = [Output(*row) for row in _parsed(data, _OUTPUTS, "list of outputs")["outputs"]]
    leaves = {one.name.removeprefix("./") for one in made if one.content != f.DIRECTORY}
    for one in made:
        name = one.name.removeprefix("./")
        if not _is_inside(one.name) or os.path.normpath(name) != name or name == ".":
            raise DamagedError("an output is outside the workspace, or in .git")
        while (name := parent_of(name)) != ".":
            if name in leaves:
                raise DamagedError("an output is below a file or a link")
        kind, _, rest = one.content.partition(":")
        if kind == f.LINK and one.blob is None:
            if not _stays_inside(one.name, rest):
                raise DamagedError("an output links out of the workspace, or into .git")
        elif not (
            (one.content == f.DIRECTORY and one.blob is None)
            or (kind in (f.FILE, f.EXECUTABLE) and is_digest(rest) and _digest(one.blob))
        ):
            raise DamagedError("an output is malformed")
    return made


def check_stored(record: Record, read: Callable[[Any], bytes]) -> list[Output]:
    """Vet a record's log and outputs. Returns the outputs."""
    check_evidence(read(record.evidence))
    return outputs_in(read(record.outputs)) if record.outputs else []


def _parsed(data: bytes, shape: object, what: str) -> Any:
    try:
        value = codec.loads(data)
    except ValueError as error:
        raise DamagedError(f"a {what} is not JSON") from error
    if not fits(value, shape):
        raise DamagedError(f"a {what} is malformed")
    return value


def _is_inside(name: str) -> bool:
    try:
        parts = os.fsencode(name).lower().split(b"/")
    except UnicodeError:
        return False
    is_plain = "\0" not in name and not {b"", b"..", b".git"}.intersection(parts)
    return is_plain and in_workspace(name)


def _stays_inside(link: str, target: str) -> bool:
    folder = parent_of(link)
    if target == ROOT_TOKEN or target.startswith(ROOT_TOKEN + "/"):
        folder, target = ".", "." + target.removeprefix(ROOT_TOKEN)
    if not target or target.startswith("/") or ROOT_TOKEN in target or HOME_TOKEN in target:
        return False
    # After a name, which may be another link, nobody can say where `..` leads.
    if ".." in re.sub(r"\A(\.\.?(/+|\Z))+", "", target).split("/"):
        return False
    return _is_inside("./" + join(folder, target))
