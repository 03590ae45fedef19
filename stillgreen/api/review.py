"""Guidance, review contexts and receipts. Nothing of the project's is executed."""

import copy
import os
from collections.abc import Mapping, Sequence
from typing import Any

from stillgreen.actions.workspace import Workspace
from stillgreen.api.opening import Place, open_workspace, texts
from stillgreen.api.standing import session_of
from stillgreen.cas.codec import Json
from stillgreen.cas.errors import InputError
from stillgreen.graph.checktrail import strict_json as js
from stillgreen.graph.input_file import read_json
from stillgreen.graph.root import checked_root
from stillgreen.graph.suggest import did_you_mean
from stillgreen.review.context import SELECTION, changed_since, context_of
from stillgreen.review.documents import context_document, receipt_document
from stillgreen.review.guidance import INPUT, checks_in, guidance_document, topics_of
from stillgreen.review.questions import TOPICS
from stillgreen.review.readers import Seen, readers_of
from stillgreen.review.receipt import Freshness, Review, ReviewedFile, read_review


class Guidance:
    """`questions` has those of each topic that was asked for, or that a check raises."""

    def __init__(self, checks: set[str], topics: Sequence[str], warnings: Sequence[str]) -> None:
        self._checks, self._topics = checks, topics
        raised = {*topics_of(checks), *topics}
        self.questions = {name: one.questions for name, one in TOPICS.items() if name in raised}
        self.warnings: tuple[str, ...] = tuple(warnings)

    def to_json(self, *, detailed: bool = False) -> dict[str, Any]:
        """As schemas/guidance.schema.json describes it."""
        return guidance_document(self._checks, self._topics, detailed)


class ReviewContext:
    """`files` are the selected paths. Only `to_json` gives their text, and only if granted."""

    def __init__(self, workspace: Workspace, context: Json, granted: bool) -> None:
        self._workspace, self._context, self._granted = workspace, context, granted
        self.digest: str = context["contextDigest"]
        self.files: tuple[str, ...] = tuple(context["selection"]["files"])
        self.warnings: tuple[str, ...] = tuple(workspace.warnings)

    def _readers(self) -> dict[str, Seen]:
        with session_of(self._workspace, (), (), (), observe=True) as session:
            return readers_of(session, self.files)

    def to_json(self, *, detailed: bool = False) -> dict[str, Any]:
        """As schemas/review-context.schema.json describes it."""
        return copy.deepcopy(
            context_document(self._context, self._readers, detailed, self._granted)
        )


class ReviewReceipt:
    """Each of `files` has `path`, `state` and `disposition`. An `exit_code` of 0 is no pass."""

    def __init__(self, review: Review, granted: bool) -> None:
        self._review, self._granted = review, granted
        self.freshness: Freshness = review.freshness
        self.files: tuple[ReviewedFile, ...] = review.files
        self.matched: int = len(review.quotes) - review.unmatched
        self.unmatched: int = review.unmatched
        self.exit_code: int = 0 if review.holds else 2

    def to_json(self, *, detailed: bool = False) -> dict[str, Any]:
        """As schemas/review-receipt.schema.json describes it."""
        return copy.deepcopy(receipt_document(self._review, detailed, self._granted))

    def __repr__(self) -> str:
        return f"<ReviewReceipt {self.freshness}>"


def _topics(topics: Sequence[str]) -> list[str]:
    for topic in texts(topics):
        if topic not in TOPICS:
            step = did_you_mean(topic, TOPICS)
            raise InputError(f"--topic: `{js.shown(topic)}` is not a topic. {step}")
    return list(dict.fromkeys(texts(topics)))


def guidance(
    root: Place = None,
    *,
    topics: Sequence[str] = (),
    input: Place = None,
    base: str | None = None,
    policy_overlay: Place = None,
    adapters: Sequence[str] = (),
    allow_env: Sequence[str] = (),
    cache_dir: Place = None,
    env: Mapping[str, str] | None = None,
) -> Guidance:
    """The questions for the planned checks and `topics`, or for those that the file lists."""
    if input is not None:
        if topics or adapters or allow_env or base is not None or policy_overlay is not None:
            raise InputError(
                "--input lists the checks and topics itself. Leave out --topic, --base, "
                "--policy-overlay, --adapter and --allow-env."
            )
        asked = read_json(checked_root(root), os.fspath(input), "--input", INPUT)
        return Guidance(set(asked["checks"]), asked["topics"], ())
    named = _topics(topics)
    workspace = open_workspace(root, cache_dir, env, policy_overlay, adapters)
    with session_of(workspace, (), (), allow_env, observe=True, base=base) as session:
        checks = checks_in(session)
    return Guidance(checks, named, (*workspace.plan.warnings, *workspace.warnings))


def review_context(
    root: Place = None,
    *,
    input: Place = None,
    files: Sequence[str] = (),
    base: str | None = None,
    topics: Sequence[str] = (),
    allow_review_source: bool = False,
    cache_dir: Place = None,
    env: Mapping[str, str] | None = None,
) -> ReviewContext:
    """Of a selection file, of `files`, or of what changed since `base`. Paths start at the root.

    With `base` and no `topics`, the topics are those of the checks that the change reaches.
    """
    if (input is not None) + bool(files) + (base is not None) != 1:
        raise InputError("Select the files in one way: with --input FILE, or --base REVISION.")
    if input is not None and topics:
        raise InputError("--input lists the topics itself. Leave out --topic.")
    workspace = open_workspace(root, cache_dir, env)
    subject, files, topics = "review_context", texts(files), _topics(topics)
    if input is not None:
        subject = f"--input: {js.shown(os.fspath(input))}"
        selection = read_json(workspace.root, os.fspath(input), "--input", SELECTION)
        files, topics = selection["files"], selection["topics"]
    elif base is not None:
        subject, files = f"--base {js.shown(base)}", changed_since(workspace, base)
        if not topics:
            with session_of(workspace, (), (), (), observe=True, base=base) as session:
                topics = topics_of(checks_in(session))
    try:
        context = context_of(workspace, files, topics)
    except js.FieldError as error:
        step = "Review it in parts, each with a selection file for --input." if base else error.step
        raise js.refusal(subject, error.cause, step) from None
    return ReviewContext(workspace, context, allow_review_source is True)


def review_receipt(
    root: Place = None,
    *,
    context: str | os.PathLike[str],
    input: str | os.PathLike[str],
    allow_review_source: bool = False,
    cache_dir: Place = None,
    env: Mapping[str, str] | None = None,
) -> ReviewReceipt:
    """Hold the assessment `input` against a saved context. Both are files inside the root."""
    workspace = open_workspace(root, cache_dir, env)
    review = read_review(workspace, os.fspath(context), os.fspath(input))
    return ReviewReceipt(review, allow_review_source is True)
