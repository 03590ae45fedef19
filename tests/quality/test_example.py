"""examples/quality does what its README says of the reports, and of reviews."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.quality import measure
from support.repos import COMMAND

EXAMPLE = Path(__file__).parents[2] / "examples/quality"
SECTIONS = ("# Quality evidence", "## Against a baseline", "## Review outcomes")


@pytest.mark.slow
def test_a_report_a_delta_and_a_review(tmp_path):
    root = shutil.copytree(EXAMPLE, tmp_path / "quality")
    assert "audit" not in (root / "stillgreen.toml").read_text()  # it would ask a real service
    env = os.environ | {
        "STILLGREEN_CACHE_DIR": str(tmp_path / "cache"),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    define = f'set -e; stillgreen() {{ command {shlex.join(COMMAND)} "$@"; }}\n'
    readme, codes, reports = (root / "README.md").read_text(), [], []
    for title in SECTIONS:
        block = re.search(rf"(?s){title}\n.*?```sh\n(.*?)```", readme)[1]
        done = subprocess.run(["sh", "-c", define + block], cwd=root, env=env, capture_output=True)
        assert done.stdout, done.stderr
        codes.append(done.returncode)
        reports.append(json.loads(done.stdout))
    first, second, reviewed = reports
    assert codes == [0, 0, 1]
    assert first == json.loads((root / "reports/first/public/report.json").read_text())
    assert measure(first, "test")["figures"]["passed"] == 4
    deltas = measure(second["comparison"], "complexity")["deltas"]
    assert deltas["totalComplexity"] == {"before": 10, "after": 11, "delta": 1}
    statuses = [measure(reviewed, f"{axis}-review")["status"] for axis in ("spec", "standards")]
    assert statuses == ["passed", "failed"]
