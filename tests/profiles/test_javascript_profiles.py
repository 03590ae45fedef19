"""Vue Router and Nuxt, on the real frameworks. The expected verdicts are model-labelled."""

import subprocess

import pytest

from support import npm

pytestmark = pytest.mark.slow

ROUTER, NUXT = ("vue-router@5.3.1", "vue@3.5.48"), "nuxt@4.4.5"
PASSED, GAP = ("passed", None), ("inconclusive", "inventory-gap")
FILE = "checktrail.vue-router.json"
ROUTES = """\
import { user } from "./paths.js";
const component = {};
export const routes = [
  { path: "/users", component, children: [
    { path: "", component, meta: { guard: () => 1, auth: true } },
    { path: user, name: "user", component },
  ] },
];
export async function setUp(router) { routes.forEach((route) => router.addRoute(route)); }
"""


def probe(path, *records):
    return {"path": path, "matched": [{"path": one, "name": name} for one, name in records]}


PARENT = ("/users", None)
PROBES = [probe("/users", PARENT, PARENT), probe("/users/7", PARENT, ("/users/:id", "user"))]


def vue(app, probes=PROBES, **fields):
    usual = {"module": "routes.js", "attribute": "routes", "strict": False, "sensitive": False}
    app.profile("vue-router", **usual | fields, probes=probes)
    return app.one()


def test_vue_router(app):
    app.switch_on("javascript.vue-router", listed=True)
    npm.link_into(app.root, *ROUTER)
    app.write("routes.js", ROUTES)
    app.write("paths.js", 'export const user = ":id";')
    first = vue(app)
    assert (first.state, first.tests.passed) == (PASSED, 2)
    assert '{"auth":true,"guard":function}' in [
        e["attributes"]["meta"] for e in first.routes["entries"]
    ]
    app.write("README.md", "Edited.")
    assert app.one().origin == "cache"
    assert vue(app, attribute="setUp").routes == first.routes

    unprobed = vue(app, PROBES[1:])  # the child has its parent's path, and no name either
    assert (unprobed.state, unprobed.routes["complete"]) == (GAP, True)
    assert vue(app, [*PROBES, probe("/USERS/7")], sensitive=True).state == PASSED
    assert vue(app, [*PROBES, probe("/USERS/7")]).places == [("wrong-route", FILE, 4)]
    assert vue(app, attribute="absent").state == ("error", "bad-configuration")

    app.write("paths.js", 'export const user = ":id/edit";')
    broken = vue(app)
    assert (broken.status, broken.places) == ("failed", [("wrong-route", FILE, 3)])
    assert (
        "matches nothing, but should match /users > /users/:id (user)" in broken.findings[0].message
    )
    app.write("paths.js", 'export let user;\nthrow new Error("no paths");')
    assert app.one().places == [("assembly-error", "paths.js", 2)]
    app.write("paths.js", "export let user; process.exit(0);")
    assert app.one().state == ("inconclusive", "report-cut-off")
    app.write("routes.js", "export const routes = [];")
    assert vue(app, [probe("/")]).state == GAP


def test_typescript_and_components_are_loaded_through_vite(app):
    app.switch_on("javascript.vue-router")
    npm.link_into(app.root, NUXT)  # it brings Vite and its plug-in for Vue
    app.write(
        "vite.config.js", 'import v from "@vitejs/plugin-vue"; export default {plugins: [v()]}'
    )
    app.write("Home.vue", "<template><p>Home</p></template>")
    app.write(
        "routes.ts",
        'import Home from "./Home.vue"; '
        'export const routes: object[] = [{path: "/", component: Home}]',
    )
    assert vue(app, [probe("/", ("/", None))], module="routes.ts").state == PASSED
    assert app.one().origin == "cache"


PAGE = """\
<script setup lang="ts">
const id: unknown = useRoute().params.id
%s
</script>
<template><p>{{ id }}</p></template>
"""


def test_nuxt(app):
    app.switch_on("javascript.nuxt-runtime", listed=True)
    npm.link_into(app.root, NUXT)
    app.write(
        "nuxt.config.ts", 'export default defineNuxtConfig({compatibilityDate: "2025-07-15"})'
    )
    app.write(
        "tsconfig.json", '{"files": [], "references": [{"path": "./.nuxt/tsconfig.app.json"}]}'
    )
    app.write("app/pages/index.vue", PAGE % "")
    app.write("app/pages/users/[id].vue", PAGE % "")
    user = ("/users/:id()", "users-id")
    probes = [probe("/", ("/", "index")), probe("/users/7", user)]
    app.profile("nuxt", probes=[*probes, probe("/new")])
    assert app.one().state == ("unavailable", "bad-policy")  # listed, it must expect a match
    app.profile("nuxt", probes=[*probes, probe("/users/new", user)])
    app.commit()
    first = app.one()
    assert (first.state, sorted(first.keys)) == (PASSED, ["/", "/users/:id()"])
    status = subprocess.run(["git", "status", "--short"], cwd=app.root, capture_output=True)
    assert not status.stdout
    app.write("README.md", "Edited.")
    assert app.one().origin == "cache"

    app.write("app/pages/users/new.vue", PAGE % "")
    app.write("app/pages/users/[id].vue", PAGE % 'if (id) throw new Error("no user")')
    assert app.one().places == [
        ("request-failed", "app/pages/users/[id].vue", 3),
        ("wrong-route", "checktrail.nuxt.json", 4),
    ]
