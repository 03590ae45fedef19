"""The strict rules for JavaScript, on the real tools. The labels are model-labelled.

Each tool has one sound project. A rule's defect and its case with too little evidence are edits
to that project, and its fix takes the defect back, unless the row gives another. All share a cache,
so every row also shows that the sound project's pass is not handed out for the edited one.
"""

from typing import NamedTuple

import pytest

from support import npm
from support.tools import need


class Edit(NamedTuple):
    files: dict
    status: str
    code: str | None = None
    says: str = ""  # in the reason, or in a finding


class Rule(NamedTuple):
    check: str
    name: str
    defect: Edit
    thin: Edit
    fix: dict | None = None


def fails(files, says="", code="tests-failed"):
    return Edit(files, "failed", code, says)


def finds(files, says):
    return Edit(files, "failed", "findings", says)


def gap(files, says, code="scope-gap"):
    return Edit(files, "inconclusive", code, says)


def lacks(files, says, code="empty-scope"):
    return Edit(files, "unavailable", code, says)


def node(body):
    return f'const {{ test, describe }} = require("node:test");\n{body}\n'


def vitest(body):
    return f'import {{ test, expect }} from "vitest";\n{body}\n'


def playwright(body):
    return f'const {{ test, expect }} = require("@playwright/test");\n{body}\n'


def tsconfig(*, options=(), **fields):
    small = {"lib": ["es5"], "types": [], "skipLibCheck": True, "strict": True}
    return {"compilerOptions": small | dict(options), **fields}


def vue_config(**fields):
    modern = {"lib": ["es2020"], "module": "esnext", "moduleResolution": "bundler"}
    return tsconfig(options=modern, **fields)


def component(expression, head=""):
    script = '<script setup lang="ts">const n: number = 1;</script>'
    return f"{head}{script}\n<template>{{{{ {expression} }}}}</template>\n"


def eslint_config(*entries):
    return {"eslint.config.cjs": f"module.exports = [{', '.join(entries)}];\n"}


def jest_config(**fields):
    return {"jest.config.json": {"transform": {}, **fields}}


def vitest_config(fields):
    return {"vitest.config.mjs": f"export default {{ test: {{ {fields} }} }};\n"}


def playwright_config(fields):
    return {"playwright.config.js": f"module.exports = {{ {fields} }};\n"}


PASSES = 'test("holds", () => {});'
THROWS = 'test("breaks", () => { throw new Error("no"); });'
FOCUSED = f'test.only("alone", () => {{}});\n{THROWS}'
SNAPSHOT = 'test("looks", () => { expect(1).toMatchSnapshot(); });'
TYPED, MISTYPED = "export const n: number = 1;\n", 'export const n: number = "1";\n'
UNCHECKED = {"noCheck": True}
COMPOSITE = {"composite": True, "outDir": "dist"}
WARNS = '{ rules: { "no-debugger": "warn" } }'
NO_TEMPLATES = {"vueCompilerOptions": {"skipTemplateCodegen": True}}
MISTEMPLATED = {"c.vue": component("n.nothing")}
SERVER = '{ command: "touch started" }'
ODD = "b [1] (é)+"  # no glob, and no expression
# Another package's files are not this one's to run.
NESTED = {"inner/package.json": {"name": "inner"}, "inner/a.test.js": "(", "inner/a.spec.js": "("}

TOOLS = {
    "node-test": (),
    "typescript": ("typescript@6.0.3",),
    "typescript-build": ("typescript@6.0.3",),
    "vue-tsc": ("typescript@5.9.3", "vue@3.5.48", "vue-tsc@3.4.4"),
    "eslint": ("eslint@10.17.0",),
    "vitest": ("vitest@4.1.12",),
    "jest": ("jest@30.5.2",),
    "playwright": ("@playwright/test@1.64.1",),
}
SOUND = {
    "node-test": {
        "a.test.js": node(PASSES),
        "shared.js": node(f"module.exports = () => {{ {PASSES} }};"),
        f"{ODD}.spec.cjs": 'require("./shared.js")();',
    },
    "typescript": {"tsconfig.json": tsconfig(), "a.ts": TYPED, f"{ODD}.mts": TYPED},
    "typescript-build": {
        "tsconfig.json": {"files": [], "references": [{"path": "lib"}, {"path": "app"}]},
        "lib/package.json": {"name": "lib"},
        "lib/tsconfig.json": tsconfig(options=COMPOSITE, files=["a.ts"]),
        "lib/a.ts": TYPED,
        "lib/dist/a.d.ts": "export declare const n: number;\n",
        "app/tsconfig.json": tsconfig(options=COMPOSITE, references=[{"path": "../lib"}]),
        "app/b.ts": 'import { n } from "../lib/a";\nexport const m: number = n;\n',
    },
    "vue-tsc": {"tsconfig.json": vue_config(), f"{ODD}.vue": component("n.toFixed()")},
    "eslint": {**eslint_config(WARNS), "a.js": "", f"{ODD}.mjs": "", ".eslintcache": "kept"},
    "vitest": {"a.test.js": vitest(PASSES), f"{ODD}.spec.ts": vitest(f'{PASSES} test.todo("b");')},
    "jest": {
        **jest_config(),
        "a.test.js": PASSES,
        f"__tests__/{ODD}.js": f'{PASSES} test.todo("b");',
    },
    "playwright": {"a.spec.js": playwright(PASSES), f"{ODD}.test.js": playwright(PASSES)},
}

