"""`[architecture]` on the declared graph. Nothing is run."""

import json
import tomllib

import pytest
from jsonschema import Draft202012Validator

import stillgreen
from support.architecture import LAYERS, graph, judge, layered, manifest, paths, policy
from support.schemas import hold, published
from support.served import inside

FORBID = '[[architecture.forbid]]\nfrom = "{}"\nto = "{}"\n'


def test_a_forbidden_edge_and_a_cycle_say_where_they_are_declared(shell):
    assert judge(layered(shell)).outcome == "passed"
    manifest(shell, "core", description="Used by web", devDependencies={"web": "*"})
    report = judge(shell)
    assert paths(report) == ["core>web", "core>web>service>core"]
    step = report.violations[0].steps[0]
    assert (step.kind, step.file) == ("development", "core/package.json")
    assert '"web": "*"' in (shell.root / step.file).read_text().splitlines()[step.line - 1]
    hold("check-architecture", report.to_json(detailed=True))
    assert report.to_json()["checks"] == {"observed": 0, "outdated": 0, "unobserved": 3}
    shell.write("stillgreen.toml", f"[architecture]\ndevelopment = false\n{LAYERS}")
    assert judge(shell).outcome == "passed"
    shell.write("stillgreen.toml", f'[projects.web]\n\ndepends-on = ["core"]\n{LAYERS}')
    (step,) = next(one.steps for one in judge(shell).violations if one.path == ("web", "core"))
    assert (step.kind, step.file, step.line) == ("configured", "stillgreen.toml", 3)


@pytest.mark.parametrize(
    ("files", "line"),
    [
        (
            {
                "b/pyproject.toml": '[project]\nname = "my.lib"\n',
                "a/pyproject.toml": '[project]\nname = "a"\nkeywords = ["my-lib"]\n'
                'dependencies = [\n  "my-lib-extras",\n  # my-lib\n  "My_Lib[x]>=1",\n]\n'
                '[dependency-groups]\ndev = ["my-lib"]\n',
            },
            7,
        ),
        (
            {
                "b/go.mod": "module x.test/b\n",
                "a/go.mod": "module x.test/a\n\nrequire (\n\tx.test/other v1.0.0\n"
                "\tx.test/b v0.0.0\n)\nreplace x.test/b => ../b\n",
            },
            5,
        ),
        (
            {
                "b/Cargo.toml": '[package]\nname = "b"\n',
                "a/Cargo.toml": '[package]\nname = "a"\n[dev-dependencies]\nb = { path = "../b" }\n'
                '[dependencies.b]\npath = "../b"\n',
            },
            5,
        ),
    ],
)
def test_the_line_in_other_manifests(shell, files, line):
    (shell.root / "package.json").unlink()
    for name, text in files.items():
        shell.write(name, text)
    shell.write("stillgreen.toml", FORBID.format("a", "b"))
    ((step,),) = (one.steps for one in judge(shell).violations)
    assert (step.file, step.line) == (list(files)[1], line)


def test_a_ban_follows_chains_unless_told_not_to(shell):
    settings = f'{LAYERS}{FORBID.format("web", "c*")}reason = "No way."\n'
    Draft202012Validator(published("config")).validate(tomllib.loads(settings))
    (one,) = judge(layered(shell, settings)).violations
    assert (one.path, one.message) == (("web", "service", "core"), "It is forbidden: No way.")
    shell.write("stillgreen.toml", f"{settings}transitive = false\n")
    assert judge(shell).outcome == "passed"


def test_what_is_not_known_is_no_pass(shell):
    manifest(layered(shell), "new")
    assert {"id": "new", "status": "unconfigured"} in judge(shell).to_json(detailed=True)[
        "projects"
    ]
    assert judge(shell).exit_code == 2
    shell.write("stillgreen.toml", f'{LAYERS}[architecture.layers.rest]\nprojects = "*"\n')
    assert judge(shell).exit_code == 0
    shell.write("new/package.json", "{")
    assert (judge(shell).exit_code, judge(shell).to_json()["captureComplete"]) == (2, False)


def test_checktrails_policy_names_projects_by_path_or_name(shell):
    manifest(layered(shell, '[architecture]\npolicy = "p.json"\n'), "web", name="@x/site")
    layers = {"core": "low", "service": "low", "@x/site": "top"}
    shell.write("p.json", json.dumps(policy(layers, "top>low low>low")))
    assert judge(shell).outcome == "passed"
    shell.write("q.json", json.dumps(policy(layers, "top>low")))
    assert paths(judge(shell, policy="q.json")) == ["service>core"]
    shell.write("p.json", json.dumps(policy(layers | {"gone": "low"}, "top>low low>low")))
    assert judge(shell).outcome == "incomplete"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("", "There is no policy"),
        (LAYERS.replace('["web"]', '["wbe"]'), r":8: `architecture.layers.web.projects` has `wbe`"),
        (LAYERS.replace('uses = ["core"]', 'uses = ["c"]'), "`architecture.layers.service.uses`"),
        (LAYERS.replace('["web"]', '["core"]'), "both match core"),
        (FORBID.format("web", "db/*"), r":3: `architecture.forbid\[0\].to` has `db/\*`"),
        ('[[architecture.ignore]]\nto = "web"', r"`architecture.ignore\[0\].from` is missing"),
        ('[architecture.forbid]\nto = "web"', "`forbid` must be a list of tables"),
        ("[architecture.layers.a]", "`architecture.layers.a.projects` is missing"),
        ("[architecture]\nacyclic = false", "has no rule"),
        (
            '[architecture]\npolicy = "p.json"',
            "`architecture.policy` is `p.json`, which is no file",
        ),
        ('[architecture]\npolicy = "../p.json"', "`policy` must be a path from the root"),
        (f'[architecture]\npolicy = "p.json"\n{LAYERS}', "Keep one of them"),
    ],
)
def test_mistakes_name_their_field(shell, settings, message):
    with pytest.raises(stillgreen.InputError, match=message):
        judge(layered(shell, settings))


def test_over_mcp(shell):
    manifest(layered(shell), "web", dependencies={"core": "*"})
    shell.write("g.json", json.dumps(graph("ab", "a>b b>a")))
    shell.write("p.json", json.dumps(policy(dict.fromkeys("ab", "x"), "x>x")))
    tool = "architecture_validation"
    with inside(shell, allow_execution=False) as caller:
        assert caller.call(tool)["violations"][0]["steps"][0]["file"] == "web/package.json"
        assert caller.call(tool, input="g.json", policy="p.json")["cycles"] == [["a", "b"]]
        assert "`policy` is required" in caller.refusal(tool, input="g.json")
    with inside(shell, detailed=False) as caller:
        summary = caller.call(tool)
        assert (summary["outcome"], "core" in json.dumps(summary)) == ("failed", False)
        refusal = caller.refusal(tool, input="p.json", policy="p.json")
        assert ("`input`" in refusal, "p.json" in refusal) == (True, False)
        assert "leads out" in caller.refusal(tool, policy="../p.json")
