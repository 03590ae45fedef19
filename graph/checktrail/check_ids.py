"""The checks that Checktrail has. Each ID starts with its ecosystem's name."""

_NAMES = {
    "javascript": (
        *("node-test", "typescript", "typescript-build", "vue-tsc", "eslint", "vitest", "jest"),
        *("playwright", "vue-router", "nuxt-runtime"),
    ),
    "python": ("unittest", "pytest", "ruff", "mypy", "fastapi-routes", "django-routes"),
    "go": ("format", "vet", "test", "test-race", "staticcheck", "golangci-lint"),
    "php": ("syntax", "phpstan", "phpunit", "pest", "pint", "laravel-runtime"),
    "rust": ("cargo-check",),
    "jvm": ("javac",),
    "dotnet": ("csharp",),
    "ruby": ("syntax",),
    "swift": ("syntax",),
    "cpp": ("clang-check",),
    "infrastructure": ("actionlint", "unsupported"),
}
CHECK_IDS = frozenset(f"{group}.{name}" for group, names in _NAMES.items() for name in names)
# A plan's `kind`, where it does not follow from the task.
KINDS = {
    **dict.fromkeys(("go.format", "php.pint"), "format"),
    **dict.fromkeys(("php.syntax", "ruby.syntax", "swift.syntax"), "syntax"),
    **dict.fromkeys(("python.fastapi-routes", "python.django-routes"), "analysis"),
    **dict.fromkeys(("javascript.vue-router", "javascript.nuxt-runtime"), "analysis"),
    "php.laravel-runtime": "analysis",
    "infrastructure.unsupported": "unsupported",
}
