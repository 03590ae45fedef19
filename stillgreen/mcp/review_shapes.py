"""What the review tools take and give."""

from stillgreen.cas.codec import Json
from stillgreen.mcp.arguments import taking
from stillgreen.mcp.shapes import COUNT, COUNTS, FLAG, OPEN, TEXT, _answer, _many, _record, _texts
from stillgreen.review.questions import TOPICS

_PATH: Json = {"type": "string", "minLength": 1, "maxLength": 1024}
_TOPICS = _many({"type": "string", "enum": list(TOPICS)}) | {
    "description": "Topics whose questions to ask. It may be empty.",
}
_FILES = _many(_PATH) | {
    "minItems": 1,
    "maxItems": 16,
    "uniqueItems": True,
    "description": "Sources, relative to the root: 64 KiB each, and 128 KiB in all.",
}
_VERSION = {"type": "integer", "const": 1, "description": "Always 1."}

TAKES_TOPICS = taking(topics=_TOPICS)
TAKES_SELECTION = taking(schemaVersion=_VERSION, files=_FILES, topics=_TOPICS) | {
    "required": ["schemaVersion", "files", "topics"]
}
TAKES_PAIR = taking(
    context=_PATH | {"description": "The saved context, relative to the root."},
    input=_PATH | {"description": "The assessment file, relative to the root."},
) | {"required": ["context", "input"]}

_ITEM = _record(
    "id",
    "questions",
    **_texts("id version title"),
    questions=_many(TEXT),
    references=_many(OPEN),
    triggers=OPEN,
    matched=OPEN,
)
GUIDANCE = _answer(
    "channel",
    "items",
    **_texts("channel provenance catalogueDigest selectionBasis"),
    automatedCoverage=FLAG,
    context=OPEN,
    items=_many(_ITEM),
)
_ADVISORY: dict[str, Json] = {
    **_texts("channel contextDigest"),
    **dict.fromkeys(("automatedCoverage", "claimsVerified", "deterministicOutcomeChanged"), FLAG),
}
_FILE = _record("path", **_texts("path sha256 content"), readers=_many(TEXT), unknownCount=COUNT)
CONTEXT = _answer(
    "channel",
    "contextDigest",
    **_ADVISORY,
    **_texts("sourceFingerprint sourceTrust instructions"),
    selection=OPEN,
    guidance=OPEN,
    files=_many(_FILE),
    selectedFiles=COUNT,
    sourceBytes=COUNT,
    sourceIncluded=FLAG,
) | {"patternProperties": {"^format$": TEXT}}  # so that no client takes it for the keyword
RECEIPT = _answer(
    "freshness",
    "coverage",
    "citations",
    "claimsVerified",
    **_ADVISORY,
    **_texts("provenance freshness usageProvenance reviewerKind"),
    sourceChanged=FLAG,
    changedFileCount=COUNT,
    usage=OPEN,
    coverage=COUNTS,
    citations=COUNTS,
    observations=COUNT,
    files=_many(_record("path", **_texts("path state disposition"))),
    unmatchedCitations=_many(_record(observation=COUNT, citation=COUNT, mismatch=TEXT)),
    assessment=OPEN,
    citationChecks=_many(OPEN),
)
