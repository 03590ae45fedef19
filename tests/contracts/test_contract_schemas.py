"""What a schema accepts, what it rejects, and which schemas are refused."""

import json
import socket

import pytest

from stillgreen.actions.contracts import formats, values
from stillgreen.actions.contracts.dialect import DIALECT, SchemaError
from stillgreen.actions.contracts.schema import Schema


def errors(schema, payload):
    """Both as JSON text, so that numbers keep their digits."""
    found = Schema(values.loads(schema, "s")).violations(values.loads(payload, "p"))
    return [error[:3] for error in found]


def inside(rule):
    return {"$schema": DIALECT, "type": "object", "properties": {"a": rule}}


@pytest.mark.parametrize(
    ("rule", "good", "bad"),
    [
        ('"type": "integer"', "1.0", "true"),
        ('"type": "integer"', "1e999999999", '"1"'),
        ('"type": "integer"', "1e2", "9007199254740993.5"),
        ('"const": 1', "1.0", "true"),
        ('"enum": [[0]]', "[0]", "[false]"),
        ('"maximum": 9007199254740992', "9007199254740992", "9007199254740993"),
        ('"exclusiveMinimum": 0', "1e-400", "0.0"),
        ('"multipleOf": 0.01', "19.99", "19.999"),
        ('"multipleOf": 0.1', "0.3", "0.30000000000000004"),
        ('"multipleOf": 2.5', "1e999999999", "1e-999999999"),
        ('"multipleOf": 3', "-300000000000000000000003", "1e999999999"),
        ('"minLength": 2.0', '"ab"', '"\\ud83d\\ude00"'),
        ('"uniqueItems": true', "[1, true, [0], [false]]", "[[1], [true], [1.0]]"),
        ('"pattern": "^a$"', '"a"', '"a\\n"'),
        (r'"pattern": "^\\d$"', '"3"', '"٣"'),
        (r'"pattern": "^\\w$"', '"e"', '"é"'),
        ('"pattern": "^.$"', '"😀"', '"\\r"'),
        (r'"pattern": "^(?<x>\\p{Lu})\\k<x>$"', '"ÉÉ"', '"éé"'),
        (r'"patternProperties": {"^\\d$": false}', '{"٣": 1}', '{"3": 1}'),
        (
            r'"patternProperties": {"^\\d$": true}, "additionalProperties": false',
            '{"3": 1}',
            '{"٣": 1}',
        ),
        (
            r'"anyOf": [{"patternProperties": {"^\\p{L}$": true}}], "unevaluatedProperties": false',
            '{"é": 1}',
            '{"é\\n": 1}',
        ),
        (f'"$schema": "{DIALECT}", "$id": "urn:a", "pattern": "^a$"', '"a"', '"a\\n"'),
        ('"not": {"$id": "urn:n", "$ref": "#/$defs/n", "$defs": {"n": {"const": 1}}}', "2", "1"),
        ('"maxItems": 1, "items": {"$ref": "#/properties/a"}', "[[[]]]", "[[[1, 2]]]"),
        ('"$dynamicAnchor": "n", "maxItems": 1, "items": {"$dynamicRef": "#n"}', "[]", "[[1, 2]]"),
        ('"format": "int32"', "2147483647", "2147483648"),
        ('"format": "int64"', "-9223372036854775808", "1.5"),
    ],
)
def test_keywords(rule, good, bad):
    schema = f'{{"type": "object", "properties": {{"a": {{{rule}}}}}}}'
    assert not errors(schema, f'{{"a": {good}}}')
    assert errors(schema, f'{{"a": {bad}}}')


FORMATS = {
    "date": ("2024-02-29", "2023-02-29", "20240229", "2024-02-2٩"),
    "time": ("15:59:60-08:00", "23:58:60Z", "12:00:00", "24:00:00Z"),
    "date-time": ("2026-01-31t12:00:00.5z", "2026-01-31T12:00:00", "2026-01-31 12:00:00Z"),
    "iso-time": ("12:00:00", "12:00"),
    "iso-date-time": ("2026-01-31 12:00:00", "2026-01-31"),
    "duration": ("P1Y2DT3S", "P", "P1YT", "P1Y1W"),
    "email": ("a.b+c@example.com", "@", "a..b@example.com", "a b@example.com"),
    "hostname": ("a-1.example", "-a.example", "a_b", "a" * 64),
    "ipv4": ("192.0.2.1", "192.0.2.01", "256.0.0.1"),
    "ipv6": ("2001:db8::1", "fe80::1%eth0", "1::2::3"),
    "uri": ("urn:a:b", "/relative", "https://example.com/a b"),
    "uri-reference": ("../a#b", "a\\b"),
    "url": ("https://example.com/a", "urn:a:b", "https://"),
    "uri-template": ("/a/{b.c}{?d*,e:3}", "/a/{b"),
    "uuid": ("2EB8AA08-aa98-11ea-b4aa-73b441d16380", "2eb8aa08aa9811eab4aa73b441d16380"),
    "json-pointer-uri-fragment": ("#/a%20b", "#/a b"),
    "byte": ("YQ==", "YQ="),
    "regex": ("(?<n>a)", "(?P<n>a)"),
    "json-pointer": ("/a~0", "a", "/~2"),
    "relative-json-pointer": ("0#", "01/a"),
}


