"""Run jscpd 4 or 5 on a private copy of some texts, where it finds no settings but ours."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from stillgreen.cas import codec
from stillgreen.cas.codec import Json
from stillgreen.cas.digest import digest_of

MAJORS = (4, 5)
_NO_LIMIT = str(2**31 - 1)
# It mistakes these in a name, or cannot report them. For a backslash, 4 scans nothing at all.
_is_odd = re.compile(r"[\\:\0-\x1f\x7f\u2028\u2029\ud800-\udfff]").search


class FailedError(Exception):
    """Says what jscpd did, to follow its name in a sentence."""


class Place(NamedTuple):
    file: str
    line: int
    end: int


class Clone(NamedTuple):
    first: Place
    second: Place
    lines: int
    tokens: int


class Report(NamedTuple):
    total: Json  # in jscpd's own terms
    clones: list[Clone]
    counted: set[str]  # the files in `total`


@dataclass(frozen=True, slots=True)
class Jscpd:
    program: str
    version: str

    @classmethod
    def at(cls, program: str) -> "Jscpd":
        with tempfile.TemporaryDirectory() as folder:
            found = re.search(r"\d+\.\d+\.\d+\S*", _run([program, "--version"], folder))
        if not found:
            raise FailedError("did not tell its version")
        return cls(program, found[0])

    @property
    def major(self) -> int:
        return int(self.version.partition(".")[0])

    def scan(self, texts: Mapping[str, str], settings: Json) -> Report:
        """Names and folders are kept, since the order of the files sways which clones it finds."""
        if not texts:
            return Report({}, [], set())
        paths = {"/".join(map(_plain, path.split("/"))): path for path in texts}
        with tempfile.TemporaryDirectory() as temporary:
            folder = os.path.realpath(temporary)
            for name, path in paths.items():
                _write(f"{folder}/s/{name}", texts[path])
            _write(f"{folder}/.jscpd.json", '{"gitignore": false}' if self.major == 4 else "{}")
            _run([self.program, "s", *self._flags(settings, len(texts))], folder)
            try:
                with open(f"{folder}/report/jscpd-report.json", "rb") as file:
                    return self._read(codec.loads(file.read()), paths)
            except FileNotFoundError:  # 4 writes none if no file is long enough
                return Report({}, [], set())
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                raise FailedError(f"wrote a report that cannot be read ({error!r})") from error

    def _flags(self, settings: Json, count: int) -> list[str]:
        flags = ["--config", ".jscpd.json", "--reporters", "json", "--output", "report"]
        flags += ["--mode", settings["mode"], "--max-size", _NO_LIMIT]
        flags += ["--min-lines", str(settings["minLines"])]
        flags += ["--min-tokens", str(settings["minTokens"])]
        if self.major == 4:
            return [*flags, "--max-lines", _NO_LIMIT]
        # Only the summary names the files that were counted.
        return [*flags, "--no-gitignore", "--summary", "--summary-top", str(count)]

    def _read(self, report: Json, paths: Mapping[str, str]) -> Report:
        def path_of(name: str) -> str:
            """A block within a file, such as a script in Vue, may have `:format` appended."""
            return paths[name.removeprefix("s/" if self.major == 4 else "").partition(":")[0]]

        def place_of(side: Json) -> Place:
            return Place(path_of(side["name"]), int(side["start"]), int(side["end"]))

        statistics = report["statistics"]
        if self.major == 4:
            names = [name for one in statistics["formats"].values() for name in one["sources"]]
        else:
            names = [one["path"] for one in report["summary"]["files"]]
        clones = [
            Clone(place_of(c["firstFile"]), place_of(c["secondFile"]), c["lines"], c["tokens"])
            for c in report["duplicates"]
        ]
        wanted = ("lines", "tokens", "duplicatedLines", "duplicatedTokens", "clones")
        total = {name: int(statistics["total"][name]) for name in wanted}
        return Report(total, clones, set(map(path_of, names)))


def _plain(name: str) -> str:
    if not _is_odd(name):
        return name
    extension = os.path.splitext(name)[1]
    return digest_of(os.fsencode(name))[:24] + ("" if _is_odd(extension) else extension)


def _write(path: str, text: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "xb") as file:
        file.write(text.encode())


def _run(argv: list[str], folder: str) -> str:
    done = subprocess.run(argv, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode:
        sys.stdout.buffer.write(done.stdout + done.stderr)
        raise FailedError(f"exited with {done.returncode}")
    return done.stdout.decode(errors="replace")
