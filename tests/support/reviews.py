"""A workspace with a saved review context and an assessment of it."""

import json

import stillgreen
from support.shell import ShellRepo

SOURCE = "def total():\n    return 'PRIVATE é ☃'\n\n# end\n"
GRANT = ("--detailed", "--allow-review-source")
PAIR = ("--context", "context.json", "--input", "assessment.json")


def cite(start=2, end=None, quote="    return 'PRIVATE é ☃'", file="a/sum.py"):
    return {"file": file, "startLine": start, "endLine": end or start, "quote": quote}


def observation(*citations, id="PRIVATE id"):
    said = {"id": id, "severity": "concern", "claim": "PRIVATE claim"}
    return said | {"citations": list(citations or [cite()])}


class ReviewRepo(ShellRepo):
    def __init__(self, base):
        super().__init__(base)
        self.where = {"cache_dir": self.cache, "env": self.env}
        self.script("cat sum.py")
        self.write("a/sum.py", SOURCE)
        self.write("a/other.py", "other = 1\n")

    def save(self, name, document):
        self.write(name, json.dumps(document))
        return document

    def context(self, *files, name="context.json", **options):
        self.write(name)  # as a shell does
        asked = options or {"files": files or ["a/sum.py", "a/other.py"]}
        made = stillgreen.review_context(self.root, allow_review_source=True, **asked, **self.where)
        self.made = self.save(name, made.to_json(detailed=True))
        return self.made

    def assess(self, name="assessment.json", **fields):
        assessment = {
            "schemaVersion": 1,
            "contextDigest": self.made["contextDigest"],
            "createdAt": "2026-01-31T09:30:00.000Z",
            "reviewer": {"kind": "human", "name": "PRIVATE name"},
            "usage": {"inputTokens": 5, "outputTokens": None, "elapsedMs": None, "costUSD": 0.5},
            "files": [{"path": "a/sum.py", "disposition": "reviewed", "note": "PRIVATE note"}],
            "observations": [observation()],
        }
        return self.save(name, assessment | fields)

    def receipt(self, context="context.json", input="assessment.json", **options):
        pair = {"context": context, "input": input}
        return stillgreen.review_receipt(self.root, **pair, **options, **self.where)
