"""What `doctor` finds."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Issue:
    """Something that `doctor` found. One that does not block is only worth knowing."""

    code: str
    message: str  # the cause, and the fix
    blocks: bool = True
    adapter: str | None = None
    project: str | None = None
    check: str | None = None


@dataclass(frozen=True, slots=True)
class Area:
    name: str
    state: str  # what to say if it has no issue
    issues: tuple[Issue, ...] = ()
    projects: int = 0  # how many the plan has; only one area counts them
    checks: int = 0
