import json
import os
import sys
from pathlib import Path

import pytest

import stillgreen
from stillgreen.cli.guard import run_app


@pytest.fixture
def linted(shell):
    """Two projects that the real Ruff checks, each with one unused import."""
    (shell.root / "package.json").unlink()
    shell.env["PATH"] = f"{Path(sys.executable).parent}:{shell.env['PATH']}"
    shell.write("pyproject.toml", '[tool.uv.workspace]\nmembers = ["a", "b"]\n')
    for name in "ab":
        settings = f'[project]\nname = "{name}"\n[tool.ruff.lint]\nselect = ["F"]\n'
        shell.write(f"{name}/pyproject.toml", settings)
        shell.write(f"{name}/{name}.py", f"import os\n\n{name} = 1\nprint({name})\n")
    shell.where = {"trust_project": True, "cache_dir": shell.cache, "env": shell.env}
    shell.create = lambda **more: stillgreen.write_baseline(shell.root, **shell.where, **more)
    shell.held = lambda: json.loads((shell.root / "stillgreen-baseline.json").read_text())
    return shell


@pytest.fixture
def cli(shell, capfd, monkeypatch):
    def call(*words):
        for name in set(os.environ) - set(shell.env) - {"PYTEST_CURRENT_TEST"}:
            monkeypatch.delenv(name)
        for name, value in shell.env.items():
            monkeypatch.setenv(name, value)
        code = run_app([*words, "--root", str(shell.root), "--cache-dir", str(shell.cache)])
        out, err = capfd.readouterr()
        return code, json.loads(out) if out.startswith("{") else out + err

    return call
