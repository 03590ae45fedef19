"""Judge one axis of a review file. It runs as a check, so each source that it reads is a fact."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from stillgreen.actions.model import REVIEWS
from stillgreen.actions.review.fields import CITATION, digest, mismatch_of, reviewer
from stillgreen.actions.review.fingerprint import has_fingerprint
from stillgreen.actions.review.sources import UnfitError, text_of
from stillgreen.actions.verdict import Finding, Verdict, not_run, plural
from stillgreen.actions.workspace import Workspace
from stillgreen.cas.codec import Json
from stillgreen.graph import input_file
from stillgreen.graph.checktrail import strict_json as js

CONTRACT = "code-quality-v1"
_CLAIM = {"claim": js.text(), "citations": js.list_of(js.record(CITATION), least=1, most=8)}
_CLAIMS = js.list_of(js.record(_CLAIM), most=64)
_AXIS = {
    "outcome": js.one_of("passed", "failed", "unverified"),
    "evidence?": _CLAIMS,
    "findings?": _CLAIMS,
}
_REVIEW = {
    "contract": js.one_of(CONTRACT),
    "sourceFingerprint": digest,
    "reviewer": reviewer,
    **{f"{axis}?": js.record(_AXIS) for axis in REVIEWS.values()},
}


def check(root: str, data: Json) -> Verdict:
    file, axis = data["file"], data["axis"]
    text = input_file.read_text(root, file, "[quality.review]")
    if _is_of_another_contract(text):
        reason = f"{file} is not of the contract {CONTRACT}, and so is void. Review again."
        return not_run("inconclusive", "review-void", reason)
    review = js.loads(text, file, _REVIEW)
    if axis not in review:
        return _unverified(f"{file} has no `{axis}`. Have that reviewed too.")
    with tempfile.TemporaryDirectory() as cache:  # no stamp may stand in for a read
        workspace = Workspace(root, cache, os.environ)
        if not has_fingerprint(workspace, review["sourceFingerprint"], file, file):
            reason = f"The sources are not those of `sourceFingerprint` in {file}. Review again."
            return not_run("inconclusive", "review-stale", reason)
        if fault := next(_false_quotes(workspace, axis, review[axis]), None):
            return _unverified(f"{file}: {fault}. Quote whole lines of a source, as they are.")
    return _judged(file, axis, review[axis])


def _is_of_another_contract(text: str) -> bool:
    """Asked first, since its fields may be others."""
    with suppress(ValueError, RecursionError, AttributeError):
        contract = json.loads(text).get("contract")
        return isinstance(contract, str) and contract != CONTRACT
    return False


def _unverified(reason: str) -> Verdict:
    return not_run("inconclusive", "review-unverified", reason)


def _false_quotes(workspace: Workspace, axis: str, said: Json) -> Iterator[str]:
    for kind in ("evidence", "findings"):
        for index, claim in enumerate(said.get(kind, ())):
            for number, citation in enumerate(claim["citations"]):
                field = f"{axis}.{kind}[{index}].citations[{number}]"
                try:
                    text = text_of(workspace, citation["file"], input_file.MOST_BYTES)
                except UnfitError as error:
                    yield f"`{field}.file` {error.cause}"
                    continue
                if citation["endLine"] < citation["startLine"]:
                    yield f"`{field}.endLine` is before its `startLine`"
                elif mismatch := mismatch_of(text, citation):
                    yield f"`{field}.quote` does not match ({mismatch})"


def _judged(file: str, axis: str, said: Json) -> Verdict:
    outcome, evidence = said["outcome"], said.get("evidence", ())
    places = ((one["claim"], one["citations"][0]) for one in said.get("findings", ()))
    findings = tuple(Finding(axis, claim, at["file"], at["startLine"]) for claim, at in places)
    if outcome == "unverified":
        verdict = _unverified(f"{file}: `{axis}.outcome` is unverified. Finish the review.")
    elif outcome == "failed" and findings:
        reason = f"{plural(len(findings), 'finding')} to repair. Then review again."
        verdict = not_run("failed", "findings", reason)
    elif outcome == "failed":
        verdict = _unverified(f"{file}: `{axis}.findings` is empty. A failure needs one.")
    elif findings:
        verdict = _unverified(f"{file}: `{axis}` passed, yet has `findings`. Settle which holds.")
    elif not evidence:
        verdict = _unverified(f"{file}: `{axis}.evidence` is empty. A pass needs some.")
    else:
        reason = f"Passed on {plural(len(evidence), 'cited claim')}. That proves no execution."
        verdict = Verdict(status="passed", reason=reason)
    figures = {"evidence": len(evidence), "findings": len(findings)}
    details = {"figures": figures, "settings": {"contract": CONTRACT}}
    return replace(verdict, findings=findings, findings_complete=True, details=details)
