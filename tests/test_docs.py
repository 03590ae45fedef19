"""The manual's links lead somewhere, and its commands and settings are accepted."""

import re
import shlex
import tomllib
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator

import stillgreen
from stillgreen.cli.table import COMMANDS
from support.command_line import parse
from support.schemas import published

TOP = Path(__file__).parents[1]
DOCS = sorted(TOP.glob("docs/*.md"))
PAGES = [TOP / "README.md", TOP / "CONTRIBUTING.md", *DOCS, *TOP.glob("examples/*/README.md")]
FENCE = re.compile(r"(?ms)^```(\w*)\n(.*?)^```$")


@cache
def prose(page):
    return FENCE.sub("", page.read_text())


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page).lower())
    return {re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in headings}


def blocks(language):
    found = [(page, *one) for page in PAGES for one in FENCE.findall(page.read_text())]
    return [(page.relative_to(TOP), text) for page, kind, text in found if kind == language]


def test_each_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / file if file else page
            if anchor and target.is_dir():
                target /= "README.md"
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.relative_to(TOP)}: {file}#{anchor}")
    assert broken == []


def test_every_page_command_and_public_name_is_listed():
    def lacking(page, form, names):
        text = (TOP / page).read_text()
        return [name for name in names if not re.search(form.format(re.escape(name)), text)]

    assert lacking("README.md", r"\(docs/{}\)", [page.name for page in DOCS]) == []
    assert lacking("docs/cli.md", "`{}[ `]", COMMANDS) == []
    assert lacking("docs/api.md", "`{}[(`]", stillgreen.__all__) == []


def test_each_command_line_is_accepted():
    code = re.sub(r"(?m) #.*", "", "".join(text for _, text in blocks("sh")))
    lines = re.findall(r"(?<=\s)stillgreen (\w.*)", code)
    assert len(lines) > 100
    for line in set(lines):
        assert parse(*shlex.split(re.split(r" (?:>|\||&&|--) ", line)[0])) is not None, line


def test_each_configuration_fits_the_schema():
    schema = Draft202012Validator(published("config"))
    found = blocks("toml")
    assert len(found) > 15
    faults = [(page, e.message) for page, t in found for e in schema.iter_errors(tomllib.loads(t))]
    assert faults == []
