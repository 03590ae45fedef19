"""pip-audit, given the names and versions that are installed, so that it resolves nothing."""

import glob
import json
import os
import re
import tempfile
from collections.abc import Iterator
from importlib.metadata import Distribution, distributions
from urllib.parse import unquote, urlsplit

from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from stillgreen.actions.quality.audit.calling import (
    Called,
    FaultError,
    call,
    concluded,
    request_seconds,
)
from stillgreen.actions.quality.audit.judging import Advisory, Audit, ids_of, is_excluded
from stillgreen.actions.verdict import Verdict
from stillgreen.cas.codec import Json
from stillgreen.cas.places import is_under, join, parent_of

FLAGS = ("--no-deps", "--disable-pip", "--format=json", "--progress-spinner=off", "--output=-")
WAIVE = "If it is private, add it to `exclude` in [quality.audit]."
# It warns of these, and then reports the package as clean.
_DROPPED = re.compile(r"Unsupported OSV schema version.*|OSV vuln entry .* is missing.*")
_NAME = re.compile(r"[a-z0-9](?:[a-z0-9-]*[a-z0-9])?")
_MENTION = re.compile(r"""\s*(?:name = )?["']?([A-Za-z0-9][\w.-]*)["']?\s*(?:$|[\[=<>~!;@,])""")


def check(root: str, data: Json) -> Verdict:
    program = data["program"]

    def audit() -> Audit:
        found, pins = installed([join(root, one) for one in data["sites"]], root, data)
        if not pins:
            return found
        folder = tempfile.mkdtemp()  # also its working folder, from which it would import
        with open(f"{folder}/pins.txt", "w", encoding="utf-8") as file:
            file.writelines(f"{name}=={version}\n" for name, version in sorted(pins.items()))
        flags = [*FLAGS, "--requirement=pins.txt", "--cache-dir=cache", *service_flags(data)]
        flags.append(f"--timeout={request_seconds(data)}")
        called = call([program, *flags], data["timeout"], cwd=folder)
        return read(called, pins, found, _mentions(root, data["mentions"]))

    return concluded(audit, lambda: _version(program, data), data)


def service_flags(data: Json) -> list[str]:
    return ["--vulnerability-service=osv", f"--osv-url={data['service']}"] * bool(data["service"])


def installed(sites: list[str], root: str, data: Json) -> tuple[Audit, dict[str, str]]:
    """What will not be audited, and the version of each package that will."""
    audit, seen = Audit(), set()
    pins: dict[str, str] = {}
    exclude = [re.sub(r"[-_.]+", "-", pattern).lower() for pattern in data["exclude"]]
    for written, version, source in _packages(sites):
        seen.add(name := canonicalize_name(written))
        is_own = source is not None and is_under(os.path.realpath(source), root)
        if is_own or is_excluded(name, exclude):
            audit.excluded.add(name)
        elif source is not None:
            audit.skipped[name] = f"is installed from a folder outside the workspace. {WAIVE}"
        elif not (_NAME.fullmatch(name) and _is_version(version)):
            audit.skipped[name] = "has no valid name and version. Install it again."
        elif pins.setdefault(name, version) != version:
            audit.skipped[f"{name}@{version}"] = "is installed twice. Make the environment again."
    for name in set(data["required"]) - seen:
        if not is_excluded(name, exclude):
            audit.skipped[name] = f"is required, but not installed. Run `{data['install']}`."
    return audit, pins


def _packages(sites: list[str]) -> Iterator[tuple[str, str, str | None]]:
    """Each name and version, with the folder that it was installed from, if any."""
    for one in distributions(path=sites):
        text = one.read_text("METADATA") or one.read_text("PKG-INFO") or one.read_text("") or ""
        fields = dict(re.findall(r"(?m)^(Name|Version): *(\S+)", text.partition("\n\n")[0]))
        name = fields.get("Name") or getattr(one, "_normalized_name", "?")
        yield name, fields.get("Version", ""), _source_of(one)
    for site in sites:
        for link in glob.glob(f"{glob.escape(site)}/*.egg-link"):
            with open(link, encoding="utf-8", errors="replace") as file:
                folder = os.path.join(site, file.readline().strip())
            yield os.path.basename(link).removesuffix(".egg-link"), "", folder


