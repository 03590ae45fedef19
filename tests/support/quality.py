"""A workspace for `stillgreen quality`, whose tests are shell scripts that print TAP."""

import json

import stillgreen
from support.schemas import hold
from support.shell import ShellRepo


class QualityRepo(ShellRepo):
    def __init__(self, base):
        super().__init__(base)
        self.where = {"cache_dir": self.cache, "env": self.env}
        self.tables = {}
        self.write(".gitignore", "*.tap\nreports/\n")

    def configure(self, name, text):
        self.tables[name] = text
        self.write("stillgreen.toml", "\n".join(self.tables.values()))

    def suite(self, project, passed=1, failed=0, first="", name="unit", case="case"):
        cases = ["ok"] * passed + ["not ok"] * failed
        tap = [f"1..{len(cases)}", *(f"{ok} {n} - {case}" for n, ok in enumerate(cases, 1))]
        script = f"{first}\ncat > out.tap <<END\n" + "\n".join(tap) + f"\nEND\nexit {failed}\n"
        self.write(f"{project}/suite.sh", script)
        self.configure(
            project,
            f'[actions.{name}-{project}]\nproject = "{project}"\ncommand = ["sh", "suite.sh"]\n'
            'report = { format = "tap", path = "out.tap" }\n',
        )

    def quality(self, checks="test", **options):
        """Whatever a test asks, both reports are held to their schemas."""
        report = stillgreen.measure_quality(
            self.root, trust_project=True, checks=checks, **self.where, **options
        )
        hold("quality-public", report.to_json())
        hold("quality-private", report.to_json(detailed=True))
        return report

    def written(self, name="out"):
        folder = self.outside / name
        public = json.loads((folder / "public/report.json").read_text())
        private = json.loads((folder / "private/report.json").read_text())
        hold("quality-public", public)
        hold("quality-private", private)
        return public, (folder / "public/report.md").read_text(), private


def measure(document, name):
    (found,) = (one for one in document["measures"] if one["id"] == name)
    return found


def gaps(document):
    return {(one["id"], one["reasonCode"]) for one in document["unmeasured"]}
