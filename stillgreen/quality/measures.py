"""What a report can hold. Every name that is published comes from here, and none from a project."""

from typing import NamedTuple

from stillgreen.actions.model import Action

PREFIX = "quality."
AUDIT = "quality.audit"
TASKS = ("build", "typecheck", "lint", "test")
OTHER = "other"  # contracts, the architecture policy and the like
TABLE_OF = {
    "coverage": "quality.coverage",
    "changed-coverage": "quality.coverage",
    "duplication": "quality.duplication",
    "complexity": "quality.complexity",
    "npm-audit": AUDIT,
    "pip-audit": AUDIT,
    "spec-review": "quality.review",
    "standards-review": "quality.review",
}
MEASURES = (*TASKS, OTHER, *TABLE_OF)
NEVER_MEASURED = ("mutation", "maintainability-review", "sast", "secrets", "production-outcomes")


class Figures(NamedTuple):
    """A measure's figures, by how those of several checks make one."""

    counts: tuple[str, ...] = ()  # they add up
    percents: dict[str, tuple[str, str]] = {}  # noqa: RUF012 - worked out anew from two counts
    spread: tuple[str, ...] = ()  # such as a median, which only a single check can give


_FINDINGS, _REVIEW = Figures(("findings",)), Figures(("evidence", "findings"))
_SEVERITIES = ("critical", "high", "moderate", "low", "info")
_AUDIT = Figures(("packages", "skipped", "advisories", "ignored", "vulnerabilities", *_SEVERITIES))
FIGURES = {
    "typecheck": _FINDINGS,
    "lint": _FINDINGS,
    "test": Figures(("total", "passed", "failed", "skipped"), {"passPercent": ("passed", "total")}),
    "coverage": Figures(
        ("linesCovered", "linesTotal", "branchesCovered", "branchesTotal", "omittedFiles"),
        {f"{one}Percent": (f"{one}Covered", f"{one}Total") for one in ("lines", "branches")},
    ),
    "changed-coverage": Figures(
        ("changedLinesCovered", "changedLinesTotal", "omittedFiles"),
        {"changedLinesPercent": ("changedLinesCovered", "changedLinesTotal")},
    ),
    "duplication": Figures(
        ("clones", "duplicatedLines", "lines", "duplicatedTokens", "tokens"),
        {"percent": ("duplicatedLines", "lines")},
    ),
    "complexity": Figures(
        ("totalComplexity", "functions"),
        spread=("fileMedian", "fileP95", "fileMax", "functionMedian", "functionP95", "functionMax"),
    ),
    "npm-audit": _AUDIT,
    "pip-audit": _AUDIT,
    "spec-review": _REVIEW,
    "standards-review": _REVIEW,
}
# A report or an external adapter can name its tool as it likes. Others are only in a digest.
TOOLS = frozenset(
    """actionlint biome c8 cargo clang cmake coverage.py dotnet eslint go gofmt golangci-lint
    gradle java javac jest jscpd laravel lizard maven mocha mypy node npm nyc pest php phpstan
    phpunit pint pip-audit playwright pnpm prettier pyright pytest python ruby ruff staticcheck
    stillgreen swift tsc typescript unittest vitest vue-tsc yarn""".split()  # noqa: SIM905
)


def serves_a_gate(action: Action) -> bool:
    """Such as `quality.coverage.python`. It has no figures, and its gate tells of its trouble."""
    return measure_of(action) in TABLE_OF and action.id.count(".") > 1


def measure_of(action: Action) -> str:
    short = action.id.removeprefix(PREFIX).partition(".")[0]
    if action.is_extra:
        return short if action.task == "quality" and short in TABLE_OF else OTHER
    return action.task if action.task in TASKS else OTHER