def _source_of(one: Distribution) -> str | None:
    try:
        origin = json.loads(one.read_text("direct_url.json") or "{}")
        return str(unquote(urlsplit(origin["url"]).path)) if "dir_info" in origin else None
    except (ValueError, LookupError, TypeError, AttributeError):
        return None


def _is_version(text: str) -> bool:
    try:
        return bool(Version(text))
    except InvalidVersion:
        return False


def read(
    called: Called, pins: dict[str, str], audit: Audit, mentions: dict[str, tuple[str, int]]
) -> Audit:
    report = called.report()
    if called.exit_code not in (0, 1) or report is None:
        errors = re.findall(r"(?m)^(?:ERROR:[\w.]+:|[\w.]+(?:Error|Timeout): )(.+)", called.stderr)
        causes = [one for one in errors if not one.startswith("Tip:")]
        is_odd = re.search(r"(?m)^(?:[\w.]*JSONDecode|Key|Type|Attribute)Error", called.stderr)
        cause = causes[-1] if causes else called.last_words()
        raise FaultError(f"the service's answer is malformed ({cause})" if is_odd else cause)
    if dropped := _DROPPED.search(called.stderr):
        raise FaultError(f"it could not read an advisory ({dropped[0]})")
    entries = {entry["name"]: entry for entry in report["dependencies"]}
    for name, version in pins.items():
        if "vulns" not in entries.get(name, ()):
            audit.skipped[f"{name}@{version}"] = f"is not known to the service. {WAIVE}"
            continue
        audit.audited.add(f"{name}@{version}")
        for one in entries[name]["vulns"]:
            ids, fixes = ids_of(one["id"], *one.get("aliases", ())), ", ".join(one["fix_versions"])
            fix = f"Fixed in {fixes}." if fixes else "No fix is known."
            fix += f" Also known as {', '.join(sorted(ids[1:]))}." if ids[1:] else ""
            title, (file, line) = one.get("description") or "", mentions.get(name, (None, None))
            audit.advisories.append(Advisory(name, version, ids, None, title, fix, file, line))
    if called.exit_code and not audit.advisories:
        raise FaultError(called.last_words())
    audit.counts["vulnerabilities"] = len(audit.advisories)
    return audit


def _mentions(root: str, paths: list[str]) -> dict[str, tuple[str, int]]:
    """The first line that names each package."""
    found: dict[str, tuple[str, int]] = {}
    for path in paths:
        with open(join(root, path), encoding="utf-8", errors="replace") as file:
            for number, line in enumerate(file, 1):
                is_listing = path.endswith("pyproject.toml") and not line.startswith("name")
                texts = re.findall(r""""[^"]*"|'[^']*'""", line) if is_listing else [line]
                if path.endswith(".lock") and not line.startswith("name = "):
                    continue
                for named in filter(None, map(_MENTION.match, texts)):
                    found.setdefault(canonicalize_name(named[1]), (path, number))
    return found


def _version(program: str, data: Json) -> str | None:
    """Asking takes a second, so we first look at what is installed beside it."""
    prefix = glob.escape(parent_of(parent_of(os.path.realpath(program))))
    beside = glob.glob(f"{prefix}/lib/*/site-packages/pip_audit-*.dist-info")
    if len(beside) == 1:
        return beside[0].rpartition("pip_audit-")[2].removesuffix(".dist-info")
    called = call([program, "--version"], data["timeout"], cwd=tempfile.mkdtemp())
    return called.stdout.strip().removeprefix("pip-audit ") or None
