"""The contracts of stillgreen.toml, as checks. This runs as an observed process."""

import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from stillgreen.actions.contracts import model, values
from stillgreen.actions.contracts.bundle import bundle_of
from stillgreen.actions.contracts.matching import answers
from stillgreen.actions.contracts.model import Contract, ContractResult, Sample
from stillgreen.actions.contracts.schema import Schema
from stillgreen.actions.verdict import Counts, Finding, Verdict, plural
from stillgreen.cas.codec import Json
from stillgreen.cas.errors import InputError
from stillgreen.cas.places import Places
from stillgreen.cas.tree import Tree
from stillgreen.graph import globs, input_file
from stillgreen.graph.checktrail.strict_json import shown
from stillgreen.graph.files import Files

MOST_FINDINGS = 1000
BY_LINE = (".jsonl", ".ndjson")


class Origin(NamedTuple):
    """Where a payload stands."""

    file: str
    lines: values.Lines
    pointer: str = ""
    lines_before: int = 0
    label: str = ""


class Gathered(NamedTuple):
    contract: Contract
    origins: dict[str, Origin]  # by the sample's name


def check(root: str, data: Json) -> Verdict:
    deadline = time.monotonic() + data["timeoutMs"] / 1000
    schema_files: list[str] = []

    @cache
    def read_schema(file: str) -> Any:
        text = input_file.read_text(root, file, "The schema")
        schema_files.append(file)
        return values.loads(text, shown(file))

    def prepare(contract: Contract) -> Schema:
        if data["schema"]:
            return Schema(read_schema(data["schema"]), data["schema"], read_schema)
        return Schema(contract.schema)

    gaps: list[str] = []
    files = _matching(root, data["files"], data["schema"], gaps)
    is_missing = bool(gaps)
    found = _pair(root, files, gaps) if data["schema"] else _bundles(root, files, gaps)
    contracts = [one.contract for one in found]
    heard = answers(contracts, deadline, prepare)
    results = model.results_of(contracts, heard, model.out_of_time(data["timeoutMs"]))
    verdict = _verdict(results, gaps, "no-payloads" if is_missing else "contract-unverified")
    return replace(
        verdict,
        findings=tuple(islice(_findings(found, results), MOST_FINDINGS)),
        details={"counts": model.counts_of(results), "schemaFiles": schema_files},
    )


def _matching(root: str, patterns: list[str], schema: str | None, gaps: list[str]) -> list[str]:
    files, found = Files(Tree(Places(root))), set()
    for pattern in patterns:
        paths = globs.expand(files, ".", f"{pattern}/*" if pattern.endswith("**") else pattern)
        there = (path for path in paths if os.path.lexists(f"{root}/{path}"))
        own = {path for path in there if path != schema and not os.path.isdir(f"{root}/{path}")}
        if not own:
            step = "Capture one; if an action writes it, name that in `needs`."
            gaps.append(f"No file matches `{shown(pattern)}`. {step}")
        found |= own
    return sorted(found)


def _pair(root: str, files: list[str], gaps: list[str]) -> list[Gathered]:
    samples, origins = [], {}
    for file in files:
        try:
            text = _read(root, file, "The payload")
        except InputError as error:
            gaps.append(str(error))
            continue
        is_by_line = file.endswith(BY_LINE)
        for index, part in enumerate(text.split("\n") if is_by_line else [text]):
            if not part.strip():
                continue
            try:
                payload = values.loads(part, shown(file), index + 1 if is_by_line else None)
            except InputError as error:
                gaps.append(str(error))
                continue
            samples.append(Sample(name := f"{file}:{index}", payload))
            origins[name] = Origin(file, values.Lines(part), lines_before=index)
    return [Gathered(Contract("", None, tuple(samples)), origins)]


def _bundles(root: str, files: list[str], gaps: list[str]) -> list[Gathered]:
    found = []
    for file in files:
        try:
            text = _read(root, file, "The samples")
            contracts = bundle_of(text, shown(file)).contracts
        except InputError as error:
            gaps.append(str(error))
            continue
        lines = values.Lines(text)
        for index, contract in enumerate(contracts):
            origins = {
                sample.name: Origin(
                    file,
                    lines,
                    f"/contracts/{index}/samples/{place}/payload",
                    label=f"{shown(contract.id)}, {shown(sample.name)}: ",
                )
                for place, sample in enumerate(contract.samples)
            }
            named = contract._replace(id=f"{shown(file)}: {shown(contract.id)}")
            found.append(Gathered(named, origins))
    return found


def _read(root: str, file: str, label: str) -> str:
    return input_file.read_text(root, file, label, if_empty="Capture it again.")


def _verdict(results: Sequence[ContractResult], gaps: list[str], code: str) -> Verdict:
    counts = model.counts_of(results)
    tests = Counts(counts["accepted"], counts["rejected"])
    doubts = gaps + [
        f"{one.id}: {one.reason}" if one.id else one.reason
        for one in results
        if one.outcome == "incomplete" and not (gaps and one.reason == model.NO_SAMPLES)
    ]
    more = f" {plural(len(doubts) - 1, 'more problem')} after that." if len(doubts) > 1 else ""
    doubt = f"{doubts[0]}{more}" if doubts else ""
    verdict = Verdict(
        status="passed", reason=f"{plural(tests.passed, 'payload')} accepted.", tests=tests
    )
    if tests.failed:
        reason = f"{plural(tests.failed, 'payload')} rejected. Fix the producer, or the schema."
        return verdict.instead("failed", "contract-broken", f"{reason} {doubt}".strip())
    return verdict.instead("inconclusive", code, doubt) if doubts else verdict


def _findings(found: Sequence[Gathered], results: Sequence[ContractResult]) -> Iterator[Finding]:
    for (_, origins), result in zip(found, results, strict=True):
        for sample in result.samples:
            origin = origins[sample.name]
            for error in sample.errors:
                line = origin.lines_before + origin.lines.of(origin.pointer + error.instance_path)
                message = f"{origin.label}{error.sentence} ({shown(error.schema_path)})"
                yield Finding(error.keyword.replace(" ", "-"), message, origin.file, line)
