import dataclasses

import pytest
from junitparser import JUnitXml

from stillgreen.actions.verdict import Case, of_cases, of_exit_code
from stillgreen.cli.output import defused
from stillgreen.reports.junit import MOST_TEXT, junit_xml
from stillgreen.reports.junit_input import Imported
from support.runs import cases, mixed, odd, result, run_of
from support.schemas import hold


def marks(run):
    """Each suite's cases, as another parser reads them."""
    return {
        suite.name.removesuffix("#tool"): [
            type(case.result[0]).__name__ if case.result else "pass" for case in suite
        ]
        for suite in JUnitXml.fromstring(junit_xml(run))
    }


def test_a_check_that_is_no_pass_never_looks_like_one():
    assert marks(mixed()) == {
        "green": ["pass", "Skipped"],
        "cached": ["pass"],
        "red": ["pass", "Failure"],
        "lint": ["Failure"],
        "crash": ["pass", "Failure"],
        "cut": ["pass", "Error"],
        "idle": ["Skipped", "Error"],
        "advice": ["Skipped", "Skipped"],
        "bare": ["Error"],
        "behind": ["Skipped"],
        "off": ["Skipped"],
        "far": ["Skipped"],
    }
    read = JUnitXml.fromstring(junit_xml(mixed()))
    stated = (read.tests, read.failures, read.errors, read.skipped)
    read.update_statistics()
    assert stated == (read.tests, read.failures, read.errors, read.skipped) == (18, 3, 3, 7)
    assert Imported(junit_xml(mixed())).doubts == []


def test_a_gap_in_the_run_is_an_error():
    green, behind = result("a", cases("passed")), mixed().results[9]
    assert marks(run_of(green, reason="Broken.")) == {"a": ["pass"], "stillgreen": ["Error"]}
    assert marks(run_of(green, behind)) == {"a": ["pass"], "behind": ["Error"]}
    shard = run_of(green, prerequisites=(result("b", of_exit_code(1)),), outcome="failed")
    assert marks(shard) == {"a": ["pass"], "b": ["Failure"]}


def test_a_failure_whose_evidence_was_trimmed_is_still_one():
    red = dataclasses.replace(result("a", cases("passed", "failed")), evidence_bytes=None)
    assert marks(run_of(red)) == {"a": ["Failure"]}


def test_namesakes_stay_apart():
    made = [Case(name, "passed") for name in ("t", "t", "t (2)", "t")]
    (suite,) = JUnitXml.fromstring(junit_xml(run_of(result("a", of_cases(made, 0, is_complete=1)))))
    assert len({case.name for case in suite}) == 4


def test_text_stays_text():
    data = junit_xml(odd())
    for form in (data, defused("junit", data)):
        case = next(iter(next(iter(JUnitXml.fromstring(form)))))
        assert case.name.startswith("<img src=x> ]]> &amp; ```")
        assert "\n::error::new\n" in case.result[0].text and r"\xff" in case.name
    printed = defused("junit", data).decode()
    assert "##[" not in printed and "\x1b" not in printed
    assert not any(line.lstrip().startswith("::") for line in printed.splitlines())


def test_a_long_log_keeps_both_ends():
    data = junit_xml(run_of(result("a", of_exit_code(1), log=f"first{'x' * 2 * MOST_TEXT}last")))
    assert b">firstx" in data and b"xlast<" in data and len(data) < MOST_TEXT + 2000


CASE, SKIPPED = '<testcase name="a"/>', '<testcase name="b"><skipped/></testcase>'


def test_an_import_lists_its_cases():
    first = '<testcase name="a" classname="A" file="a.php" assertions="0"/>'
    cases = Imported(f"<testsuite>{first}{SKIPPED}</testsuite>".encode()).to_json(True)["cases"]
    assert cases == [
        {"name": "a", "file": "a.php", "status": "passed", "assertions": 0},
        {"name": "b", "status": "skipped"},
    ]


@pytest.mark.parametrize(
    ("xml", "outcome", "doubt"),
    [
        ('<testsuite tests="1"><testcase name="PRIVATE"/></testsuite>', "passed", ""),
        ('<testsuite><testcase name="PRIVATE"><error/></testcase></testsuite>', "failed", ""),
        ('<testsuite tests="5"><testcase><failure/></testcase></testsuite>', "failed", "counters"),
        ('<testsuite tests="2"><testcase name="a"/></testsuite>', "incomplete", "counters"),
        ("<testsuite>" + '<testcase name="PRIVATE"/>' * 2 + "</testsuite>", "incomplete", "twice"),
        ("<testsuite><testcase><crashed/></testcase></testsuite>", "incomplete", "<crashed>"),
        (f"<testsuite>{SKIPPED}</testsuite>", "incomplete", ""),
        (f'<testsuite skipped="0">{CASE}{SKIPPED}</testsuite>', "incomplete", "counters"),
        ("<testsuite><testcase/></testsuite>", "incomplete", "no name"),
        (f"<testsuites>{f'<testsuite>{CASE}</testsuite>' * 2}</testsuites>", "incomplete", "twice"),
        (f'<testsuite>{CASE}<testcase name="a" class="B"/></testsuite>', "passed", ""),
        ("<testsuites/>", "incomplete", ""),
        ("<!DOCTYPE a><testsuite><testcase/></testsuite>", "incomplete", "DOCTYPE"),
        ("<testsuite><testcase/>", "incomplete", "cut off"),
        ("<html/>", "incomplete", "<html>"),
    ],
)
def test_an_imported_report(xml, outcome, doubt):
    imported = Imported(xml.encode())
    summary, details = imported.to_json(False), imported.to_json(True)
    hold("import-junit", summary)
    hold("import-junit", details)
    assert summary["outcome"] == outcome and "PRIVATE" not in str(summary)
    assert doubt in "".join(details["problems"]) and bool(doubt) == bool(details["problems"])
