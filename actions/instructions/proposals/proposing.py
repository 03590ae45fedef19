"""Turn the mentions of every context file into assertions."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from stillgreen.actions.instructions.assertions import Assertion
from stillgreen.actions.instructions.proposals import commands, paths, scripts, variables
from stillgreen.actions.instructions.proposals.layout import Layout, joined
from stillgreen.actions.instructions.proposals.mentions import Mention, mentions_in
from stillgreen.actions.instructions.proposals.stance import Stance, stance_of
from stillgreen.actions.instructions.repository import Repository, UnverifiableError, normal
from stillgreen.cas.codec import Json

Test = tuple[str, Json]  # a kind and its args
_MOST_BYTES = 1 << 20


class Drawn(NamedTuple):
    context_files: list[str]
    assertions: list[Assertion]  # one for each test, from its first mention
    unread: list[str]


def draw(repository: Repository) -> Drawn:
    layout = Layout(repository)
    contexts = layout.context_files()
    mentions, unread = {}, []
    for file in (pending := list(contexts)):  # the list grows as imports are met
        try:
            text = (repository.read(file, _MOST_BYTES) or b"").decode("utf-8-sig", "replace")
            mentions[file] = list(mentions_in(text))
        except UnverifiableError as error:
            unread.append(str(error))
        for one in (one for one in mentions.get(file, ()) if one.form == "import"):
            path = paths.linked(layout, one, file) or ""
            if path.endswith(".md") and path in layout.files and path not in contexts:
                contexts[path] = contexts[file]
                pending.append(path)
    names = {n for found in mentions.values() for one in found for n in variables.names_in(one)}
    known = variables.Variables(layout, names, contexts)
    drawn: dict[tuple[str, ...], Assertion] = {}
    for file, found in mentions.items():
        reader = _Reader(layout, known, file, contexts[file])
        for mention in found:
            first, last = mention.lines
            source = f"{file}#L{first}" + (f"-{last}" if last > first else "")
            for kind, args in reader.tests(mention):
                assertion = Assertion(mention.claim, kind, args, source)
                if (kind, args.get("path")) != ("path_exists", file):
                    drawn.setdefault(identity(assertion), assertion)
    return Drawn(list(mentions), list(drawn.values()), unread)


def identity(assertion: Assertion) -> tuple[str, ...]:
    """Equal for two that test the same thing, however they are worded."""
    kind, args = assertion.kind, assertion.args
    if kind == "script_exists":
        return kind, args["name"], normal(args.get("packageJson", "package.json"))
    if kind == "env_var_absent":
        return kind, args["name"]
    pattern = args.get("pattern", "").removeprefix(r"\b").removesuffix(r"\b")
    return kind, pattern, normal(args.get("path", "")), *map(normal, args.get("files", ()))


class _Reader:
    """Of one context file, from top to bottom."""

    def __init__(self, layout: Layout, known: variables.Variables, file: str, base: str) -> None:
        self._layout, self._variables, self._file, self._base = layout, known, file, base
        self._block: int | None = None
        self._moved: list[str] | None = None  # where `cd` has led; empty if nowhere that we know

    def tests(self, mention: Mention) -> Iterator[Test]:
        if (stance := stance_of(mention)) == "none" and mention.form != "shell":
            return
        layout, bases = self._layout, self._bases(mention)
        yield from self._variable_tests(mention, stance)
        path = None
        if mention.form in ("link", "import"):
            path = paths.linked(layout, mention, self._file)
        elif mention.form == "shell" or " " in mention.text:
            yield from self._commands(mention, stance, bases)
        elif stance == "absent":
            path = paths.denied(layout, mention, bases)
        else:
            path = paths.present(layout, mention, bases)
            path = path or paths.missing(layout, mention, mention.text, bases)
        if not path and mention.form == "code" and re.match(r" script\b", mention.after):
            yield from self._named_script(mention.text, stance, bases)
        if path and stance == "absent":
            yield "path_absent", {"path": path}
        elif path and (stance == "present" or layout.has(path)):
            yield "path_exists", {"path": path}

    def _variable_tests(self, mention: Mention, stance: Stance) -> Iterator[Test]:
        # One that a command sets may well be some other program's.
        is_alone = variables.is_one(mention)
        for name in variables.names_in(mention):
            if stance == "absent" and is_alone:
                yield from filter(None, [self._variables.absent(name, mention, self._base)])
            elif stance in ("present", "possible"):
                is_sure = is_alone and stance == "present"
                if args := self._variables.present(name, mention, self._base, is_sure):
                    yield "text_present", args

    def _bases(self, mention: Mention) -> list[str]:
        """The folders that a path may start from, the likeliest first."""
        found = [self._base]
        for span in filter(None, map(paths.cleaned, mention.nearby)):
            options = (joined(base, span.lstrip("/")) for base in (*found, "."))
            if folder := next((one for one in options if one in self._layout.folders), None):
                found.insert(0, folder)
        return list(dict.fromkeys([*found, "."]))

    def _commands(self, mention: Mention, stance: Stance, bases: list[str]) -> Iterator[Test]:
        if mention.block is None or mention.block != self._block:
            self._block, self._moved = mention.block, None
        outside: list[list[str] | None] = []
        is_placed = False
        for words in commands.commands_in(mention.text):
            # On a later line, a `cd` may still hold, or the author may have started afresh.
            places = bases if self._moved is None else self._moved
            places = places if is_placed or not places else [*places, *bases]
            if words == ["("]:
                outside.append(self._moved)
            elif words == [")"]:
                self._moved, is_placed = outside.pop() if outside else None, False
            elif words[0] in ("cd", "pushd"):
                self._moved, is_placed = self._entered(words[1:], [*places, *bases]), True
            elif not places or stance == "none":
                continue
            elif script := commands.script_of(words):
                yield from self._script(script, stance, places, self._moved is not None)
            else:
                for word in commands.files_of(words):
                    yield from self._file_run(word, mention, stance, places)

    def _entered(self, arguments: list[str], places: list[str]) -> list[str]:
        found = (joined(place, word) for word in arguments[:1] for place in places)
        return [folder for folder in found if folder and folder in self._layout.folders][:1]

    def _script(
        self, script: commands.Script, stance: Stance, places: list[str], is_placed: bool
    ) -> Iterator[Test]:
        layout = self._layout
        if stance == "absent":
            for folder in list(scripts.folders_for(layout, script, places))[:1]:
                file, key = scripts.manifest_of(folder), f'"{script.name}":'
                # The same key may name a dependency, or a tool's settings.
                is_taken = key in (layout.repository.text(file) or "")
                if scripts.has_script(layout, folder, script.name) or not is_taken:
                    yield "text_absent", {"pattern": key, "files": [file]}
            return
        for folder in scripts.homes(layout, script, places, is_placed):
            if stance == "present" or scripts.has_script(layout, folder, script.name):
                where = {} if folder == "." else {"packageJson": scripts.manifest_of(folder)}
                yield "script_exists", {"name": script.name, **where}

    def _named_script(self, name: str, stance: Stance, bases: list[str]) -> Iterator[Test]:
        """As in "the `lint` script"."""
        if "." not in name and (script := commands.script_of(["bun", "run", name])):
            yield from self._script(script, stance, bases, False)

    def _file_run(
        self, word: str, mention: Mention, stance: Stance, places: list[str]
    ) -> Iterator[Test]:
        found = (joined(place, word) for place in places)
        path = next((one for one in found if one in self._layout.files), None)
        if not path and stance == "present" and posixpath.basename(word):
            path = paths.missing(self._layout, mention, word, places)
        if path and stance != "absent":
            yield "path_exists", {"path": path}
