"""The tables of stillgreen.toml that belong to one feature each.

Each has a module here, loaded only when the table is present. Its `read(config, table)` checks
the table, usually with `config.checked` and a set of rules, and returns what `Config.section`
then gives. A name with a dot is a table within a table, and a module within a package.
"""

from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING, Any

from stillgreen.cas.codec import Json
from stillgreen.graph import config_forms as forms

if TYPE_CHECKING:
    from stillgreen.graph.config import Config

TABLES: tuple[str, ...] = (
    # By name.
    "architecture",
    "baseline",
    "contracts",
    "quality.coverage",
    "instructions",
    "quality.audit",
    "quality.complexity",
    "quality.duplication",
    "quality.review",
)


def sections_of(config: "Config", top: Json) -> dict[str, Any]:
    tables = {name: top[name] for name in TABLES if name in top}
    for group in {name.partition(".")[0] for name in TABLES if "." in name} & top.keys():
        names = (name.partition(".")[2] for name in TABLES if name.startswith(f"{group}."))
        config.checked((group,), top[group], dict.fromkeys(names, forms.as_table))
        tables |= {f"{group}.{name}": table for name, table in top[group].items()}
    return {name: _read(config, name, table) for name, table in tables.items()}


def defaults_of(config: "Config", names: Iterable[str]) -> dict[str, Any]:
    """What these tables would give if they were there, and empty."""
    return {name: _read(config, name, {}) for name in names if name not in config.sections}


def _read(config: "Config", name: str, table: Json) -> Any:
    return import_module(f"{__name__}.{name}").read(config, table)
