"""Maven's modules and their edges."""

import pytest

from stillgreen.cas.errors import InputError
from stillgreen.cas.places import Places
from stillgreen.cas.tree import Tree
from stillgreen.graph import xml
from stillgreen.graph.config_file import load_config
from stillgreen.graph.discover import discover
from stillgreen.graph.files import Files
from stillgreen.graph.git import Git
from stillgreen.graph.root import find_root
from stillgreen.graph.sources import Sources
from support.maven import VERSION, dependency, parent, plugin, pom, tags, write


def found(root, files):
    write(root, files)
    files = Files(Tree(Places(str(root))))
    projects = discover(Sources(files, Git(str(root))), load_config(files, None)).projects
    return {project.path: project for project in projects}


def managed(*dependencies):
    return {"dependencyManagement": tags(dependencies="".join(dependencies))}


def compiler(**more):
    return {"build": tags(plugins=plugin("compiler", **more))}


CORE = tags(groupId="shop", artifactId="core", version=VERSION)
USES = {
    "a dependency": (True, pom("app", dependency("core"))),
    "a range": (True, pom("app", dependency("core", "[1,2)"))),
    "a test-jar": (True, pom("app", dependency("core", type="test-jar", scope="test"))),
    "a BOM": (True, pom("app", **managed(dependency("core", type="pom", scope="import")))),
    "a managed version": (True, pom("app", dependency("core", ""), **managed(dependency("core")))),
    "properties": (
        True,
        pom(
            "app",
            dependency("${a}", group="${project.groupId}"),
            properties=tags(a="${b}re", b="co"),
        ),
    ),
    "a profile's": (
        True,
        pom("app", profiles=tags(profile=tags(dependencies=dependency("core")))),
    ),
    "a plug-in": (True, pom("app", build=tags(plugins=tags(plugin=CORE)))),
    "a plug-in's dependency": (True, pom("app", **compiler(dependencies=dependency("core")))),
    "a processor": (
        True,
        pom("app", **compiler(configuration=tags(annotationProcessorPaths=tags(path=CORE)))),
    ),
    "an older release": (False, pom("app", dependency("core", "0.9"))),
    "a managed older release": (
        False,
        pom("app", dependency("core", ""), **managed(dependency("core", "0.9"))),
    ),
    "another group's": (False, pom("app", dependency("core", group="other"))),
    "management alone": (False, pom("app", **managed(dependency("core")))),
    "a comment": (False, pom("app", f"<!-- {dependency('core')} -->")),
    "endless properties": (
        False,
        pom("app", dependency("${a}"), properties=tags(a="${a}" * 200)),
    ),
}


@pytest.mark.parametrize("case", USES)
def test_edges(tmp_path, case):
    is_edge, text = USES[case]
    files = {"pom.xml": parent("core", "app"), "core/pom.xml": pom("core"), "app/pom.xml": text}
    assert found(tmp_path, files)["app"].needs == ((".", "core") if is_edge else (".",))


def test_modules_are_those_that_an_aggregator_lists(tmp_path):
    extra = tags(profile=tags(modules=tags(module="extra/pom.xml") + tags(module="gone")))
    projects = found(
        tmp_path,
        {
            "pom.xml": parent("libs", "base", profiles=extra),
            "base/pom.xml": pom("base", packaging="pom", properties=tags(needed="extra")),
            "libs/pom.xml": pom("libs", modules=["core"]),
            "libs/core/pom.xml": pom("core", dependency("${needed}"), parent="base"),
            "extra/pom.xml": pom("extra", description="&copy; &oslash;"),
            "libs/core/src/it/sample/pom.xml": "<not-a-pom/>",
        },
    )
    assert list(projects) == [".", "base", "extra", "libs", "libs/core"]
    assert projects["libs/core"].needs == ("base", "extra")
    assert [path for path, one in projects.items() if one.virtual] == [".", "libs"]
    assert find_root(str(tmp_path / "libs/core/src")) == str(tmp_path)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"pom.xml": "<project>\n<a></project>"}, "pom.xml:2: not valid XML"),
        ({"pom.xml": "<settings/>"}, "not <project>"),
        ({"pom.xml": parent("gone")}, "`gone`, which has no pom.xml"),
        (
            {"pom.xml": pom("a", parent="b", modules=["b"]), "b/pom.xml": pom("b", parent="a")},
            "cycle",
        ),
    ],
)
def test_a_broken_pom_is_named(tmp_path, files, words):
    assert words in found(tmp_path, files)["."].problem


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "shift_jis"])
def test_xml_drops_namespaces_in_any_encoding(encoding):
    text = f'<?xml version="1.0" encoding="{encoding}"?><m:a xmlns:m="x"><b m:c="d"> 店 </b></m:a>'
    top = xml.document(text.encode(encoding), "a.xml")
    assert (top.tag, top[0].attrib, xml.text(top, "b")) == ("a", {"c": "d"}, "店")


@pytest.mark.parametrize(
    "text",
    ['<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', '<!DOCTYPE a SYSTEM "b"><a/>', "<a>" * 200, ""],
)
def test_xml_refuses(text):
    with pytest.raises(InputError, match=r"^a\.xml:1: "):
        xml.document(text.encode(), "a.xml")
