"""From what an audit found to its verdict. These rules are the same for every tool."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple

from stillgreen.actions.verdict import Finding, Tool, Verdict, plural
from stillgreen.cas.codec import Json
from stillgreen.cas.digest import digest_of_texts

SEVERITIES = ("info", "low", "moderate", "high", "critical")
MOST_TITLE = 200


class Advisory(NamedTuple):
    """One advisory, against one version of a package."""

    package: str
    version: str
    ids: tuple[str, ...]  # the best known first
    severity: str | None
    title: str
    fix: str  # a sentence
    file: str | None = None
    line: int | None = None


@dataclass(slots=True, kw_only=True)
class Audit:
    audited: set[str] = field(default_factory=set)  # as name@version
    excluded: set[str] = field(default_factory=set)
    skipped: dict[str, str] = field(default_factory=dict)  # each with why, and the next step
    advisories: list[Advisory] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)  # as the tool gives them


def ids_of(*names: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(str(name) for name in names if name)) or ("advisory",)


def is_excluded(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def judged(audit: Audit, tool: Tool, data: Json) -> Verdict:
    ignored = {one.casefold() for one in data["ignore"]}
    advisories = sorted(set(audit.advisories), key=_gravest_first)
    findings = [_finding(one, ignored, data["severity"]) for one in advisories]
    levels = [one.level for one in findings]
    summary = _summary(audit, levels, data["severity"])
    findings += [
        Finding("not-audited", f"{name} {why}", level="warning")
        for name, why in sorted(audit.skipped.items())
    ]
    verdict = Verdict(
        status="passed",
        reason=summary,
        tools=(tool,),
        findings=tuple(findings),
        findings_complete=not audit.skipped,
        details=_details(audit, levels, data),
    )
    gap = _gap(audit.skipped)
    if "error" in levels:
        step = "Upgrade, or add the ID to `ignore` in [quality.audit]."
        return verdict.instead("failed", "vulnerable", f"{summary} {step} {gap}".rstrip())
    if gap:
        return verdict.instead("error", "audit-incomplete", f"{summary} {gap}")
    if not audit.audited:
        reason = "No package was audited. Install or lock the dependencies, or `skip` this check."
        return verdict.instead("error", "audit-incomplete", reason)
    return verdict


def _rank(severity: str | None) -> int:
    """One without a rating may be the gravest, so no threshold lets it through."""
    return SEVERITIES.index(severity) if severity in SEVERITIES else len(SEVERITIES)


def _gravest_first(one: Advisory) -> tuple[object, ...]:
    return -_rank(one.severity), one.package, one.version, one.ids


def _finding(one: Advisory, ignored: set[str], threshold: str) -> Finding:
    title = " ".join(one.title.split()).rstrip(".")
    title = title if len(title) <= MOST_TITLE else f"{title[:MOST_TITLE]}.."
    rating = f" ({one.severity})" if one.severity else ""
    message = f"{one.package} {one.version}{rating}: {title or 'No title'}. {one.fix}"
    level: Literal["error", "warning", "note"] = "error"
    if not ignored.isdisjoint(map(str.casefold, one.ids)):
        level, message = "note", f"Ignored: {message}"
    elif _rank(one.severity) < _rank(threshold):
        level = "warning"
    return Finding(one.ids[0], message, one.file, one.line, level)


def _summary(audit: Audit, levels: list[Literal["error", "warning", "note"]], least: str) -> str:
    count = levels.count("error")
    found = {0: "No advisory", 1: "1 advisory"}.get(count, f"{count} advisories")
    aside = {f"below {least}": levels.count("warning"), "ignored": levels.count("note")}
    more = ", ".join(f"{number} {words}" for words, number in aside.items() if number)
    among = f"{found} among {plural(len(audit.audited), 'package')}"
    return f"{among}, apart from {more}." if more else f"{among}."


def _gap(skipped: dict[str, str]) -> str:
    if not skipped:
        return ""
    first = min(skipped)
    count = plural(len(skipped), "package")
    return f"{count} could not be audited: {first} {skipped[first]}"


def _details(audit: Audit, levels: list[Literal["error", "warning", "note"]], data: Json) -> Json:
    selected = sorted({*audit.audited, *audit.skipped})
    counted = ("vulnerabilities", *reversed(SEVERITIES))
    return {
        "figures": {
            "packages": len(audit.audited),
            "skipped": len(audit.skipped),
            "advisories": len(levels),
            "ignored": levels.count("note"),
            **{name: audit.counts.get(name) for name in counted},
        },
        "scope": {
            "selected": len(selected),
            "measured": len(audit.audited),
            "excluded": len(audit.excluded),
            "selectedDigest": digest_of_texts(*selected),
            "measuredDigest": digest_of_texts(*sorted(audit.audited)),
        },
        "settings": {name: data[name] for name in ("service", "ignore", "exclude")},
        "excluded": sorted(audit.excluded),
        "skipped": sorted(audit.skipped),
    }
