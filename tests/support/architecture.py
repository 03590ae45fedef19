"""Graphs and policies in Checktrail's form, and a workspace whose checks read each other."""

import json

import stillgreen

LAYERS = """
[architecture.layers.core]
projects = ["core"]
[architecture.layers.service]
projects = ["service"]
uses = ["core"]
[architecture.layers.web]
projects = ["web"]
uses = ["service"]
"""


def pairs(text):
    return [
        dict(zip(("consumer", "producer"), one.split(">"), strict=True)) for one in text.split()
    ]


def graph(names, edges="", complete=True, partial=()):
    known = {"language": "go", "sourceFingerprint": "0" * 64}
    return {
        "schemaVersion": 1,
        "format": "dependency-graph",
        "capturedAt": "2030-01-31T12:00:00Z",
        "collector": {"name": "test", "version": "1"},
        "complete": complete,
        "projects": [{"id": name, **known, "complete": name not in partial} for name in names],
        "dependencies": pairs(edges),
    }


def policy(layers, allowed="", acyclic=True):
    return {
        "schemaVersion": 1,
        "format": "architecture-policy",
        "projects": [{"id": name, "layer": layer} for name, layer in layers.items()],
        "layers": sorted(set(layers.values())),
        "allowedDependencies": pairs(allowed),
        "requireAcyclic": acyclic,
    }


def layered(shell, settings=LAYERS):
    """web uses service, which uses core. Each test sources its project's `lib`."""
    shell.write(".gitignore", "node_modules/\n")
    for name, needs in (("core", []), ("service", ["core"]), ("web", ["service"])):
        shell.script(". ./lib", project=name, needs=needs)
        shell.write(f"{name}/lib", "".join(f". ../{need}/lib\n" for need in needs))
        shell.write(f"{name}/data", "")
    shell.write("stillgreen.toml", settings)
    return shell


def manifest(shell, name, /, **fields):
    path = shell.root / name / "package.json"
    before = json.loads(path.read_text()) if path.exists() else {"name": name}
    shell.write(f"{name}/package.json", json.dumps(before | fields, indent=2))


def judge(shell, **options):
    return stillgreen.check_architecture(
        shell.root, cache_dir=shell.cache, env=shell.env, **options
    )


def paths(report):
    return [">".join(one.path) for one in report.violations]


def errors(check):
    """The path of each violation that a check reports."""
    found = (one["message"] for one in check["findings"] if one["level"] == "error")
    return [message.partition(":")[0].replace(" -> ", ">") for message in found]
