"""`pnpm audit`, which prints the service's own answer."""

from collections.abc import Iterator

from stillgreen.actions.quality.audit import locks
from stillgreen.actions.quality.audit.calling import (
    Called,
    FaultError,
    call,
    concluded,
    files_at,
    show,
)
from stillgreen.actions.quality.audit.judging import SEVERITIES, Advisory, Audit, ids_of
from stillgreen.actions.quality.audit.npm import service_flags
from stillgreen.actions.verdict import Verdict
from stillgreen.cas.codec import Json

# Under other values pnpm would audit less, hide a fault, edit a manifest or fetch another pnpm.
SETTINGS = (
    *("production=false", "dev=false", "only=null", "optional=true", "audit-level=low"),
    *("offline=false", "prefer-offline=false", "ignore-registry-errors=false", "fix=false"),
    *("manage-package-manager-versions=false", "update-notifier=false", "ignore-pnpmfile=true"),
)


def check(root: str, data: Json) -> Verdict:
    lock = locks.of_pnpm(files_at(root), data["lock"], data["importers"])
    settings = (*SETTINGS, *(flag.removeprefix("--") for flag in service_flags(data)))
    pnpm = [data["program"], *(f"--config.{one}" for one in settings), *data["flags"]]

    def audit() -> Audit:
        found = lock.audit(data)
        if not found.audited:
            return found
        called = call([*pnpm, "audit", "--json"], data["timeout"])
        show(called.stderr)
        return read(called, lock, found)

    def version() -> str | None:
        return call([*pnpm, "--version"], data["timeout"]).stdout.strip() or None

    return concluded(audit, version, data)


def read(called: Called, lock: locks.Lock, audit: Audit) -> Audit:
    report = called.report() or {}
    if called.exit_code not in (0, 1) or "metadata" not in report:
        raise FaultError(report.get("error", {}).get("message") or called.last_words())
    metadata = report["metadata"]
    if not metadata["totalDependencies"]:
        raise FaultError("the service says that it saw no package")
    audit.counts = {name: int(metadata["vulnerabilities"][name]) for name in SEVERITIES}
    audit.counts["vulnerabilities"] = sum(audit.counts.values())
    for entry in report["advisories"].values():
        found = _advisories(entry, lock)
        audit.advisories += (a for a in found if f"{a.package}@{a.version}" not in audit.excluded)
    return audit


def _advisories(entry: Json, lock: locks.Lock) -> Iterator[Advisory]:
    name, patched = entry["module_name"], entry.get("patched_versions")
    ids = ids_of(entry.get("github_advisory_id"), entry.get("id"), *entry.get("cves") or ())
    fix = f"Fixed in {patched}." if patched and patched != "<0.0.0" else "No fix is known."
    lines = {one.version: one.line for one in lock.packages.values() if one.name == name}
    for version in {str(one["version"]) for one in entry["findings"]} or {"?"}:
        about = (entry["severity"], entry.get("title") or "", fix)
        yield Advisory(name, version, ids, *about, lock.path, lines.get(version))
