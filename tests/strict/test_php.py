"""Checktrail's rules for PHP: a defect, its fix, and too little evidence. Model-labelled.

PHPStan, Pest and Pint cannot be installed here: see tests/actions/checks/php/test_php_reports.py.
"""

import pytest

from support import php
from support.tools import need

SYNTAX, PHPUNIT, LARAVEL = "php.syntax", "php.phpunit", "php.laravel-runtime"
GOOD, BAD = "$this->assertTrue(true);", "$this->assertTrue(false);"
SKIP = "$this->markTestSkipped('later');"
A, B = "tests/ATest.php", "elsewhere/BTest.php"
PASS, FAIL = ("passed", None), ("failed", "findings")

# Each row is applied on top of the one before.
TABLES = {
    SYNTAX: [
        ("no file", {}, "unavailable", "empty-scope"),
        ("a fixture counts", {"a.php": "<?php", "fixtures/b.php": "<?php if ("}, *FAIL),
        ("its fix; vendor does not", {"fixtures/b.php": "<?php", "vendor/c.php": "<?php ("}, *PASS),
    ],
    PHPUNIT: [
        ("only a skip", {A: php.case("A", SKIP)}, "inconclusive", "all-skipped"),
        (
            "no assertion",
            {A: php.case("A", "$this->expectNotToPerformAssertions();")},
            *("inconclusive", "no-assertions"),
        ),
        ("a risky test", {A: php.case("A", GOOD, "")}, *FAIL),
        ("a warning", {A: php.case("A", f"{GOOD} $this->addWarning('w');")}, *FAIL),
        (
            "a failure in a second folder",
            {A: php.case("A", GOOD), B: php.case("B", BAD)},
            *("failed", "tests-failed"),
        ),
        ("its fix", {B: php.case("B", GOOD, SKIP)}, *PASS),
        (
            "the settings drop a file",
            {
                B: php.case("B", GOOD).replace("class", "/** @group off */ class"),
                "phpunit.xml": "<phpunit><groups><exclude><group>off</group></exclude></groups>"
                "</phpunit>",
            },
            *("inconclusive", "scope-gap"),
        ),
        ("only on PATH", {"vendor/bin/phpunit": None}, "unavailable", "missing-tool"),
    ],
    LARAVEL: [
        ("a boot error", {"routes/web.php": "<?php nothing();"}, "failed", "assembly-failed"),
        ("its fix", {"routes/web.php": "<?php $router->get('a', 'Orders@show');"}, *PASS),
        (
            "a controller that is not there",
            {"routes/web.php": "<?php $router->get('a', 'Gone@show');"},
            *("inconclusive", "inventory-gap"),
        ),
        ("no route", {"routes/web.php": "<?php"}, "inconclusive", "inventory-gap"),
        ("an exit", {"routes/web.php": "<?php exit;"}, "inconclusive", "report-cut-off"),
        (
            "another environment",
            {"config/app.php": "<?php return ['env' => 'production', 'providers' => []];"},
            *("inconclusive", "setting-refused"),
        ),
        ("no profile", {"checktrail.laravel.json": None}, "unavailable", "bad-policy"),
    ],
    "php.phpstan": [
        ("no settings", {"a.php": "<?php"}, "unavailable", "missing-settings"),
        ("no tool", {"phpstan.dist.neon": ""}, "unavailable", "missing-tool"),
    ],
    "php.pest": [
        ("no settings", {A: "<?php"}, "unavailable", "missing-settings"),
        ("no tool", {"phpunit.xml.dist": "<phpunit/>"}, "unavailable", "missing-tool"),
    ],
}


@pytest.mark.parametrize(
    "check",
    [
        pytest.param(one, marks=[pytest.mark.slow] * (one in (SYNTAX, PHPUNIT, LARAVEL)))
        for one in TABLES
    ],
)
def test_rules(strict, check):
    need("php")
    strict.write(php.laravel_app() if check == LARAVEL else {"composer.json": {}})
    if check == PHPUNIT:
        php.link_phpunit(strict.root / "vendor/bin")
    for label, files, status, code in TABLES[check]:
        print(label)
        strict(files, check, status, code)
