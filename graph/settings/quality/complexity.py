"""`[quality.complexity]`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from stillgreen.cas.codec import Json
from stillgreen.graph.settings.quality import scans

if TYPE_CHECKING:
    from stillgreen.graph.config import Config, Rules


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings(scans.Settings):
    max_function: int | None = None


RULES: "Rules" = scans.RULES | {"max-function": scans.as_count}


def read(config: "Config", table: Json) -> Settings:
    return Settings(**config.checked(("quality", "complexity"), table, RULES))
