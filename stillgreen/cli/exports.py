"""A run in the form that --format asks for, and in the files that --report does."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from stillgreen.actions.results import Run
from stillgreen.cas import codec
from stillgreen.cas.errors import InputError
from stillgreen.cli import output, streams
from stillgreen.cli.options import RunForm
from stillgreen.reports.document import report_document
from stillgreen.reports.page import Page

EXPORTS = ("sarif", "junit", "github", "html")
AGAIN = "The verdict stands; `stillgreen evidence --report FORMAT=FILE` writes it again."


class ReportFile(NamedTuple):
    form: str
    path: str


def report_files(values: Sequence[str] | None) -> list[ReportFile]:
    """Call it first: a mistyped flag must not cost a run."""
    files: dict[str, ReportFile] = {}
    for value in values or ():
        form, _, path = value.partition("=")
        if form not in list(RunForm) or not path:
            raise InputError(
                f"--report: `{value}` is not FORMAT=FILE. Give one of {', '.join(RunForm)}, "
                "as in junit=report.xml."
            )
        if path == "-":
            raise InputError(f"--report: `-` is not a file. For stdout, use `--format {form}`.")
        file = ReportFile(form, os.path.expanduser(path))  # the shell leaves `=~/` alone
        if files.setdefault(os.path.realpath(file.path), file).form != form:
            raise InputError(f"--report: {path} is named for two formats. Give each its own file.")
    return list(files.values())


def write_files(
    run: Run, files: Sequence[ReportFile], detailed: bool, cache_dir: str | None
) -> None:
    """Whatever goes wrong here, the verdict is still to be told."""
    for form, path in files:
        try:
            if not os.path.lexists(folder := os.path.dirname(path) or "."):
                os.makedirs(folder, exist_ok=True)
            # Emptied first, so that an older run's report cannot stand in for this one.
            with open(path, "wb") as file:
                file.write(_rendered(run, form, detailed, cache_dir))
        except Exception as error:
            _unwritten(f"{path}: the {form} report", error)


def print_export(run: Run, form: str, detailed: bool, cache_dir: str | None) -> None:
    if form == "github":
        from stillgreen.reports.github import github_log
        from stillgreen.reports.github_summary import job_summary

        append_summary(partial(job_summary, run))
        streams.answer(github_log(run, output.here_in(run.root), detailed))
    else:
        streams.answer(output.defused(form, _rendered(run, form, detailed, cache_dir)))


def _rendered(run: Run, form: str, detailed: bool, cache_dir: str | None) -> bytes:
    if form == "json":
        return codec.dumps(report_document(run, detailed)) + b"\n"
    if form == "sarif":
        from stillgreen.reports.sarif import sarif_log

        return codec.dumps(sarif_log(report_document(run, detailed=True)), indent=True) + b"\n"
    if form == "junit":
        from stillgreen.reports.junit import junit_xml

        return junit_xml(run)
    if form == "github":
        from stillgreen.reports.github_summary import job_summary

        return job_summary(run).encode()
    if form == "html":
        from stillgreen.reports.html import run_page

        return run_page(run, cache_dir).encode(errors="backslashreplace")
    from stillgreen.reports.run_text import write_run

    page = Page(detailed=detailed)
    write_run(page, run)
    return page.text().encode()


def append_summary(summary: Callable[[int], str], step: str = AGAIN) -> None:
    """`summary` is told how many bytes there is room for."""
    from stillgreen.reports.github_summary import MOST_BYTES

    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with open(path, "ab") as file:
                room = MOST_BYTES - os.fstat(file.fileno()).st_size
                file.write(summary(room).encode())
        except OSError as error:
            _unwritten(f"{path}: the job summary", error, step)


def _unwritten(what: str, error: Exception, step: str = AGAIN) -> None:
    cause = error.strerror if isinstance(error, OSError) else f"{type(error).__name__}: {error}"
    output.warn([f"{what} cannot be written ({cause}). {step}"])
