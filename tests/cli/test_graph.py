import json
import subprocess
import tomllib
from xml.etree import ElementTree

import pytest

from stillgreen.api.graphing import project_graph
from stillgreen.graph.config_edit import add_dependencies, with_dependencies
from stillgreen.reports import diagrams
from support.schemas import hold
from support.tools import need


def graph_of(shell):
    return project_graph(shell.root, cache_dir=shell.cache, env=shell.env)


def test_a_missing_edge_is_found_and_fixed(shell, cli, tmp_path):
    shell.script("cat ../b/data.txt")
    shell.script("true", project="b")
    shell.write("b/data.txt", "1")
    assert cli("graph", "--check")[0] == 2
    shell.run()
    code, text = cli("graph", "--check", "--format", "text")
    assert code == 1
    assert "read b/data.txt" in text
    assert "a#" in text
    code, text = cli("graph", "--fix")
    hold("graph", json.loads(text))
    assert (code, json.loads(text)["added"]) == (0, [{"project": "a", "dependency": "b"}])
    assert cli("graph", "--check")[0] == 0
    assert [edge.kind for edge in graph_of(shell).edges] == ["configured"]
    shell.commit()
    shell.write("b/data.txt", "2")
    assert len(graph_of(shell).outdated) == 1
    shell.cache = tmp_path / "cold"
    assert shell.run(base="main")["a#test"]["origin"] == "executed"


def test_a_stat_needs_an_edge_but_closes_no_cycle(shell, cli):
    shell.script("test -s ../b/data.txt")
    shell.script("true", project="b", needs=["a"])
    shell.write("b/data.txt", "1")
    shell.write("stillgreen.toml", '[[architecture.ignore]]\nfrom = "a"\nto = "b"\n')
    shell.run(projects="a")
    code, text = cli("graph", "--check", "--format", "text")
    assert (code, "(stat) b/data.txt" in text, graph_of(shell).cycles) == (1, True, ())
    assert cli("graph", "--fix")[0] == 0
    assert cli("check-architecture")[0] == 0


def test_what_is_no_missing_edge(shell, cli):
    probes = "ls ../d; test -d ../d; cat ../d/no || true"
    shell.script(f"cat ../c/notes.md; {probes}", needs=["b"])
    shell.script("true", project="b", needs=["c"])
    shell.script("true", project="c", needs=["b"])
    shell.script("true", project="d")
    shell.write("c/notes.md", "1")
    shell.write("stillgreen.toml", '[impact]\nignore = ["*.md"]')
    shell.run(projects="a")
    graph = graph_of(shell)
    assert [(e.dependency, e.kind, e.missing) for e in graph.edges if e.project == "a"] == [
        ("b", "declared", False),
        ("c", "observed", False),
    ]
    assert graph.cycles == (("b", "c", "b"),)
    assert [read.files for read in graph.ignored_reads] == [("c/notes.md",)]
    code, text = cli("graph", "--check", "--format", "text")
    assert code == 0
    assert "Unproven for the files as they are: 3 checks" in text


def test_an_output_belongs_to_its_maker_and_a_fix_never_blocks_builds(shell, cli):
    shell.script("mkdir -p ../dist; echo 1 > ../dist/a.txt", task="build")
    shell.script("true", project="b", task="build")
    shell.script("true", task="lint", needs=["b"])
    shell.script("cat ../dist/a.txt", project="b")
    shell.run(checks="build")
    shell.run()
    (edge,) = graph_of(shell).missing
    assert (edge.project, edge.dependency, edge.reads[0].files) == ("b", "a", ("dist/a.txt",))
    assert cli("graph", "--fix")[0] == 1
    assert not (shell.root / "stillgreen.toml").exists()


def test_a_root_check_that_spans_members_makes_no_edge(shell):
    shell.write("package.json", '{"workspaces": ["a"], "scripts": {"lint": "sh lint.sh"}}')
    shell.write("lint.sh", "cat a/data.txt")
    shell.write("a/package.json", '{"name": "a"}')
    shell.write("a/data.txt", "1")
    shell.run()
    graph = graph_of(shell)
    assert (len(graph.observed), graph.edges) == (1, ())


def test_a_fix_keeps_a_link_and_a_mode(tmp_path):
    real = tmp_path / "shared.toml"
    real.touch(0o640)
    (tmp_path / "stillgreen.toml").symlink_to(real)
    add_dependencies(str(tmp_path), {"a": ["b"]})
    assert real.read_text() == '[projects.a]\ndepends-on = ["b"]\n'
    assert real.stat().st_mode & 0o777 == 0o640


def test_declared_mode_is_nothing_to_go_on(shell, cli):
    shell.script("true")
    shell.run(observe=False)
    assert cli("graph", "--check")[0] == 2


def test_names_stay_text_in_diagrams(shell):
    name = 'x"]; <b>&amp; \\N `é`'
    shell.script("true", project=name)
    graph = graph_of(shell)
    (label,) = diagrams.mermaid(graph).splitlines()[1:]
    assert not set(label.removeprefix('  p0["').removesuffix('"]')) & set('"<>]`&')
    svg = subprocess.check_output([need("dot"), "-Tsvg"], input=diagrams.dot(graph).encode())
    assert [one.text for one in ElementTree.fromstring(svg).findall(".//{*}text")] == [name]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# only a comment",
        '\ufeff# top\r\n[projects.a]\r\nenv = ["X"] # why\r\n\r\n[impact]\r\nignore = []\r\n',
        '[projects.a]\ndepends-on = [\n  "c", # why\n]\n',
        'projects = { c = { env = ["X"] } }\n',
        'projects.c.env = ["X"]\n',
        '[projects]\na.env = ["X"]\n',
        "[projects.c]\n[impact]\n# about d\n[projects.d]\n",
    ],
)
def test_a_fix_only_adds(text):
    edited = with_dependencies(text, {"a": ["b"]})
    assert "b" in tomllib.loads(edited.removeprefix("\ufeff"))["projects"]["a"]["depends-on"]
    rest = iter(edited)
    assert all(letter in rest for letter in text)
    assert edited.count("\r\n") == (edited.count("\n") if "\r" in text else 0)
