"""On a real S3 server."""

import pytest

from support import conda, seaweed

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    weed = conda.program("weed", "seaweedfs")
    with seaweed.seaweedfs(weed, tmp_path_factory.mktemp("seaweedfs")) as port:
        yield port


def builder(repo):
    repo.env["STILLGREEN_REMOTE_TIMEOUT"] = "60s"  # a new server is slow on a busy machine
    repo.script("mkdir -p dist; seq 400000 >dist/out; seq 20000", task="build")
    repo.script("grep -q 400000 dist/out")


def test_a_fresh_clone_hits_and_a_wrong_secret_only_warns(team, port):
    team.url = seaweed.url(port)
    team.publish(builder)
    clone = team.machine(builder)
    assert {one["origin"] for one in clone.run(remote_cache=team.url).values()} == {"cache"}
    assert (clone.root / "a/dist/out").read_text().endswith("400000\n")

    stranger = team.machine(builder)
    stranger.env["AWS_SECRET_ACCESS_KEY"] = "another-secret"
    report = stranger.report(remote_cache=team.url).to_json(detailed=True)
    assert {(one["status"], one["origin"]) for one in report["checks"]} == {("passed", "executed")}
    (warning,) = report["warnings"]
    assert "SignatureDoesNotMatch" in warning
