"""Hold an assessment against its context, and the context against the workspace."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from stillgreen.actions.review.fields import Mismatch, mismatch_of
from stillgreen.actions.review.fingerprint import has_fingerprint
from stillgreen.actions.review.sources import UnfitError, text_of
from stillgreen.actions.workspace import Workspace
from stillgreen.cas.codec import Json
from stillgreen.review.assessment import read_assessment
from stillgreen.review.context import read_context

Freshness = Literal["current", "stale"]
State = Literal["unchanged", "changed", "unavailable"]


class ReviewedFile(NamedTuple):
    path: str
    state: State  # unavailable: deleted, or now a link or otherwise not fit to be selected
    disposition: Literal["reviewed", "not-reviewed", "unaccounted"]


class Quote(NamedTuple):
    observation: int
    citation: int
    mismatch: Mismatch | None


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class Review:
    """`context` holds source and `assessment` prose. Neither may be shown without the grant."""

    context: Json
    assessment: Json
    files: tuple[ReviewedFile, ...]
    quotes: tuple[Quote, ...]
    source_changed: bool  # any source of the workspace, selected or not

    @property
    def changed(self) -> int:
        return sum(one.state != "unchanged" for one in self.files)

    @property
    def freshness(self) -> Freshness:
        return "stale" if self.source_changed or self.changed else "current"

    @property
    def unmatched(self) -> int:
        return sum(quote.mismatch is not None for quote in self.quotes)

    @property
    def holds(self) -> bool:
        """It is about today's files and quotes them truly. That says nothing of its claims."""
        return self.freshness == "current" and not self.unmatched


def read_review(
    workspace: Workspace,
    context_file: str,
    assessment_file: str,
    labels: tuple[str, str] = ("--context", "--input"),
) -> Review:
    """Raises InputError if either file is malformed or edited, or they are not a pair."""
    context = read_context(workspace.root, context_file, labels[0])
    assessment = read_assessment(workspace.root, assessment_file, labels[1], context)
    texts = {one["path"]: one["content"] for one in context["files"]}
    said = {one["path"]: one["disposition"] for one in assessment["files"]}
    fingerprint = context["sourceFingerprint"]
    return Review(
        context=context,
        assessment=assessment,
        source_changed=not has_fingerprint(workspace, fingerprint, context_file, assessment_file),
        files=tuple(
            ReviewedFile(path, _state(workspace, path, text), said.get(path, "unaccounted"))
            for path, text in texts.items()
        ),
        quotes=tuple(
            Quote(index, number, mismatch_of(texts[citation["file"]], citation))
            for index, observation in enumerate(assessment["observations"])
            for number, citation in enumerate(observation["citations"])
        ),
    )


def _state(workspace: Workspace, path: str, text: str) -> State:
    """A context can name any path, so only what could be selected is read."""
    try:
        return "unchanged" if text_of(workspace, path) == text else "changed"
    except UnfitError:
        return "unavailable"
