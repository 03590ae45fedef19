"""`quality.complexity`, in its own process."""

import os
from collections.abc import Iterable
from statistics import median

from stillgreen.actions.baseline.measures import complexity_finding
from stillgreen.actions.quality.complexity.measuring import Function, Lizard
from stillgreen.actions.quality.scan import MOST_LISTED, Scan
from stillgreen.actions.verdict import Tool, Verdict, not_run, plural
from stillgreen.cas.codec import Json


def check(root: str, data: Json) -> Verdict:
    place = data["environment"]
    try:
        lizard = Lizard(place and os.path.join(root, place))
    except ImportError as error:
        step = f"Install it again in {place}." if place else "Install stillgreen again."
        return not_run("unavailable", "missing-tool", f"lizard does not load ({error}). {step}")
    scan = Scan.of("quality.complexity", root, data)
    functions: list[Function] = []
    totals = []
    for path, text in scan.texts.items():
        if isinstance(some := lizard.functions(path, text), str):
            scan.unmeasured[path] = some
        else:
            functions += some
            totals.append(sum(one.complexity for one in some))
    functions.sort(key=lambda one: (-one.complexity, one))
    figures = {"totalComplexity": sum(totals), "functions": len(functions)}
    figures |= spread("file", totals) | spread("function", (f.complexity for f in functions))
    highest = f" (at most {functions[0].complexity} in one)" if functions else ""
    summary = f"Complexity {sum(totals)} over {plural(len(functions), 'function')}{highest}"
    listed = [
        {"file": one.file, "line": one.line, "name": one.name, "complexity": one.complexity}
        for one in functions[:MOST_LISTED]
    ]
    found = scan.verdict(Tool("lizard", lizard.version), figures, summary, {"functions": listed})
    if (limit := data["limit"]) is None:
        return found
    over = sorted(one for one in functions if one.complexity > limit and not one.is_forgiven)
    findings = [complexity_finding(one.name, one.complexity, one.file, one.line) for one in over]
    breach = f"Simplify {plural(len(over), 'function')} above the limit of {limit}."
    return scan.gated(found, findings, breach if over else "")


def spread(subject: str, values: Iterable[int]) -> Json:
    """The 95th percentile is by nearest rank, and so a value that occurs."""
    ranked = sorted(values)
    names = (f"{subject}Median", f"{subject}P95", f"{subject}Max")
    if not ranked:
        return dict.fromkeys(names)
    rank = (95 * len(ranked) + 99) // 100
    return dict(zip(names, (median(ranked), ranked[rank - 1], ranked[-1]), strict=True))
