"""The nine kinds of assertion. Nothing of the project's is executed."""

import json
import re
from collections.abc import Callable
from stat import S_ISDIR, S_ISREG
from typing import Any

from stillgreen.actions.instructions import workflows
from stillgreen.actions.instructions.assertions import ENV_FILES, SKIPPED, Assertion, Result
from stillgreen.actions.instructions.repository import Repository, UnverifiableError
from stillgreen.actions.instructions.search import finder_of, listed, scope_of, search
from stillgreen.actions.verdict import plural
from stillgreen.cas.codec import Json
from stillgreen.graph import parse
from stillgreen.graph.checktrail.strict_json import shown

Answer = tuple[bool, str]  # whether it holds, and what was seen


def evaluate(repository: Repository, assertion: Assertion) -> Result:
    """With no time limit: give a user's regular expression to `evaluation` instead."""
    try:
        holds, detail = KINDS[assertion.kind](repository, assertion.args)
    except UnverifiableError as error:
        return Result(assertion, "unverifiable", str(error))
    return Result(assertion, "passing" if holds else "failing", detail)


def _path_exists(repository: Repository, args: Json) -> Answer:
    is_there = repository.exists(args["path"])
    return is_there, f"{shown(args['path'])} {'exists' if is_there else 'does not exist'}"


def _path_absent(repository: Repository, args: Json) -> Answer:
    is_there, detail = _path_exists(repository, args)
    return not is_there, detail


def _no_file(path: str) -> Answer:
    return False, f"there is no file {shown(path)}"


def _env_var_absent(repository: Repository, args: Json) -> Answer:
    name, files = args["name"], args.get("files", ENV_FILES)
    read, holders, doubts = [], [], []
    for file in files:
        try:
            text = repository.text(file)
        except UnverifiableError as error:
            doubts.append(error)
            continue
        if text is not None:
            read.append(shown(file))
            holders += [shown(file)] if _mentions(file, text, name) else []
    if holders:
        return False, f"{shown(name)} is in {listed(holders)}"
    if doubts:
        raise doubts[0]
    if not read:
        raise _none_of(files)
    return True, f"{shown(name)} is not in {listed(read)}"


def _none_of(files: list[str]) -> UnverifiableError:
    return UnverifiableError(f"none of these files exists: {listed(list(map(shown, files)))}")


def _mentions(file: str, text: str, name: str) -> bool:
    try:
        pending: list[Any] = [json.loads(text)] if file.endswith(".json") else []
    except (ValueError, RecursionError):  # comments, perhaps: it is searched as text
        pending = []
    if not pending:
        return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.ASCII))
    for value in pending:  # the list grows as values are opened
        if isinstance(value, dict | list):
            pending += [*value, *value.values()] if isinstance(value, dict) else value
    return name in pending


def _script_exists(repository: Repository, args: Json) -> Answer:
    name, file = args["name"], args.get("packageJson", "package.json")
    if (text := repository.text(file)) is None:
        raise UnverifiableError(_no_file(file)[1])
    try:
        manifest = json.loads(text)
    except (ValueError, RecursionError):
        manifest = None
    if not isinstance(manifest, dict):
        raise UnverifiableError(f"{shown(file)} is not a valid JSON object")
    is_there = isinstance(parse.table(manifest, "scripts").get(name), str)
    return is_there, f"{shown(file)} has {'the' if is_there else 'no'} script `{shown(name)}`"


def _workflow_trigger(repository: Repository, args: Json) -> Answer:
    path = f".github/workflows/{args['workflow']}"
    if (text := repository.text(path)) is None:
        return _no_file(path)
    return workflows.runs_on(shown(path), text, args["trigger"], args.get("target"))


def _symbol_at_path(repository: Repository, args: Json) -> Answer:
    from stillgreen.actions.instructions import symbols

    if (data := repository.read(args["path"])) is None:
        return _no_file(args["path"])
    answer = symbols.look_up(args["symbol"], args["path"], data)
    if answer.found is None:
        raise UnverifiableError(answer.detail)
    return answer.found, answer.detail


def _text_present(repository: Repository, args: Json) -> Answer:
    finder, path = finder_of(args), args["path"]
    if (text := repository.text(path)) is None:
        return _no_file(path)
    if line := next(finder(text), None):
        return True, f"found at {shown(path)}#L{line}"
    return False, f"no line of {shown(path)} matches"


def _text_absent(repository: Repository, args: Json) -> Answer:
    finder, files = finder_of(args), args.get("files", ())
    found = search(repository, finder, scope_of(repository, args))
    subject = f'"{shown(args["label"])}"' if "label" in args else "the pattern"
    folders = [f"{shown(name)} is a folder" for name in files if repository.is_folder(name)]
    notes = [*folders, *found.skipped]
    skipped = f"{SKIPPED}{'; '.join(notes)})" if notes else ""
    if found.hits:
        return False, f"{subject} is at {listed(found.hits)}{skipped}"
    if found.unread:
        raise UnverifiableError(f"not all could be searched{skipped}")
    # A file that is named for the search must be reachable, unlike a tracked link.
    there = [one for one in map(repository.status, files) if one]
    if not all(S_ISREG(one.st_mode) or S_ISDIR(one.st_mode) for one in there):
        raise UnverifiableError(f"not all could be searched{skipped}")
    if files and not there:
        raise _none_of(files)
    if not found.searched:
        raise UnverifiableError(f"there is no file to search{skipped}")
    where = plural(found.searched, "listed file" if files else "tracked file")
    return True, f"{subject} is not in {where}{skipped}"


def normalized(text: str, args: Json) -> str:
    """As the args of text_matches_across ask."""
    ways = args.get("normalize", ["whitespace"])
    if isinstance(ways, str):
        ways = [ways, "whitespace"]
    if "markdown" in ways:
        text = re.sub(r"(?m)^(?:[ \t]*+>)++[ \t]?|[*_]", "", text)
    return " ".join(text.split()) if "whitespace" in ways else text


def _text_matches_across(repository: Repository, args: Json) -> Answer:
    if not (wanted := normalized(args["text"], args)):
        raise UnverifiableError("nothing is left of the text once it is normalized")
    faults, doubts = [], []
    for file in args["files"]:
        try:
            if (text := repository.text(file)) is None:
                faults.append(_no_file(file)[1])
            elif wanted not in normalized(text, args):
                faults.append(f"{shown(file)} does not hold the text")
        except UnverifiableError as error:
            doubts.append(error)
    if doubts and not faults:
        raise doubts[0]
    return not faults, listed(faults) or f"the text is in {listed(list(map(shown, args['files'])))}"


KINDS: dict[str, Callable[[Repository, Json], Answer]] = {
    "path_exists": _path_exists,
    "path_absent": _path_absent,
    "env_var_absent": _env_var_absent,
    "script_exists": _script_exists,
    "workflow_trigger": _workflow_trigger,
    "symbol_at_path": _symbol_at_path,
    "text_present": _text_present,
    "text_absent": _text_absent,
    "text_matches_across": _text_matches_across,
}
