import pytest

from stillgreen.actions.instructions.symbols import look_up

TYPESCRIPT = """\
import { imported, other as renamed } from "./a";
import * as everything from "./b";
export { reexported } from "./c";
export * as star from "./d";
export { imported, renamed, early, hidden as shown };
// export function inComment() {}
const note = `
export const inString = 1`;
export default async function main() { const inner = 1; }
export function* generate() {}
export abstract class Shape { abstract area(): number; static of() {} side = 1 }
@sealed
export class Decorated {}
export declare const ambient: number;
export declare function signature(a: string): void;
export const { first, key: second, third = fallback, ...rest } = thing, [fourth] = list;
export let counter = 0;
export interface Options { depth: number }
export type Id<T> = T;
export const enum Colour { Red, Green = 2 }
export namespace Space { export const nested = 1; const secret = 2 }
export const cast = <number>value;
function early() {}
function hidden() {}
function local() {}
"""
COMMONJS = """\
const { borrowed } = require("./a");
const lib = require("./b");
function own() {}
function local() {}
exports.direct = function () {};
module.exports.second = exports.third = 3;
exports["quoted"] = 1;
exports[computed] = 1;
exports.loaded = require("./c").loaded;
exports.member = lib.member;
exports.made = lib.make();
module.exports = { own, borrowed, method() {}, key: 1, ...spread };
"""
PYTHON = '''\
import imported
from a import borrowed, b as renamed
"""
def in_string(): ...
"""
# def in_comment(): ...
LIMIT: int = 3
first, (second, *rest) = chained = make()
thing.attribute = 1
type Alias[T] = list[T]
@decorated
async def fetch():
    inner = 1
def _private(): ...
class Shape:
    sides = 4
    @property
    def area(self): ...
    class Meta:
        def deep(self): ...
if CONDITION:
    def guarded(): ...
else:
    try:
        tried = 1
    except Error:
        caught = 2
'''
GO = """\
package shapes
import imported "fmt"
// func InComment() {}
const raw = `
func InString() {}`
const (
    First = iota
    Second
)
var (
    A, B = 1, 2
)
var Single int
type (
    Stack[T any] struct{ field int }
    Alias = int
)
type Reader interface { Read() error }
func (s *Stack[T]) Push(v T) { var Inner int }
func (Alias) Value() {}
func New[T any]() {}
func lower() {}
"""
COMPONENT = """\
<!-- <script>export const commented = 1</script> -->
<template><p>export const inMarkup = 1</p></template>
<script lang="ts" generic="T extends Array<string>">
export const loader: number = 1
</script>
"""


@pytest.mark.parametrize(
    ("path", "source", "found", "missing"),
    [
        (
            "a.ts",
            TYPESCRIPT,
            "main generate Shape Shape.area Shape.of Shape.side Decorated ambient signature first "
            "second third rest fourth counter Options Options.depth Id Colour Colour.Red "
            "Colour.Green Space nested cast early shown",
            "imported renamed everything reexported star inComment inString inner key fallback "
            "secret hidden local note mai area",
        ),
        (
            "a.cjs",
            COMMONJS,
            "own direct second third quoted made method key",
            "borrowed lib local computed loaded member spread",
        ),
        ("a.tsx", "const Button = () => <b/>; export default memo(Button)", "Button", "memo"),
        ("a.jsx", "export default class App { render() { return <i/> } }", "App App.render", "i"),
        ("a.js", "import a from 'a'; export default a", "", "a"),
        ("a.js", "function fastify() {}\nmodule.exports = fastify", "fastify", "module"),
        ("flow.js", "export type Props = { a: string }", "Props", "a"),
        ("a.d.ts", "declare function f(): void; export = f", "f", "void"),
        (
            "a.py",
            PYTHON,
            "LIMIT first second rest chained Alias fetch _private Shape Shape.sides Shape.area "
            "Shape.Meta.deep guarded tried caught",
            "imported borrowed renamed in_string in_comment thing attribute inner area CONDITION",
        ),
        ("bin/tool", "#!/usr/bin/env python3\ndef main(): ...", "main", "env"),
        (
            "a.go",
            GO,
            "First Second A B Single Stack Alias Reader Reader.Read Stack.Push Alias.Value New "
            "lower",
            "imported InComment InString Inner Push field shapes",
        ),
        ("a.vue", COMPONENT, "loader", "commented inMarkup"),
        ("a.astro", "---\nexport const prerender = true\n---\n<p>text</p>", "prerender", "text"),
    ],
    ids=lambda value: value if "." in value[:6] and len(value) < 10 else "",
)
def test_declared_names_are_found_and_near_misses_are_not(path, source, found, missing):
    expected = {**dict.fromkeys(found.split(), True), **dict.fromkeys(missing.split(), False)}
    for code in (source.encode(), b"\xef\xbb\xbf" + source.replace("\n", "\r\n").encode()):
        assert {name: look_up(name, path, code).found for name in expected} == expected


def test_the_detail_says_where_or_why_not():
    assert look_up("loader", "a.vue", COMPONENT.encode()).detail.endswith("on line 4")
    assert "re-exports" in look_up("reexported", "a.ts", TYPESCRIPT.encode()).detail
    assert "does not export" in look_up("local", "a.ts", TYPESCRIPT.encode()).detail


@pytest.mark.parametrize(
    ("path", "source", "symbol", "found"),
    [
        ("a.ts", "export const sound = 1\nfunction (( lost {", "sound", True),
        ("a.ts", "export const sound = 1\nfunction (( lost {", "lost", None),
        ("a.ts", "export const sound = 1\nfunction (( lost {", "nowhere", False),
        ("a.rs", "pub fn parse() {}", "parse", None),
        ("a.rs", "pub fn parse() {}", "nowhere", False),
        ("a.py", "x = " + "[" * 5000 + "]" * 5000, "x", True),
    ],
    ids=range(6),
)
def test_what_cannot_be_parsed_is_never_guessed(path, source, symbol, found):
    assert look_up(symbol, path, source.encode()).found is found
