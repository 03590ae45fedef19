"""`[quality.review]`: the file that holds the spec and standards review outcomes."""

from typing import TYPE_CHECKING, NamedTuple

from stillgreen.cas.places import in_workspace
from stillgreen.graph import config_forms as forms

if TYPE_CHECKING:
    from stillgreen.graph.config import Config, Rules

RULES: "Rules" = {"file": forms.as_path, "advisory": forms.as_flag}


class ReviewSettings(NamedTuple):
    file: str = "quality-review.json"
    advisory: bool = False


def read(config: "Config", table: object) -> ReviewSettings:
    keys = ("quality", "review")
    settings = ReviewSettings(**config.checked(keys, table, RULES))
    if settings.file == "." or not in_workspace(settings.file):
        raise config.error((*keys, "file"), "`file` must be a file inside the root")
    return settings
