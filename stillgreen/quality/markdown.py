"""public/report.md. It is given the public document, and nothing else."""

from collections.abc import Iterable, Iterator, Sequence

from stillgreen.cas.codec import Json
from stillgreen.quality import wording
from stillgreen.quality.source import PUBLIC


def markdown_of(report: Json) -> str:
    code = report["reasonCode"]
    measures = report["measures"]
    gaps = ((gap["id"], wording.gap_of(gap)) for gap in report["unmeasured"])
    blocks = [
        f"<!-- {PUBLIC} -->\n# Quality evidence: {report['outcome']}",
        f"**{wording.RUN_REASONS[code]}**" if code else "",
        f"A historical record of {report['finishedAt']}, true only of the sources identified "
        "below. There is no overall score.",
        _table("Measures", ("Measure", "Status", "Checks", "Files", "Tools"), map(_row, measures)),
        _table("Figures", _figure_heads(report), _figures(report)),
        *_comparison(report.get("comparison")),
        _table("Not measured", ("Measure", "Why"), gaps),
        _table("Identity", ("Of", "Value"), _identity(report)),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _table(title: str, heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    if not (rows := list(rows)):
        return ""
    lines = (f"| {' | '.join(row)} |" for row in (heads, ["---"] * len(heads), *rows))
    return "\n".join((f"## {title}", "", *lines))


def _row(measure: Json) -> Sequence[str]:
    scope, since = measure["scope"], measure["cachedSince"]
    kinds = ("selected", "measured", "excluded")
    return (
        measure["id"],
        wording.status_of(measure),
        wording.work_of(measure) + (f" (oldest cached: {since})" if since else ""),
        ", ".join(f"{scope[kind]:,} {kind}" for kind in kinds if kind in scope),
        ", ".join(f"{t['name']} {t['version'] or '(version unknown)'}" for t in measure["tools"]),
    )


def _figure_heads(report: Json) -> Sequence[str]:
    return ("Measure", "Figure", "Value", *(("Baseline", "Delta") * ("comparison" in report)))


def _figures(report: Json) -> Iterator[Sequence[str]]:
    for measure in report["measures"]:
        deltas = wording.deltas_of(report, measure["id"])
        for name, value in (measure["figures"] | measure["partialCounts"]).items():
            label = wording.label(name) + ("" if measure["complete"] else " (partial)")
            row = [measure["id"], label, wording.number(name, value)]
            if one := deltas.get(name):
                row += [
                    wording.number(name, one["before"]),
                    wording.number(name, one["delta"], "+"),
                ]
            elif "comparison" in report:
                row += ["", "not comparable"]
            yield row


def _comparison(comparison: Json | None) -> Iterator[str]:
    if comparison:
        yield f"## Baseline\n\nThe baseline is {wording.baseline_of(comparison)}."
        yield "\n".join(f"- {name}: {why}." for name, why in wording.refusals(comparison))


def _identity(report: Json) -> Iterator[Sequence[str]]:
    source, system = report["source"], report["environment"]
    values = {
        "Commit": source["commit"],
        "Uncommitted changes": {True: "yes", False: "no"}.get(source["dirty"]),
        **({"Base commit": source["baseCommit"]} if source["baseCommit"] else {}),
        "Sources before": source["digest"],
        "Sources after": source["finalDigest"],
        "Policy and runner": report["policyDigest"],
        "Private evidence": report["evidenceDigest"],
        "Runner": f"stillgreen {report['engineVersion']} on Python {system['python']}",
        "System": f"{system['os']} {system['osVersion']} {system['architecture']}",
        "Started": report["startedAt"],
        "Finished": report["finishedAt"],
    }
    return ((name, f"`{value}`" if value else "unknown") for name, value in values.items())
