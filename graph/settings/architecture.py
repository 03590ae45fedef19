"""`[architecture]`, as it is written. graph.architecture.rules finds the projects that it means."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from stillgreen.cas.codec import Json
from stillgreen.cas.places import in_workspace
from stillgreen.graph import config_forms as forms

if TYPE_CHECKING:
    from stillgreen.graph.config import Config, Rules

TABLE = "architecture"


class Layer(NamedTuple):
    projects: tuple[str, ...]
    uses: tuple[str, ...] = ()


class Between(NamedTuple):
    """One `forbid` or `ignore`. Each end has layers' names, or patterns for projects."""

    consumers: tuple[str, ...]
    producers: tuple[str, ...]
    transitive: bool = True
    reason: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    policy: str | None = None  # Checktrail's file, in place of `layers` and `acyclic`
    layers: dict[str, Layer] = field(default_factory=dict)
    acyclic: bool = True
    forbid: tuple[Between, ...] = ()
    ignore: tuple[Between, ...] = ()
    development: bool = True
    observed: bool = True


def _patterns(value: Any) -> tuple[str, ...]:
    return forms.as_patterns([value] if isinstance(value, str) else value)


def _some_patterns(value: Any) -> tuple[str, ...]:
    if not (found := _patterns(value)) or not all(map(str.strip, found)):
        raise ValueError("must not be empty")
    return found


def _tables(value: Any) -> list[Json]:
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise ValueError("must be a list of tables, each headed with double brackets")
    return value


def _file(value: Any) -> str:
    if not in_workspace(path := forms.as_path(value)):
        raise ValueError("must be a path from the root, and inside it")
    return path


RULES: "Rules" = {
    "policy": _file,
    "layers": forms.as_table,
    "acyclic": forms.as_flag,
    "forbid": _tables,
    "ignore": _tables,
    "development": forms.as_flag,
    "observed": forms.as_flag,
}
LAYER: "Rules" = {"projects": _some_patterns, "uses": _patterns}
IGNORE: "Rules" = {"from": _some_patterns, "to": _some_patterns, "reason": forms.as_text}
FORBID: "Rules" = IGNORE | {"transitive": forms.as_flag}


def read(config: "Config", table: Json) -> Settings:
    values = config.checked((TABLE,), table, RULES)
    for key in ("layers", "acyclic"):
        if key in values and "policy" in values:
            cause = f"`{TABLE}.{key}` and `{TABLE}.policy` both say the same thing"
            raise config.error((TABLE, key), cause, "Keep one of them.")
    layers = values.get("layers", {})
    values["layers"] = {name: _layer(config, name, one) for name, one in layers.items()}
    for key, rules in (("forbid", FORBID), ("ignore", IGNORE)):
        tables = enumerate(values.get(key, ()))
        values[key] = tuple(_between(config, key, index, one, rules) for index, one in tables)
    found = Settings(**values)
    if not (found.policy or found.layers or found.forbid or found.acyclic):
        step = "Add `layers`, `forbid` or `policy`, or remove the table."
        raise config.error((TABLE,), f"`{TABLE}` has no rule", step)
    return found


def _layer(config: "Config", name: str, table: object) -> Layer:
    keys = (TABLE, "layers", name)
    if not name.strip():
        raise config.error(keys[:2], f"`{TABLE}.layers` has a layer with no name", "Name it.")
    values = config.checked(keys, table, LAYER)
    if "projects" not in values:
        step = 'Add their paths or names, such as ["packages/*"].'
        raise config.error(keys, f"`{'.'.join(keys)}.projects` is missing", step)
    return Layer(**values)


def _between(config: "Config", key: str, index: int, table: Json, rules: "Rules") -> Between:
    values = config.checked((TABLE, key), table, rules)
    for end in ("from", "to"):
        if end not in values:
            step = "Add a layer, or a project's path or name."
            raise config.error((TABLE, key), f"`{TABLE}.{key}[{index}].{end}` is missing", step)
    return Between(values.pop("from"), values.pop("to"), **values)
