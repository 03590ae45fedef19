"""In the supervisor: an action that writes a coverage report answers for its being current."""

from contextlib import suppress

from stillgreen.actions.model import Action
from stillgreen.actions.observer.conclusion import Conclusion
from stillgreen.actions.observer.trace import Depth, Trace
from stillgreen.actions.supervisor.named_report import NamedReport
from stillgreen.cas.errors import InputError
from stillgreen.graph import globs
from stillgreen.graph.files import Files


class Vouching:
    """Made before the action starts."""

    def __init__(self, action: Action, trace: Trace) -> None:
        self._patterns, self._trace = action.payloads, trace
        for name in action.describes:
            trace.look(trace.locate(trace.places.path(name)), Depth.STAT)
        self._left = {name: NamedReport(trace.places.path(name)) for name in self._reports()}
        trace.tree.forget()

    def correct(self, conclusion: Conclusion, is_observed: bool) -> None:
        """A report that was left from before, and only touched or declared, is not its output."""
        old = {name for name, one in self._left.items() if one.written_in(self._trace) is None}
        unseen = () if is_observed else self._reports()
        conclusion.outputs = sorted({*conclusion.outputs, *unseen} - old)

    def _reports(self) -> list[str]:
        self._trace.tree.forget()
        files = Files(self._trace.tree)
        found: list[str] = []
        for pattern in self._patterns:
            with suppress(InputError):
                found += filter(files.is_file, globs.expand(files, ".", pattern))
        return found
