"""Turn each trapped call into entries in the trace."""

import errno
import os
import struct
import time
from collections.abc import Callable, Container

from stillgreen.actions.observer import syscalls, tracee
from stillgreen.actions.observer.go_command import GoCommand
from stillgreen.actions.observer.interpreters import interpreter_of, may_use_binfmt
from stillgreen.actions.observer.sockets import Sockets
from stillgreen.actions.observer.syscalls import AT_FDCWD, AT_SYMLINK_NOFOLLOW, Arguments, Call
from stillgreen.actions.observer.trace import Depth, Trace
from stillgreen.cas import facts as f
from stillgreen.cas.places import is_under
from stillgreen.cas.stamps import is_racy

# A runner's plug-in speaks to us by probing a path below this one:
#   search/on, search/off   this thread stats files only to find tests; just .py files count
#   search/list             like search/on, but no file counts: they are listed, and not run
#   search/part             this thread repeats a search whose result is known, so neither its
#                           listings of the workspace count, nor what it finds there by stat
#   find/HEX                until it starts a program, this thread searches its working folder
#                           for files that match the regular expression HEX encodes
#   go/tests, go/nothing    the go command is about to check the module in this folder; and
#                           whether it has no use for the tests of other modules
MARK = b"/.stillgreen/"

# esbuild searches upwards by listing each folder. Above the root, only these names matter to it.
ESBUILD_SEARCHES = (
    *("package.json", "tsconfig.json", "jsconfig.json", "node_modules"),
    *(".pnp.cjs", ".pnp.js", ".pnp.data.json"),
)

RENAME_NOREPLACE, RENAME_EXCHANGE = 1, 2
RESOLVE_IN_ROOT = 0x10
MOST_INTERPRETERS = 5

# A handler returns the errno to fail the call with, or 0 or None to let it go ahead.
Handler = Callable[[Call, int, Arguments], int | None]


def _is_java_attaching(pid: int, folder: str) -> bool:
    """Mockito's helper process searches /tmp for the test JVM's counters, and needs none."""
    if folder != "/tmp":
        return False
    with open(f"/proc/{pid}/cmdline", "rb") as file:
        return b"\0net.bytebuddy.agent.Attacher\0" in file.read()


class HandOver(Exception):
    """The call opens one of `Calls.handed`, which is the first argument."""


