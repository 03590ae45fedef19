"""Findings that state a measure. An entry also answers for a lower one, never for a higher."""

import re

from stillgreen.actions.verdict import Finding

COMPLEXITY = "too-complex"
_MEASURE = re.compile(r"(.* has a complexity of )(\d{1,9})\.", re.DOTALL)


def complexity_finding(function: str, complexity: int, file: str, line: int) -> Finding:
    """The limit is not in it, so that entries outlive a change of the limit."""
    name = " ".join(function.split())
    return Finding(COMPLEXITY, f"`{name}` has a complexity of {complexity}.", file, line)


def measure_of(rule: str, message: str) -> tuple[str, int] | None:
    """What was measured, and the measure."""
    found = _MEASURE.fullmatch(message) if rule == COMPLEXITY else None
    return (found[1], int(found[2])) if found else None
