"""What a finished check amounts to. Skipped, empty or unproven work is never a pass."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, NamedTuple

from stillgreen.cas.codec import Json

if TYPE_CHECKING:
    from stillgreen.actions.runtime.inventory import Inventory

Status = Literal[
    "passed", "failed", "inconclusive", "unavailable", "error", "skipped", "unaffected"
]


class Counts(NamedTuple):
    passed: int = 0
    failed: int = 0
    skipped: int = 0

    @property
    def total(self) -> int:
        return self.passed + self.failed + self.skipped

    def to_json(self) -> Json:
        return {"total": self.total, **self._asdict()}


class Finding(NamedTuple):
    rule: str
    message: str
    file: str | None = None  # relative to the root
    line: int | None = None
    level: Literal["error", "warning", "note"] = "error"
    end_line: int | None = None  # the last of several

    def to_json(self) -> Json:
        place = {"file": self.file, "line": self.line, "endLine": self.end_line}
        known = {key: value for key, value in place.items() if value}
        return {"ruleId": self.rule, "level": self.level, "message": self.message, **known}


LOAD_ERROR = "LoadError"  # a `Case.cause`: the test loaded a module, and that threw


class Case(NamedTuple):
    """One test. `message` says why it failed or was skipped."""

    name: str
    status: Literal["passed", "failed", "skipped"]
    file: str | None = None  # relative to the root
    line: int | None = None
    message: str = ""
    duration_ms: float = 0
    cause: str = ""  # the kind of a failure, where the runner knows it and `message` does not say


class Tool(NamedTuple):
    name: str
    version: str | None
    path: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    status: Status
    code: str | None = None  # stable, for anything but a pass
    reason: str = ""  # what happened, and the next step
    tests: Counts | None = None
    tools: tuple[Tool, ...] = ()
    exit_code_only: bool = False  # no report backs it
    findings: tuple[Finding, ...] = ()
    findings_complete: bool = False
    cases: tuple[Case, ...] = ()
    runtime: "Inventory | None" = None  # see actions.runtime.carrying
    details: Json | None = None  # a check's own figures, for detailed reports
    waived: tuple[Finding, ...] = ()  # by the baseline; they are not among `findings`
    baseline: Json | None = None  # if one was applied: `nativeStatus`, and what it did, in counts
    unverifiable: int | None = None  # assertions, in a check of them; its findings always show
    obstacle: str | None = None  # why it must not be reused

    def instead(self, status: Status, code: str, reason: str) -> "Verdict":
        """Another conclusion from the same evidence."""
        return replace(self, status=status, code=code, reason=reason)

    def to_json(self) -> Json:
        """Without findings, cases, details and the inventory, which are stored apart."""
        optional = {
            "baseline": self.baseline or None,
            "unverifiable": self.unverifiable,
            "obstacle": self.obstacle,
        }
        return {
            "status": self.status,
            "code": self.code,
            "reason": self.reason,
            "tests": self.tests and list(self.tests),
            "tools": [list(tool) for tool in self.tools],
            "exitCodeOnly": self.exit_code_only,
            "findingsComplete": self.findings_complete,
        } | {name: value for name, value in optional.items() if value is not None}

    @classmethod
    def from_json(cls, data: Json) -> "Verdict":
        return cls(
            status=data["status"],
            code=data["code"],
            reason=data["reason"],
            tests=data["tests"] and Counts(*data["tests"]),
            tools=tuple(Tool(*tool) for tool in data["tools"]),
            exit_code_only=data["exitCodeOnly"],
            findings_complete=data["findingsComplete"],
            baseline=data.get("baseline"),
            unverifiable=data.get("unverifiable"),
            obstacle=data.get("obstacle"),
        )


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def not_run(status: Status, code: str, reason: str) -> Verdict:
    return Verdict(status=status, code=code, reason=reason)


def missing_tool(name: str, install: str) -> Verdict:
    return not_run("unavailable", "missing-tool", f"{name} is not installed. Run `{install}`.")


def of_cases(cases: list[Case], exit_code: int, *, is_complete: bool) -> Verdict:
    """The rules that every test runner is held to. A known failure outranks a cut-off report."""
    statuses = [case.status for case in cases]
    tests = Counts(statuses.count("passed"), statuses.count("failed"), statuses.count("skipped"))
    findings = tuple(
        Finding("test-failed", f"{case.name}: {case.message}", case.file, case.line)
        for case in cases
        if case.status == "failed"
    )
    verdict = of_counts(tests, exit_code, is_complete=is_complete)
    return replace(verdict, findings=findings, cases=tuple(cases))


def of_counts(tests: Counts, exit_code: int, *, is_complete: bool) -> Verdict:
    verdict = Verdict(
        status="passed", reason=f"{plural(tests.passed, 'test')} passed.", tests=tests
    )
    if tests.failed:
        reason = f"{plural(tests.failed, 'test')} failed. Fix what the output shows."
        return verdict.instead("failed", "tests-failed", reason)
    if not is_complete:
        reason = "The runner stopped before its report was whole. Look for a test that exits."
        return verdict.instead("inconclusive", "report-cut-off", reason)
    if exit_code:
        reason = f"No test failed, but the command exited with {exit_code}. See its output."
        return verdict.instead("failed", "exit-code", reason)
    if not tests.total:
        reason = "No test ran. Add one, or switch the check off with `skip`."
        return verdict.instead("inconclusive", "no-tests", reason)
    if not tests.passed:
        reason = "Every test was skipped. Provide what they need, so that at least one runs."
        return verdict.instead("inconclusive", "all-skipped", reason)
    return verdict


def of_findings(findings: list[Finding], exit_code: int, *, is_complete: bool = True) -> Verdict:
    """For linters and type checkers, whose exit code decides what their findings mean."""
    verdict = Verdict(
        status="passed",
        reason=f"Passed with {plural(len(findings), 'finding')}." if findings else "No findings.",
        findings=tuple(findings),
        findings_complete=is_complete,
    )
    if not exit_code:
        return verdict
    if not findings:
        return replace(of_exit_code(exit_code), exit_code_only=False)
    count = sum(finding.level == "error" for finding in findings) or len(findings)
    return verdict.instead("failed", "findings", f"{plural(count, 'finding')} to fix.")


def held_to(verdict: Verdict, rules: Callable[[Verdict], Verdict]) -> Verdict:
    """`rules` look for gaps in a pass. Findings outrank a gap, but are then not shown to be all."""
    if verdict.status == "passed":
        return rules(verdict)
    if verdict.code == "findings" and rules(replace(verdict, status="passed")).status != "passed":
        return replace(verdict, findings_complete=False)
    return verdict


def of_exit_code(exit_code: int) -> Verdict:
    verdict = Verdict(status="passed", reason="The command exited with 0.", exit_code_only=True)
    if not exit_code:
        return verdict
    reason = f"The command exited with {exit_code}. See its output."
    return verdict.instead("failed", "exit-code", reason)


def with_changed_sources(verdict: Verdict, names: Sequence[str]) -> Verdict:
    """A pass on sources that moved proves nothing. A failure stays one."""
    if not names or verdict.status != "passed":
        return verdict
    more = f" and {len(names) - 1} more" if len(names) > 1 else ""
    return verdict.instead(
        "inconclusive",
        "source-changed",
        f"{names[0]}{more} changed while the run went on. Run again; if a check writes there "
        "itself, add the file to .gitignore.",
    )
