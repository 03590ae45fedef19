import json
import os
import subprocess

import pytest

from stillgreen.cas.places import Places
from stillgreen.cas.tree import Tree
from stillgreen.graph.config_file import load_config
from stillgreen.graph.discover import discover
from stillgreen.graph.files import Files
from stillgreen.graph.git import Git
from stillgreen.graph.grounds import Grounds
from stillgreen.graph.impact import impact_of
from stillgreen.graph.sources import Sources

GIT_ENV = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull}
GIT = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com"]


class Folder:
    """A workspace on disk, asked in process."""

    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)

    def at(self, path):
        return Folder((self.root / path).resolve())

    def write(self, files):
        """A dictionary is written as JSON."""
        for path, content in files.items():
            text = json.dumps(content) if isinstance(content, dict) else content
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(text.encode() if isinstance(text, str) else text)
        return self

    def package(self, path, *needs, name=None, more=""):
        head = f'[project]\nname = "{name or os.path.basename(path)}"\n'
        text = f"{head}dependencies = {json.dumps(needs)}\n{more}"
        return self.write({f"{path}/pyproject.toml": text, f"{path}/code.py": "X = 1\n"})

    def uv(self, *members, exclude=(), head=""):
        lists = f"members = {json.dumps(members)}\nexclude = {json.dumps(exclude)}\n"
        return self.write({"pyproject.toml": f"{head}[tool.uv.workspace]\n{lists}"})

    def git(self, *args, check=True):
        argv = [*GIT, "-c", "protocol.file.allow=always", *map(str, args)]
        done = subprocess.run(argv, cwd=self.root, env=GIT_ENV, capture_output=True)
        assert done.returncode == 0 or not check, done.stderr
        return self

    def commit(self):
        if not (self.root / ".git").exists():
            self.git("init", "-b", "main", "--template=")
        return self.git("add", "-A").git("commit", "--allow-empty", "-m", "Change")

    def files(self):
        return Files(Tree(Places(str(self.root))))

    def config(self):
        return load_config(self.files())

    def sources(self):
        return Sources(self.files(), Git(str(self.root)))

    def discover(self):
        return discover(self.sources(), self.config())

    def graph(self):
        projects = self.discover().projects
        assert not any(project.problem for project in projects), projects
        return {project.path: list(project.needs) for project in projects if not project.virtual}

    def impact(self, base="HEAD"):
        """Each case also shows that sparing discovery at the base changes nothing."""
        sources = self.sources()
        config = load_config(sources.files)
        projects = discover(sources, config).projects
        spared = impact_of(base, sources, projects, config.ignore, Grounds.of(sources))
        assert spared == impact_of(base, self.sources(), projects, config.ignore)
        return spared

    def selected(self, base="HEAD"):
        impact = self.impact(base)
        assert impact.everything is None
        return set(impact.reached)


@pytest.fixture
def ws(tmp_path):
    return Folder(tmp_path.resolve() / "work space")


@pytest.fixture
def abc(ws):
    """Committed: c needs a, and b stands alone."""
    return ws.uv("?").package("a").package("b").package("c", "a").commit()
