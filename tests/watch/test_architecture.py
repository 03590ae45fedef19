import pytest

from support.architecture import errors

pytestmark = pytest.mark.slow


def test_it_follows_the_edges_that_a_save_adds_and_removes(space, watch):
    space.action("a#test", "true")
    settings = (space.root / "stillgreen.toml").read_text()
    space.write("stillgreen.toml", f'{settings}[[architecture.forbid]]\nfrom = "a"\nto = "z"\n')
    live = watch()
    assert live.ran()[".#lint"] == "passed"
    space.save("a/test.sh", "cat ../z/test.sh")
    assert live.ran() == {"a#test": "passed", ".#lint": "failed"}
    assert errors(live.checks[".#lint"]) == ["a>z"]
    live.sentinel()
    space.save("a/test.sh", "true # again")
    assert (live.ran(), live.report["outcome"]) == ({"a#test": "passed"}, "passed")
