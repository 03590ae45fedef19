import os

import pytest

from support.rust_repo import manifest

CHECK, TEST, CLIPPY, FORMAT = (
    f".#rust.{name}" for name in ("cargo-check", "cargo-test", "clippy", "rustfmt")
)
FENCE = "/// ```{}\n/// assert!(true);\n/// ```\npub fn f{}() {{}}\n"
APP = {"Cargo.toml": manifest("app"), "src/lib.rs": ""}


@pytest.mark.parametrize(
    ("files", "more"),
    [
        ({}, set()),
        ({"src/lib.rs": "#[cfg(test)]\nmod tests { #[test] fn it() {} }"}, {TEST}),
        ({"src/lib.rs": "#[tokio::test(flavor = 'x')]\nasync fn it() {}"}, {TEST}),
        ({"src/lib.rs": "// #[test]\n#[cfg(test)]\nmod helpers {}"}, set()),
        ({"tests/all.rs": ""}, {TEST}),
        ({"src/lib.rs": FENCE.format("", 1)}, {TEST}),
        ({"src/lib.rs": FENCE.format("text", 1) + FENCE.format("rust,ignore", 2)}, set()),
        ({"src/lib.rs": '#![doc = include_str!("../a.md")]', "a.md": "```rust\n1;\n```"}, {TEST}),
        ({"rustfmt.toml": "", "clippy.toml": ""}, {FORMAT, CLIPPY}),
        ({"Cargo.toml": manifest("app", more='[lints.clippy]\nall = "deny"\n')}, {CLIPPY}),
        ({"stillgreen.toml": '[checks."rust.clippy"]\n'}, {CLIPPY}),
    ],
)
def test_what_switches_a_check_on(crates, files, more):
    crates.write(APP | files)
    assert crates.planned() == {CHECK, *more}


def test_no_cargo(crates):
    crates.write(APP)
    crates.env["PATH"] = str(crates.base)
    assert crates.one().outcome == ("unavailable", "missing-tool")


@pytest.mark.parametrize(
    ("files", "outcome", "step"),
    [
        (
            {"Cargo.toml": manifest("app", more='itoa = "1"\n')},
            ("unavailable", "missing-environment"),
            "`cargo fetch`",
        ),
        ({"Cargo.lock": "version = 4\n"}, ("unavailable", "missing-environment"), "cargo update"),
        ({"Cargo.toml": manifest("app", edition=1999)}, ("error", "bad-configuration"), "1999"),
    ],
)
def test_cargo_cannot_begin(crates, files, outcome, step):
    crates.write(APP | files)
    check = crates.one()
    assert check.outcome == outcome, check.output
    assert step in check.reason
    assert set(os.listdir(crates.root)) == {"Cargo.toml", "src", *files}


@pytest.mark.slow
def test_rustup_installs_nothing_and_the_real_toolchain_counts(crates):
    crates.write(APP | {"rustfmt.toml": "", "src/lib.rs": "\n"})
    program = crates.one("typecheck").document["tools"][0]["path"]
    if "/toolchains/" not in program:
        pytest.skip("cargo is not rustup's")
    # A toolchain of our own, without rustfmt, behind the same shim.
    real, own = os.path.dirname(os.path.expanduser(program)), crates.base / "rustup/toolchains/own"
    (own / "bin").mkdir(parents=True)
    (own / "lib").mkdir()
    # As in any installation. Otherwise rustup's processes race to write it.
    (own.parents[1] / "settings.toml").write_text('version = "12"\n')
    for name in ("cargo", "rustc"):
        (own / "bin" / name).symlink_to(f"{real}/{name}")
    crates.env |= {"RUSTUP_HOME": str(own.parents[1]), "RUSTUP_TOOLCHAIN": "own"}
    assert "`rustup component add rustfmt`" in crates.one("lint").reason
    assert crates.one("typecheck").status == "passed"
    assert crates.one("typecheck").origin == "cache"
    (own / "bin/rustc").unlink()
    (own / "bin/rustc").write_text("#!/bin/sh\nexit 1\n")
    (own / "bin/rustc").chmod(0o755)
    assert crates.one("typecheck").status != "passed"

    del crates.env["RUSTUP_TOOLCHAIN"]
    crates.write({"rust-toolchain.toml": '[toolchain]\nchannel = "1.70.0"\n'})
    check = crates.one("typecheck")
    assert check.outcome == ("unavailable", "missing-tool")
    assert "`rustup toolchain install 1.70.0" in check.reason
    assert os.listdir(own.parent) == ["own"]
