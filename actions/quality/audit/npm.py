"""`npm audit`, held to proof that the service was asked and gave an answer."""

import os
import re
import tempfile
from collections.abc import Iterator

from stillgreen.actions.quality.audit import locks
from stillgreen.actions.quality.audit.calling import (
    Called,
    FaultError,
    call,
    concluded,
    files_at,
    request_seconds,
    show,
)
from stillgreen.actions.quality.audit.judging import SEVERITIES, Advisory, Audit, ids_of
from stillgreen.actions.verdict import Verdict
from stillgreen.cas.codec import Json
from stillgreen.graph.manifests.npm_ranges import excludes

# Each overrides a setting under which npm would audit less or nothing, and exit with 0.
FLAGS = (
    *("--json", "--offline=false", "--prefer-offline=false", "--prefer-online"),
    *("--package-lock=true", "--global=false", "--location=user", "--prefix=."),
    *("--include=dev", "--include=optional", "--include=peer"),
    *("--loglevel=silly", "--logs-max=0", "--color=false", "--update-notifier=false"),
)
NOT_ASKED = "was left out by npm. Look for `workspace` in .npmrc, or `exclude` it."
# Its report is the same for "nothing is known" and for "nobody was asked". Only its log differs.
_LOGGED = re.compile(r"(?m)^npm sill(?:y)? audit (report )?(.*)$")
_ENTRY = re.compile(r"'?([^\s'{,]+?)'?: \[([^\]]*)\]")
_FIRST_KEY = re.compile(r"\{\s*(?:\}|'?([^\s']+?)'?: \[)")


def check(root: str, data: Json) -> Verdict:
    lock = locks.of_npm(files_at(root), data["lock"], data["importers"])
    versions: list[str] = []

    def audit() -> Audit:
        found = lock.audit(data)
        if not found.audited:
            return found
        flags = [*FLAGS, f"--cache={tempfile.mkdtemp()}", *service_flags(data)]
        called = call([data["program"], "audit", *flags], data["timeout"])
        versions.extend(re.findall(r"(?m)^npm info using npm@(\S+)", called.stderr))
        show("".join(re.findall(r"(?im)^npm (?:warn|error|ERR!) (?!Log files).*\n", called.stderr)))
        return read(called, lock, found)

    return concluded(audit, lambda: next(iter(versions), None), data)


def service_flags(data: Json) -> list[str]:
    """pnpm takes the same."""
    flags = ["--fetch-retries=1", "--fetch-retry-mintimeout=250", "--fetch-retry-maxtimeout=250"]
    flags.append(f"--fetch-timeout={request_seconds(data) * 1000}")
    return flags + [f"--registry={data['service']}"] * bool(data["service"])


def read(called: Called, lock: locks.Lock, audit: Audit) -> Audit:
    report = called.report() or {}
    if called.exit_code not in (0, 1) or report.get("auditReportVersion") != 2:
        cause = report.get("message") or report.get("error", {}).get("summary")
        raise FaultError(cause or _complaint(called))
    for name in audit.audited - _asked(called.stderr):
        audit.audited.remove(name)
        audit.skipped[name] = NOT_ASKED
    counts = report["metadata"]["vulnerabilities"]
    audit.counts = {name: int(counts[name]) for name in SEVERITIES}
    audit.counts["vulnerabilities"] = int(counts["total"])
    for entry in report["vulnerabilities"].values():
        found = _advisories(entry, lock)
        audit.advisories += (a for a in found if f"{a.package}@{a.version}" not in audit.excluded)
    return audit


def _complaint(called: Called) -> str:
    lines = re.findall(r"(?m)^npm (?:error|ERR!) (?!code|Log|A complete)(.+)", called.stderr)
    return lines[0] if lines else f"it gave no report of version 2 ({called.last_words()})"


def _asked(log: str) -> set[str]:
    """The packages that the service answered for."""
    logged = _LOGGED.findall(log)
    request = " ".join(text for is_answer, text in logged if not is_answer)
    answer = " ".join(text for is_answer, text in logged if is_answer)
    entries = _ENTRY.findall(request)
    first = _FIRST_KEY.match(answer)
    if entries and not (first and first[1] in (None, *dict(entries))):
        raise FaultError(f"the service's answer lists no packages: {answer[:100] or 'none came'}")
    return {f"{name}@{one}" for name, some in entries for one in re.findall(r"'([^']+)'", some)}


def _advisories(entry: Json, lock: locks.Lock) -> Iterator[Advisory]:
    """npm also lists each package that depends on a vulnerable one. Those are only counted."""
    nodes = [lock.packages[key] for key in entry["nodes"] if key in lock.packages]
    if not nodes and entry["name"] not in lock.own:
        nodes = [locks.Locked(entry["name"], entry["range"], None)]
    first = {node.version: node for node in reversed(nodes)}.values()
    for via in (one for one in entry["via"] if isinstance(one, dict)):
        ids = ids_of(os.path.basename(via.get("url") or ""), via.get("source"))
        fitting = [node for node in first if not excludes(via["range"], node.version)]
        for node in fitting or first:
            about = (via["severity"], via.get("title") or "", _fix(entry["fixAvailable"]))
            yield Advisory(node.name, node.version, ids, *about, lock.path, node.line)


def _fix(fix: Json | bool) -> str:
    if isinstance(fix, dict):
        major = ", a major change" if fix.get("isSemVerMajor") else ""
        return f"Fixed by {fix['name']} {fix['version']}{major}."
    return "`npm audit fix` can fix it." if fix else "No fix is known."
