"""Start a supervisor's process. The command line does so early, so this imports little."""

import os
import signal
import socket
import subprocess
import sys
from typing import NamedTuple

# Isolated, so that nothing in the workspace or the environment is imported in our name.
_BOOT = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from stillgreen.actions.supervisor.keeper import main; main(int(sys.argv[1]))"
)


class Launched(NamedTuple):
    keeper: "subprocess.Popen[bytes]"
    connection: socket.socket


_spares: dict[str, Launched] = {}


def import_path(root: str) -> list[str]:
    """Where another process finds us and our libraries."""
    own_place = os.path.dirname(sys.modules["stillgreen"].__path__[0])
    search = (path for path in sys.path if os.path.isabs(path) and path != root)
    return list(dict.fromkeys([*search, own_place]))


def launch(root: str) -> Launched:
    if spare := _spares.pop(root, None):
        return spare
    ours, theirs = socket.socketpair()
    with theirs:
        # In its own session it outlives a killed run for long enough to end the check.
        keeper = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _BOOT, str(theirs.fileno()), *import_path(root)],
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            start_new_session=True,
        )
    return Launched(keeper, ours)


def launch_spare(root: str) -> None:
    """It loads on another core while we do. If no check needs it, it is ended at our exit."""
    import atexit

    try:
        _spares[root] = launch(root)
    except OSError:
        return  # a job tries again, and reports it
    atexit.register(_end_spares)


def _end_spares() -> None:
    for keeper, _ in _spares.values():
        os.killpg(keeper.pid, signal.SIGKILL)
        keeper.wait()
