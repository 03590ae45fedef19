"""A detailed report, ours or Checktrail's, as the tools gave it: before any baseline."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from stillgreen.actions.baseline import waivable
from stillgreen.actions.baseline.document import Baseline, parsed
from stillgreen.actions.baseline.marks import Entry, Texts
from stillgreen.actions.baseline.matching import after_moves, paired
from stillgreen.actions.verdict import Counts, Finding, Verdict
from stillgreen.cas.codec import Json
from stillgreen.cas.errors import InputError
from stillgreen.cas.places import Places
from stillgreen.cas.tree import Tree
from stillgreen.graph.checktrail.strict_json import shown
from stillgreen.graph.files import Files
from stillgreen.graph.input_file import read_text
from stillgreen.reports.reading import findings_from
from stillgreen.reports.sarif import counts

# Checktrail's results name no task, and a test check that broke early has no counts.
_is_test = re.compile(
    r"\w+\.((py|unit|node-|vi)?test(-race)?|jest|playwright|phpunit|pest)"
).fullmatch


class Check(NamedTuple):
    id: str
    project: str
    status: str
    findings: tuple[Finding, ...]  # the waived ones too
    obstacle: str | None  # if it failed: why no baseline can waive that
    matters: bool  # it is neither advisory nor switched off
    is_in_doubt: bool

    @property
    def address(self) -> str:
        return f"{self.project}#{self.id}"

    @property
    def is_accounted(self) -> bool:
        """Its findings are all that there are."""
        return self.status in ("passed", "failed") and not self.obstacle


class Sorted(NamedTuple):
    """A check's findings and its entries in our format."""

    findings: list[Finding]
    found: list[Entry]  # the same, as entries
    entries: list[Entry]
    pairs: dict[int, int]  # positions in `found`, each with one in `entries`


def report_in(root: str, name: str) -> Json:
    from stillgreen.reports.sarif_input import read_report

    step = "Write the JSON of `stillgreen run --detailed` to it."
    label = f"--input: {shown(name)}"
    report = read_report(label, read_text(root, name, "--input", if_empty=step).encode())
    is_explained = report["sourceChanged"] or report.get("sourceError")
    if report["finalSourceFingerprint"] != report["sourceFingerprint"] and not is_explained:
        cause = "`finalSourceFingerprint` differs, though `sourceChanged` is false"
        raise InputError(f"{label}: {cause}. {step}")
    return report


def baseline_in(root: str, name: str, label: str) -> Baseline:
    step = "Have `stillgreen create-baseline --detailed` write it."
    return parsed(read_text(root, name, label, if_empty=step), f"{label}: {shown(name)}")


def files_in(root: str) -> Files:
    """As they are now, whatever a run has seen of them."""
    return Files(Tree(Places(root, None)))


def is_source_verified(report: Json) -> bool:
    is_same = report["finalSourceFingerprint"] == report["sourceFingerprint"]
    return is_same and not (report["sourceChanged"] or report.get("sourceError"))


def checks_in(report: Json) -> list[Check]:
    return list(map(_check, report["checks"]))


def _check(check: Json) -> Check:
    applied = check.get("baseline")
    verdict = Verdict(
        status=applied["nativeStatus"] if applied else check["status"],
        code="findings" if applied else check.get("reasonCode", "findings"),
        tests=Counts() if "tests" in check else None,
        findings=findings_from([*check.get("waivedFindings", ()), *check.get("findings", ())]),
        findings_complete=check.get("findingsComplete", False),
    )
    task = check.get("task", "test" if _is_test(check["id"]) else "lint")
    has_failed = verdict.status == "failed"
    # Our own statuses already allow for a tool that is not identified.
    tools = () if "task" in check else check.get("tools", ())
    return Check(
        id=check["id"],
        project=check["project"],
        status=verdict.status,
        findings=verdict.findings,
        obstacle=waivable.obstacle(check["id"], task, verdict) if has_failed else None,
        matters=counts(check),
        is_in_doubt=check["status"] not in ("passed", "failed", "unaffected")
        or any(tool["status"] != "identified" for tool in tools),
    )


def sorted_out(checks: Sequence[Check], baseline: Baseline, texts: Texts) -> dict[str, Sorted]:
    """By address. One that only the baseline names has no findings."""
    places: dict[tuple[str, str], set[tuple[str, str]]] = {}
    for check in checks:
        for file in {str(one.file) for one in check.findings if waivable.is_placed(one)}:
            places.setdefault((check.id, file.rpartition("/")[2]), set()).add((check.address, file))
    held: dict[str, list[Entry]] = {check.address: [] for check in checks}
    for entry in after_moves(
        baseline.entries,
        baseline.sketches,
        lambda path: texts.lines(path) is not None,
        lambda check_id, name: places.get((check_id, name), ()),
        texts.lines,
    ):
        held.setdefault(entry.check, []).append(entry)
    listed = {check.address: list(_needing_entries(check)) for check in checks}
    found = {}
    for address, entries in held.items():
        findings = listed.get(address, [])
        now = [texts.entry(address, finding) for finding in findings]
        pairs = paired(entries, now, baseline.sketches, texts.lines)
        found[address] = Sorted(findings, now, entries, pairs)
    return found


def _needing_entries(check: Check) -> Iterator[Finding]:
    return (one for one in check.findings if not waivable.is_remark(check.id, one))
