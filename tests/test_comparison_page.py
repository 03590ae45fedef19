"""What docs/comparison.md says that we have, we have."""

import re
from pathlib import Path

import stillgreen
from stillgreen.actions.instructions.assertions import ARGS
from stillgreen.cli.commands.instructions import instructions
from stillgreen.cli.guard import run_app
from stillgreen.mcp.tools import TOOLS
from stillgreen.quality import choosing

PAGE = Path(__file__).parents[1] / "docs/comparison.md"
TEXT = PAGE.read_text()
PLAN_FLAGS = "`--base`, `--policy-overlay`, `--adapter`, `--allow-env`"


def spans(text):
    return re.findall(r"`([^`]+)`", text)


def rows(heading):
    """The code spans of each cell, for each row of the table below a heading."""
    section = TEXT.split(f"# {heading}\n")[1].split("\n#")[0].replace("Those four", PLAN_FLAGS)
    lines = [line for line in section.splitlines() if line.startswith("|")][2:]
    assert lines
    return [[spans(cell) for cell in line.strip("|").split("|")] for line in lines]


def test_the_commands_take_their_flags(capfd):
    wanted = [([name], row[1]) for row in rows("Commands") for name in row[0]]
    wanted += [(["quality"], rows("Syndical")[0][0])]
    theirs = [row for row in rows("groundtruth") if "".join(row[0]).isalpha()]
    assert {row[0][0] for row in theirs} == instructions.keys() - {"propose"}
    wanted += [(["instructions", *row[0]], row[1]) for row in theirs]
    for line in (one.split()[1:] for one in spans(TEXT) if one.startswith("stillgreen ")):
        wanted += [([word for word in line if not word.startswith("--")], line)]
    for command, words in wanted:
        assert run_app([*command, "--help"]) == 0, command
        offered = re.findall(r"--[\w-]+", capfd.readouterr().out)
        assert [one for one in words if one.startswith("--") and one not in offered] == [], command


def test_the_mcp_tools_take_their_arguments():
    for names, arguments, _ in rows("MCP tools"):
        for name in names:
            assert set(arguments) <= TOOLS[name].takes["properties"].keys(), name
    assert f"[{len(TOOLS)} tools]" in TEXT


def test_the_checks_exist():
    ours = {check for one in stillgreen.adapters() for check in one.checks}
    listed = {name for row in rows("Checks") for name in row[0]}
    assert len(listed) == 36  # Checktrail's
    families = {name.partition(".")[0] for name in ours}
    elsewhere = {one for one in spans(TEXT) if "." in one and one.partition(".")[0] in families}
    assert (listed | elsewhere) - ours == {"go.work"}


def test_syndicals_ids_are_known():
    named = [one for row in rows("Syndical") for one in row[0] if re.fullmatch("[a-z][a-z-]+", one)]
    assert len(named) == 8
    assert all(one in choosing._FOREIGN or choosing.measures_named(one) for one in named)


def test_the_assertion_kinds_are_ours():
    assert {kind for row in rows("Assertion kinds") for kind in row[0]} == ARGS.keys()


def test_each_link_leads_to_a_heading():
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", TEXT):
        target = (PAGE.parent / file if file else PAGE).read_text()
        headings = re.findall(r"^#+ (.*)", target.lower(), re.MULTILINE)
        anchors = {re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in headings}
        assert not anchor or anchor in anchors, f"{file}#{anchor}"
