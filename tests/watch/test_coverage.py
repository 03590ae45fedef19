import pytest

from support.coverage import CHANGED, GATE, lcov, state

TABLES = """
[checks.a-test]
cache = "off"
[quality.coverage]
reports = ["dist/lcov.info"]
needs = ["a-test"]
lines = 50
"""


@pytest.mark.slow
def test_a_gate_follows_results_that_are_not_in_the_cache(space, watch):
    space.write("a/main.js", "one();\ntwo();\n")
    space.write("a/hits", lcov(main="11"))
    space.action("a#test", "mkdir -p dist; cat hits > dist/lcov.info")
    space.save("stillgreen.toml", (space.root / "stillgreen.toml").read_text() + TABLES)
    watching = watch()

    def gates():
        watching.ran()
        found = {one["id"]: one for one in watching.report["checks"]}
        return found[GATE]["status"], state(found[CHANGED])

    assert gates() == ("passed", ("skipped", "no-base"))
    space.save("a/hits", lcov(main="00"))
    assert gates() == ("failed", ("skipped", "no-base"))
