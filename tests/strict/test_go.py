"""Checktrail's evidence rules for Go, on the real tools. The labels are model-labelled.

Each row lays out a module, then applies its defect, its fix and each thin case in turn, each to
the files as they were at first. No fixture of a linter imports anything, which keeps it quick.
"""

from typing import NamedTuple

import pytest

from support.go_linters import with_linters
from support.tools import need

pytestmark = pytest.mark.slow

SCOPE, BUILD, GOLANGCI = "checktrail.go-scope.json", "checktrail.go-build.json", ".golangci.yml"
GAP, BAD_POLICY = ("inconclusive", "scope-gap"), ("unavailable", "bad-policy")


def go(body, constraint="", package="shop"):
    head = f"//go:build {constraint}\n\n" if constraint else ""
    return f"{head}// Package {package} sells.\npackage {package}\n\n{body}\n"


def function(body, name="Total", **how):
    return go(f"// {name} adds up.\nfunc {name}(n int) int {{\n\t{body}\n\treturn n\n}}", **how)


def a_test(body, **how):
    return go(f'import "testing"\n\nfunc TestTotal(t *testing.T) {{\n\t{body}\n}}', **how)


def entries(*paths):
    return [{"path": path, "reason": "Another platform"} for path in paths]


def scope(*paths):
    return {SCOPE: {"schemaVersion": 1, "excludedFiles": entries(*paths)}}


def build(check, *tags):
    profile = {"name": "live", "tags": tags, "checks": [check], "excludedFiles": []}
    return {BUILD: {"schemaVersion": 1, "profiles": [profile]}}


def golangci(text):
    return {GOLANGCI: f'version: "2"\n{text}\n'}


MODULE = {"go.mod": "module example.com/shop\n\ngo 1.22\n", "shop.go": function("n++")}
TESTED = {"shop_test.go": a_test("Total(1)")}
ELSEWHERE = {"shop_plan9.go": function("n++", "Other")}
# Both accesses are on one line, as the detector may name either first.
RACE = "n, done := 0, make(chan int)\n\tgo func() { n++; done <- 1 }(); %s\n\tt.Log(n)"
UNUSED = go("func spare() {}")
HIDING = """linters:
  exclusions: {paths: [shop.go], rules: [{linters: [ineffassign], text: "."}]}
run: {issues-exit-code: 0}
issues: {fix: true, new-from-rev: HEAD}
output: {formats: {html: {path: report.html}}}"""


class Rule(NamedTuple):
    check: str
    files: dict
    defect: dict
    place: tuple  # of a finding
    fix: dict
    thin: list  # files, the status and code, and words in the reason
    env: tuple = ()


