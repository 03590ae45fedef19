import pytest

from stillgreen.cas.errors import InputError
from stillgreen.graph.config_file import check_projects

TEXT = """
[projects."libs/*"]
env = ["A"]
[projects."./libs/a/"]
env = ["B"]
depends-on = ["libs/b/"]
[checks."libs/a#python.pytest"]
timeout = "1m30s"
lock = "db"
[checks.test]
lock = "all"
"""


@pytest.mark.parametrize("text", [TEXT, "\ufeff" + TEXT.replace("\n", "\r\n")], ids=["lf", "crlf"])
def test_tables_combine_in_order(ws, text):
    config = ws.package("libs/a").package("libs/b").write({"stillgreen.toml": text}).config()
    assert (config.project("libs/a").env, config.project("libs/b").env) == (("A", "B"), ("A",))
    own, other = (config.check(path, "python.pytest", "test") for path in ("libs/a", "libs/b"))
    assert (own.timeout, own.lock, other.timeout, other.lock) == (90, "all", None, "all")
    assert ws.graph()["libs/a"] == ["libs/b"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[impact]\nignor = []", ":2: unknown key `ignor`. Did you mean `ignore`"),
        ("\nversion = 2", ":2: `version` must be 1"),
        ("[checks.a]\ntimeout = '1s'\n[checks.b]\ntimeout = 5", ":4: `timeout` must be a duration"),
        ("[checks]\ntest = 1", ":2: `checks.test` must be a table"),
        ("[projects.api]\nenv = ['A=1']", ":2: `env` must list names"),
        ("\n[projects.apu]", ":2: no project is at `apu`. Did you mean `api`"),
        (f"[impact]\nignore = ['{'{a,b}' * 9}']", ":2: `ignore` has a pattern of more than"),
    ],
    ids=range(7),
)
def test_errors_name_the_line_and_the_cause(ws, text, message):
    with pytest.raises(InputError, match=f"^stillgreen.toml{message}"):
        check_projects(ws.write({"stillgreen.toml": text}).config(), ["api"])


def test_a_dangling_link_is_not_taken_for_no_configuration(ws):
    (ws.root / "stillgreen.toml").symlink_to("gone")
    with pytest.raises(InputError, match="not a file"):
        ws.config()
