"""`[quality.audit]`: which advisories count, and which service is asked."""

from typing import Any, NamedTuple
from urllib.parse import urlsplit

from stillgreen.cas.codec import Json
from stillgreen.graph import config_forms as forms
from stillgreen.graph.config import Config, Rules

SEVERITIES = ("info", "low", "moderate", "high", "critical")


class AuditSettings(NamedTuple):
    advisory: bool = True
    severity: str = "low"
    ignore: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    registry: str | None = None
    osv_url: str | None = None
    timeout: float = 300


def _address(value: Any) -> str:
    text = forms.as_text(value)
    try:
        parts = urlsplit(text)
        is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_whole = False
    if not is_whole or not text.isprintable() or " " in text:
        raise ValueError("must be an address that starts with http:// or https://")
    if "@" in parts.netloc:
        raise ValueError("must hold no password, since reports show it; use .npmrc or .netrc")
    return text


RULES: Rules = {
    "advisory": forms.as_flag,
    "severity": forms.one_of(*SEVERITIES),
    "ignore": forms.as_texts,
    "exclude": forms.as_texts,
    "registry": _address,
    "osv-url": _address,
    "timeout": forms.as_duration,
}


def read(config: Config, table: Json) -> AuditSettings:
    return AuditSettings(**config.checked(("quality", "audit"), table, RULES))
