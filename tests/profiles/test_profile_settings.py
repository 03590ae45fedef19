"""A profile is opt-in, and its file is read while planning."""

import pytest
from jsonschema import Draft202012Validator

import stillgreen
from support.schemas import published

PROBE = {"path": "/", "matched": [{"path": "/", "name": None}]}
VUE = {"module": "r.js", "attribute": "r", "strict": False, "sensitive": False, "probes": [PROBE]}
GOOD = {
    "fastapi": ("python.fastapi-routes", {"module": "a.b", "attribute": "app"}),
    "django": ("python.django-routes", {"settings": "a.b"}),
    "vue-router": ("javascript.vue-router", VUE),
    "nuxt": ("javascript.nuxt-runtime", {"probes": [PROBE]}),
}


def planned(app):
    plan = stillgreen.plan(app.root, cache_dir=app.cache, env=app.env)
    return " ".join(f"{one.id} {one.decision} {one.reasons}" for one in plan.checks)


@pytest.mark.parametrize("name", GOOD)
def test_it_takes_both_a_name_and_a_file(app, name):
    check, fields = GOOD[name]
    app.switch_on(check)
    assert f"checktrail.{name}.json: it is missing" in planned(app)
    app.write("r.js")
    Draft202012Validator(published(name)).validate(app.profile(name, **fields))
    assert check in planned(app) and "checktrail." not in planned(app)
    app.write("stillgreen.toml")
    assert check not in planned(app)


@pytest.mark.parametrize(
    ("name", "bad", "field"),
    [
        ("fastapi", {"module": "a/b.py"}, "`module`"),
        ("django", {"setting": "a"}, "`setting`"),
        ("vue-router", {"module": "../r.js"}, "`module`"),
        ("vue-router", {"probes": []}, "`probes`"),
        ("nuxt", {"probes": [PROBE | {"path": "//elsewhere"}]}, "`probes[0].path`"),
        ("nuxt", {"environment": "production"}, "`environment`"),
    ],
)
def test_schema_and_reader_refuse_the_same(app, name, bad, field):
    check, fields = GOOD[name]
    app.switch_on(check)
    assert not Draft202012Validator(published(name)).is_valid(app.profile(name, **fields | bad))
    assert "unavailable" in planned(app) and field in planned(app)


@pytest.mark.parametrize(("listed", "said"), [(True, "at most 16"), (False, "npm install -D nuxt")])
def test_only_checktrail_limits_nuxts_probes(app, listed, said):
    app.switch_on("javascript.nuxt-runtime", listed=listed)
    app.profile("nuxt", probes=[PROBE | {"path": f"/{n}"} for n in range(17)])
    assert said in planned(app)


@pytest.mark.parametrize(
    ("name", "fields", "said"),
    [
        ("vue-router", {"probes": [PROBE, PROBE]}, "a path twice"),
        ("nuxt", {"probes": [PROBE | {"matched": []}]}, "needs a record"),
        ("nuxt", {"probes": [{"path": "/a b", "matched": [{"path": "/", "name": ""}]}]}, "-D nuxt"),
    ],
)
def test_a_listed_profile_keeps_checktrails_rules(app, name, fields, said):
    app.switch_on(GOOD[name][0], listed=True)
    app.profile(name, **GOOD[name][1] | fields)
    assert said in planned(app) and "analysis" in kinds(app)


def kinds(app):
    plan = stillgreen.plan(app.root, cache_dir=app.cache, env=app.env)
    return [check["kind"] for check in plan.to_json()["checks"]]
