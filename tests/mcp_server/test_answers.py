"""What the tools say, through the official client in this process."""

import json
import shutil
import time

import pytest
from jsonschema import Draft202012Validator

from stillgreen.mcp.bounds import FEW, PAGE_BYTES
from stillgreen.mcp.tools import TOOLS
from support.served import Sleeper, inside


def states(server, **arguments):
    checks = server.call("validation_status", all=True, **arguments)["checks"]
    return {check["address"].partition("#")[0]: check["state"] for check in checks}


def test_tools_are_described_honestly(shell):
    with inside(shell) as server:
        tools = server.portal.call(server.client.list_tools).tools
    assert [tool.name for tool in tools] == list(TOOLS)
    acting = {tool.name for tool in tools if not tool.annotations.read_only_hint}
    assert acting == {"validation_run", "validation_cancel", "mutation_experiment"}
    for tool in tools:
        assert tool.input_schema["additionalProperties"] is False
        for schema in (tool.input_schema, tool.output_schema):
            Draft202012Validator.check_schema(schema)
            assert '"format"' not in json.dumps(schema)


@pytest.mark.slow
def test_an_edit_is_followed_from_stale_to_failed_and_back(shell):
    shell.script("grep good data.txt || { echo it is bad; exit 1; }", project="b")
    shell.script("true", project="a")
    shell.write("b/data.txt", "good")
    shell.commit()
    with inside(shell) as server:
        context = server.call("project_context")
        assert context == server.call("validation_plan")
        assert {"a", "b"} <= {project["path"] for project in context["projects"]}
        assert context["decisions"] == {"run": 2}
        assert server.call("validation_impact", path="b/data.txt")["unknownCount"] > 0
        first = server.call("validation_run")
        assert (first["state"], first["outcome"]) == ("completed", "passed")
        assert server.call("validation_status")["outcome"] == "green"
        (reader,) = server.call("validation_impact", path="b/data.txt")["checks"]
        assert reader["address"].startswith("b#")

        shell.write("b/data.txt", "evil")
        assert states(server) == {"a": "green", "b": "stale"}
        assert set(states(server, revision="main").values()) == {"green"}
        (why,) = server.call("validation_why", projects=["b"])["checks"]
        assert why["changes"] == [{"kind": "file", "name": "b/data.txt", "how": "changed"}]
        assert why["lastPass"]["runId"] == first["runId"]

        failed = server.call("validation_run", base="main")
        lead = failed["checks"][0]
        assert (failed["outcome"], lead["project"], lead["status"]) == ("failed", "b", "failed")
        assert lead["reproduce"].startswith("cd b && ")
        assert "it is bad" in lead["logTail"]
        assert server.call("validation_report", runId=failed["runId"]) == failed
        assert server.call("validation_report", runId=first["runId"])["outcome"] == "passed"
        (run,) = server.call("validation_evidence", statuses=["failed"])["runs"]
        assert (run["runId"], run["checks"][0]["address"]) == (failed["runId"], lead["address"])

        shell.write("b/data.txt", "good")
        narrowed = server.call("validation_run", checks=[lead["address"]])
        assert [check["origin"] for check in narrowed["checks"]] == ["cache"]


def test_a_failing_test_has_its_file_line_and_message(shell):
    shell.write("a/package.json", '{"name": "a", "scripts": {"test": "node --test"}}')
    cases = "".join(f"test('t{n}', () => {{ throw new Error('wrong sum') }});\n" for n in range(12))
    shell.write("a/sum.test.mjs", f"import test from 'node:test';\n{cases}")
    with inside(shell) as server:
        (check,) = server.call("validation_run")["checks"]
    finding = check["findings"][0]
    assert (finding["file"], finding["line"]) == ("a/sum.test.mjs", 2)
    assert "wrong sum" in finding["message"]
    assert (len(check["findings"]), check["omitted"]) == (10, {"findings": 2})


