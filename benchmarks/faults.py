"""SIGKILL a run at seeded moments: `scripts/benchmark faults [COUNT [FIRST_SEED]]`.

After each kill, no process may be left, the next run must give the true verdict, and the cache
must verify. The main process, its group and a supervisor take turns as the victim.
"""

import argparse
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.faults import kill_at_moments
from support.shell import ShellRepo


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=200)
    parser.add_argument("first_seed", type=int, nargs="?", default=0)
    options = parser.parse_args()
    count, first = options.count, options.first_seed
    with tempfile.TemporaryDirectory() as folder:
        landed = kill_at_moments(ShellRepo(Path(folder)), range(first, first + count))
    print(f"{count} moments, of which {landed} met a live process: no fault.")


if __name__ == "__main__":
    main()
