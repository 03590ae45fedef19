"""Make what names the checkout name its copy: links, installers' notes, variables and the plan."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from glob import escape, glob
from typing import Any

from stillgreen.actions.model import Plan
from stillgreen.cas.places import is_under

# Files in which an installer, Git or a person may write an absolute path for tools to follow.
_names_places = re.compile(
    r"(\.pth|\.egg-link|/__editable__[^/]*\.py|/_[^/]*editable[^/]*\.py|\.dist-info/direct_url\.json"
    r"|/(pyvenv\.cfg|go\.work|go\.mod|Cargo\.toml|\.cargo/config(\.toml)?|\.git|\.pnp\.cjs)"
    r"|/\.git/(.*/)?config|/node_modules/\.bin/[^/]+|/bin/activate[^/]*)\Z"
).search


class Relocation:
    """Each of `folders` is copied to its own absolute path below `top`."""

    def __init__(self, top: str, folders: Iterable[str]) -> None:
        self.top = top
        self.folders = sorted(folders)
        either = "|".join(map(re.escape, self.folders))
        self._places = re.compile(rf"(?<![\w.-])(?:{either})(?![\w.-])")

    def text(self, text: str) -> str:
        return self._places.sub(lambda found: self.top + found[0], text)

    def path(self, path: str) -> str:
        """An absolute path, which may reach one of the folders through a link."""
        if not path.startswith("/"):
            return path
        if self.holds(path):
            return self.top + path
        parts = path.split("/")
        for count in range(2, len(parts) + 1):
            if self.holds(real := os.path.realpath("/".join(parts[:count]))):
                return "/".join([self.top + real, *parts[count:]])
        return path

    def holds(self, path: str) -> bool:
        return any(is_under(path, folder) for folder in self.folders)

    def content(self, path: str, is_program: bool) -> bytes | None:
        """What the copy of that file must hold, or None if that is what the file holds."""
        is_note = _names_places(path)
        if not (is_note or is_program):
            return None
        with open(path, "rb") as file:
            head = file.read(-1 if is_note else 2)
            if not is_note:
                if head != b"#!":
                    return None
                head += file.readline()
                if (second := file.readline()).startswith(b"'''exec'"):  # pip's, for long paths
                    head, second = head + second, b""
            text = os.fsdecode(head)
            if path.endswith((".pth", ".egg-link")):
                lines = text.split("\n")
                moved = "\n".join(
                    self.path(one) if one[:1] == "/" else self.text(one) for one in lines
                )
            else:
                moved = self.text(text)
            if moved == text or b"\0" in head:
                return None
            return os.fsencode(moved) + (b"" if is_note else second + file.read())

    def environ(self, environ: Mapping[str, str]) -> dict[str, str]:
        moved = {name: self.text(value) for name, value in environ.items()}
        for name in {"PATH", "PYTHONPATH"} & environ.keys():
            moved[name] = os.pathsep.join(map(self.path, environ[name].split(os.pathsep)))
        return moved

    def plan(self, plan: Plan) -> Plan:
        """The same checks, with the same keys."""
        return Plan.from_json(self._within(plan.to_json()))

    def _within(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._within(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self._within(item) for item in value]
        return self.text(value) if isinstance(value, str) else value


def linked_environments(root: str, plan: Plan, environ: Mapping[str, str]) -> set[str]:
    """The virtual environments outside the root that have editable installs of its packages."""
    programs = {word for action in plan.actions for word in action.command.argv[:3]}
    folders = {os.path.dirname(os.path.dirname(word)) for word in programs if word[:1] == "/"}
    folders |= {environ.get("VIRTUAL_ENV", ""), f"{root}/.venv"}
    real = {os.path.realpath(one) for one in folders if os.path.isfile(f"{one}/pyvenv.cfg")}
    apart = (one for one in real if not (is_under(one, root) or is_under(root, one)))
    return {one for one in apart if any(os.fsencode(root) in note for note in _notes_in(one))}


def _notes_in(environment: str) -> Iterator[bytes]:
    for path in filter(_names_places, glob(f"{escape(environment)}/lib/*/site-packages/*")):
        with suppress(OSError), open(path, "rb") as file:
            yield file.read()
