"""What the actions of all audits share."""

from collections.abc import Iterable

from stillgreen.actions.checks.adapter import Context
from stillgreen.actions.model import Action
from stillgreen.graph import globs

TABLE = "quality.audit"
UNVERIFIED = "tried only against a mock of the service"


def action(check: str, context: Context, concerns: Iterable[str]) -> Action:
    """It has no command yet. `concerns` are the files that say which packages are used."""
    settings = context.config.section(TABLE)
    names = ("severity", "ignore", "exclude", "timeout")
    return Action(
        id=check,
        task="quality",
        live=True,
        advisory=settings.advisory,
        concerns=tuple(f"/{globs.escape(path)}" for path in concerns),
        data={name: getattr(settings, name) for name in names},
    )
