"""`.groundtruth.jsonc`: claims of the instructions, each with a test that it is still true."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from stillgreen.actions.contracts.values import Lines
from stillgreen.cas.codec import Json
from stillgreen.cas.errors import InputError
from stillgreen.graph import input_file, parse
from stillgreen.graph.checktrail import strict_json as js
from stillgreen.graph.settings.instructions import FILE as FILE
from stillgreen.graph.suggest import did_you_mean

ENV_FILES = ("turbo.json", ".env.example")
SKIPPED = " (skipped: "
Status = Literal["failing", "unverifiable", "passing"]
STATUSES: tuple[Status, ...] = ("failing", "unverifiable", "passing")  # as they are printed
_PLACE = re.compile(r"#L([0-9]{1,9})(?:-L?([0-9]{1,9}))?\Z")


class Place(NamedTuple):
    file: str
    line: int | None = None
    end_line: int | None = None


class Assertion(NamedTuple):
    claim: str
    kind: str
    args: Json  # as written, less the keys that mean nothing
    source: str
    line: int = 0  # where it begins in the assertions file

    @property
    def place(self) -> Place:
        """Where `source` says that the claim is made."""
        source = self.source.strip()
        if not (found := _PLACE.search(source)):
            return Place(source)
        return Place(source[: found.start()].strip(), int(found[1]), int(found[2] or found[1]))

    @property
    def targets(self) -> list[str]:
        """The paths that it is about, by default too. A search of the tracked files has none."""
        args = self.args
        if self.kind == "workflow_trigger":
            return [f".github/workflows/{args['workflow']}"]
        if self.kind == "script_exists":
            return [args.get("packageJson", "package.json")]
        usual = ENV_FILES if self.kind == "env_var_absent" else ()
        return [args["path"]] if "path" in args else list(args.get("files", usual))

    @property
    def paths(self) -> list[str]:
        return [*self.targets, self.place.file]

    def to_json(self) -> Json:
        return {"claim": self.claim, "kind": self.kind, "args": self.args, "source": self.source}


class Result(NamedTuple):
    assertion: Assertion
    status: Status
    detail: str

    @property
    def brief(self) -> str:
        """`detail`, with only the first few of the files that a search skipped."""
        said, mark, files = self.detail.partition(SKIPPED)
        *first, rest = files.split("; ", 3)
        if len(first) < 3:
            return self.detail
        return f"{said}{mark}{'; '.join(first)} and {rest.count('; ') + 1:,} more)"


class Loaded(NamedTuple):
    assertions: list[Assertion]
    oddities: list[tuple[int, str]]  # what is passed over, with its line


def _hex(value: Any, field: str) -> str:
    if not isinstance(value, str) or not re.fullmatch("[0-9a-f]{64}", value):
        step = "Make it with `stillgreen instructions digest`."
        raise js.FieldError(f"`{field}` must be 64 digits, 0-9 and a-f", step)
    return value


def _normalizers(value: Any, field: str) -> Any:
    one = js.one_of("whitespace", "markdown")
    return one(value, field) if isinstance(value, str) else js.list_of(one)(value, field)


_NAME = js.text()
_WORDS = js.prose(most=1 << 20)
_NAMES = js.list_of(_NAME)
_MATCHING: js.Shape = {"patternType?": js.one_of("literal", "regex"), "caseInsensitive?": js.flag}
DIGEST: js.Shape = {
    "algo": js.one_of("sha256"),
    "salt": _WORDS,
    # Not js.sha256, whose error would repeat a secret that was pasted here by mistake.
    "digest": _hex,
    "rk": js.whole_number(0, 2**32 - 1),
    "length": js.whole_number(1, 2**53),
    "normalize": js.one_of("lower", "exact"),
}
ARGS: dict[str, js.Shape] = {
    "path_exists": {"path": _NAME},
    "path_absent": {"path": _NAME},
    "env_var_absent": {"name": _NAME, "files?": _NAMES},
    "script_exists": {"name": _NAME, "packageJson?": _NAME},
    "workflow_trigger": {"workflow": _NAME, "trigger": _NAME, "target?": _NAME},
    "symbol_at_path": {"symbol": _NAME, "path": _NAME},
    "text_present": {"pattern": _WORDS, "path": _NAME, **_MATCHING},
    "text_absent": {
        "pattern?": _WORDS,
        **_MATCHING,
        "patternDigest?": js.open_record(DIGEST),
        "label?": _WORDS,
        "files?": _NAMES,
        "include?": _NAMES,
        "exclude?": _NAMES,
    },
    "text_matches_across": {
        "text": _WORDS,
        "files": js.list_of(_NAME, least=1),
        "normalize?": _normalizers,
    },
}
_ENTRY: js.Shape = {
    "claim": _WORDS,
    "kind": js.one_of(*ARGS),
    "args": lambda value, field: value,
    "source": _NAME,
}


def load(root: str, file: str = FILE) -> Loaded:
    """Raises InputError, which names the line and the field."""
    if "\0" not in file and not os.path.lexists(os.path.join(root, file)):
        raise InputError(
            f"{js.shown(file)}: there is no such file of assertions. Name another, or begin one "
            "with `stillgreen instructions propose`."
        )
    return loads(input_file.read_text(root, file, "The assertions"), file)


def loads(text: str, file: str = FILE) -> Loaded:
    text, file = parse.without_comments(text), js.shown(file)
    repeated: list[str] = []

    def noting_repeats(pairs: list[tuple[str, Any]]) -> Json:
        repeated.extend(key for key, count in Counter(key for key, _ in pairs).items() if count > 1)
        return dict(pairs)

    try:
        top = json.loads(text, object_pairs_hook=noting_repeats)
    except RecursionError:
        raise parse.broken(file, None, "nested too deeply", "Flatten it.") from None
    except ValueError as error:
        cause, line = getattr(error, "msg", "a number is too long"), getattr(error, "lineno", None)
        raise parse.broken(file, line, f"not valid JSON: {cause}") from None
    if not isinstance(top, dict):
        raise parse.broken(file, 1, "the top level must be an object with `assertions`")
    lines = Lines(text)

    def line_of(field: str) -> int:
        return lines.of("/" + re.sub(r"[.\[]", "/", field.replace("]", "")))

    shape = {"$schema?": js.prose(least=0), "assertions": js.list_of(_entry, least=1)}
    try:
        entries = js.open_record(shape)(top, "")["assertions"]
    except js.FieldError as error:
        raise parse.broken(
            file, line_of(error.cause.split("`")[1]), error.cause, error.step
        ) from None
    return Loaded(
        [Assertion(**one, line=lines.of(f"/assertions/{at}")) for at, one in enumerate(entries)],
        [(line_of(field), note) for field, note in _unknown(top)]
        + [(1, f"The key `{js.shown(key)}` is given twice; the last counts.") for key in repeated],
    )


def _is_in(key: str, shape: js.Shape) -> bool:
    return not key.endswith("?") and (key in shape or f"{key}?" in shape)


def _unknown(top: Json) -> Iterator[tuple[str, str]]:
    """Only in `args`, where a typing mistake changes the test. Elsewhere people keep notes."""
    for at, entry in enumerate(top["assertions"]):
        shape = ARGS[entry["kind"]]
        for key in (key for key in entry["args"] if not _is_in(key, shape)):
            field = f"assertions[{at}].args.{js.shown(key)}"
            hint = did_you_mean(key, [name.removesuffix("?") for name in shape])
            yield field, f"`{field}` means nothing to {entry['kind']}. {hint}".strip()


def _entry(value: Any, field: str) -> Json:
    """groundtruth passes over other keys, so a file that it reads may have them."""
    entry: Json = js.open_record(_ENTRY)(value, field)
    field = f"{field}.args"
    args = entry["args"] = js.open_record(ARGS[entry["kind"]])(entry["args"], field)
    if entry["kind"] != "text_absent":
        return entry
    if "pattern" not in args and "patternDigest" not in args:
        raise js.FieldError(f"`{field}.pattern` is missing", "Add it, or `patternDigest`.")
    if "patternDigest" in args and "label" not in args:
        step = "Add one: with `patternDigest`, a report has no other name for the text."
        raise js.FieldError(f"`{field}.label` is missing", step)
    rivals = [(key, "patternDigest") for key in ("pattern", "patternType", "caseInsensitive")]
    for one, other in (*rivals, ("include", "files")):
        if one in args and other in args:
            raise js.FieldError(f"`{field}.{one}` cannot go with `{other}`", "Keep one of them.")
    return entry
