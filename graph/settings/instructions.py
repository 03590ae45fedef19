"""`[instructions]`: where the assertions are, and what else fails them."""

from typing import TYPE_CHECKING, Any, NamedTuple

from stillgreen.cas.places import in_workspace
from stillgreen.graph import config_forms as forms

if TYPE_CHECKING:
    from stillgreen.graph.config import Config, Rules

TABLE = "instructions"
FILE = ".groundtruth.jsonc"


class Settings(NamedTuple):
    file: str = FILE
    strict_sources: bool = False
    fail_on_unverifiable: bool = False


def _file(value: Any) -> str:
    if not in_workspace(path := forms.as_path(value)):
        raise ValueError("must be a path from the root, and inside it")
    return path


RULES: "Rules" = {
    "file": _file,
    "strict-sources": forms.as_flag,
    "fail-on-unverifiable": forms.as_flag,
}


def read(config: "Config", table: object) -> Settings:
    return Settings(**config.checked((TABLE,), table, RULES))
