"""An external adapter's tests can kill a mutant, and count in quality evidence."""

import json

import pytest

from support.external import CHECK, MarkedRepo, check_entry, write_adapter
from support.mutants import killers, mutate, rulings

# Each line of one.txt is a test, which passes if it starts with "fine".
LINES = r"""#!/bin/sh
read -r request <"$1"
identity=${request#*'"identity": '}; print=${request#*'"sourceFingerprint": '}
passed=0 failed=0
while read -r line; do
  case $line in fine*) passed=$((passed + 1)) ;; *) failed=$((failed + 1)) ;; esac
done <one.txt
echo "{\"protocolVersion\":1,\"identity\":${identity%%\}*}},\"checkId\":\"external.words.banned\",
  \"files\":[{\"path\":\"one.txt\",\"status\":\"checked\",\"tests\":{\"passed\":$passed,
  \"failed\":$failed,\"skipped\":0,\"total\":$((passed + failed))}}],\"findings\":[],
  \"findingsComplete\":true,\"tools\":[{\"name\":\"SECRET-TOOL\",\"version\":\"1\"}],
  \"sourceFingerprint\":$print"
[ $failed = 0 ]
"""


@pytest.fixture
def marked(tmp_path):
    repo = MarkedRepo(tmp_path)
    repo.pin = write_adapter(repo.bundle, {"main.sh": LINES}, checks=[check_entry(kind="test")])
    repo.write("a/one.txt", "fine first\nfine second\n")
    return repo


@pytest.mark.slow
def test_a_kill_needs_the_same_number_of_tests(marked):
    mutants = {
        "caught": ("a/one.txt", "fine first", "wrong"),
        "missed": ("a/one.txt", "first", "other"),
        "fewer": ("a/one.txt", "fine first\nfine", "wrong"),
    }
    report = mutate(marked, mutants, adapters=[marked.pin])
    assert rulings(report) == {"caught": "killed", "missed": "survived", "fewer": "tests-differ"}
    assert killers(report["trials"]["caught"]) == {f"a#{CHECK}": ["unnamed test 1"]}


def test_the_public_report_counts_its_tests_and_does_not_name_it(marked):
    folder = marked.outside / "out"
    done = marked.call("quality", "--trust-project", "--checks", "test", "--output", str(folder))
    public = (folder / "public/report.json").read_text()
    (tests,) = json.loads(public)["measures"]
    assert (done.returncode, tests["figures"]["passed"]) == (0, 3)
    assert "SECRET-TOOL" not in public
    assert "words" not in public
