"""The table of figures on a terminal."""

import re

import pytest

from stillgreen.cli.guard import run_app
from stillgreen.quality.measures import FIGURES
from stillgreen.quality.phrases import phrases
from support.quality import QualityRepo

TESTS = {"total": 4, "passed": 3, "failed": 0, "skipped": 1}
LINES = {"linesCovered": 1, "linesTotal": 2, "branchesCovered": None, "omittedFiles": 0}


@pytest.mark.parametrize(
    ("measure", "figures", "deltas", "said"),
    [
        ("typecheck", {"findings": 4}, {}, "4 findings"),
        ("lint", {"findings": 1}, {"findings": -2}, "1 (-2) finding"),
        ("test", TESTS | {"passPercent": 75}, {}, "75% passed: 3 of 4; 1 skipped"),
        ("test", TESTS, {"failed": -1, "total": 0}, "3 of 4 passed; 0 (-1) failed; 1 skipped"),
        ("coverage", LINES | {"linesPercent": 50}, {}, "50% of lines: 1 of 2"),
        ("npm-audit", {"advisories": 2, "packages": 1, "low": 0}, {}, "2 advisories in 1 package"),
    ],
)
def test_figures_read_as_phrases(measure, figures, deltas, said):
    moved = {name: {"delta": delta} for name, delta in deltas.items()}
    assert "; ".join(phrases(measure, figures, moved)) == said


@pytest.mark.parametrize("measure", FIGURES)
def test_no_figure_goes_unsaid(measure):
    names = [name for some in FIGURES[measure] for name in some]
    figures = {name: number for number, name in enumerate(names, 101)}
    said = " ".join(phrases(measure, figures, {}))
    assert set(map(int, re.findall(r"\d{3}", said))) == set(figures.values())


def test_the_other_checks_go_by_their_names(tmp_path, capfd):
    repo = QualityRepo(tmp_path)
    repo.configure("own", '[actions.licences]\ntask = "quality"\ncommand = ["true"]\n')
    where = ["--root", str(repo.root), "--cache-dir", str(repo.cache), "--trust-project"]
    assert run_app(["quality", "--checks", "licences", "--format", "text", *where]) == 0
    assert re.search(r"Figures\n  licences +passed", capfd.readouterr().out)