RULES = [
    Rule(
        "node-test",
        "an empty file is no pass",
        fails({"c.spec.mjs": 'throw new Error("no");'}, "c.spec.mjs"),
        gap({"c.spec.mjs": ""}, "No test in c.spec.mjs"),
        {"c.spec.mjs": f'import test from "node:test"; {PASSES}'},
    ),
    Rule(
        "node-test",
        "an empty suite is no pass",
        fails({"a.test.js": node(f'describe("all", () => {{ {THROWS} }});')}, "breaks"),
        gap({"a.test.js": node('describe("all", () => {});')}, "No test in a.test.js"),
        {"a.test.js": node(f'describe("all", () => {{ {PASSES} }});')},
    ),
    Rule(
        "node-test",
        "the files' counts sum to the total",
        fails({"a.test.js": node(f"{PASSES} {THROWS}")}, "breaks"),
        gap(
            {"a.test.js": node(f"process.stdout.write = () => true; {PASSES}")},
            "reported 2 tests, and the runner 1",
            "report-disagrees",
        ),
        {"a.test.js": node(f"{PASSES} {PASSES}")},
    ),
    Rule(
        "node-test",
        "a todo counts as skipped",
        fails({"a.test.js": node(f'test.todo("later"); {THROWS}')}, "breaks"),
        gap(
            {"a.test.js": node('test.todo("later", () => {});'), f"{ODD}.spec.cjs": None},
            "skipped",
            "all-skipped",
        ),
        {"a.test.js": node(f'test.todo("later"); {PASSES}')},
    ),
    Rule(
        "node-test",
        "only *.test and *.spec files are planned",
        fails({"deep/c.spec.js": node(THROWS)}, "breaks"),
        lacks({"a.test.js": None, f"{ODD}.spec.cjs": None, "test/a.js": node(PASSES)}, "*.spec.js"),
        {"deep/c.spec.js": node(PASSES)},
    ),
    Rule(
        "typescript",
        "each file is in the compiler's list",
        finds({"c.cts": MISTYPED}, "not assignable"),
        gap({"c.tsx": MISTYPED, "tsconfig.json": tsconfig(exclude=["c.tsx"])}, "left out c.tsx"),
        {"c.cts": TYPED},
    ),
    Rule(
        "typescript",
        "noCheck is forced off",
        finds({"a.ts": MISTYPED, "tsconfig.json": tsconfig(options=UNCHECKED)}, "not assignable"),
        lacks({"tsconfig.json": None}, "tsconfig.json is missing", "missing-settings"),
        {"tsconfig.json": tsconfig(options=UNCHECKED | COMPOSITE)},
    ),
    Rule(
        "typescript-build",
        "declarations are rebuilt in memory",
        finds({"lib/a.ts": 'export const n: string = "1";\n'}, "app/b.ts"),
        gap({"lib/c.ts": MISTYPED}, "left out lib/c.ts"),
    ),
    Rule(
        "typescript-build",
        "each project is referenced, and checked",
        finds(
            {"lib/a.ts": MISTYPED, "lib/tsconfig.json": tsconfig(options=COMPOSITE | UNCHECKED)},
            "lib/a.ts",
        ),
        gap({"tsconfig.json": {"files": [], "references": [{"path": "lib"}]}}, "left out app/b.ts"),
    ),
    Rule(
        "vue-tsc",
        "each component is in the compiler's list",
        finds(MISTEMPLATED, "c.vue"),
        gap({"c.vue": component("n"), "tsconfig.json": vue_config(exclude=["c.vue"])}, "c.vue"),
    ),
    Rule(
        "vue-tsc",
        "templates are checked",
        finds(MISTEMPLATED, "nothing"),
        gap(
            {
                **MISTEMPLATED,
                "base.json": NO_TEMPLATES,
                "tsconfig.json": vue_config(extends="./base.json"),
            },
            "skipTemplateCodegen",
            "checking-off",
        ),
    ),
    Rule(
        "vue-tsc",
        "no component hides its template",
        finds(MISTEMPLATED, "nothing"),
        gap(
            {"c.vue": component("n.nothing", "<!-- @skipTemplateCodegen true -->\n")},
            "template of c.vue",
            "checking-off",
        ),
    ),
    Rule(
        "eslint",
        "a warning fails, and an ignored file is a gap",
        finds({"a.js": "debugger;"}, "debugger"),
        gap(
            {"a.js": "debugger;", **eslint_config(WARNS, '{ ignores: ["a.js"] }')}, "left out a.js"
        ),
    ),
    Rule(
        "eslint",
        "nothing is written to stderr",
        finds({"a.js": "debugger;"}, "debugger"),
        gap(
            eslint_config(WARNS, '(console.error("rule not loaded"), {})'),
            "rule not loaded",
            "unreadable-report",
        ),
    ),
    Rule(
        "eslint",
        "each file has a rule",
        finds({"a.js": "let let"}, "a.js"),
        gap(
            eslint_config(WARNS, '{ files: ["a.js"], rules: { "no-debugger": "off" } }'),
            "No ESLint rule applies to a.js",
        ),
    ),
    Rule(
        "eslint",
        "each file has settings",
        finds({"c.ts": "debugger;", **eslint_config(WARNS, '{ files: ["*.ts"] }')}, "c.ts"),
        gap({"c.ts": "debugger;"}, "left out c.ts"),
        {"c.ts": "", **eslint_config(WARNS, '{ files: ["*.ts"] }')},
    ),
    Rule(
        "eslint",
        "one file holds the settings",
        finds(
            {"deep/a.js": "debugger;", "deep/eslint.config.js": "module.exports = [{}];"}, "deep/a"
        ),
        lacks({"eslint.config.mjs": "export default [];"}, "Keep one", "missing-settings"),
    ),
    Rule(
        "vitest",
        "each file runs",
        fails({"c.spec.mts": vitest(THROWS)}, "breaks"),
        gap(vitest_config('exclude: ["a.test.js"]'), "left out a.test.js"),
    ),
    Rule(
        "vitest",
        ".only is forbidden, and each file runs once",
        fails({"a.test.js": vitest(FOCUSED), **vitest_config("allowOnly: true")}, ".only"),
        gap(
            vitest_config('projects: [{}, { test: { name: "b", include: ["a.test.js"] } }]'),
            "a.test.js more than once",
        ),
    ),
    Rule(
        "vitest",
        "no snapshot is written, and nothing is installed",
        fails({"a.test.js": vitest(SNAPSHOT), **vitest_config("update: true")}, "looks"),
        lacks(vitest_config('environment: "jsdom"'), "needs jsdom", "missing-tool"),
    ),
    Rule(
        "vitest",
        "an unhandled error fails, and an empty file is a gap",
        fails(
            {
                "a.test.js": vitest(f'{PASSES} Promise.reject(new Error("stray"));'),
                **vitest_config(
                    "dangerouslyIgnoreUnhandledErrors: true, onUnhandledError: () => false"
                ),
            },
            "stray",
        ),
        gap({"a.test.js": "", **vitest_config("passWithNoTests: true")}, "No test in a.test.js"),
    ),
    Rule(
        "jest",
        "each file runs, those in __tests__ too",
        fails({"__tests__/c.js": THROWS}, "breaks"),
        gap(jest_config(testMatch=["**/*.test.js"]), f"left out __tests__/{ODD}.js"),
    ),
    Rule(
        "jest",
        "a pending test is a gap, and no snapshot is written",
        fails({"a.test.js": SNAPSHOT}, "looks"),
        gap({"a.test.js": FOCUSED}, "did not run breaks (a.test.js)", "tests-skipped"),
    ),
    Rule(
        "jest",
        "no result processor runs",
        fails(
            {
                "a.test.js": THROWS,
                "hide.js": "module.exports = (r) => ({ ...r, success: true, testResults: [] });",
                **jest_config(testResultsProcessor="./hide.js"),
            },
            "breaks",
        ),
        gap(jest_config(testPathIgnorePatterns=["."]), "left out"),
    ),
    Rule(
        "playwright",
        "a flaky test fails, and a skip is a gap",
        fails(
            {
                "a.spec.js": playwright('test("flaky", ({}, { retry }) => expect(retry).toBe(1));'),
                **playwright_config("retries: 1"),
            },
            "flaky",
        ),
        gap({"a.spec.js": playwright('test.skip("later", () => {});')}, "later", "tests-skipped"),
    ),
    Rule(
        "playwright",
        "an unexpected pass fails, and an expected failure is a gap",
        fails({"a.spec.js": playwright(f"test.fail(); {PASSES}")}, "Expected to fail"),
        gap({"a.spec.js": playwright(f"test.fail(); {THROWS}")}, "breaks", "tests-skipped"),
    ),
    Rule(
        "playwright",
        "no filter narrows the run, and each project has a test",
        fails(
            {
                "a.spec.js": playwright(f"{PASSES} {THROWS}"),
                **playwright_config("grepInvert: /breaks/, shard: { current: 9, total: 9 }"),
            },
            "breaks",
        ),
        gap(playwright_config('projects: [{ name: "a" }, { name: "b", testDir: "b" }]'), "`b`"),
    ),
    Rule(
        "playwright",
        ".only and webServer are refused",
        fails({"a.spec.js": playwright(FOCUSED)}, "only"),
        gap(playwright_config(f"webServer: [{SERVER}]"), "webServer", "setting-refused"),
    ),
    Rule(
        "playwright",
        "snapshots are compared, and each file runs",
        fails(
            {
                "a.spec.js": playwright('test("looks", () => expect("1").toMatchSnapshot());'),
                **playwright_config('ignoreSnapshots: true, updateSnapshots: "all"'),
            },
            "looks",
        ),
        gap(playwright_config('testIgnore: "a.spec.js"'), "left out a.spec.js"),
    ),
    Rule(
        "playwright",
        "a missing browser is unavailable, and hides no failure",
        fails({"a.spec.js": playwright(f'test("page", ({{ page }}) => {{}}); {THROWS}')}, "breaks"),
        lacks(
            {"a.spec.js": playwright('test("page", ({ page }) => {});')}, "install", "missing-tool"
        ),
    ),
]


