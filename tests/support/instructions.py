"""Files of assertions, for tests."""

import json

FILE = ".groundtruth.jsonc"
ENDLESS, TRAP = "^(a+)+$", "a" * 60 + "!"


def claim(kind, source="AGENTS.md", says="A claim.", **args):
    return {"claim": says, "kind": kind, "args": args, "source": source}


def assertions(*entries):
    """Entry N, from 0, is on line N + 2."""
    return '{"assertions": [\n' + ",\n".join(map(json.dumps, entries)) + "\n]}\n"
