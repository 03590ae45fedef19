"""Pairs of assertions of which one forbids what the other needs: no repository satisfies both."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from stillgreen.actions.instructions.assertions import ENV_FILES, FILE, Assertion, Result
from stillgreen.actions.instructions.repository import Repository, UnverifiableError, normal
from stillgreen.actions.instructions.search import finder_of
from stillgreen.actions.instructions.wildcards import Glob
from stillgreen.cas.codec import Json
from stillgreen.graph.checktrail.strict_json import shown

Evaluate = Callable[[Repository, Sequence[Assertion]], Sequence[Result]]
_PLAIN_REGEX = re.compile(r"(\\b)?((?:[^\\^$.|?*+()\[\]{}]|\\\W)++)(\\b)?")
# What a regex may ask about the rest of the line, which a needed text does not settle.
_LOOKS_AROUND = re.compile(r"(?<!\[)\^|\$|\(\?<?!")


class Contradiction(NamedTuple):
    needs: Assertion
    forbids: Assertion
    reason: str  # never quotes a text: one of the two may be a digest

    def to_json(self) -> Json:
        return {"assertions": [self.needs.to_json(), self.forbids.to_json()], "reason": self.reason}


class _Need(NamedTuple):
    """A path that must be there, and a text that it must hold."""

    path: str
    text: str | None = None
    is_word: bool = False  # no letter or digit touches the text
    any_case: bool = False


class _Texts(Repository):
    """Files that are their own content, on which a user's regex can be tried against the clock."""

    def status(self, path: str) -> None:
        return None

    def text(self, path: str) -> str:
        return path


def contradictions(
    repository: Repository, results: Sequence[Result], evaluate: Evaluate
) -> list[Contradiction]:
    """`evaluate` is `evaluation.evaluated`, with the caller's limits."""
    needs = [(one, need) for one in results for need in _needs(one.assertion)]
    in_doubt = [pair for pair in needs if pair[0].status != "passing"]
    found: list[tuple[Contradiction, list[Assertion]]] = []
    for ban in (one for one in results if one.assertion.kind.endswith("_absent")):
        # Two that both pass are seen to hold together, whatever the rules below would say.
        for result, need in in_doubt if ban.status == "passing" else needs:
            if clash := _clash(repository, ban.assertion, result.assertion, need):
                found.append((Contradiction(result.assertion, ban.assertion, clash[0]), clash[1]))
    trials = [trial for _, own in found for trial in own]
    answers = iter(evaluate(_Texts(repository.root), trials) if trials else ())
    kept: dict[tuple[int, int], Contradiction] = {}
    for one, own in found:
        if {next(answers).status for _ in own} <= {"passing"}:
            kept.setdefault((id(one.needs), id(one.forbids)), one)
    return list(kept.values())


def _needs(assertion: Assertion) -> Iterator[_Need]:
    kind, args = assertion.kind, assertion.args
    if kind == "path_exists":
        yield _Need(args["path"])
    elif kind == "script_exists":
        yield _Need(args.get("packageJson", "package.json"), f'"{args["name"]}":', True)
    elif kind == "workflow_trigger":
        yield _Need(f".github/workflows/{args['workflow']}", args["trigger"], True)
    elif kind == "symbol_at_path":
        yield from (_Need(args["path"], part, True) for part in args["symbol"].split("."))
    elif kind == "text_matches_across":
        yield from (_Need(file, args["text"]) for file in args["files"])
    elif kind == "text_present":
        text, is_word = args["pattern"], False
        if args.get("patternType") == "regex":
            plain = _PLAIN_REGEX.fullmatch(text)
            text = plain and re.sub(r"\\(.)", r"\1", plain[2])
            is_word = bool(plain and plain[1] and plain[3])
        yield _Need(args["path"], text, is_word, args.get("caseInsensitive", False))


def _clash(
    repository: Repository, ban: Assertion, other: Assertion, need: _Need
) -> tuple[str, list[Assertion]] | None:
    """The reason, and the regex trials that must all match for it to stand."""
    args, path = ban.args, normal(need.path)
    if ban.kind == "path_absent":
        absent = normal(args["path"])
        if path.startswith(f"{absent}/"):
            return f"one needs {shown(path)}, and the other forbids {shown(absent)}", []
        # `name/` forbids only a folder.
        is_spared = args["path"].endswith("/") and not need.path.endswith("/")
        if is_spared and other.kind == "path_exists":
            is_spared = os.path.isfile(os.path.join(repository.root, path))
        is_same = path == absent and not is_spared
        return (f"one needs {shown(path)}, and the other forbids it", []) if is_same else None
    if other.kind == "path_exists":
        return None
    if ban.kind == "env_var_absent":
        if path in map(normal, args.get("files", ENV_FILES)) and _names(need, args["name"]):
            return f"one needs a variable in {shown(path)} that the other forbids there", []
        return None
    trials = _trials(ban, other, need)
    if trials is None or not _covers(repository, args, path):
        return None
    return f"one needs a text in {shown(path)} that the other forbids there", trials


def _names(need: _Need, variable: str) -> bool:
    if need.text is None or need.any_case:
        return False
    if need.path.endswith(".json"):  # only a whole key or string counts there
        return need.text == variable or f'"{variable}"' in need.text
    return bool(re.search(rf"(?<!\w){re.escape(variable)}(?!\w)", need.text, re.ASCII))


def _trials(ban: Assertion, other: Assertion, need: _Need) -> list[Assertion] | None:
    """None if the ban leaves the text alone; no trials if it surely does not."""
    args = ban.args
    any_case = (
        args.get("caseInsensitive") or args.get("patternDigest", {}).get("normalize") == "lower"
    )
    is_regex = args.get("patternType") == "regex"
    if need.any_case and not any_case and (not need.text or need.text.lower() != need.text.upper()):
        return None
    is_same = is_regex and all(
        other.args.get(key) == args[key] for key in ("pattern", "patternType")
    )
    if is_same:
        return []
    if need.text is None or (
        is_regex and _LOOKS_AROUND.search(re.sub(r"\\.", "", args["pattern"]))
    ):
        return None
    if is_regex:
        # The text may stand alone or within a longer word, and `\b` tells the two apart.
        lines = [f" {need.text} "] + ([] if need.is_word else [f"x{need.text}x"])
        lines += [need.text]
        how: Json = {
            key: args[key] for key in ("pattern", "patternType", "caseInsensitive") if key in args
        }
        return [Assertion("", "text_present", {**how, "path": line}, "") for line in lines]
    try:
        return [] if next(finder_of(args)(need.text), None) else None
    except UnverifiableError:
        return None


def _covers(repository: Repository, args: Json, path: str) -> bool:
    """Whether text_absent searches that file, or will once it is added."""
    if path in (FILE, normal(repository.file)):
        return False
    if any(Glob(glob).fits(path) for glob in args.get("exclude", ())):
        return False
    if args.get("files"):
        return path in map(normal, args["files"])
    if args.get("include") and not any(Glob(glob).fits(path) for glob in args["include"]):
        return False
    if isinstance(tracked := repository.tracked, str) or path in tracked:
        return True
    from stillgreen.graph.git import Git

    return not Git(repository.root).ignores(path)