def said_by(result):
    return "\n".join([result.reason, *(f"{one.file} {one.message}" for one in result.findings)])


class Trial:
    def __init__(self, strict, check, *pinned):
        self.strict, self.check, self.held = strict, f"javascript.{check}", {}
        self.sound = {"package.json": {"name": "one"}, ".gitignore": "node_modules", **SOUND[check]}
        if not check.startswith(("typescript", "vue")):
            self.sound |= NESTED
        need("node")
        strict.env["PLAYWRIGHT_BROWSERS_PATH"] = str(strict.root.parent / "no-browsers")
        if pinned := pinned or TOOLS[check]:
            npm.link_into(strict.root, *pinned)

    def sources(self):
        paths = (path for path in self.strict.root.rglob("*") if path.is_file())
        return {path: path.read_bytes() for path in paths if "node_modules" not in path.parts}

    def expect(self, edit):
        wanted = {
            name: text for name, text in (self.sound | edit.files).items() if text is not None
        }
        changed = {name: text for name, text in wanted.items() if self.held.get(name) != text}
        self.strict.list(self.check)
        self.strict.write(dict.fromkeys(self.held.keys() - wanted.keys()) | changed)
        self.held, before = wanted, self.sources()
        result = self.strict({}, self.check, edit.status, edit.code)
        assert edit.says in said_by(result)
        assert self.sources() == before  # no output, snapshot, cache or server's trace
        return result


