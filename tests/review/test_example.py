"""examples/review does what its README says."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from jsonschema import validate

from support.repos import COMMAND
from support.schemas import published

EXAMPLE = Path(__file__).parents[2] / "examples/review"


@pytest.mark.slow
def test_the_review_is_current_and_then_stale(tmp_path):
    root = shutil.copytree(EXAMPLE, tmp_path / "review")
    env = os.environ | {"STILLGREEN_CACHE_DIR": str(tmp_path / "cache")}
    define = f'set -e; stillgreen() {{ command {shlex.join(COMMAND)} "$@"; }}\n'
    found = []
    for block in re.findall(r"(?s)```sh\n(.*?)```", (root / "README.md").read_text()):
        done = subprocess.run(["sh", "-c", define + block], cwd=root, env=env, capture_output=True)
        assert done.stdout, done.stderr
        receipt = json.loads(done.stdout.splitlines()[-1])
        found.append((done.returncode, receipt["freshness"], receipt["citations"]["matched"]))
    assert found == [(0, "current", 1), (2, "stale", 1)]
    for name in ("selection", "assessment"):
        validate(json.loads((root / f"{name}.json").read_text()), published(f"review-{name}"))
