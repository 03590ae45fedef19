"""Which failures a baseline may waive: only those that a whole list of findings explains."""

import re

from stillgreen.actions.verdict import Finding, Verdict

TASKS = ("lint", "typecheck")
CHECKS = ("quality.complexity",)  # of other tasks; its gate is on each function alone

# After one of these, the tool has not looked at all that it should.
_HIDING = {
    *("syntax", "invalid-syntax", "syntax-error", "syntax-check", "parse", "parse-error"),
    *("E999", "E902", "panic", "io-error", "phpstan.parse", "fatal-error"),
    *("compile", "compile-error", "typecheck", "pyright", "test-failed", "suite-failed"),
}
# While a file does not parse, tsc checks no types. Its checker uses a few of these numbers too.
_is_unparsed = re.compile(
    r"TS(?!1(?:192|20[2358]|219|23[89]|24[01]|259|28[67]|308|323|34[35]|361|37[158]|47[09]|48[45]))"
    r"(?:1\d{3}|17\d{3}|8\d{3}|2657|2754|2809)|internalError.*"
).fullmatch
_NOTES_NEVER_FAIL = ("python.mypy", "python.pyright", "javascript.biome")


def applies_to(check_id: str, task: str) -> bool:
    return task in TASKS or check_id in CHECKS


def is_remark(check_id: str, finding: Finding) -> bool:
    """It only elaborates on the finding before it, and needs no entry."""
    return finding.level == "note" and check_id in _NOTES_NEVER_FAIL


def obstacle(check_id: str, task: str, verdict: Verdict) -> str | None:
    """Why no baseline can turn this failure into a pass."""
    if task == "quality" and check_id not in CHECKS:
        return "its limit is set in stillgreen.toml"
    if not applies_to(check_id, task) or verdict.tests:
        return "a build cannot be waived" if task == "build" else "tests cannot be waived"
    if check_id == "architecture":  # the one cycle that it shows of a group may hide others
        return "an exception to the architecture belongs in its policy"
    findings = [one for one in verdict.findings if not is_remark(check_id, one)]
    if verdict.code != "findings" or not findings:
        return "no finding explains its failure"
    if hiding := next(filter(_hides, findings), None):
        return f"its `{hiding.rule}` error may hide other findings"
    if not verdict.findings_complete:
        return "its list of findings may not be whole"
    return None


def is_placed(finding: Finding) -> bool:
    """Only what is in a file of the workspace can have an entry."""
    return bool(finding.file) and {"", ".", ".."}.isdisjoint(str(finding.file).split("/"))


def _hides(finding: Finding) -> bool:
    return finding.level == "error" and bool(finding.rule in _HIDING or _is_unparsed(finding.rule))
