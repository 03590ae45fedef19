"""A small repository, and the commands that write its assertions."""

import io
import json
import sys

import pygit2

from stillgreen.cli.guard import run_app


class Writing:
    def __init__(self, root, capfd, monkeypatch):
        self.root, self._capfd, self._monkeypatch = root, capfd, monkeypatch
        self._git = pygit2.init_repository(str(root))
        monkeypatch.delenv("GITHUB_ACTIONS", raising=False)

    def track(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(text.encode())
        self._git.index.add_all()
        self._git.index.write()

    def call(self, *words, stdin=b""):
        """The exit code, stdout and stderr of `stillgreen instructions`."""
        data = stdin.encode() if isinstance(stdin, str) else stdin
        self._monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return run_app(
            ["instructions", *words, "--root", str(self.root)]
        ), *self._capfd.readouterr()

    def json(self, *words, stdin=b""):
        _, out, err = self.call(*words, "--json", stdin=stdin)
        assert out, err
        return json.loads(out)