RULES = {
    "any output of gofmt fails, wherever the file is": Rule(
        "go.format",
        files={},
        defect={"testdata/a.go": "package a\n\nvar  A = 1\n"},
        place=("testdata/a.go", 3),
        fix={"testdata/a.go": "package a\n\nvar A = 1\n"},
        thin=[({"shop.go": None}, ("unavailable", "empty-scope"), "no file to check")],
    ),
    "vet accounts for every file": Rule(
        "go.vet",
        files={},
        defect={"shop.go": function("n = n"), **ELSEWHERE},
        place=("shop.go", 6),
        fix={},
        thin=[
            (ELSEWHERE, GAP, "left out shop_plan9.go"),
            ({"testdata/a.go": go("", package="a")}, GAP, "does not show testdata/a.go"),
        ],
    ),
    "Go must confirm an exclusion, which hides no finding": Rule(
        "go.vet",
        files=ELSEWHERE,
        defect={"shop.go": function("n = n"), **scope("shop.go", "shop_plan9.go")},
        place=("shop.go", 6),
        fix=scope("shop_plan9.go"),
        thin=[
            (scope("shop.go", "shop_plan9.go"), GAP, "excludes shop.go, which Go builds"),
            ({"_a.go": go(""), **scope("_a.go", "shop_plan9.go")}, GAP, "does not show _a.go"),
            (scope("gone.go", "shop_plan9.go"), BAD_POLICY, "gone.go"),
        ],
    ),
    "a profile's tags select files": Rule(
        "go.test",
        files={"live_test.go": a_test("Total(1)", constraint="live"), **build("go.test", "live")},
        defect={"live_test.go": a_test('t.Fatal("no")', constraint="live")},
        place=("live_test.go", 9),
        fix={},
        thin=[
            (build("go.test"), ("inconclusive", "no-tests"), "No test ran"),
            (build("go.vet", "live"), BAD_POLICY, "no profile has go.test"),
        ],
    ),
    "each package needs a passing test": Rule(
        "go.test",
        files={**TESTED, "tax/tax.go": function("n++", package="tax")},
        defect={"tax/tax_test.go": a_test('t.Error("no")', package="tax")},
        place=("tax/tax_test.go", 7),
        fix={"tax/tax_test.go": a_test("Total(1)", package="tax")},
        thin=[
            ({}, GAP, "No test passed in example.com/shop/tax"),
            ({"tax/tax_test.go": a_test("t.Skip()", package="tax")}, GAP, "shop/tax"),
        ],
    ),
    "the race detector has its own constraints": Rule(
        "go.test-race",
        files=TESTED,
        defect={"shop_test.go": a_test(RACE % "n++\n\t<-done")},
        place=("shop_test.go", 8),
        fix={"shop_test.go": a_test(RACE % "<-done\n\tn++")},
        thin=[({"calm.go": go("", constraint="!race")}, GAP, "left out calm.go")],
        env=(("CGO_ENABLED", "0"),),
    ),
    "the user's flags and workspace do not count": Rule(
        "go.vet",
        files={"go.work": "go 1.22\n\nuse (\n\t.\n\t./tax\n)\n", "tax/go.mod": "module b.io/tax\n"},
        defect={"shop.go": function("n = n")},
        place=("shop.go", 6),
        fix={},
        thin=[({"live.go": go("", constraint="live")}, GAP, "left out live.go")],
        env=(("GOFLAGS", "-assign=false -tags=live"), ("GOTOOLCHAIN", "go1.21.0")),
    ),
    "Staticcheck runs every check": Rule(
        "go.staticcheck",
        files={"staticcheck.conf": 'checks = ["-all"]\n'},
        defect={"spare.go": UNUSED},
        place=("spare.go", 4),
        fix={},
        thin=[(ELSEWHERE, GAP, "left out shop_plan9.go")],
    ),
    "Staticcheck surfaces suppressed findings": Rule(
        "go.staticcheck",
        files={},
        defect={"shop.go": function("//lint:ignore SA4018 on purpose\n\tn = n")},
        place=("shop.go", 7),
        fix={},
        thin=[
            ({"staticcheck.conf": "checks = ["}, ("error", "bad-configuration"), "staticcheck.conf")
        ],
    ),
    "golangci-lint's filters are off": Rule(
        "go.golangci-lint",
        files=golangci(HIDING),
        defect={"shop.go": "// Code generated by x. DO NOT EDIT.\n\n" + function("n = 1\n\tn = 2")},
        place=("shop.go", 8),
        fix={},
        thin=[
            (ELSEWHERE, GAP, "left out shop_plan9.go"),
            ({".golangci.json": {"version": "2"}}, BAD_POLICY, "exactly one"),
            ({GOLANGCI: None}, BAD_POLICY, "exactly one"),
        ],
    ),
    "a nolint directive is a gap": Rule(
        "go.golangci-lint",
        files=golangci(""),
        defect={"spare.go": UNUSED},
        place=("spare.go", 4),
        fix={"spare.go": go('// Hint has no nolint.\nconst Hint = "//nolint" + `\n//nolint`')},
        thin=[({"spare.go": go("func spare() {} //nolint:unused")}, GAP, "spare.go:4")],
    ),
    "only golangci-lint's standard linters count, as they come": Rule(
        "go.golangci-lint",
        files={"spare.go": UNUSED},
        defect=golangci("linters: {default: none, enable: [unused, misspell]}"),
        place=("spare.go", 4),
        fix=golangci("linters: {disable: [unused]}"),
        thin=[
            (golangci("linters: {default: none, enable: [govet, misspell]}"), GAP, "misspell"),
            (golangci("linters: {disable: [unused], settings: {govet: {}}}"), GAP, "settings"),
            (golangci("linters: {default: none}"), GAP, "enables none"),
        ],
    ),
}


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_rule(rule, strict, tmp_path):
    need("go")
    if rule.check in ("go.staticcheck", "go.golangci-lint"):
        strict.env = with_linters(strict.env, tmp_path)
    strict.env |= dict(rule.env)
    start = MODULE | rule.files

    def check(files, status, code=None):
        strict.write(start)
        result = strict(files, rule.check, status, code)
        strict.write({name: None for name in files if name not in start})
        return result

    code = "tests-failed" if rule.check.startswith("go.test") else "findings"
    findings = check(rule.defect, "failed", code).findings
    assert rule.place in [(one.file, one.line) for one in findings]
    check(rule.fix, "passed")
    for files, outcome, words in rule.thin:
        assert words in check(files, *outcome).reason
    assert not (strict.root / "report.html").exists()


def test_the_race_detector_needs_a_c_compiler(strict):
    need("go")
    strict.env["CC"] = "no-such-compiler"
    strict(MODULE | TESTED, "go.test-race", "unavailable", "missing-tool")


def test_none_of_it_applies_without_checktrails_files(strict):
    need("go")
    strict.write(MODULE | TESTED | ELSEWHERE | {"tax/tax.go": function("n++", package="tax")})
    strict.write({"testdata/a.go": "package  a\n"})
    assert {check.id: check.status for check in strict.run().checks} == dict.fromkeys(
        ("go.format", "go.vet", "go.test"), "passed"
    )
