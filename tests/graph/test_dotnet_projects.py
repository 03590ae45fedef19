"""Solutions, project references and MSBuild's conditions."""

import subprocess

import pytest

import stillgreen
from stillgreen.cas.places import Places
from stillgreen.cas.tree import Tree
from stillgreen.graph.config_file import load_config
from stillgreen.graph.discover import discover
from stillgreen.graph.files import Files
from stillgreen.graph.git import Git
from stillgreen.graph.manifests.dotnet_conditions import UNKNOWN, expanded, truth
from stillgreen.graph.root import find_root
from stillgreen.graph.sources import Sources
from support.dotnet import package, project

HEADER = "\r\nMicrosoft Visual Studio Solution File, Format Version 12.00\r\n"


def sln(*paths):
    entries = (f'Project("{{FAE0}}") = "Café", "{p}", "{{1}}"\r\nEndProject\r\n' for p in paths)
    return HEADER + "".join(entries)


@pytest.fixture
def found(tmp_path):
    def write_and_discover(texts):
        for name, text in texts.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        files = Files(Tree(Places(str(tmp_path))))
        sources = Sources(files, Git(str(tmp_path)))
        return {one.path: one for one in discover(sources, load_config(files)).projects}

    return write_and_discover


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_solution_declares_its_projects(found, tmp_path, encoding):
    listed = sln("src\\Café\\A.csproj", "Solution Items", "tests\\T\\T.fsproj", "n\\N.vcxproj")
    projects = found(
        {
            "All.sln": listed.encode(encoding),
            "src/Café/A.csproj": project("..\\Base%20Line\\B.vbproj"),
            "src/Base Line/B.vbproj": project(),
            "tests/T/T.fsproj": project("../../src/Café/A.csproj"),
            "old/Old.csproj": project(),
        }
    )
    assert {path: one.needs for path, one in projects.items()} == {
        ".": (),
        "src/Café": ("src/Base Line",),
        "src/Base Line": (),
        "tests/T": ("src/Café",),
    }
    assert projects["."].virtual
    assert find_root(str(tmp_path / "tests/T")) == str(tmp_path)


def test_a_solution_beside_its_projects_is_not_unchecked(found):
    slnx = '<Solution><Folder Name="/a/"><Project Path="../a/A.csproj" /></Folder></Solution>'
    projects = found({"build/All.slnx": slnx, "a/A.csproj": project()})
    assert (projects["build"].virtual, projects["a"].declared_by) == (True, "build")


def test_edges_through_properties_imports_and_items(found):
    above = (
        "$([MSBuild]::GetPathOfFileAbove('Directory.Build.props', '$(MSBuildThisFileDirectory)..'))"
    )
    names = ["top", "sln", "glob1", "maybe", "never", "linked", "guess", "second", "all"]
    references = ["$(Libs)top\\P.csproj;$(SolutionDir)lib/sln/P.csproj", "../../lib/glob*/*.csproj"]
    more = """<ItemGroup>
        <ProjectReference Include="$(Libs)maybe/P.csproj" Condition="'$(OS)' == 'Unix'" />
        <ProjectReference Include="$(Libs)never/P.csproj" Condition="'$(Libs)' == ''" />
        <ProjectReference Include="$(Elsewhere)\\guess.csproj" />
        <Compile Include="..\\..\\lib\\linked\\**\\*.cs" />
    </ItemGroup>"""
    projects = found(
        {
            "All.sln": sln(),
            "Directory.Build.props": "<Project><PropertyGroup><Libs Condition=\"'$(Libs)' == ''\">"
            "$(MSBuildThisFileDirectory)lib\\</Libs></PropertyGroup></Project>",
            "src/Directory.Build.props": f'<Project><Import Project="{above}" /></Project>',
            "src/Directory.Build.targets": project("$(Libs)all/P.csproj"),
            "src/app/App.csproj": project(*references, more=more),
            "src/app/Other.vbproj": project("App.csproj", "../../lib/second/P.csproj"),
            **{f"lib/{name}/P.csproj": project() for name in names},
        }
    )
    assert set(projects["src/app"].needs) == {f"lib/{name}" for name in names} - {"lib/never"}
    assert projects["src/app"].manifest["projects"] == ["App.csproj", "Other.vbproj"]


def test_which_projects_are_surely_tests(found):
    sdk = package("Microsoft.NET.Test.Sdk")
    by_name = sdk.replace(">", " Condition=\"$(MSBuildProjectName.EndsWith('.Tests'))\">", 1)
    projects = found(
        {
            "Directory.Build.props": f"<Project>{by_name}</Project>",
            "named/A.Tests.csproj": project(),
            "package/A.csproj": project(more=sdk),
            "sdk/A.csproj": '<Project Sdk="MSTest.Sdk/3.6.0" />',
            "plain/A.csproj": project(),
            "denied/A.csproj": project(more=sdk, IsTestProject="false"),
            "helper/A.csproj": project(more=package("xunit.assert")),
        }
    )
    tests = {path for path, one in projects.items() if one.manifest["tests"]}
    assert tests == {"named", "package", "sdk"}


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("A.csproj", "<Project>\n<A></Project>", "A.csproj:2: not valid XML"),
        ("A.csproj", '<!DOCTYPE a [<!ENTITY b "c">]><Project />', "DTD"),
        ("A.csproj", "<html />", "not <Project>"),
        ("A.sln", sln("gone\\A.csproj"), "'gone/A.csproj', which is missing"),
        ("A.sln", "words", "header"),
        ("A.slnx", "<Project />", "<Solution>"),
    ],
)
def test_a_broken_manifest_is_named(found, name, text, said):
    assert said in found({name: text})["."].problem


def test_base_follows_shared_files(found, tmp_path, tmp_path_factory):
    found(
        {
            "All.sln": sln("src/a/A.csproj", "src/b/B.csproj", "other/C.csproj"),
            "src/a/A.csproj": project(),
            "src/b/B.csproj": project(),
            "other/C.csproj": project(),
        }
    )
    git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com"]
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
        subprocess.run([*git, *words], cwd=tmp_path, check=True)

    def reached():
        plan = stillgreen.plan(tmp_path, base="HEAD", cache_dir=tmp_path_factory.mktemp("cache"))
        return set(plan.to_json(detailed=True)["selection"]["selectedProjects"]) - {"."}

    found({"src/Directory.Packages.props": "<Project />"})
    assert reached() == {"src/a", "src/b"}
    found({"src/Shared.cs": ""})  # a solution owns no file, so this one may be anybody's
    assert reached() == {"src/a", "src/b", "other"}


@pytest.mark.parametrize(
    ("condition", "value"),
    [
        ("'a' == 'A' and !('b' != 'b')", True),
        ("'a'=='b' Or Exists('there')", True),
        (f"'{UNKNOWN}' == 'b' or false", None),
        (f"'{UNKNOWN}' == 'b' and false", False),
        ("1 > 2", None),
        ("(" * 2000, None),
    ],
    ids=range(6),
)
def test_conditions(condition, value):
    assert truth(condition, "there".__eq__) is value


def test_a_property_cannot_grow_without_end():
    assert expanded("$(a)", {"a": "$(a)" * 100}, None) == UNKNOWN
