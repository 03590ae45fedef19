"""groundtruth's globs: `**`, `*` and `?`. All else is literal, so `[id].tsx` names that file."""

import re

_TOKEN = re.compile(r"\*\*/|\*\*|.", re.DOTALL)


class Glob:
    """It follows all ways through the pattern at once, so no pattern makes it backtrack."""

    def __init__(self, pattern: str) -> None:
        # A state is a bit: the token that comes next. `**/` takes three: a choice, `**` and `/`.
        tokens: list[str] = []
        for token in _TOKEN.findall(pattern):
            if token != "**/":
                tokens.append(token)
            elif tokens[-3:] != ["", "**", "/"]:
                tokens += ["", "**", "/"]
        bits: dict[str, int] = {}
        for at, token in enumerate(tokens):
            bits[token] = bits.get(token, 0) | 1 << at
        self._choice, self._deep, self._star, self._any = (
            bits.pop(token, 0) for token in ("", "**", "*", "?")
        )
        self._literals, self._end = bits, 1 << len(tokens)

    def fits(self, path: str) -> bool:
        states = self._with_skips(1)
        for letter in path:
            staying, moving = self._deep, self._literals.get(letter, 0)
            if letter != "/":
                staying, moving = staying | self._star, moving | self._any
            if not (states := self._with_skips(states & staying | (states & moving) << 1)):
                return False
        return states >= self._end

    def _with_skips(self, states: int) -> int:
        """With what can be reached at no letter's cost."""
        new, optional = states, self._choice | self._deep | self._star
        while new & optional:
            new = ((new & optional) << 1 | (new & self._choice) << 3) & ~states
            states |= new
        return states
