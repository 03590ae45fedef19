"""Tell a test that caught a mutant from one that only broke down over it."""

import re
from collections import Counter

from stillgreen.actions.mutation.model import Ruling
from stillgreen.actions.results import Result
from stillgreen.actions.verdict import LOAD_ERROR, Case

# Runners report these as failures of whichever test was running.
_DOES_NOT_LOAD = re.compile(
    r"(SyntaxError|IndentationError|TabError|ImportError|ModuleNotFoundError|ParseError)\b"
    r"|(Error: )?(Cannot find (module|package) |Failed to (load url|resolve import))"
    r"|(Error: )?Transform failed"
    r"|(ERR_)?MODULE_NOT_FOUND|(\S+\.)?(NoClassDefFoundError|ExceptionInInitializerError)\b"
    r"|(System\.)?TypeInitializationException"
).match
_TIMED_OUT = re.compile(
    r"testTimeoutFailure|Failed: Timeout|(Error: )?(thrown: \"Exceeded timeout|Timeout of \d+ms)"
    r"|(Error: )?(Test|Hook|test) (timed out|timeout of)|panic: test timed out|Timeout\b"
    r"|\S*\.(TimeoutException|TestTimedOutException)\b"
).match
_CRASHED = re.compile(
    r"(?m)^(panic: |fatal error: |SIG[A-Z]+\b|SEGFAULT|Subprocess (aborted|killed))"
    r"|\Aworker '\w+' crashed|\AIt failed, or exited, with no message"
).search
_IS_DERIVED = re.compile(r"subtestsFailed|cancelledByParent|A subtest failed\.").match

TIMEOUT = Ruling(
    "inconclusive", "timeout", "ran out of time. If that is no endless loop, raise --timeout."
)
_UNLOADED = Ruling(
    "inconclusive", "does-not-load", "could not compile, import or collect its tests as before."
)
_CRASH = Ruling("inconclusive", "crashed", "crashed or ended early, which is no verdict of a test.")
_OTHER_TESTS = Ruling("inconclusive", "tests-differ", "did not run the tests that it ran before.")
_NO_ASSERTION = Ruling("inconclusive", "not-an-assertion", "failed, but not only in assertions.")
_NO_TEST_FAILED = Ruling(
    "inconclusive", "no-test-evidence", "failed, but no test did. Is it over a coverage limit?"
)
_NO_CASES = Ruling(
    "inconclusive",
    "no-test-evidence",
    "failed, but names no test, so the mutant may just not load. Give it a `report`.",
)


def cases_of(result: Result) -> tuple[Case, ...]:
    evidence = result.evidence
    return evidence.cases if evidence else ()


def killers(before: Result, after: Result, is_flat: bool) -> list[str] | Ruling:
    """The tests that caught it, which are none if it passed; or why the check shows nothing.

    A ruling's reason goes on from the check's address.
    """
    was, now, verdict = cases_of(before), cases_of(after), after.verdict
    passed = {case.name for case in was if case.status == "passed"}
    has_same_tests = Counter(case.name for case in was) == Counter(case.name for case in now)
    if after.changed_sources:
        return Ruling("inconclusive", "source-changed", f"changed {after.changed_sources[0]}.")
    if verdict.code == "timeout":
        return TIMEOUT
    if verdict.code in ("signal", "report-cut-off"):
        return _CRASH
    if verdict.status == "passed":
        counts = [one.verdict.tests.passed if one.verdict.tests else 0 for one in (before, after)]
        return _OTHER_TESTS if counts[1] < counts[0] or (is_flat and not has_same_tests) else []
    if verdict.status != "failed":
        return Ruling("inconclusive", "check-incomplete", f"is {verdict.status}: {verdict.reason}")
    if not was:
        return _counted(before, after) if after.action.external else _NO_CASES
    failed = [c for c in now if c.status == "failed" and not _IS_DERIVED(c.cause or c.message)]
    # A runner makes up a case for a file that it could not load.
    unloaded = {case.message for case in failed if case.name not in passed}
    doubts = [_doubt(case, passed, unloaded) for case in failed]
    caught = [case for case, doubt in zip(failed, doubts, strict=True) if doubt is None]
    if not caught or (is_flat and any(doubts)):
        if doubt := next(filter(None, doubts), None):
            return doubt
        if verdict.code != "exit-code":
            return _UNLOADED
        return _NO_TEST_FAILED if has_same_tests else _CRASH
    if is_flat and any(case.cause != "AssertionError" for case in caught):
        return _NO_ASSERTION
    if is_flat and (not has_same_tests or any(case.status == "skipped" for case in now)):
        return _OTHER_TESTS
    return list(dict.fromkeys(case.name for case in caught))


def _counted(before: Result, after: Result) -> list[str] | Ruling:
    """An external adapter counts its tests and names none. All must have run as before."""
    was, now = before.verdict.tests, after.verdict.tests
    if not (was and now and now.failed):
        return _NO_TEST_FAILED
    if (now.total, now.skipped) != (was.total, was.skipped):
        return _OTHER_TESTS
    return [f"unnamed test {number}" for number in range(1, now.failed + 1)]


def _doubt(case: Case, passed: set[str], unloaded: set[str]) -> Ruling | None:
    if case.name not in passed or case.cause == LOAD_ERROR:
        return _UNLOADED
    if (case.cause or case.message).startswith(("assert ", "AssertionError")):
        return None  # whatever its message quotes
    texts = (case.cause, case.message)
    if any(map(_TIMED_OUT, texts)):
        return TIMEOUT
    if _CRASHED(case.message):
        return _CRASH
    if case.cause == "SyntaxError" and "JSON" in case.message:  # data, and not code
        return None
    is_unloaded = any(map(_DOES_NOT_LOAD, texts)) or (case.message and case.message in unloaded)
    return _UNLOADED if is_unloaded else None
