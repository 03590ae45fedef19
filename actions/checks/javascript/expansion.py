"""Rewrites a script so that it needs no package manager, and its known tools report."""

import re
import shlex
from typing import NamedTuple

from stillgreen.actions.checks.javascript import launchers, modes, shell, tap
from stillgreen.actions.checks.javascript.package import Package
from stillgreen.actions.checks.javascript.registry import RUNNERS
from stillgreen.actions.checks.javascript.runner import Additions, Invocation, Runner
from stillgreen.actions.checks.javascript.shell import Edit, Word
from stillgreen.actions.model import REPORTS, Task
from stillgreen.actions.verdict import Verdict, not_run

MOST_STAGES = 200
_IDLE = {"echo", "printf", "true", ":", "exit", "export", "set", "cd"}
_names_tap = re.compile(r"(--[\w-]+=)?tap(-flat)?").fullmatch
_NO_ARGUMENTS = '[ $# -eq 0 ] || { echo "This script takes no arguments." >&2; exit 2; }\n'


class Use(NamedTuple):
    runner: Runner
    report: str
    additions: Additions


class Expansion:
    """Each stage's text lives in a variable, where no wrapper can spoil its quoting."""

    def __init__(self, package: Package, task: Task, name: str) -> None:
        self.package = package
        self.task = task
        self.uses: list[Use] = []
        self.variables: dict[str, str] = {}
        self.refusal: Verdict | None = None
        self.fans_out = False  # some command hands the task to the members
        self.has_own_work = False  # some other command does more than print
        self.work: list[list[str]] = []  # those commands, each with its wrappers
        self.ends_unseen = False  # its last work has no report, so nothing shows that it was done
        self.loops = False
        self._makes_tap = False  # a known tool prints TAP
        self._shows_tap = False  # and nothing keeps that from the script's own output
        self._repeats_tap = False  # a tool that has a report prints TAP as well
        self._active: list[str] = []
        self.words: list[str] | None = None  # the command, if it needs no shell
        self.text = self._script(name, package.manager, "")

    @property
    def tap(self) -> str | None:
        """How likely its output is to be TAP whose tests no report has counted."""
        has_report = any(use.runner.CHECK.task == "test" for use in self.uses)
        if self.task != "test" or self._repeats_tap or (has_report and not self._makes_tap):
            return None
        return "certain" if self._shows_tap else "possible"

    def _script(self, name: str, manager: str, arguments: str) -> str:
        """Shell text that runs the script with its hooks, and hands it "$@"."""
        stages = self.package.stages(name, manager)
        if len(stages) == 1:
            return self._stage(name, arguments, is_alone=not self._active)
        calls = []
        for stage in stages:
            had_own_work = self.has_own_work
            call = self._call(self._stage(stage, arguments if stage == name else ""))
            calls.append(f'{call} "$@"' if stage == name else call)
            if stage != name:  # a hook does not make a fan-out worth running
                self.has_own_work = had_own_work
        return " && ".join(calls)

    def _call(self, text: str) -> str:
        variable = f"STILLGREEN_SCRIPT_{len(self.variables)}"
        self.variables[variable] = text
        return f"""{shlex.quote(self.package.shell)} -c 'eval "${variable}"' sh"""

    def _stage(self, name: str, arguments: str, is_alone: bool = False) -> str:
        own = self.package.scripts[name]
        if name in self._active or len(self.variables) > MOST_STAGES:
            chain = " -> ".join([*self._active, name])
            reason = f"Its scripts call each other without end: {chain}. Fix package.json."
            self.refusal = not_run("error", "cycle", reason)
            return ""
        text = f"{own.strip()} {arguments}".strip()
        parsed, edits, has_moved = shell.parse(text), [], False
        self.has_own_work |= not parsed.commands
        self.ends_unseen |= not parsed.commands
        self.loops |= bool(re.search(r"[;\n]\s*do\s", text))
        self._active.append(name)
        for words in parsed.commands:
            edits += self._follow_tap(words, text) + self._command(words, has_moved)
            has_moved |= words[0].text in ("cd", "pushd")
        self._active.pop()
        if is_alone and parsed.is_simple and not self.variables:
            self.words = list(shell.split(shell.edited(text, edits)))
            if "#" in text:
                self.words = None
        if parsed.end is not None:
            edits.append(Edit(parsed.end, parsed.end, ' "$@"'))
        names = f"npm_lifecycle_event={shlex.quote(name)} npm_lifecycle_script={shlex.quote(own)}"
        guard = _NO_ARGUMENTS if parsed.end is None else ""
        return f"export {names}\n{guard}{shell.edited(text, edits)}"

    def _follow_tap(self, whole: list[Word], text: str) -> list[Edit]:
        """A formatter's input is copied aside, which leaves the pipe's exit code alone."""
        texts = [word.text for word in whole]
        rest = texts[launchers.program_index(texts, self.package.scripts) :] or [""]
        program, start = launchers.name_of(rest[0]), whole[0].start
        if tap.is_producer(program, tuple(rest[1:])):
            self._makes_tap = True
            is_plain = not self._active[1:] and re.match(r"\s*(&&|;|\Z)", text[whole[-1].end :])
            self._shows_tap |= program == "tape" and bool(is_plain) and not re.search("[|>]", text)
        elif tap.is_formatter(program) and re.search(r"(?<!\|)\|\s*\Z", text[:start]):
            self._makes_tap = True
            return [Edit(start, start, f"tee -a {shlex.quote(f'{REPORTS}/{tap.PIPED}')} | ")]
        return []

    def _command(self, whole: list[Word], has_moved: bool) -> list[Edit]:
        scripts = self.package.scripts
        start = launchers.program_index([word.text for word in whole], scripts)
        words, wrappers = whole[start:], whole[:start]
        if not words:
            return []
        texts = [word.text for word in words]
        if launchers.fans_out(texts):
            self.fans_out = self.ends_unseen = True
            return []
        if not has_moved and (call := launchers.script_call(texts, scripts)):
            return [self._inline(words, *call)]
        self.has_own_work |= texts[0] not in _IDLE
        changes = modes.replacements(texts, self.task)
        edits = [Edit(words[i].start, words[i].end, text) for i, text in changes.items()]
        kept = [changes.get(i, text) for i, text in enumerate(texts) if changes.get(i) != ""]
        if texts[0] not in _IDLE:
            self.work.append([word.text for word in whole])
            self.refusal = self.refusal or modes.refusal(kept, self.task)
        assigned = (word.text for word in wrappers if shell.ASSIGNMENT.match(word.text))
        invocation = Invocation(
            program=launchers.name_of(kept[0]),
            arguments=tuple(kept[1:]),
            assignments={text.partition("=")[0]: text.partition("=")[2] for text in assigned},
            task=self.task,
            package=self.package,
            has_moved=has_moved,
            report=f"run-{len(self.uses):03}",
        )
        known = len(self.uses)
        additions = self._instrument(invocation)
        if texts[0] not in _IDLE:
            self.ends_unseen = len(self.uses) == known
        return (
            edits + self._start(wrappers, words[0], additions, has_moved) + _added(words, additions)
        )

    def _start(
        self, wrappers: list[Word], program: Word, additions: Additions, has_moved: bool
    ) -> list[Edit]:
        """Puts a runner's launcher in place, and leaves out what would only find the program."""
        texts, start = [word.text for word in wrappers], program.start
        before = additions.before
        if launchers.ends_in_node(texts):
            before = before[1:]
        elif before and (finder := launchers.finder_index(texts)) is not None:
            start = wrappers[finder].start
        elif texts[-1:] == ["npx"] and not has_moved and self.package.local_binary(program.text):
            start = wrappers[-1].start
        return [Edit(start, program.start, f"{shlex.join(before)} " if before else "")]

    def _inline(self, words: list[Word], name: str, start: int) -> Edit:
        """Arguments move inside, where runners see them, unless a variable is among them."""
        arguments = " ".join(word.raw for word in words[start:])
        inside, outside = ("", arguments) if "$" in arguments else (arguments, "")
        call = self._call(self._script(name, launchers.name_of(words[0].text), inside))
        return Edit(words[0].start, words[-1].end, f"{call} {outside}".rstrip())

    def _instrument(self, invocation: Invocation) -> Additions:
        for runner in RUNNERS:
            if (additions := runner.instrument(invocation)) is not None:
                self.uses.append(Use(runner, invocation.report, additions))
                self._repeats_tap |= any(map(_names_tap, invocation.arguments))
                return additions
        return Additions()


def _added(words: list[Word], additions: Additions) -> list[Edit]:
    count = next((i for i, word in enumerate(words) if word.raw == "--"), len(words))
    places = ((words[0].end, additions.first), (words[count - 1].end, additions.last))
    return [Edit(at, at, f" {shlex.join(more)}") for at, more in places if more]
