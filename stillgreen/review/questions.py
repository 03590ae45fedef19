"""What a reviewer should ask where a check has passed."""

from typing import NamedTuple


class Topic(NamedTuple):
    title: str
    checks: str  # the IDs that raise it
    questions: tuple[str, ...]


VERSION = "1.0.0"
TOPICS = {
    "test-lifecycle": Topic(
        "Can the tests fail, and do they clean up?",
        """cpp.ctest dotnet.test go.test go.test-race javascript.jest javascript.mocha
        javascript.node-test javascript.playwright javascript.vitest jvm.gradle-test jvm.maven-test
        php.pest php.phpunit python.pytest python.unittest rust.cargo-test script.test""",
        (
            "If the change were undone, which test would fail, and on which assertion?",
            "Can a test end before its assertions run: behind a promise that nobody awaits, in a "
            "thread or a callback, or in a loop over nothing?",
            "What does a test leave behind when it fails halfway, such as a patch, a variable, a "
            "server or a row? Would the next test notice?",
            "Was a test skipped, deleted or loosened, or a snapshot rewritten, to let this pass?",
        ),
    ),
    "analysis-scope": Topic(
        "Did the analysis look at the changed code?",
        """cpp.clang-check go.format go.golangci-lint go.staticcheck go.vet
        infrastructure.actionlint javascript.biome javascript.eslint javascript.prettier
        javascript.typescript javascript.typescript-build javascript.vue-tsc php.phpstan php.pint
        python.mypy python.pyright python.ruff python.ruff-format rust.clippy rust.rustfmt
        script.lint script.typecheck""",
        (
            "Does an ignore pattern, a build tag, a feature flag or a new file extension keep a "
            "changed file from the tool?",
            "For each new suppression, relaxed rule or baseline entry: what did the tool report, "
            "and why is it wrong here?",
            "Where does a cast, an `any` or an untyped import stop the type checker, and what "
            "checks that value at run time?",
        ),
    ),
    "package-consumers": Topic(
        "Does it still work for those who depend on it?",
        """dotnet.build javascript.typescript-build jvm.gradle-compile jvm.maven-compile
        rust.cargo-check script.build""",
        (
            "Which exported name, signature, default, error or data format changed, and which "
            "callers rely on the old one, here or outside the repository?",
            "Do the consumers' tests load what is shipped, or reach the source through an alias "
            "that users do not have?",
            "Is each new file in the package, and each new import among its own run-time "
            "dependencies, with a lower bound that has the feature?",
        ),
    ),
    "python-imports": Topic(
        "Which copy of the Python package was checked?",
        "python.mypy python.pyright python.pytest python.unittest",
        (
            "Does an import work only because of the current folder, a `conftest.py`, an edit of "
            "`sys.path` or an editable install? Would it work from the wheel?",
            "Could an installed release, or a module of the same name, stand in for the changed "
            "code?",
            "Does each changed module import first in a new interpreter, with no cycle, no side "
            "effect and no optional dependency?",
        ),
    ),
    "framework-assembly": Topic(
        "Is the application wired as intended?",
        """javascript.nuxt-runtime javascript.vue-router php.laravel-runtime python.django-routes
        python.fastapi-routes""",
        (
            "Which routes, middleware, listeners or schedules came, went or moved, and was each "
            "of those meant?",
            "Does every new route pass through the guards that its neighbours do, and can an "
            "earlier pattern take its requests?",
            "What is registered only in production, behind a flag or at the first request, where "
            "a test start-up cannot see it?",
        ),
    ),
    "execution-depth": Topic(
        "Was the changed code run, or only parsed?",
        """cpp.clang-check dotnet.build dotnet.csharp infrastructure.actionlint
        infrastructure.unsupported jvm.gradle-compile jvm.javac jvm.maven-compile php.syntax
        ruby.syntax rust.cargo-check swift.syntax""",
        (
            "Which changed lines has no test executed? A file that was parsed, compiled or "
            "imported has not been run.",
            "What can go wrong only at run time: a missing symbol or resource, a lookup by name, "
            "an error path, another platform?",
            "Where a mock stands in for a service or a database, what shows that the real one "
            "answers in the same way?",
        ),
    ),
}
