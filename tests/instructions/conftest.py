import pytest

from support.writing import Writing


@pytest.fixture
def writing(tmp_path, capfd, monkeypatch):
    return Writing(tmp_path, capfd, monkeypatch)
