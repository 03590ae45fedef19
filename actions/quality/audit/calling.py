"""Run an audit tool for a bounded time. Anything but a whole report is a fault."""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from typing import NamedTuple

from stillgreen.actions.quality.audit.judging import Audit, judged
from stillgreen.actions.verdict import Tool, Verdict
from stillgreen.cas.codec import Json
from stillgreen.cas.places import Places
from stillgreen.cas.tree import Tree
from stillgreen.graph.files import Files

LONGEST_REQUEST = 60  # seconds
MOST_CAUSE = 300
_PASSWORD = re.compile(r"(?<=://)[^/@\s]+@")


class FaultError(Exception):
    """The service, or the tool that asks it, gave no answer that can be believed."""


class Called(NamedTuple):
    exit_code: int
    stdout: str
    stderr: str

    def report(self) -> Json | None:
        try:
            found = json.loads(self.stdout)
        except ValueError:
            return None
        return found if isinstance(found, dict) else None

    def last_words(self) -> str:
        lines = (self.stderr.strip() or self.stdout.strip()).splitlines()
        return lines[-1] if lines else f"it exited with {self.exit_code}"


def call(argv: Sequence[str], timeout: float, cwd: str | None = None) -> Called:
    # Files, since a pipe would keep us waiting for whatever the tool has started.
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        try:
            done = subprocess.run(
                argv, cwd=cwd, stdin=subprocess.DEVNULL, stdout=out, stderr=err, timeout=timeout
            )
        except subprocess.TimeoutExpired:
            cause = f"no answer came within {timeout:g}s, the `timeout` of [quality.audit]"
            raise FaultError(cause) from None
        out.seek(0)
        err.seek(0)
        return Called(done.returncode, *(one.read().decode(errors="replace") for one in (out, err)))


def files_at(root: str) -> Files:
    return Files(Tree(Places(root)))


def request_seconds(data: Json) -> int:
    return int(min(LONGEST_REQUEST, data["timeout"] + 1))


def show(text: str) -> None:
    """As the check's output."""
    sys.stderr.write(_PASSWORD.sub("***@", text))
    sys.stderr.flush()


def concluded(audit: Callable[[], Audit], version: Callable[[], str | None], data: Json) -> Verdict:
    """`version` is asked last, since the audit may have shown it."""
    name, code = data["tool"], "service-fault"
    step = "Check the service and its address, and run again."
    try:
        found = audit()
        return judged(found, Tool(name, version()), data)
    except FaultError as error:
        cause = str(error)
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        cause = f"its report has an unknown shape ({error!r})"
    except OSError as error:
        cause, code, step = str(error), "cannot-start", f"Reinstall {name}."
    cause = _PASSWORD.sub("***@", " ".join(cause.split()))[:MOST_CAUSE].rstrip(".")
    return Verdict(status="error", code=code, reason=f"{name} made no audit: {cause}. {step}")
