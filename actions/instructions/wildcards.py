"""groundtruth's globs: `**`, `*` and `?`. All else is literal, so `[id].tsx` names that file."""

import re

_TOKEN = re.compile(r"\*\*/|\*\*|.", re.DOTALL)
_MOST_STEPS = 100_000  # that are remembered


class Glob:
    """It follows all ways through the pattern at once, so no pattern makes it backtrack."""

    def __init__(self, pattern: str) -> None:
        # A state is a bit: the token that comes next. `**/` takes three: a choice, `**` and `/`.
        self._tokens: list[str] = []
        for token in _TOKEN.findall(pattern):
            self._tokens += ["", "**", "/"] if token == "**/" else [token]
        self._first = self._with_skips(1)
        self._steps: dict[tuple[int, str], int] = {}

    def fits(self, path: str) -> bool:
        states, steps = self._first, self._steps
        for letter in path:
            if (after := steps.get((states, letter))) is None:
                if len(steps) > _MOST_STEPS:
                    steps.clear()
                after = steps[states, letter] = self._after(states, letter)
            if not (states := after):
                return False
        return bool(states >> len(self._tokens))

    def _after(self, states: int, letter: str) -> int:
        after = 0
        for at, token in enumerate(self._tokens):
            if not states >> at & 1:
                continue
            if token == "**" or (token == "*" and letter != "/"):
                after |= 1 << at
            elif token == letter or (token == "?" and letter != "/"):
                after |= 2 << at
        return self._with_skips(after)

    def _with_skips(self, states: int) -> int:
        for at, token in enumerate(self._tokens):
            if states >> at & 1 and token in ("", "*", "**"):
                states |= (0b10 if token else 0b1010) << at
        return states
