"""JUnit XML. Tests are counted from the cases, and the suites' own counters must agree."""

import math
from dataclasses import dataclass
from typing import Literal
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from stillgreen.actions.verdict import Case

MOST_DEPTH = 32
MOST_CASES = 100_000
SUITES = ("testsuites", "testsuite")
_REMARKS = {"properties", "system-out", "system-err"}
# Surefire's notes on earlier attempts, which leave the last one's result as it is.
_RETRIES = {"flakyFailure", "flakyError", "rerunFailure", "rerunError"}
_RESULTS = {"failure", "error", "skipped"}
_NOT_RUN = {"skipped", "notrun", "disabled"}


@dataclass(frozen=True, slots=True)
class Report:
    cases: list[Case]  # `file` is as the report spells it
    doubts: list[str]  # why it cannot pass, even if no case failed
    root: Element


def parse(data: bytes) -> Report:
    """Raises ValueError for what is not a whole JUnit document within the limits."""
    root = _document(data)
    if root.tag not in SUITES:
        raise ValueError(f"it starts with <{root.tag[:40]}>, not <testsuites> or <testsuite>")
    doubts: list[str] = []
    cases = _suite(root, doubts)
    return Report(cases, list(dict.fromkeys(doubts)), root)


def _document(data: bytes) -> Element:
    parser, builder = expat.ParserCreate(), TreeBuilder()
    depth = cases = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth, cases
        depth += 1
        cases += tag == "testcase"
        if depth > MOST_DEPTH or cases > MOST_CASES:
            raise ValueError(f"it has more than {MOST_DEPTH} levels or {MOST_CASES:,} cases")
        builder.start(tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def refuse(*_: object) -> None:  # entities can be declared nowhere else
        raise ValueError("it has a DOCTYPE, which is refused")

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = builder.data, refuse
    try:
        parser.Parse(data, True)
    except (expat.ExpatError, LookupError) as error:
        raise ValueError(f"it is cut off, or not XML ({error})") from error
    return builder.close()


def _suite(suite: Element, doubts: list[str]) -> list[Case]:
    cases: list[Case] = []
    seen = set()
    for child in suite:
        if child.tag in SUITES:
            cases += _suite(child, doubts)
        elif child.tag == "testcase":
            cases.append(case := _case(child, doubts))
            if (identity := (case.name, child.get("class"), case.file, case.line)) in seen:
                doubts.append(f"it lists `{case.name[:200]}` twice")
            seen.add(identity)
        elif child.tag not in _REMARKS:
            doubts.append(f"a suite holds an unknown <{child.tag[:40]}>")
    _compare_counters(suite, cases, doubts)
    return cases


def _compare_counters(suite: Element, cases: list[Case], doubts: list[str]) -> None:
    statuses = [case.status for case in cases]
    claimed = {n: _number(suite.get(n)) for n in ("tests", "failures", "errors", "skipped")}
    # Writers differ on whether a case that fails twice, or by an error, counts once.
    has_failed = bool(claimed["failures"] or claimed["errors"])
    states_both = claimed["failures"] is not None and claimed["errors"] is not None
    # Node counts a suite's direct children, nested suites among them.
    children = sum(child.tag in (*SUITES, "testcase") for child in suite)
    if (
        any(value is None and name in suite.attrib for name, value in claimed.items())
        or claimed["tests"]
        not in (None, len(cases), children if suite.tag == "testsuite" else None)
        or (claimed["skipped"] or 0) > statuses.count("skipped")
        or ((has_failed or states_both) and has_failed != ("failed" in statuses))
    ):
        doubts.append("a suite's counters disagree with its cases")


def _case(element: Element, doubts: list[str]) -> Case:
    results = [child for child in element if child.tag in _RESULTS]
    for child in element:
        if child.tag not in _RESULTS | _REMARKS | _RETRIES:
            doubts.append(f"a case holds an unknown <{child.tag[:40]}>")
    failures = [child for child in results if child.tag != "skipped"]
    stated = element.get("status", "").lower()
    status: Literal["passed", "failed", "skipped"] = "passed"
    if failures or stated in ("fail", "failed", "failure", "error"):
        status = "failed"
    elif results or stated in _NOT_RUN:
        status = "skipped"
    messages = (one.get("message") or (one.text or "").strip() for one in failures or results)
    return Case(
        name=".".join(filter(None, (element.get("classname"), element.get("name")))),
        status=status,
        file=element.get("file"),
        line=int(_number(element.get("line")) or 0) or None,
        message=next(messages, ""),
        duration_ms=(_number(element.get("time")) or 0) * 1000,
    )


def _number(text: str | None) -> float | None:
    try:
        value = float(text or "")
    except ValueError:
        return None
    return value if math.isfinite(value) and 0 <= value < 1 << 31 else None