def test_every_format_is_asserted():
    assert FORMATS.keys() == formats.OF_STRINGS.keys() - {"password", "binary"}
    for name, (good, *bad) in FORMATS.items():
        schema = Schema(inside({"format": name}))
        assert not schema.violations({"a": good}), name
        assert not schema.violations({"a": 1}), name
        for text in bad if name in ("regex", "json-pointer") else (*bad, f"{good}\n"):
            assert schema.violations({"a": text}), (name, text)


def test_errors_say_where():
    schema = {
        "type": "object",
        "required": ["x", "y"],
        "additionalProperties": False,
        "properties": {"a/b c": {"items": {"$ref": "#/$defs/n"}}, "no": False, "x": {}, "y": {}},
        "$defs": {"n": {"type": "integer"}},
    }
    assert errors(json.dumps(schema), '{"a/b c": [1, "2"], "no": 1, "more": 1}') == [
        ("required", "", "#/required"),
        ("additionalProperties", "", "#/additionalProperties"),
        ("type", "/a~1b c/1", "#/$defs/n/type"),
        ("false schema", "/no", "#/properties/no/false schema"),
    ]
    many = errors('{"type": "array", "items": {"type": "null"}}', str([1] * 30))
    assert len(many) == 20


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ({"minimun": 1}, "#/properties/a/minimun` is an unknown keyword. Did you mean `minimum`"),
        ({"$defs": {"unused": {"anyOf": [{"x-note": 1}]}}}, "anyOf/0/x-note` is an unknown"),
        ({"contentSchema": {"odd": 1}}, "odd` is an unknown"),
        ({"nullable": True}, 'Add "null" to `type`'),
        ({"discriminator": {"propertyName": "k"}}, "Use `oneOf`"),
        ({"$async": True}, "unknown"),
        ({"minimum": {"$data": "1/b"}}, "uses `$data`"),
        ({"format": "idn-email"}, "a format that cannot be checked"),
        ({"pattern": "(?P<n>a)"}, "not a regular expression"),
        ({"patternProperties": {"\\Z": {}}}, "not a regular expression"),
        ({"pattern": "a|" * 200_000}, "more than 10,000 characters"),
        ({"required": "b"}, "#/properties/a/required` is not valid"),
        ({"items": [{}]}, "is not valid"),
        ({"then": {}}, "does nothing without `if`"),
        ({"$schema": "http://json-schema.org/draft-07/schema#"}, "another dialect"),
        ({"$ref": "#/$defs/none"}, "leads to no schema"),
        ({"$ref": "#/properties/a/const", "const": {"odd": 1}}, "leads to no schema"),
        ({"$ref": "other.json"}, "not a local reference"),
        ({"$ref": DIALECT}, "not a local reference"),
        ({"$ref": "#/properties/a"}, "refers to itself"),
        ({"anyOf": [True, {"not": {"$ref": "#/properties/a"}}]}, "refers to itself"),
    ],
)
def test_refused_schemas(rule, said):
    with pytest.raises(SchemaError) as refusal:
        Schema(inside(rule))
    assert said in str(refusal.value)


@pytest.mark.parametrize("schema", [{}, True, {"required": ["a"]}])
def test_the_root_needs_a_type(schema):
    with pytest.raises(SchemaError, match="no `type`"):
        Schema(schema)


def test_names_and_data_are_no_keywords():
    odd = {"$ref": "https://example.invalid/x", "$data": 1, "nullable": True}
    data = {"const": odd, "enum": [odd], "default": odd, "examples": [odd]}
    names = {"properties": dict.fromkeys(odd, True), "dependentRequired": {"nullable": ["$data"]}}
    assert not Schema(inside(data | names)).violations({"a": odd})


def test_nothing_is_fetched(tmp_path):
    (tmp_path / "any.json").write_text("{}")
    with socket.create_server(("127.0.0.1", 0)) as server:
        base = f"http://127.0.0.1:{server.getsockname()[1]}"
        places = (f"{base}/s.json", base[5:], (tmp_path / "any.json").as_uri(), str(tmp_path))
        rules = [{word: place} for place in places for word in ("$ref", "$dynamicRef")]
        for read in (None, pytest.fail):
            for rule in (*rules, {"$schema": base}):
                with pytest.raises(SchemaError):
                    Schema(inside(rule), read=read)
        with pytest.raises(SchemaError):
            Schema(inside({"$id": f"{base}/", "$ref": "s.json"}))
        assert Schema(inside({"$ref": "#"}) | {"$id": base}).violations({"a": 1})
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_lines():
    lines = values.Lines('\n{"a": "}\\"", "b/c" :\n [[],\n {"": 1e999}], "d": {\n}}')
    assert [lines.of(at) for at in ("", "/a", "/b~1c", "/b~1c/1/", "/d/none")] == [2, 2, 3, 4, 4]
