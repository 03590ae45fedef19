"""Reports to stillgreen from the project's interpreter. PYTEST_DONT_REWRITE

This and the files that import it use only the standard library and the syntax of Python 3.8.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from json import dumps
from os import F_OK, access, getpid, write  # by name, since tests may patch the module
from typing import Any

# Taken out of the environment, so that a runner which a test starts does not write here too.
REPORT = os.environ.pop("STILLGREEN_PYTHON_REPORT", None)
SPLIT = {
    name: os.environ.pop("STILLGREEN_SPLIT_" + name)
    for name in ("LOG", "ROOT", "FILES")
    if "STILLGREEN_SPLIT_" + name in os.environ
}
MODE = ["on"]  # the mark for a search, which is another in a split suite
MOST_PLACES = 40
LONGEST_MESSAGE = 8000

_START = os.getcwd()
_SCRATCH = os.path.dirname(os.path.abspath(__file__))
_searching = [False]


class Report:
    def __init__(self, path: str) -> None:
        self._descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self._pid = getpid()

    def emit(self, event: str, **fields: Any) -> None:
        if getpid() == self._pid:  # a forked child that runs on must not report for its parent
            line = dumps({"event": event, **fields}, ensure_ascii=False) + "\n"
            write(self._descriptor, line.encode("utf-8", "replace"))

    def start(self, version: str) -> None:
        sites = [path for path in sys.path if str(path).endswith("-packages")]
        self.emit("start", version=version, python=sys.executable, sites=list(map(str, sites)))

    def case(self, name: str, status: str, places: list[Any], message: str, seconds: float) -> None:
        message, ms = message[:LONGEST_MESSAGE], round(seconds * 1000, 1)
        self.emit("case", name=name, status=status, places=places, message=message, ms=ms)

    def imports(self) -> None:
        """Where each top-level module came from."""
        paths: list[str] = []
        for name, module in list(sys.modules.items()):
            if "." in name:
                continue
            try:  # not getattr, which would wake a lazy module
                known = object.__getattribute__(module, "__dict__")
                paths += list(known.get("__path__") or [known["__file__"]])
            except Exception:
                continue
        lasting = (p for p in paths if isinstance(p, str) and not p.startswith(_SCRATCH))
        self.emit("imports", paths=[os.path.normpath(os.path.join(_START, p)) for p in lasting])


@contextmanager
def search(is_on: bool) -> Iterator[None]:
    """Tell the observer whether a stat is only part of a search for Python files."""

    def mark() -> None:
        access("/.stillgreen/search/" + (MODE[0] if _searching[-1] else "off"), F_OK)

    _searching.append(is_on)
    mark()
    try:
        yield
    finally:
        _searching.pop()
        mark()


def exempt_conftests(manager: Any) -> bool:
    """pytest loads a conftest.py during its search, and what that stats is a read."""
    load = getattr(manager, "_importconftest", None)

    def outside_the_search(*args: Any, **kwargs: Any) -> Any:
        assert load
        with search(False):
            return load(*args, **kwargs)

    if load:
        manager._importconftest = outside_the_search
    return bool(load)


def places_of(error: BaseException) -> list[Any]:
    """The files and lines that an exception went through, outermost first.

    They start with `<import>` if it was raised while a module loaded.
    """
    places: list[Any] = []
    entry, on_import = error.__traceback__, False
    while entry:
        frame = entry.tb_frame
        path = frame.f_code.co_filename
        if "-packages/" not in path and "__tracebackhide__" not in frame.f_code.co_varnames:
            places.append([path, entry.tb_lineno])
        if frame.f_code.co_name == "<module>" and frame.f_globals.get("__file__") == path:
            on_import = on_import or frame.f_globals.get("__name__") != "__main__"
        entry = entry.tb_next
    if isinstance(error, SyntaxError) and str(error.filename).endswith(".py"):
        places.append([str(error.filename), error.lineno])
    return [["<import>", None]] * on_import + places[-MOST_PLACES:]


def message_of(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {error}"
    except Exception:
        return type(error).__name__
