import pytest

from stillgreen.cli.guard import run_app
from support.reviews import ReviewRepo


@pytest.fixture
def repo(tmp_path):
    return ReviewRepo(tmp_path)


@pytest.fixture
def cli(repo, capfd):
    def call(*words):
        code = run_app([*words, "--root", str(repo.root), "--cache-dir", str(repo.cache)])
        return code, *capfd.readouterr()

    return call