@pytest.mark.slow
def test_many_passes_are_counted_and_many_failures_are_paged(shell):
    shell.write("flag.txt", "good")
    count = FEW + 2
    for number in range(count):
        shell.script("grep -q good ../flag.txt || { seq 1000; exit 1; }", project=f"p{number}")
    with inside(shell) as server:
        passed = server.call("validation_run")
        assert (passed["checks"], passed["statuses"]) == ([], {"passed": count})
        assert len(json.dumps(passed)) < 700
        assert len(server.call("validation_report", runId="last", all=True)["checks"]) == count
        shell.write("flag.txt", "evil")
        page = server.call("validation_run")
        assert len(json.dumps(page)) < PAGE_BYTES + 1000
        rest = server.call("validation_report", runId="last", offset=page["nextOffset"])
    assert "nextOffset" not in rest
    addresses = [check["address"] for check in page["checks"] + rest["checks"]]
    assert len(addresses) == len(set(addresses)) == count


def test_a_log_comes_in_pages_and_stays_text(shell):
    shell.script(r"seq 5000; printf '\033[31mred\033[0m \377\007\n' >&2; exit 1")
    with inside(shell) as server:
        server.call("validation_run")
        pages = [server.call("validation_log")]
        while "nextOffset" in pages[-1]:
            pages.append(server.call("validation_log", offset=pages[-1]["nextOffset"]))
        text = "".join(page["text"] for page in pages)
        assert server.call("validation_log", offset=-20)["text"] == text[-20:]
        assert "`check`" in server.refusal("validation_log", check="b#nothing")
    assert len(pages) > 2
    assert all(len(page["text"]) <= PAGE_BYTES for page in pages)
    assert "".join(f"{n}\n" for n in range(1, 5001)) + "red " in text
    assert text.replace("\n", "").isprintable()


def test_what_is_kept_between_calls_never_stands_for_the_files(shell):
    shell.script("cat data.txt; test ! -e absent.txt")
    data = shell.write("a/data.txt", "one")
    shell.warm()
    with inside(shell) as server:

        def settled():
            time.sleep(0.03)  # younger files are not kept at all
            first = states(server)
            assert first == states(server)
            return first

        assert settled() == {"a": "green"}
        data.write_text("two")
        assert settled() == {"a": "stale"}
        shell.expect("passed", "executed")  # not by the server
        assert settled() == {"a": "green"}
        absent = shell.write("a/absent.txt")
        assert settled() == {"a": "stale"}
        absent.unlink()
        shell.script("true", project="b")
        assert settled() == {"a": "green", "b": "never-run"}
        shell.write("b/package.json", "{")
        assert server.call("validation_status")["sourceError"]
        shell.script("true", project="b")
        assert settled() == {"a": "green", "b": "never-run"}
        shutil.rmtree(shell.cache / "v1/blobs")
        assert settled()["a"] == "stale"


def test_a_background_run_holds_the_slot_until_it_is_cancelled(shell):
    sleeper = Sleeper(shell)
    with inside(shell) as server:
        run_id = server.call("validation_run", background=True)["runId"]
        sleeper.started()
        polled = server.call("validation_report", runId="last", waitMs=30)
        assert (polled["runId"], polled["state"]) == (run_id, "working")
        assert "outcome" not in polled
        assert (polled["progress"]["total"], len(polled["progress"]["running"])) == (1, 1)
        assert run_id in server.refusal("validation_run")
        assert states(server) == {"a": "never-run"}
        with inside(shell, allow_execution=False) as other:
            assert "--allow-execution" in other.refusal("validation_cancel", runId=run_id)
        ended = server.call("validation_cancel", runId=run_id)
        assert (ended["state"], ended["outcome"]) == ("cancelled", "incomplete")
        assert sleeper.is_gone()
        late = server.call("validation_run", timeoutMs=200)
        assert (late["outcome"], late["checks"][0]["reasonCode"]) == ("incomplete", "timeout")


@pytest.mark.parametrize("tool", ["validation_status", "validation_run"])
def test_an_empty_workspace_is_not_green(shell, tool):
    with inside(shell) as server:
        assert server.call(tool)["outcome"] == "incomplete"
