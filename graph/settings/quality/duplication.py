"""`[quality.duplication]`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from stillgreen.cas.codec import Json
from stillgreen.graph import config_forms as forms
from stillgreen.graph.settings.quality import scans

if TYPE_CHECKING:
    from stillgreen.graph.config import Config, Rules


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings(scans.Settings):
    mode: str = "mild"
    min_lines: int = 5
    min_tokens: int = 50
    max_percent: float | None = None


def _percent(value: Any) -> float:
    if type(value) not in (int, float) or not 0 <= value <= 100:
        raise ValueError("must be a number from 0 to 100")
    return float(value)


RULES: "Rules" = scans.RULES | {
    "mode": forms.one_of("mild", "weak", "strict"),
    "min-lines": scans.as_count,
    "min-tokens": scans.as_count,
    "max-percent": _percent,
}


def read(config: "Config", table: Json) -> Settings:
    return Settings(**config.checked(("quality", "duplication"), table, RULES))
