"""What `[quality.duplication]` and `[quality.complexity]` have in common."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from stillgreen.graph import config_forms as forms

if TYPE_CHECKING:
    from stillgreen.graph.config import Rules

MOST = 1_000_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    advisory: bool = False
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()


def as_count(value: Any) -> int:
    if type(value) is not int or not 1 <= value <= MOST:
        raise ValueError(f"must be a whole number from 1 to {MOST}")
    return value


RULES: "Rules" = {
    "advisory": forms.as_flag,
    "include": forms.as_patterns,
    "exclude": forms.as_patterns,
}
