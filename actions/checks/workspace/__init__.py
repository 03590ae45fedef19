"""Checks that belong to no ecosystem. Each is loaded only when the workspace asks for it.

Such an adapter is asked about every project, and about a stand-in for the workspace as a whole,
whose ecosystem is WORKSPACE. Its actions never make a project count as checked.
"""

import re
from typing import NamedTuple

from stillgreen.actions.model import WORKSPACE
from stillgreen.graph.config import Config
from stillgreen.graph.files import Files
from stillgreen.graph.model import Project
from stillgreen.graph.root import CONFIG


class Feature(NamedTuple):
    module: str
    table: str  # of stillgreen.toml
    file: str | None = None  # at the root; it switches the feature on without the table


FEATURES: tuple[Feature, ...] = (
    # By module.
    Feature("architecture", "architecture"),
    Feature("complexity", "quality.complexity"),
    Feature("contracts", "contracts"),
    Feature("coverage", "quality.coverage"),
    Feature("instructions", "instructions", ".groundtruth.jsonc"),
    Feature("duplication", "quality.duplication"),
    Feature("npm_audit", "quality.audit"),
    Feature("pip_audit", "quality.audit"),
    Feature("review", "quality.review"),
)
ADAPTERS = tuple(feature.module for feature in FEATURES)


def wanted(files: Files, config: Config) -> dict[str, str]:
    """Each adapter that is switched on, with the file that asks for it."""
    found = {}
    for module, table, file in FEATURES:
        if table in config.sections:
            found[f"{WORKSPACE}.{module}"] = CONFIG
        # With a checktrail.json nothing is switched on by being found.
        elif file and not config.policy and files.entries_like(".", re.escape(file)):
            found[f"{WORKSPACE}.{module}"] = file
    return found


def stand_in(marker: str) -> Project:
    """It owns no file, so that it changes nothing about what a change reaches."""
    return Project(path=".", ecosystem=WORKSPACE, name="", markers=(marker,), owns=(), virtual=True)