@pytest.mark.slow
@pytest.mark.parametrize("check", TOOLS)
def test_each_rule(strict, check, subtests):
    trial = Trial(strict, check)
    strict.write({"README.md": "Nothing reads this."})
    assert trial.expect(Edit({}, "passed")).origin == "executed"
    last = None
    for rule in (rule for rule in RULES if rule.check == check):
        with subtests.test(rule.name):
            if rule.defect.files != last:  # neighbours may share one
                defect, last = trial.expect(rule.defect), rule.defect.files
            assert rule.defect.says in said_by(defect)
            trial.expect(Edit(rule.fix or {}, "passed"))
            trial.expect(rule.thin)
    strict.write({"README.md": "Nor its next version."})
    assert trial.expect(Edit({}, "passed")).origin == "cache"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("check", "pinned", "edit"),
    [
        ("typescript", "typescript@7.1.2", Edit({}, "passed")),
        ("eslint", "eslint@8.57.1", gap({"c.ts": ""}, "left out c.ts.")),
        ("vitest", "vitest@3.2.4", gap(vitest_config('include: ["none"]'), "left out a.test.js")),
        ("playwright", "@playwright/test@1.48.2", Edit({}, "passed")),
    ],
)
def test_no_version_is_refused(strict, check, pinned, edit):
    Trial(strict, check, pinned).expect(edit)
