"""What starts a GitHub workflow."""

import re
from typing import Any

from stillgreen.actions.instructions.repository import UnverifiableError
from stillgreen.actions.instructions.wildcards import Glob
from stillgreen.cas.errors import InputError
from stillgreen.graph import parse
from stillgreen.graph.checktrail.strict_json import shown


def runs_on(file: str, text: str, trigger: str, branch: str | None) -> tuple[bool, str]:
    triggers = _triggers(file, text)
    if trigger not in triggers:
        return False, f"{file} does not run on `{shown(trigger)}`"
    said = f"{file} runs on `{shown(trigger)}`"
    if branch is None:
        return True, said
    filters = parse.table(triggers, trigger)
    is_taken = "branches" not in filters or _takes(filters["branches"], branch)
    if is_taken and not _takes(filters.get("branches-ignore"), branch):
        return True, f"{said} for `{shown(branch)}`"
    return False, f"{said}, but not for `{shown(branch)}`"


def _triggers(file: str, text: str) -> dict[str, Any]:
    """Every scalar stays a string: to YAML 1.1, `on` is true and the branch `1.10` is 1.1."""
    import yaml

    try:
        parse.refuse_yaml_bombs(file, yaml.parse(text, _loader()))
        top = yaml.load(text, _loader())
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{file}#L{mark.line + 1}" if mark else file
        raise UnverifiableError(f"{place} is not valid YAML") from None
    except InputError as error:
        raise UnverifiableError(str(error).rstrip(".")) from None
    # `true` is what a YAML 1.1 tool makes of the key when it rewrites the file.
    found = top.get("on", top.get("true")) if isinstance(top, dict) else None
    return found if isinstance(found, dict) else dict.fromkeys(_strings(found))


def _loader() -> Any:
    import yaml

    return getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def _strings(value: object) -> list[str]:
    return [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, str)]


def _takes(patterns: object, branch: str) -> bool:
    """It is listed, or fits `*` and `**`. The last pattern decides, and `!` takes it back."""
    is_taken = False
    for pattern in _strings(patterns):
        plain = pattern.removeprefix("!")
        if plain == branch or (not re.search(r"[?+[]", plain) and Glob(plain).fits(branch)):
            is_taken = plain == pattern
    return is_taken
