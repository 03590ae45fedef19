"""The edits that make the commands of a `test` script measure coverage, and only report it."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace

from stillgreen.actions.checks.javascript import launchers, shell
from stillgreen.actions.checks.javascript.expansion import Expansion
from stillgreen.actions.checks.javascript.package import Package
from stillgreen.actions.checks.javascript.runner import Additions, Invocation
from stillgreen.actions.checks.javascript.shell import Edit, Word
from stillgreen.actions.model import SCRATCH

FOLDER = f"{SCRATCH}/coverage"
# All commands of a script share their data, which is how the tool itself merges runs.
_SHARED = ("--reporter=lcovonly", "--check-coverage=false", "--clean=false")
_WRAPPERS = {
    "c8": (*_SHARED, "--100=false", f"--reports-dir={FOLDER}/c8", f"--temp-directory={FOLDER}/v8"),
    "nyc": (*_SHARED, "--cache=false", f"--report-dir={FOLDER}/nyc", f"--temp-dir={FOLDER}/raw"),
}
# The options that ours displace: those that stand alone, and those that may take the next word.
_WRAPPERS_OWN = (
    r"--(no-)?(100|check-coverage|clean|cache)",
    r"-[rot]|--(reporter|reports?-dir|temp-dir\w*)",
)
_RUNNERS_OWN = {
    "node": (r"--experimental-test-coverage", r"--test-coverage-(lines|branches|functions)"),
    "jest": (
        r"--(no-)?(coverage|collect-?[cC]overage)",
        r"--coverage-?([dD]irectory|[tT]hreshold)",
    ),
    "vitest": (r"--(no-)?coverage(\.enabled)?", r"--coverage\.(reporter|reportsDirectory)"),
}
_MEASURES = re.compile(
    r"--(experimental-test-coverage|coverage(\.enabled)?|collect-?[cC]overage)(=true)?"
).fullmatch
_UNDER_C8 = {"mocha", "_mocha", "tape", "ava", "uvu", "jasmine", "qunit"}
# They run no test and make nothing, so a second run of them would only cost time.
_CHECKERS = {"tsd", "tstyche", "eslint", "standard", "snazzy", "xo", "prettier", "biome", "attw"}


class Measuring(Expansion):
    def __init__(self, package: Package, adds: bool) -> None:
        self.tools: set[str] = set()
        self.counts_tests = False  # with no setting of the project's to say that it should
        self._adds = adds
        self._is_wrapped = False
        self._runner: str | None = None  # of the command in hand, if it is to measure by itself
        super().__init__(package, "test", "test")

    def _command(self, whole: list[Word], has_moved: bool) -> list[Edit]:
        texts = [word.text for word in whole]
        start = launchers.program_index(texts, self.package.scripts)
        program, arguments = (
            launchers.name_of("".join(texts[start : start + 1])),
            texts[start + 1 :],
        )
        is_check = program in (*_CHECKERS, "check-coverage") or "--noEmit" in arguments
        if is_check:
            return [Edit(whole[0].start, whole[-1].end, "true")]
        wrapper = next((i for i in range(start) if launchers.name_of(texts[i]) in _WRAPPERS), None)
        runner = "node" if program in ("node", "tsx") and "--test" in arguments else program
        if runner == "node" and "--test" not in arguments:
            runner = "mocha" if re.search("test|spec", " ".join(arguments)) else ""
        edits: list[Edit] = []
        self._runner, was_wrapped = None, self._is_wrapped
        if wrapper is not None:
            edits += self._redirected(
                whole[wrapper:start], whole[start:] if program == "report" else []
            )
            self._is_wrapped = True
        elif was_wrapped or not (self._adds or any(map(_MEASURES, arguments))):
            pass
        elif runner in _UNDER_C8 or (
            runner == "node" and self._adds and self.package.local_binary("c8")
        ):
            self.tools.add("c8")
            at = next(word.start for word in whole if not shell.ASSIGNMENT.match(word.text))
            edits.append(Edit(at, at, f"c8 {shlex.join(_WRAPPERS['c8'])} "))
        elif runner in _RUNNERS_OWN:
            self._runner = runner
            edits += _dropped(whole[start + 1 :], *_RUNNERS_OWN[runner])
        edits += super()._command(whole, has_moved)
        self._is_wrapped = was_wrapped
        return edits

    def _redirected(self, wrappers: list[Word], more: list[Word]) -> Iterator[Edit]:
        """`wrappers` start with c8 or nyc. `more` are the words of its own subcommand."""
        name = launchers.name_of(wrappers[0].text)
        self.tools.add(name)
        yield Edit(wrappers[0].end, wrappers[0].end, f" {shlex.join(_WRAPPERS[name])}")
        end = launchers.options_end([word.text for word in wrappers])
        yield from _dropped([*wrappers[1:end], *more], *_WRAPPERS_OWN)

    def _instrument(self, invocation: Invocation) -> Additions:
        known, runner = len(self.uses), self._runner
        additions = super()._instrument(invocation)
        if runner is None or len(self.uses) == known:
            return additions
        self.tools.add(runner)
        folder = f"{FOLDER}/{invocation.report}"
        if runner == "node":
            self.counts_tests |= self._adds
            # Node pairs reporters with destinations by position, so ours go beside a whole pair.
            first = list(additions.first)
            at = next(i for i, word in enumerate(first) if word.endswith("node_reporter.cjs"))
            first[at:at] = [
                *("--experimental-test-coverage", "--test-reporter=lcov"),
                f"--test-reporter-destination={FOLDER}/node/{invocation.report}.info",
            ]
            return replace(additions, first=tuple(first))
        flags = ["--coverage.enabled", f"--coverage.reportsDirectory={folder}"]
        if runner == "jest":
            flags = ["--coverageReporters=lcovonly", "--coverage", "--coverageThreshold={}"]
            flags.append(f"--coverageDirectory={folder}")
        return replace(additions, last=(*flags, *additions.last))


def _dropped(words: list[Word], alone: str, with_value: str) -> Iterator[Edit]:
    for word, following in zip(words, (*words[1:], None), strict=False):
        name, equals, _ = word.text.partition("=")
        takes_value = re.fullmatch(with_value, name)
        if takes_value or re.fullmatch(alone, name):
            is_pair = (
                following and not equals and (takes_value or following.text in ("true", "false"))
            )
            yield Edit(word.start, (following if following and is_pair else word).end, "")
