"""An action's private folder: its TMPDIR, its support files and its reports."""

import os
import shutil
import sys
import tempfile
from contextlib import suppress
from types import TracebackType

from stillgreen.actions.checks.adapter import support_path
from stillgreen.actions.model import IMPORTS, JOBS, PYTHON, SCRATCH, WARM
from stillgreen.actions.supervisor.launch import import_path
from stillgreen.actions.supervisor.messages import Job
from stillgreen.cas import codec
from stillgreen.cas.places import Places
from stillgreen.cas.removal import remove_tree

MOST_REPORT_BYTES = 64 << 20
_SEPARATORS = {"NODE_OPTIONS": " ", "JAVA_TOOL_OPTIONS": " "}


class Workshop:
    def __init__(self, job: Job, places: Places, run_folder: str) -> None:
        self._job = job
        self._places = places
        self.folder = tempfile.mkdtemp(prefix="", dir=run_folder)
        self.warm = self.folder

    def __enter__(self) -> "Workshop":
        for name in ("t", "reports"):  # a short TMPDIR, since a socket's path has 108 bytes
            os.mkdir(f"{self.folder}/{name}")
        for name in self._job.action.command.support:
            shutil.copyfile(support_path(name), f"{self.folder}/{os.path.basename(name)}")
        if name := self._job.action.command.gets_data:
            with open(f"{self.folder}/{name}", "wb") as file:
                action = self._job.action
                file.write(codec.dumps({"planned": action.scope} | action.data))
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        remove_tree(self.folder)

    def fill(self, text: str) -> str:
        if text in (PYTHON, IMPORTS):
            return (
                sys.executable
                if text == PYTHON
                else os.pathsep.join(import_path(self._places.root))
            )
        filled = text.replace(SCRATCH, self.folder).replace(JOBS, str(self._job.jobs))
        return self._places.local(filled.replace(WARM, self.warm))

    def environment(self) -> dict[str, str]:
        command = self._job.action.command
        env = self._job.env | {name: self.fill(value) for name, value in command.env.items()}
        for name, value in command.prepend.items():
            parts = filter(None, (self.fill(value), env.get(name)))
            env[name] = _SEPARATORS.get(name, os.pathsep).join(parts)
        return env | {"TMPDIR": f"{self.folder}/t"}

    def reports(self) -> dict[str, bytes]:
        found, room = {}, MOST_REPORT_BYTES
        with suppress(OSError), os.scandir(f"{self.folder}/reports") as entries:
            for entry in sorted(entries, key=lambda entry: entry.name):
                if entry.is_file() and entry.stat().st_size <= room:
                    with open(entry.path, "rb") as file:
                        found[entry.name] = file.read(room)
                    room -= len(found[entry.name])
        return found
