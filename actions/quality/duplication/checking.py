"""`quality.duplication`, in its own process."""

import os
import shutil

from stillgreen.actions.quality.duplication.jscpd import MAJORS, Clone, FailedError, Jscpd
from stillgreen.actions.quality.scan import MOST_LISTED, TOO_SHORT, Scan
from stillgreen.actions.verdict import Finding, Tool, Verdict, not_run, plural
from stillgreen.cas.codec import Json

_ENOUGH = 50  # lines and tokens; with fewer, the second scan would drown in clones


def check(root: str, data: Json) -> Verdict:
    program = os.path.join(root, data["program"]) if data["program"] else shutil.which("jscpd")
    step = f"Run `{data['install']}`."
    try:
        jscpd = Jscpd.at(os.path.abspath(program or "jscpd"))
    except (FailedError, OSError) as error:
        reason = f"jscpd does not start: {error}. It needs Node. {step}"
        return not_run("unavailable", "missing-tool", reason)
    if jscpd.major not in MAJORS:
        reason = f"jscpd {jscpd.version} is not supported, only 4 and 5. {step}"
        return not_run("unavailable", "unsupported-check", reason)
    try:
        return _scanned(jscpd, Scan.of("quality.duplication", root, data), data["limit"])
    except FailedError as error:
        return not_run("error", "tool-crashed", f"jscpd {error}. See its output.")
    except OSError as error:
        reason = f"The sources could not be copied ({error.strerror}). Check the space in TMPDIR."
        return not_run("error", "tool-crashed", reason)


def _scanned(jscpd: Jscpd, scan: Scan, limit: float | None) -> Verdict:
    total, clones, counted = jscpd.scan(scan.texts, scan.settings)
    scan.unmeasured |= _passed_over(jscpd, scan, [one for one in scan.texts if one not in counted])
    lines, copied = total.get("lines", 0), total.get("duplicatedLines", 0)
    percent = 100 * copied / lines if lines else 0
    figures = {
        "clones": total.get("clones"),
        "duplicatedLines": copied,
        "duplicatedTokens": total.get("duplicatedTokens"),
        "percent": round(percent, 2),
        "lines": lines,
        "tokens": total.get("tokens"),
    }
    clones.sort(key=lambda one: (-one.lines, one))
    summary = (
        f"{percent:.2f}% of {plural(lines, 'line')} duplicated, {plural(len(clones), 'clone')}"
    )
    listed = [
        one._asdict() | {"first": one.first._asdict(), "second": one.second._asdict()}
        for one in clones[:MOST_LISTED]
    ]
    found = scan.verdict(Tool("jscpd", jscpd.version), figures, summary, {"clones": listed})
    if limit is None:
        return found
    if percent <= limit:
        return scan.gated(found, (), "")
    return scan.gated(
        found, map(_finding, clones), f"Duplication is above the limit of {limit:g}%."
    )


def _passed_over(jscpd: Jscpd, scan: Scan, paths: list[str]) -> dict[str, str]:
    """It does not say why it skips a file. If it takes the file once longer, that was why."""
    if not paths:
        return {}
    longer = {
        path: "".join(f"w{number}x{line}\n" for line in range(_ENOUGH + 1)) + scan.texts[path]
        for number, path in enumerate(paths)
    }
    counted = jscpd.scan(
        longer, scan.settings | {"minLines": _ENOUGH, "minTokens": _ENOUGH}
    ).counted
    return {path: TOO_SHORT if path in counted else "skipped" for path in paths}


def _finding(clone: Clone) -> Finding:
    first, second = clone.first, clone.second
    message = f"Lines {second.line}-{second.end} repeat {first.file}:{first.line}-{first.end}."
    return Finding("duplicate-code", message, second.file, second.line)
