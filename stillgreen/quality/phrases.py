"""A measure's figures as phrases for a terminal, each with its delta."""

import re
from collections.abc import Iterator

from stillgreen.cas.codec import Json
from stillgreen.quality import wording

# Of a phrase's forms, the first whose figures are all there is said. `(s)` follows the last
# figure before it, and a form that ends in `?` is left out while that figure stays at zero.
_FINDINGS, _OMITTED = "{findings} finding(s)", "{omittedFiles} source(s) not in the report?"
_AUDIT = (
    "{advisories} advisory(s) in {packages} package(s)",
    "{ignored} ignored?",
    "{skipped} skipped?",
    "{vulnerabilities} vulnerability(s) by its tool's count?",
    *(f"{{{one}}} {one}?" for one in ("critical", "high", "moderate", "low", "info")),
)
_REVIEW = ("{evidence} cited claim(s)", _FINDINGS)
_PLURALS = {"advisory": "advisories", "vulnerability": "vulnerabilities"}
_FIGURE = re.compile(r"\{(\w+)\}")


def _share(subject: str) -> str:
    part, noun = f"{{{subject}Covered}} of {{{subject}Total}}", wording.label(subject)
    return f"{{{subject}Percent}} of {noun}: {part}|{part} {noun}?"


_PHRASES = {
    "typecheck": (_FINDINGS,),
    "lint": (_FINDINGS,),
    "test": (
        "{passPercent} passed: {passed} of {total}|{passed} of {total} passed",
        "{failed} failed?",
        "{skipped} skipped?",
    ),
    "coverage": (_share("lines"), _share("branches"), _OMITTED),
    "changed-coverage": (_share("changedLines").removesuffix("?"), _OMITTED),
    "duplication": (
        "{percent} of lines: {duplicatedLines} of {lines}|{duplicatedLines} of {lines} lines",
        "{duplicatedTokens} of {tokens} tokens",
        "{clones} clone(s)",
    ),
    "complexity": (
        "{totalComplexity} over {functions} function(s)",
        "per function: median {functionMedian}, p95 {functionP95}, max {functionMax}",
        "per file: median {fileMedian}, p95 {fileP95}, max {fileMax}",
    ),
    "npm-audit": _AUDIT,
    "pip-audit": _AUDIT,
    "spec-review": _REVIEW,
    "standards-review": _REVIEW,
}


def phrases(measure: str, figures: Json, deltas: Json) -> Iterator[str]:
    known = {name: value for name, value in figures.items() if value is not None}
    moved = {name: one["delta"] for name, one in deltas.items() if one["delta"]}

    def counted(found: re.Match[str]) -> str:
        name, noun = found[1], found[2]
        return f"{{{name}}} {noun if known[name] == 1 else _PLURALS.get(noun, f'{noun}s')}"

    def said(found: re.Match[str]) -> str:
        name = found[1]
        change = f" ({wording.number(name, moved[name], '+')})" if name in moved else ""
        return wording.number(name, known[name]) + change

    for phrase in _PHRASES.get(measure, ()):
        for form in phrase.split("|"):
            names = _FIGURE.findall(form)
            if all(name in known for name in names):
                if not form.endswith("?") or known[names[-1]] or names[-1] in moved:
                    text = re.sub(r"\{(\w+)\} ([\w ]+)\(s\)", counted, form.removesuffix("?"))
                    yield _FIGURE.sub(said, text)
                break
