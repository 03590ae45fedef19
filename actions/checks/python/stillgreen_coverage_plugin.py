"""Measures xdist's workers, and keeps pytest-cov to measuring. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import json
import os
from importlib import import_module
from typing import Any

import pytest


def _started() -> Any:
    """On import, which is before any plug-in or conftest.py of the project's is loaded."""
    options = os.environ.get("STILLGREEN_COVERAGE_OPTIONS")
    coverage = import_module("coverage")
    if not (options and os.environ.get("PYTEST_XDIST_WORKER")) or coverage.Coverage.current():
        return None
    tool = coverage.Coverage(data_suffix=True, **json.loads(options))
    tool.start()
    return tool


_worker = _started()


def pytest_configure(config: Any) -> None:
    """Its reports and its threshold belong to the plain check."""
    if plugin := config.pluginmanager.getplugin("_cov"):
        plugin.options.cov_report.clear()
        plugin.options.cov_fail_under = 0


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish() -> None:
    if _worker:
        _worker.stop()
        _worker.save()
