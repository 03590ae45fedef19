"""What another tool's JUnit file amounts to. It proves neither where it is from nor when."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from stillgreen.actions.checks.formats.junit import SUITES, parse
from stillgreen.actions.results import Outcome
from stillgreen.actions.verdict import Verdict, not_run, of_cases, plural
from stillgreen.cas.codec import Json
from stillgreen.reports.document import HEADER, present

_OUTCOMES: dict[str, Outcome] = {"passed": "passed", "failed": "failed"}
_IDENTITY = ("name", "classname", "class", "file", "line")
Trail = tuple[str, ...]  # the names of the suites around a case


class Imported:
    def __init__(self, data: bytes) -> None:
        self.doubts: list[str] = []
        self.cases: list[Json] | None = None
        self.verdict = self._judged(data)
        self.outcome = _OUTCOMES.get(self.verdict.status, "incomplete")

    def _judged(self, data: bytes) -> Verdict:
        try:
            report = parse(data)
        except ValueError as error:
            self.doubts = [str(error)]
            return not_run("inconclusive", "report-cut-off", "The report cannot be read.")
        leaves = list(_leaves(report.root))
        self.doubts = report.doubts or list(dict.fromkeys(_doubts(report.root, leaves)))
        self.cases = [
            _case(leaf, case.status) for (_, leaf), case in zip(leaves, report.cases, strict=True)
        ]
        verdict = of_cases(report.cases, 0, is_complete=True)
        if verdict.tests and verdict.tests.failed:
            reason = f"{plural(verdict.tests.failed, 'test')} failed."
            return verdict.instead("failed", "tests-failed", reason)
        if self.doubts:
            reason = "The report is not consistent, so it cannot pass."
            return verdict.instead("inconclusive", "report-cut-off", reason)
        if not report.cases:
            return verdict.instead("inconclusive", "no-tests", "The report holds no test.")
        return verdict

    def to_json(self, detailed: bool) -> Json:
        """A summary holds no name of a test, which a doubt may."""
        verdict = self.verdict
        document = HEADER | {
            "format": "junit",
            "provenance": "imported-report",
            "outcome": self.outcome,
            "reason": verdict.reason,
            "tests": verdict.tests and verdict.tests.to_json(),
        }
        if detailed:
            findings = [finding.to_json() for finding in verdict.findings]
            document |= {"problems": self.doubts, "findings": findings, "cases": self.cases}
        return present(document)


def _leaves(suite: Element, trail: Trail = ()) -> Iterator[tuple[Trail, Element]]:
    trail += (suite.get("name", ""),)
    for child in suite:
        if child.tag in SUITES:
            yield from _leaves(child, trail)
        elif child.tag == "testcase":
            yield trail, child


def _doubts(root: Element, leaves: list[tuple[Trail, Element]]) -> Iterator[str]:
    """A check's report is also held against an exit code. This file has only itself to show."""
    seen = set()
    for trail, leaf in leaves:
        if not (name := leaf.get("name")):
            yield "a case has no name"
        elif (identity := (trail, *map(leaf.get, _IDENTITY))) in seen:
            yield f"it lists `{name[:200]}` twice"
        else:
            seen.add(identity)
    for suite in root.iter("testsuite"):
        claimed = suite.get("skipped", "")
        if claimed.isdecimal() and float(claimed) < len(suite.findall("testcase[skipped]")):
            yield "a suite's counters disagree with its cases"


def _case(leaf: Element, status: str) -> Json:
    assertions = re.fullmatch("[0-9]{1,15}", leaf.get("assertions", ""))
    named = {"name": leaf.get("name", ""), "file": leaf.get("file") or None}
    return present(named | {"status": status, "assertions": assertions and int(assertions[0])})
