"""Runs mypy, and reports each source with whatever switches its checking off."""

from __future__ import annotations

import io
import re
import sys
import tokenize
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stillgreen.actions.checks.python import stillgreen_evidence as evidence
    from stillgreen.actions.checks.python import stillgreen_mypy as base
else:
    import stillgreen_evidence as evidence
    import stillgreen_mypy as base

# A module's section and its `# mypy:` comments both outrank the command line.
REQUIRED = {
    "ignore_errors": False,
    "semantic_analysis_only": False,
    "check_untyped_defs": True,
    "warn_unused_ignores": True,
}


def obstacle(source: Any, options: Any) -> str | None:
    with tokenize.open(source.path) as file:
        text = file.read()
    options = options.clone_for_module(source.module)
    if comments := import_module("mypy.util").get_mypy_comments(text):
        parse = import_module("mypy.config_parser").parse_mypy_comments
        options = options.apply_changes(parse(comments, options)[0])
    for name, value in REQUIRED.items():
        if getattr(options, name, value) != value:
            return f"`{name} = {not value}`"
    if any(code.code == "unused-ignore" for code in options.disabled_error_codes):
        return "`disable_error_code = unused-ignore`"
    return "a `# type: ignore` above the first statement" if _is_ignored_whole(text) else None


def _is_ignored_whole(text: str) -> bool:
    is_ignored = False
    for line in map(str.strip, text.split("\n")):
        if line and not line.startswith("#"):
            return is_ignored
        is_ignored = is_ignored or bool(re.match(r"#\s*type:\s*ignore(?![^\W_])", line))
    return False


def main() -> None:
    try:
        base.main()  # returns only if mypy ran to its end and found no error
    except SystemExit as ending:
        if ending.code == 1:  # it found errors, which a baseline may waive
            report_sources()
        raise
    report_sources()


def report_sources() -> None:
    quiet = io.StringIO()  # it has already printed its warnings
    with evidence.search(True):
        process = import_module("mypy.main").process_options
        sources, options = process(sys.argv[1:], stdout=quiet, stderr=quiet)
    if evidence.REPORT:
        found = {source.path: obstacle(source, options) for source in sources if source.path}
        evidence.Report(evidence.REPORT).emit("sources", sources=found)


if __name__ == "__main__":
    main()
