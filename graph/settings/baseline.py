"""`[baseline]`: where the baseline is, if not in its usual place."""

from typing import TYPE_CHECKING

from stillgreen.graph import config_forms as forms

if TYPE_CHECKING:
    from stillgreen.graph.config import Config, Rules

RULES: "Rules" = {"path": forms.as_path}


def read(config: "Config", table: object) -> str | None:
    return config.checked(("baseline",), table, RULES).get("path")
