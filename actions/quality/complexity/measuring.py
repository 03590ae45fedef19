"""Ask lizard about one text at a time.

Its command line would drop files with equal content, obey .gitignore and whitelizard.txt, and
not say which files it gave up on.
"""

import io
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import redirect_stderr
from importlib import import_module
from typing import Any, NamedTuple

# It reads these languages, but does not know them by these names.
_KNOWN_AS = {"cts": "ts", "mts": "ts", "hxx": "hpp"}


class Function(NamedTuple):
    file: str
    line: int
    name: str
    complexity: int
    is_forgiven: bool  # by a comment in it


class Lizard:
    def __init__(self, site_packages: str | None) -> None:
        """Raises ImportError. The workspace's folder is searched during this import alone."""
        before, arguments = list(sys.path), sys.argv
        sys.path[:0] = filter(None, [site_packages])
        sys.argv = [""]  # or it would import from the working folder, which is the workspace
        try:
            self._module = import_module("lizard")
        except (SyntaxError, SystemExit) as error:  # it exits if a part of it is missing
            raise ImportError("a part of it is missing or broken") from error
        finally:
            sys.path[:], sys.argv = before, arguments
        self.version = str(self._module.version)

    def functions(self, path: str, text: str) -> list[Function] | str:
        """Or a word for why the file cannot be measured."""
        extension = path.rpartition(".")[2]
        name = f"source.{_KNOWN_AS.get(extension, extension)}"
        if not self._module.get_reader_for(name):
            return "unsupported"
        ended = []

        def to_the_end(tokens: Iterable[str], _reader: Any) -> Iterator[str]:
            yield from tokens
            ended.append(True)

        # The second step stops for good at a comment that says "generated code" in capitals.
        first, *others = self._module.get_extensions([])
        analyzer = self._module.FileAnalyzer([first, to_the_end, *others])
        # As it reads a file itself: no BOM, no undecodable bytes, and one kind of line end.
        text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff").replace("\ufffd", ""))
        try:
            with redirect_stderr(io.StringIO()) as complaints:
                found = analyzer.analyze_source_code(name, text).function_list
        except Exception:  # its readers guess, and fail in many ways on what they do not expect
            return "not-parsed"
        if complaints.getvalue():
            return "not-parsed"
        return [_function(path, one) for one in found] if ended else "cut-short"


def _function(path: str, found: Any) -> Function:
    is_forgiven = "cyclomatic_complexity" in getattr(found, "forgiven_metrics", ())
    return Function(path, found.start_line, found.name, found.cyclomatic_complexity, is_forgiven)
