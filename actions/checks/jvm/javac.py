"""Java's compiler alone, with the settings in checktrail.java.json. No build tool runs."""

import glob
import hashlib
import os
import shlex
from collections.abc import Iterator
from dataclasses import replace

from stillgreen.actions.checks.adapter import CheckKind, Context, Finished
from stillgreen.actions.checks.jvm.naming import is_asked_of
from stillgreen.actions.model import REPORTS, SCRATCH, Action, Command
from stillgreen.actions.verdict import Finding, Tool, Verdict, missing_tool, not_run, of_findings
from stillgreen.cas.errors import InputError
from stillgreen.cas.places import in_workspace, join
from stillgreen.graph.checktrail import strict_json as rules
from stillgreen.graph.files import Files
from stillgreen.graph.model import Project

ID, SETTINGS, DRIVER = "jvm.javac", "checktrail.java.json", "StillgreenJavac.java"
VERSION = 1
CHECKS: tuple[CheckKind, ...] = (CheckKind(ID, "typecheck", f"The project has a `{SETTINGS}`"),)
MOST_JAR_BYTES = 512 << 20
_SHAPE = {
    "release": rules.whole_number(8, 25),
    "warningsAsErrors": rules.flag,
    "classPath": rules.list_of(
        rules.record({"path": rules.text(), "sha256": rules.sha256}), most=1024, unique=True
    ),
}
_NO_JDK = missing_tool("A JDK", "apt install default-jdk")
_OTHER_SOURCES = (
    r"\.(?:kt|scala)\Z"
    r"|(?:\A|/)(?:module-info\.java|(?!(?:build|settings)\.gradle\.kts\Z)[^/]*\.kts)\Z"
)


def is_set_up(project: Project, files: Files) -> bool:
    return files.is_file(join(project.path, SETTINGS))


def actions(project: Project, context: Context) -> Iterator[Action]:
    if not (is_set_up(project, context.files) or is_asked_of(project, ID, context)):
        return
    action = Action(id=ID, task="typecheck", scope=tuple(project.files.ending(".java")))
    try:
        planned = _planned(action, project, context.files)
    except InputError as error:
        planned = not_run("unavailable", "bad-policy", str(error))
    yield planned if isinstance(planned, Action) else replace(action, blocked=planned)


def _planned(action: Action, project: Project, files: Files) -> Action | Verdict:
    file = join(project.path, SETTINGS)
    settings = rules.read(files, file, _SHAPE)
    if settings is None:
        reason = f"{file} is missing. Add it, with `release`, `warningsAsErrors` and `classPath`."
        return not_run("unavailable", "missing-settings", reason)
    for other in project.files.like(_OTHER_SOURCES):
        reason = (
            f"It takes no Kotlin, Scala or modules, such as {other}. Use the build's own check."
        )
        return not_run("unavailable", "unsupported-check", reason)
    if not action.scope:
        return not_run("unavailable", "empty-scope", f"It has no Java file. Remove {file}.")
    pins = {join(project.path, one["path"]): one["sha256"] for one in settings["classPath"]}
    if len(pins) < len(settings["classPath"]):
        raise rules.refusal(file, "`classPath` names a file twice", "Remove one.")
    for path, digest in pins.items():
        if cause := _fault_of(files, path, digest):
            cause = f"`{rules.shown(path)}` {cause}"
            raise rules.refusal(file, cause, "Restore the jar, or correct `classPath`.")
    javac = files.which("javac")
    java = javac and join(os.path.dirname(javac), "java")
    if not java or not files.is_file(java):
        return _NO_JDK
    jars = [os.path.relpath(path, project.path) for path in pins]
    sources = [os.path.relpath(path, project.path) for path in action.scope]
    options = ["--release", str(settings["release"]), "-encoding", "UTF-8", "-proc:none"]
    options += ["-Xlint:all,-options", *(["-Werror"] if settings["warningsAsErrors"] else [])]
    paths = ["-cp", ":".join(jars)] if jars else []
    command = Command(
        argv=(
            *(java, "-XX:-UsePerfData", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"),
            f"-Djava.io.tmpdir={SCRATCH}/t",
            *("-cp", f"{SCRATCH}/t", f"{SCRATCH}/{DRIVER}", f"{REPORTS}/events", f"{SCRATCH}/t"),
            *(str(len(jars)), *jars, str(len(sources)), *sources, *options),
        ),
        native=shlex.join(["javac", *options, *paths])
        + " -d \"$(mktemp -d)\" $(find . -name '*.java')",
        support=(f"jvm/{DRIVER}",),
    )
    inputs = tuple(map(glob.escape, pins))
    return replace(action, command=command, declared_inputs=inputs, data={"pins": pins})


def _fault_of(files: Files, path: str, digest: str) -> str | None:
    if not in_workspace(path) or not in_workspace(files.places.name(files.real(path))):
        return "is outside the root"
    if files.places.name(files.real(path)) != path:
        return "is behind a link"
    if not path.endswith(".jar"):
        return "is no jar"
    data = files.read(path, MOST_JAR_BYTES)
    if data is None:
        return "is missing"
    return None if hashlib.sha256(data).hexdigest() == digest else "has another SHA-256"


def verdict(finished: Finished) -> Verdict:
    events = finished.events("events")
    start = next((event for event in events if event["kind"] == "start"), None)
    if start is None and "jdk.compiler" in finished.stderr:
        return _NO_JDK
    tools = (Tool("javac", start["version"], f"{start['home']}/bin/java"),) if start else ()
    if start:
        finished.files.content(f"{start['home']}/release")
    return replace(_judged(finished), tools=tools)


def _judged(finished: Finished) -> Verdict:
    events = finished.events("events")
    for event in events:
        if event["kind"] == "refused" and "release version" in event["message"]:
            reason = f"This JDK is too old ({event['message']}). Put a later one first on PATH."
            return not_run("unavailable", "missing-tool", reason)
        if event["kind"] == "refused":
            reason = f"{event['message']}. Correct {SETTINGS}, or the check's `args`."
            return not_run("unavailable", "bad-policy", reason)
    findings = [
        Finding(
            f"javac/{one['code']}",
            one["message"],
            finished.relative(one["file"]) if one["file"] else None,
            int(one["line"]) if int(one["line"]) > 0 else None,
            "error" if one["level"] == "ERROR" else "warning" if "WARN" in one["level"] else "note",
        )
        for one in events
        if one["kind"] == "diagnostic"
    ]
    has_ended = bool(events) and events[-1]["kind"] == "end"
    if any(finding.level == "error" for finding in findings):
        return of_findings(findings, 1, is_complete=False)  # one error can hide later ones
    if not has_ended or finished.exit_code:
        reason = "The compiler stopped before its report was whole. See its output."
        return not_run("inconclusive", "report-cut-off", reason)
    verdict = of_findings(findings, 0)
    done = {finished.relative(one["file"]) for one in events if one["kind"] == "compiled"}
    for path in sorted(set(finished.action.scope) - done):
        reason = f"The compiler did not analyse {path}. Take out the `args` that stop it early."
        return verdict.instead("inconclusive", "scope-gap", reason)
    for path, digest in finished.action.data["pins"].items():  # planning may be long ago
        if _fault_of(finished.files, path, digest):
            reason = f"{path} changed while the run went on. Run again."
            return verdict.instead("inconclusive", "source-changed", reason)
    return verdict
