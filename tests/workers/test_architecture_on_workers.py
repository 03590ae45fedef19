import pytest

from support.architecture import errors

pytestmark = pytest.mark.slow


def test_the_worker_judges_the_edges_that_the_run_saw(shell, cluster):
    shell.write("stillgreen.toml", '[[architecture.forbid]]\nfrom = "a"\nto = "b"\n')
    shell.script("cat ../b/test.sh", project="a")
    shell.script("true", project="b")
    shell.report(projects=["a"])  # here, so that the worker has no record of it
    check = shell.run(executor=cluster.url)[".#lint"]
    assert (check["worker"], errors(check)) == ("one", ["a>b"])
