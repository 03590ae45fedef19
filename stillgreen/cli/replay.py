"""Answer a repeated `run` from its prepared report, while nothing that it rests on has moved.

Loading the engine takes several times as long as all this, so import nothing more here.
replay_saving.py prepares the report.
"""

import marshal
import os
import sys
import time

from blake3 import blake3

from stillgreen.cas import sealing
from stillgreen.cas.run_id import new_run_id
from stillgreen.cas.sightings import all_stand
from stillgreen.cas.version import VERSION
from stillgreen.cli import streams
from stillgreen.graph.head import head_commit
from stillgreen.reports.clock import duration, timestamp

FORMAT = 2

wanted: tuple[str, str] | None = None  # the place of the replay that this command line looked for


def _place_of(arguments: list[str]) -> tuple[str, str]:
    """The store's base, and the file for this very command line, folder and kind of output."""
    folder = sealing.default_folder(os.environ)
    for word, following in zip(arguments, [*arguments[1:], ""], strict=True):
        flag, equals, value = word.partition("=")
        if flag == "--cache-dir":
            folder = value if equals else following
    forms = [(os.isatty(one), streams.has_color(one)) for one in (streams.STDOUT, streams.STDERR)]
    program = (FORMAT, VERSION, __file__, sys.version, os.uname()[::4], os.geteuid())
    question = (program, arguments, os.getcwd(), forms, streams.encoding())
    base = sealing.base_in(folder)
    return base, f"{base}/{sealing.REPLAYS}/{blake3(ascii(question).encode()).hexdigest()}"


def environment_digest(salt: str, names: list[str]) -> str:
    """The values of `names`, and which others are set: a skip's reason may name one."""
    values = [os.environ.get(name) for name in names]
    return blake3(ascii((salt, sorted(os.environ), values)).encode()).hexdigest()


def stand_ins(run_id: str, started_at: float, duration_ms: int) -> list[str]:
    """Every form in which a report gives what differs between two such runs."""
    return [
        run_id,
        timestamp(started_at),
        repr(started_at),
        duration(duration_ms),
        f"{duration_ms}",
    ]


def replay(arguments: list[str]) -> int | None:
    """The exit code, or None if the engine has to answer."""
    global wanted  # noqa: PLW0603 - commands are plain functions, and never see their line
    started_at, wanted = time.time(), None
    if os.environ.get("STILLGREEN_REPLAY") == "0":
        return None
    try:
        base, path = wanted = _place_of(arguments)
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", 0) as file:
            body = sealing.unsealed(file.read(os.fstat(file.fileno()).st_size) or b"")
        if body is None:
            return None
        saved = marshal.loads(body)
        root = saved["root"]
        if not (
            0 <= started_at - saved["at"] < sealing.REFRESH_SECONDS  # the engine notes their use
            and started_at < saved["until"]  # an exception of the baseline expires then
            and saved["environment"] == environment_digest(saved["salt"], saved["variables"])
            and root == _root(saved["askedRoot"])
        ):
            return None
        if not all_stand(*saved["sightings"]):
            _expect_work(root)
            return None
        if saved["commit"] != head_commit(root):
            return None
        run_id = new_run_id()
        now = stand_ins(run_id, started_at, max(round((time.time() - started_at) * 1000), 0))
        fillings = list(zip(saved["standIns"], now, strict=True))
        stored = sealing.sealed(_filled(saved["run"], fillings))
        sealing.write_atomic(sealing.path_in(base, sealing.RUNS, run_id), stored)
        sealing.count(base, len(stored))
    except OSError:
        return None
    for stream, data in saved["output"]:
        (streams.answer if stream == streams.STDOUT else streams.aside)(_filled(data, fillings))
    return int(saved["exitCode"])


def _filled(data: bytes, fillings: list[tuple[str, str]]) -> bytes:
    for stand_in, value in fillings:
        data = data.replace(stand_in.encode(), value.encode())
    return data


def _root(asked: str | None) -> str:
    if asked is not None or os.path.lexists(".git"):
        return os.path.realpath(asked or ".")
    from stillgreen.graph.root import find_root

    return find_root(os.getcwd())


def _expect_work(root: str) -> None:
    if (os.cpu_count() or 1) > 1:
        from stillgreen.actions.supervisor.launch import launch_spare

        launch_spare(root)
