"""An adapter's answer, read strictly: what does not fit the protocol is no evidence."""

import json
from typing import Any

from stillgreen.actions.model import Action
from stillgreen.cas.codec import Json
from stillgreen.graph.checktrail import strict_json as js

PROTOCOL = 1
MOST_FINDINGS, MOST_TOOLS = 2000, 32


def _path(value: Any, field: str) -> str:
    """Any text, since it is then looked for in the scope, where a name need not be UTF-8."""
    if not isinstance(value, str):
        raise js.FieldError(f"`{field}` must be a text")
    return value


_COUNTS = dict.fromkeys(("total", "passed", "failed", "skipped"), js.whole_number(0, 10**9))
_FILE: js.Shape = {
    "path": _path,
    "status": js.one_of("checked", "skipped", "unavailable"),
    "tests?": js.record(_COUNTS),
}
_FINDING: js.Shape = {
    "ruleId": js.prose(),
    "level": js.one_of("error", "warning", "note"),
    "message": js.prose(most=1 << 20),
    "file?": _path,
    "line?": js.whole_number(1, 10**9),
}
SHAPE: js.Shape = {
    "protocolVersion": js.whole_number(PROTOCOL, PROTOCOL),
    "identity": js.record({"id": js.text(), "version": js.text(), "sha256": js.sha256}),
    "checkId": js.text(),
    "sourceFingerprint": js.sha256,
    "files": js.list_of(js.record(_FILE)),
    "findings": js.list_of(js.record(_FINDING), most=MOST_FINDINGS),
    "findingsComplete": js.flag,
    "tools": js.list_of(js.record({"name": js.text(), "version": js.text()}), most=MOST_TOOLS),
}


def scope_of(action: Action) -> list[str]:
    """As both messages spell it: from the project's folder."""
    return [path.removeprefix(f"{action.project}/") for path in action.scope]


def response_of(stdout: str) -> Json:
    """Raises FieldError."""
    if not stdout.strip():
        raise js.FieldError("it printed nothing")
    try:
        value = json.loads(stdout, object_pairs_hook=js.without_repeats)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too long or too deep")
        raise js.FieldError(f"it is not one whole JSON object ({cause})") from None
    if not isinstance(value, dict):
        raise js.FieldError("it is not a JSON object")
    response: Json = js.record(SHAPE)(value, "")
    if len({tool["name"] for tool in response["tools"]}) < len(response["tools"]):
        raise js.FieldError("`tools` names a tool twice")
    return response


def hold_to_scope(response: Json, action: Action) -> None:
    """Raises FieldError. Only the planned spelling of a path counts, so none can lead elsewhere."""
    scope, seen, is_test = set(scope_of(action)), set(), action.data["kind"] == "test"
    for file in response["files"]:
        name, tests = js.shown(file["path"]), file.get("tests")
        if file["path"] not in scope:
            raise js.FieldError(f"`files` has `{name}`, which is not in the scope")
        if file["path"] in seen:
            raise js.FieldError(f"`files` has `{name}` twice")
        seen.add(file["path"])
        if tests is None and is_test and file["status"] == "checked":
            raise js.FieldError(f"`{name}` has no `tests`, which a test check must give")
        if tests and not is_test:
            raise js.FieldError(f"`{name}` has `tests`, which only a test check may give")
        if tests and tests["total"] != tests["passed"] + tests["failed"] + tests["skipped"]:
            raise js.FieldError(f"the `tests` of `{name}` do not add up to their `total`")
    for finding in response["findings"]:
        if "file" in finding and finding["file"] not in scope:
            name = js.shown(finding["file"])
            raise js.FieldError(f"a finding names `{name}`, which is not in the scope")
        if "line" in finding and "file" not in finding:
            raise js.FieldError("a finding has a `line` and no `file`")