class Calls:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self._memory = tracee.Memory()
        self._sockets = Sockets(trace, self._memory)
        self.network = self._sockets.network
        self._settled: dict[bytes, int] = {}  # a bit for each way that a path needs no more work
        self._generation = trace.generation
        self._searching: set[int] = set()
        self._naming: set[int] = set()  # those of `_searching` for which no file counts
        self._repeating: set[int] = set()
        self._finding: dict[int, str] = {}
        self._listed: set[tuple[int, int, int]] = set()  # folders, while they stay the same
        self._marks = 0
        self.handed: Container[bytes] = ()  # paths whose opening is answered with a descriptor
        self.relinks = 0  # how often it made, moved or removed a link, or moved a folder
        self.met: str | None = None  # the path that `look` last entered into the trace
        self.go: GoCommand | None = None

    def handler(self, name: str) -> tuple[Handler, Call]:
        call = syscalls.CALLS[name]
        if call.handler == "opaque":
            return lambda *_: self.trace.gaps.setdefault(f"it called {name}"), call
        method = "_" + call.handler
        return getattr(self, method, None) or getattr(self._sockets, method), call

    def _raw(self, call: Call, pid: int, args: Arguments, index: int) -> bytes:
        """The absolute path as the program spelled it."""
        path = self._memory.text(pid, args[index]) if args[index] else b""
        if path.startswith(b"/"):
            return path
        folder = tracee.place_of(pid, args[index - 1] if call.at else AT_FDCWD)
        if not folder.startswith(b"/"):
            raise FileNotFoundError(errno.ENOENT, "a pipe or a socket")
        return folder + b"/" + path if path else folder

    def _path(self, call: Call, pid: int, args: Arguments, index: int, follow: bool) -> str:
        return self.trace.locate(os.fsdecode(self._raw(call, pid, args, index)), follow, pid)

    @staticmethod
    def _follows(call: Call, args: Arguments) -> bool:
        return call.follow and not (call.flags and args[call.flags] & AT_SYMLINK_NOFOLLOW)

    def look(self, pid: int, raw: bytes, depth: Depth, follow: bool, missed: bool = False) -> int:
        """`missed` is for a call that has already failed. Returns an errno to answer with, or 0."""
        trace = self.trace
        if self.go and self.go.look(pid, raw, depth, follow):
            return 0
        if depth == Depth.STAT and pid in self._searching:
            depth = depth if raw.endswith(b".py") and pid not in self._naming else Depth.KIND
        if self._generation != trace.generation:
            self._generation, self._settled = trace.generation, {}
        bit = 1 << (2 * depth + follow)
        settled = self._settled.get(raw, 0)
        if settled & bit:
            return 0
        if raw.startswith(MARK):
            return self._mark(pid, raw[len(MARK) :])
        path = trace.locate(os.fsdecode(raw), follow, pid)
        is_volatile = trace.is_volatile
        if self._finding and depth < Depth.READ and self._is_finding(pid, path):
            return 0
        if self._repeating and depth < Depth.READ and not missed and self._is_repeating(pid, path):
            return 0
        if trace.is_hidden(path):
            return errno.ENOENT
        self.met = path
        if raw.endswith(b".pyc") and depth == Depth.READ:
            trace.bytecode.add(path)
        if trace.look(path, depth) and not (is_volatile or trace.is_volatile):
            self._settled[raw] = settled | bit
        return 0

    @property
    def marks(self) -> int:
        """0 while every thread's calls mean the same; otherwise new after each mark."""
        return self._marks if self._searching or self._finding else 0

    @property
    def marked(self) -> set[int]:
        return self._searching.union(self._finding)

    def _mark(self, pid: int, mark: bytes) -> int:
        self._marks += 1
        if mark in (b"search/on", b"search/list", b"search/part"):
            self._searching.add(pid)
            if mark != b"search/on":
                (self._naming if mark == b"search/list" else self._repeating).add(pid)
        elif mark.startswith(b"find/"):
            folder = self._finding[pid] = os.fsdecode(tracee.place_of(pid, AT_FDCWD))
            self.trace.find(folder, bytes.fromhex(mark[5:].decode().replace("/", "")).decode())
        elif mark.startswith(b"go/") and not self.go:
            module = os.fsdecode(tracee.place_of(pid, AT_FDCWD))
            self.go = GoCommand(self.trace, module, mark == b"go/tests")
        elif mark == b"search/off":
            for threads in (self._searching, self._naming, self._repeating):
                threads.discard(pid)
            self._finding.pop(pid, None)
        return errno.ENOENT

    def _is_repeating(self, pid: int, path: str) -> bool:
        """What it misses still counts: a conftest.py that appears changes more than the search."""
        is_own = pid in self._repeating and self.trace.places.contains(path)
        is_installed = "/node_modules/" in f"{path}/" or "-packages/" in f"{path}/"
        return is_own and not is_installed and os.path.lexists(path)

    def _is_finding(self, pid: int, path: str) -> bool:
        return pid in self._finding and is_under(path, self._finding[pid])

    def _stat(self, call: Call, pid: int, args: Arguments) -> int:
        raw = self._raw(call, pid, args, call.path)
        return self.look(pid, raw, Depth.STAT, self._follows(call, args))

    def _probe(self, call: Call, pid: int, args: Arguments) -> int:
        return self.look(pid, self._raw(call, pid, args, call.path), Depth.KIND, call.follow)

    def _access(self, call: Call, pid: int, args: Arguments) -> int:
        depth = Depth.STAT if args[call.path + 1] & 7 else Depth.KIND
        raw = self._raw(call, pid, args, call.path)
        return self.look(pid, raw, depth, self._follows(call, args))

    def _open(self, call: Call, pid: int, args: Arguments) -> int | None:
        return self._open_with(call, pid, args, args[call.flags or 0])

    def _open_how(self, call: Call, pid: int, args: Arguments) -> int | None:
        flags, _, resolving = struct.unpack("QQQ", self._memory.read(pid, args[2], 24))
        if resolving & RESOLVE_IN_ROOT:
            self.trace.gaps["it opened a path under another root"] = None
        return self._open_with(call, pid, args, flags)

    def _creat(self, call: Call, pid: int, args: Arguments) -> int | None:
        return self._open_with(call, pid, args, os.O_WRONLY | os.O_CREAT | os.O_TRUNC)

    def _edit(self, call: Call, pid: int, args: Arguments) -> int | None:
        return self._open_with(call, pid, args, os.O_WRONLY)

    def _open_with(self, call: Call, pid: int, args: Arguments, flags: int) -> int | None:
        follow = not flags & os.O_NOFOLLOW
        raw = self._raw(call, pid, args, call.path)
        if raw in self.handed:
            raise HandOver(raw)
        if flags & os.O_DIRECTORY:
            return self.look(pid, raw, Depth.KIND, follow)
        if flags & os.O_PATH or not flags & (os.O_ACCMODE | os.O_CREAT | os.O_TRUNC):
            return self.look(pid, raw, Depth.READ, follow)
        trace = self.trace
        exclusive = flags & os.O_CREAT and flags & os.O_EXCL
        path = trace.locate(os.fsdecode(raw), follow and not exclusive, pid)
        if exclusive:
            trace.create(path)
            return None
        if not flags & os.O_TRUNC or trace.tree.kind(path) == f.SPECIAL:
            trace.look(path, Depth.READ)
        elif not flags & os.O_CREAT:
            trace.look(path, Depth.KIND)
        trace.write(path)
        return None

    def _list(self, call: Call, pid: int, args: Arguments) -> None:
        if self.go and self.go.list(pid, args[0]):
            return
        status = os.stat(b"/proc/%d/fd/%d" % (pid, args[0] & 0xFFFFFFFF))
        identity = (status.st_dev, status.st_ino, status.st_ctime_ns)
        if identity in self._listed:
            return
        folder = os.fsdecode(tracee.place_of(pid, args[0]))
        if self._is_esbuild_above_root(pid, folder):
            for name in ESBUILD_SEARCHES:
                self.trace.look(self.trace.locate(os.path.join(folder, name)), Depth.KIND)
        elif _is_java_attaching(pid, folder) or (
            self._repeating and self._is_repeating(pid, folder)
        ):
            return
        elif folder.startswith("/") and not self._is_finding(pid, folder):
            if not is_racy(status, time.time_ns()):
                self._listed.add(identity)
            self.trace.list(folder)

    def _is_esbuild_above_root(self, pid: int, folder: str) -> bool:
        root = self.trace.places.root
        is_above = folder != root and is_under(root, folder)
        return is_above and os.readlink(f"/proc/{pid}/exe").endswith("/esbuild")

    def _execute(self, call: Call, pid: int, args: Arguments) -> None:
        self._finding.clear()
        if self.go:
            self.go.forget_threads()
        if pid in self._repeating:  # a shell that has expanded its patterns
            self._mark(pid, b"search/off")
        trace = self.trace
        path = self._path(call, pid, args, call.path, self._follows(call, args))
        for _ in range(MOST_INTERPRETERS):
            trace.look(path, Depth.READ)
            if not os.path.isfile(path):
                return
            trace.execute(path)
            interpreter = interpreter_of(path)
            if may_use_binfmt(path):
                trace.gaps[f"it ran {path}, perhaps through binfmt_misc"] = None
            if not interpreter:
                return
            here = os.fsdecode(tracee.place_of(pid, AT_FDCWD))
            path = trace.locate(os.path.join(here, interpreter), True, pid)

    def _create(self, call: Call, pid: int, args: Arguments) -> None:
        raw = self._raw(call, pid, args, call.path).rstrip(b"/") or b"/"
        self.trace.create(self.trace.locate(os.fsdecode(raw), False, pid))

    def _symlink(self, call: Call, pid: int, args: Arguments) -> None:
        self.relinks += 1
        self._create(call, pid, args)

    def _remove(self, call: Call, pid: int, args: Arguments) -> None:
        path = self._path(call, pid, args, call.path, False)
        self.relinks += os.path.islink(path)
        self.trace.remove(path)

    def _link(self, call: Call, pid: int, args: Arguments) -> None:
        follow = call.at and bool(args[4] & syscalls.AT_SYMLINK_FOLLOW)
        source = self._path(call, pid, args, call.path, follow)
        self.relinks += os.path.islink(source)
        self.trace.look(source, Depth.READ)
        self.trace.touch(source)
        self.trace.create(self._path(call, pid, args, 2 * call.path + 1, False))

    def _rename(self, call: Call, pid: int, args: Arguments) -> None:
        source = self._path(call, pid, args, call.path, False)
        target = self._path(call, pid, args, 2 * call.path + 1, False)
        flags = args[call.flags] if call.flags else 0
        self.relinks += any(os.path.islink(one) or os.path.isdir(one) for one in (source, target))
        if flags & RENAME_NOREPLACE:
            self.trace.look(target, Depth.KIND)
        if flags & RENAME_EXCHANGE:
            self.trace.read_whole(target)
        self.trace.move(source, target)
        if flags & RENAME_EXCHANGE:
            self.trace.move(target, source)

    def _touch(self, call: Call, pid: int, args: Arguments) -> None:
        self.trace.touch(self._path(call, pid, args, call.path, self._follows(call, args)))

    def _touch_open(self, call: Call, pid: int, args: Arguments) -> None:
        if (path := tracee.place_of(pid, args[0])).startswith(b"/"):
            self.trace.touch(os.fsdecode(path))
