"""What we tell agents and the MCP registry names only what exists."""

import json
import re
import shlex
import tomllib
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

from stillgreen.cas.version import VERSION
from support.command_line import parse
from support.schemas import published

TOP = Path(__file__).parents[1]
SKILLS = [TOP / f"skills/stillgreen-{name}/SKILL.md" for name in ("setup", "validate", "review")]


@pytest.mark.parametrize("path", SKILLS, ids=lambda path: path.parent.name)
def test_a_skill_names_real_commands_and_tools(path):
    from stillgreen.mcp.tools import TOOLS

    _, front, body = path.read_text().split("---\n", 2)
    about = yaml.safe_load(front)
    assert about["name"] == path.parent.name and 0 < len(about["description"]) <= 1024
    lines = re.findall(r"`stillgreen ([a-z][^`]*)`", body)
    lines += re.findall(r"(?m)^stillgreen (.* --.*)", body)
    tools = set(re.findall(r"`([a-z]+_[a-z]+)`", body))
    assert lines and tools and tools <= set(TOOLS)
    for line in lines:
        parse(*shlex.split(line))
    for text in re.findall(r"(?s)```toml\n(.*?)```", body):
        Draft202012Validator(published("config")).validate(tomllib.loads(text))


def test_the_registry_entry_starts_this_release_with_no_grant():
    server = json.loads((TOP / "server.json").read_text())
    (package,) = server["packages"]
    assert server["version"] == package["version"] == VERSION
    assert re.fullmatch(r"[a-zA-Z0-9.-]+/[\w.-]+", server["name"])
    assert len(server["description"]) <= 100
    words = [one.get("value") or f"{one['name']}=x" for one in package["packageArguments"]]
    assert words[0] == "serve"
    assert {name for name, value in parse(*words).items() if value} == {"root"}
