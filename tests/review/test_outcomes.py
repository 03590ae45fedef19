"""`quality.spec-review` and `quality.standards-review`."""

import pytest
from jsonschema import validate

from stillgreen import InputError
from stillgreen.actions.review.outcomes import check
from support.reviews import cite
from support.schemas import published

FILE = "quality-review.json"


def claims(*citations):
    return [{"claim": "PRIVATE claim", "citations": list(citations or [cite()])}]


PASSED = {"outcome": "passed", "evidence": claims()}
FAILED = {"outcome": "failed", "findings": claims()}


def review(repo, **fields):
    head = {
        "schemaVersion": 1,
        "contract": "code-quality-v1",
        "sourceFingerprint": repo.context()["sourceFingerprint"],
        "reviewer": {"kind": "human", "name": "PRIVATE name"},
    }
    return repo.save(FILE, head | fields)


def results(repo, **options):
    report = repo.report(**options)
    found = [(c.reason_code or c.origin) for c in report.checks if c.id.endswith("-review")]
    return report.outcome, *found


@pytest.mark.parametrize(
    ("fields", "status", "code", "said"),
    [
        ({"spec": PASSED, "standards": FAILED}, "passed", None, "proves no execution"),
        ({"spec": FAILED}, "failed", "findings", "1 finding"),
        ({"standards": PASSED}, "inconclusive", "review-unverified", "no `spec`"),
        ({"spec": {"outcome": "passed"}}, "inconclusive", "review-unverified", "spec.evidence"),
        ({"spec": PASSED | {"outcome": "unverified"}}, "inconclusive", "review-unverified", "Fin"),
        ({"spec": FAILED | PASSED}, "inconclusive", "review-unverified", "yet has"),
        (
            {"spec": {"outcome": "failed"}, "standards": FAILED},
            *("inconclusive", "review-unverified", "spec.findings"),
        ),
        (
            {"spec": FAILED | {"findings": claims(cite(1))}},
            *("inconclusive", "review-unverified", "spec.findings[0].citations[0].quote"),
        ),
        (
            {"spec": PASSED | {"evidence": claims(cite(3, 2, "\n"))}},
            *("inconclusive", "review-unverified", "endLine"),
        ),
        (
            {"spec": PASSED | {"evidence": claims(cite(file="gone.py"))}},
            *("inconclusive", "review-unverified", "does not exist"),
        ),
        ({"contract": "code-quality-v2", "new": 1}, "inconclusive", "review-void", "void"),
        ({"spec": FAILED, "sourceFingerprint": "0" * 64}, "inconclusive", "review-stale", "again"),
    ],
)
def test_verdicts(repo, fields, status, code, said):
    review(repo, **fields)
    verdict = check(str(repo.root), {"file": FILE, "axis": "spec"})
    assert (verdict.status, verdict.code) == (status, code)
    assert said in verdict.reason
    assert "PRIVATE" not in verdict.reason
    if status == "failed":
        assert [(one.file, one.line) for one in verdict.findings] == [("a/sum.py", 2)]


def test_a_malformed_review_is_told_by_its_field(repo):
    review(repo, spec=PASSED | {"evidence": claims(cite(file="../outside"))})
    with pytest.raises(InputError, match=r"`spec\.evidence\[0\]\.citations\[0\]\.file`"):
        check(str(repo.root), {"file": FILE, "axis": "spec"})
    repo.write("stillgreen.toml", '[quality.review]\nfile = "../review.json"\n')
    with pytest.raises(InputError, match="inside the root"):
        repo.report()


@pytest.mark.slow
@pytest.mark.parametrize("observe", [True, False])
def test_in_a_run(repo, observe):
    repo.write("stillgreen.toml", "[quality.review]\n")
    assert results(repo, observe=observe) == ("incomplete", *["review-missing"] * 2)
    validate(review(repo, spec=PASSED, standards=PASSED), published("quality-review"))
    repo.commit()
    assert results(repo, observe=observe) == ("passed", "executed", "executed")
    assert results(repo, observe=observe, checks="quality") == ("incomplete", "cache", "cache")
    spec = {"observe": observe, "checks": ["test", "quality.spec-review"]}
    new = repo.write("unread/new.txt", "new")
    assert results(repo, **spec) == ("incomplete", "review-stale")
    new.unlink()
    new.parent.rmdir()
    repo.write("a/other.py", "other = 2\n")
    assert results(repo, base="main", **spec) == ("incomplete", "review-stale")
    review(repo, spec=PASSED, standards=FAILED)
    assert results(repo, observe=observe) == ("failed", "executed", "findings")
