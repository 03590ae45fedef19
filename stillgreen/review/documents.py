"""Contexts and receipts as JSON. Paths need `detailed`; source and prose need the grant too."""

from collections import Counter
from collections.abc import Callable, Mapping

from stillgreen.cas.codec import Json
from stillgreen.reports.document import HEADER
from stillgreen.review.assessment import USAGE
from stillgreen.review.context import bytes_in
from stillgreen.review.readers import Seen
from stillgreen.review.receipt import Review

_ADVISORY = HEADER | {
    "channel": "advisory",
    "automatedCoverage": False,
    "claimsVerified": False,
    "deterministicOutcomeChanged": False,
}
NEEDS_GRANT = "Source and a reviewer's words need both --detailed and --allow-review-source."


def context_document(
    context: Json, readers: Callable[[], Mapping[str, Seen]], detailed: bool, granted: bool
) -> Json:
    if detailed and granted:
        return context
    summary = _ADVISORY | {
        "format": "review-context-summary",
        "contextDigest": context["contextDigest"],
        "selectedFiles": len(context["files"]),
        "sourceBytes": bytes_in(context["files"]),
        "sourceIncluded": False,
        "hint": NEEDS_GRANT,
    }
    if detailed:
        seen = readers()
        summary["files"] = [_file(one, seen.get(one["path"])) for one in context["files"]]
    return summary


def _file(file: Json, seen: Seen | None) -> Json:
    known = {"readers": list(seen.readers), "unknownCount": seen.unknown} if seen else {}
    return {"path": file["path"], "sha256": file["sha256"]} | known


def receipt_document(review: Review, detailed: bool, granted: bool) -> Json:
    assessment = review.assessment
    declared = Counter(one.disposition for one in review.files)
    document = _ADVISORY | {
        "provenance": "imported-review-assessment",
        "contextDigest": assessment["contextDigest"],
        "freshness": review.freshness,
        "sourceChanged": review.source_changed,
        "changedFileCount": review.changed,
        "usageProvenance": "reviewer-declared",
        "usage": assessment["usage"] or dict.fromkeys(USAGE),
        "coverage": {
            "selected": len(review.files),
            "declaredReviewed": declared["reviewed"],
            "declaredNotReviewed": declared["not-reviewed"],
            "unaccounted": declared["unaccounted"],
        },
        "citations": {
            "matched": len(review.quotes) - review.unmatched,
            "unmatched": review.unmatched,
        },
        "reviewerKind": assessment["reviewer"]["kind"],
        "observations": len(assessment["observations"]),
    }
    if not detailed:
        return document
    document["files"] = [one._asdict() for one in review.files]
    if not granted:
        faults = [quote._asdict() for quote in review.quotes if quote.mismatch]
        return document | {"unmatchedCitations": faults}
    checks = [
        {
            "observationId": assessment["observations"][quote.observation]["id"],
            "citation": quote.citation,
            "matchesContext": quote.mismatch is None,
            **({"mismatch": quote.mismatch} if quote.mismatch else {}),
        }
        for quote in review.quotes
    ]
    return document | {"assessment": assessment, "citationChecks": checks}
