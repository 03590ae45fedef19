"""Pins and manifests: what is refused before anything runs."""

import json

import pytest
from jsonschema import Draft202012Validator

import stillgreen
from support.external import CHECK, ID, check_entry, sha256, write_adapter
from support.schemas import published

ZEROS = "0" * 64
FILE = {"path": "main.sh", "sha256": ZEROS}
SCHEMA = Draft202012Validator(published("external-manifest"))


def refusal(root, *pins):
    with pytest.raises(stillgreen.InputError) as raised:
        stillgreen.adapters(root, adapters=pins)
    return str(raised.value)


def test_an_adapter_is_listed_by_either_path(tmp_path):
    pin = write_adapter(tmp_path / "odd#name")
    SCHEMA.validate(json.loads((tmp_path / "odd#name/adapter.json").read_text()))
    for spelled in (pin, pin.removeprefix(f"{tmp_path}/")):
        last = stillgreen.adapters(tmp_path, adapters=spelled)[-1]
        assert (last.id, last.markers, last.checks) == (ID, ("words.cfg",), (CHECK,))


def test_a_path_may_start_at_the_current_folder(tmp_path, monkeypatch):
    pin = write_adapter(tmp_path / "tools").removeprefix(f"{tmp_path}/")
    (tmp_path / "root").mkdir()
    monkeypatch.chdir(tmp_path)
    last = stillgreen.adapters("root", adapters=[pin])[-1]
    assert (last.id, last.version, last.sha256) == (ID, "1.0.0", pin[-64:])


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"schemaVersion": 2}, "later stillgreen"),
        ({"id": "python"}, "`id` is `python`"),
        ({"runtime": "ruby"}, "`runtime` must be one of"),
        ({"command": "x"}, "unknown key `command`"),
        ({"entry": "../main.sh"}, "must be a relative path"),
        ({"files": [FILE | {"path": "/etc/hostname"}]}, "must be a relative path"),
        ({"markers": ["a/b"]}, "with no folder"),
        ({"markers": []}, "at least 1"),
        ({"checks": [check_entry(failOn="note")]}, "failOn"),
        ({"checks": [check_entry(id="a#b")]}, "`checks[0].id`"),
        ({"checks": [check_entry(id=f"c{n}") for n in range(33)]}, "at most 32"),
    ],
)
def test_reader_and_schema_refuse_the_same(tmp_path, changes, cause):
    message = refusal(tmp_path, write_adapter(tmp_path, **changes))
    assert message.startswith("adapter.json") and cause in message
    assert not SCHEMA.is_valid(json.loads((tmp_path / "adapter.json").read_text()))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"entry": "other.sh"}, "not among `files`"),
        ({"files": [FILE, FILE]}, "`main.sh` twice"),
        ({"files": [FILE, FILE | {"path": "adapter.json"}]}, "the manifest itself"),
        ({"files": [FILE]}, f"but adapter.json pins {ZEROS}"),
        ({"files": [FILE | {"path": "gone"}], "entry": "gone"}, "no such file"),
        ({"checks": [check_entry(), check_entry()]}, "`banned` twice"),
        ({"checks": [check_entry(scope={"extensions": [], "names": []})]}, "can match no file"),
        ({"description": "x" * (256 << 10)}, "256 KiB"),
    ],
)
def test_a_manifest_must_agree_with_itself_and_its_files(tmp_path, changes, cause):
    assert cause in refusal(tmp_path, write_adapter(tmp_path, **changes))


def test_bad_pins(tmp_path):
    pin = write_adapter(tmp_path)
    for text in ("adapter.json", pin[:-1], pin.upper(), f"#sha256={ZEROS}"):
        assert "is not PATH#sha256=DIGEST" in refusal(tmp_path, text)
    assert f"but --adapter pins {ZEROS}" in refusal(tmp_path, pin[:-64] + ZEROS)
    assert "no such file" in refusal(tmp_path, f"gone.json#sha256={ZEROS}")
    assert "no such file" in refusal(tmp_path, f".#sha256={ZEROS}")
    assert "at most 8" in refusal(tmp_path, *[pin] * 9)
    assert f"`{ID}` is already defined" in refusal(tmp_path, pin, write_adapter(tmp_path / "twin"))
    digest = sha256(tmp_path / "main.sh")
    assert "not valid JSON" in refusal(tmp_path, f"main.sh#sha256={digest}")


@pytest.mark.parametrize("linked", ["lib", "lib/main.sh"])
def test_a_file_may_not_lie_behind_a_link(tmp_path, linked):
    pin = write_adapter(tmp_path / "words", {"lib/main.sh": "exit"})
    (tmp_path / "words" / linked).rename(tmp_path / "moved")
    (tmp_path / "words" / linked).symlink_to(tmp_path / "moved")
    assert "behind a link" in refusal(tmp_path, pin)
