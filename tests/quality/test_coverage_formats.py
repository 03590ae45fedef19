"""Coverage reports, in the shapes that real tools give them."""

import pytest

from stillgreen.actions.quality.coverage import code, formats, naming
from stillgreen.actions.quality.coverage.model import Covered, Report, Share
from stillgreen.cas.errors import InputError

GCOV = """\
TN:one
SF:/build/src/a.c
FN:1,main
DA:1,1,Zm9v
DA:2,0
DA:3,0
BRDA:1,0,0,1
BRDA:1,e0,jump to line 3, maybe,-
LF:3
LH:1
end_of_record
TN:two
SF:/build/src/a.c
DA:2,1.5e+20
DA:3,0
BRDA:1,0,0,0
end_of_record
"""
COVERLET = """\ufeff<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE coverage
  SYSTEM "http://cobertura.sourceforge.net/xml/coverage-04.dtd">
<coverage branches-valid="6"><sources><source>/build/</source></sources><packages><package>
<classes><class name="A" filename="src\\A.cs">
  <methods><method><lines><line number="1" hits="2" condition-coverage="50% (1/2)"/></lines>
  </method></methods>
  <lines><line number="1" hits="2" branch="True" condition-coverage="50% (1/2)"/>
  <line number="2" hits="0" branch="False"/></lines></class>
<class name="A/&lt;&gt;c" filename="src\\A.cs">
  <lines><line number="1" hits="0" branch="True" condition-coverage="0% (0/4)"/>
  <line number="5" hits="1"/></lines></class>
</classes></package></packages></coverage>
"""
JACOCO = """<?xml version="1.0"?><!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" \
"report.dtd"><report name="x"><group name="g"><package name="com/x"><class name="com/x/A"/>
<sourcefile name="A.java"><line nr="3" mi="1" ci="2" mb="1" cb="1"/>
<line nr="4" mi="2" ci="0" mb="0" cb="0"/></sourcefile></package></group></report>"""
GO = "mode: set\nx.org/m/a.go:1.9,2.8 2 0\nx.org/m/a.go:2.8,4.2 3 0\nx.org/m/a.go:1.9,2.8 2 1\n"


def read(text):
    return formats.parsed(text.encode(), "report")


@pytest.mark.parametrize(
    ("text", "source", "lines", "branches", "missed"),
    [
        (GCOV, "src/a.c", [2, 3], [1, 2], [[3, 3]]),
        (GCOV.replace("\n", "\r\n"), "src/a.c", [2, 3], [1, 2], [[3, 3]]),
        (COVERLET, "src/A.cs", [2, 3], [1, 6], [[2, 2]]),
        (JACOCO, "src/main/java/com/x/A.java", [1, 2], [1, 2], [[4, 4]]),
        (GO, "a.go", [2, 5], [0, 0], [[3, 4]]),
    ],
    ids=["lcov", "crlf", "cobertura", "jacoco", "go"],
)
def test_each_format_is_read_and_placed(tmp_path, text, source, lines, branches, missed):
    source = f"packages/api/{source}"
    (tmp_path / source).parent.mkdir(parents=True)
    (tmp_path / source).touch()
    report, lost = naming.placed(read(text), str(tmp_path), ["."], [source], "packages/api")
    found = report.files[source].to_json()
    assert (found["lines"], found["branches"], found["missed"]) == (lines, branches, missed)
    assert (lost, report.lacks_branches) == ([], False)


def test_a_summary_counts_unless_it_hides_a_missed_line():
    record = "SF:a\nDA:1,1\nDA:2,0\nLF:{}\nLH:{}\nend_of_record"
    assert read(record.format(4, 3)).files["a"].to_json()["lines"] == [3, 4]
    assert read(record.format(4, 4)).files["a"].to_json()["lines"] == [1, 2]


def test_branches_that_are_counted_and_not_listed_are_noticed():
    assert read(COVERLET.replace('valid="6"', 'valid="7"')).lacks_branches
    assert read("SF:a\nDA:1,1\nBRF:2\nend_of_record").lacks_branches


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("SF:a\nDA:1,1\n", "report:3: it is cut off"),
        ("SF:a\nDA:1,1\nSF:b\nend_of_record", "report:3: `SF` is out of place"),
        ("SF:a\nDA:1,-1\nend_of_record", "report:2: `DA` must hold counts"),
        ("SF:a\nDA:1,nan\nend_of_record", "`DA` must hold counts"),
        ("SF:a\nLF:9\nLH:9\nend_of_record", "`LF` counts lines"),
        ("mode: set\na.go:1.1,999999999.2 1 1", "report:2: not a block"),
        ('{"total": 100}', "not a Cobertura, LCOV"),
        ("<coverage><project/></coverage>", "not a Cobertura, LCOV"),
        (JACOCO.replace(' ci="2"', ""), "`ci` of a <line>"),
        (COVERLET[:-30], "not valid XML"),
        (COVERLET.replace('hits="1"', 'hits="x"'), "`hits` of a <line>"),
        (COVERLET.replace("(0/4)", "(5/4)"), "5 of 4 branches"),
        ('<!DOCTYPE coverage [<!ENTITY a "b">]><coverage><packages/></coverage>', "DTD"),
    ],
)
def test_a_faulty_report_is_refused_by_name(text, said):
    with pytest.raises(InputError, match=said):
        read(text)


def test_a_name_is_never_given_to_a_file_that_it_may_not_mean(tmp_path):
    root = tmp_path / "repo"
    for name in ("repo/a/util.py", "repo/b/util.py", "repo/main.py", "elsewhere/main.py"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    names = ["util.py", f"{tmp_path}/elsewhere/main.py", "/x/main.py", "/y/main.py", "nul\0"]
    report = Report({name: Covered() for name in names}, [f"{root}/a", f"{root}/b"])
    found, lost = naming.placed(report, str(root), ["."], ["a/util.py", "b/util.py", "main.py"])
    assert (found.files, lost) == ({}, ["/x/main.py", "/y/main.py", "nul\0", "util.py"])


def test_a_member_s_file_is_not_taken_for_the_root_s(tmp_path):
    (tmp_path / "member").mkdir()
    for name in ("main.py", "member/main.py"):
        (tmp_path / name).touch()
    report = Report({"/build/member/main.py": Covered()})
    assert naming.placed(report, str(tmp_path), ["."], ["main.py"])[0].files == {}


def test_a_gate_is_compared_exactly():
    assert (Share(79_996, 100_000).meets(80), Share(79_996, 100_000).percent) == (False, 79.99)
    assert Share(4, 5).meets(80)
    assert Share(801, 1000).meets(80.1)


@pytest.mark.parametrize(
    ("name", "idle", "busy"),
    [
        ("a.py", '"""Doc."""\n# note\n', "import os\n"),
        ("a.js", "// note\n/* more\n*/\n", "f();\n"),
        ("a.ts", 'import type { A } from "a";\nexport interface B {\n  c: A;\n}\n', "f();\n"),
        ("a.go", "// func\npackage a\nconst B = 1\n", "func f() {}\n"),
        ("a.rs", "pub mod b;\n", "fn f() {}\n"),
        ("a.h", "int f(void);\nstruct a { int b; };\n", "int g(void) { return 1; }\n"),
    ],
)
def test_a_file_with_nothing_to_run_is_no_gap(name, idle, busy):
    assert not code.has_code(name, idle.encode())
    assert code.has_code(name, (idle + busy).encode())
