"""Real npm packages for tests, installed once below .tools/ and kept."""

import fcntl
import hashlib
import os
import subprocess
from pathlib import Path

from support.tools import missing, need

KEPT = Path(__file__).parents[2] / ".tools/npm"
QUIET = {"npm_config_update_notifier": "false", "PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD": "1"}


def installed(*pinned):
    """The node_modules folder that holds these packages, such as "jest@30.5.2"."""
    folder = KEPT / hashlib.sha256(" ".join(sorted(pinned)).encode()).hexdigest()[:12]
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "done").exists():
            (folder / "package.json").write_text('{"private": true}')
            flags = ["--no-audit", "--no-fund", "--save-exact", "--ignore-scripts"]
            argv = [need("npm"), "install", *flags, *pinned]
            done = subprocess.run(argv, cwd=folder, env=os.environ | QUIET, capture_output=True)
            if done.returncode:
                missing(f"{' '.join(pinned)} ({done.stderr.decode()[-500:]})")
            (folder / "done").touch()
    return folder / "node_modules"


def link_into(root, *pinned):
    """Make the packages and their binaries resolve from `root`, as if installed there."""
    source, target = installed(*pinned), root / "node_modules"
    for entry in source.iterdir():
        is_group = entry.name == ".bin" or entry.name.startswith("@")
        for one in entry.iterdir() if is_group else [entry]:
            link = target / one.relative_to(source)
            link.parent.mkdir(parents=True, exist_ok=True)
            if not one.name.startswith(".") and not os.path.lexists(link):
                link.symlink_to(one)
