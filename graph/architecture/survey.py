"""All that the workspace's files say about its architecture, as an action's data."""

import os
from collections.abc import Sequence

from stillgreen.cas.codec import Json
from stillgreen.cas.places import is_under, join
from stillgreen.graph import parse
from stillgreen.graph.architecture.declared import declared_in
from stillgreen.graph.architecture.documents import POLICY, policy_from
from stillgreen.graph.architecture.model import Dependency, Policy
from stillgreen.graph.architecture.rules import Rules
from stillgreen.graph.checktrail import strict_json as js
from stillgreen.graph.config import Config
from stillgreen.graph.files import Files
from stillgreen.graph.input_file import MOST_BYTES
from stillgreen.graph.model import Project
from stillgreen.graph.root import CONFIG
from stillgreen.graph.settings.architecture import TABLE, Settings


def surveyed(
    projects: Sequence[Project],
    config: Config,
    files: Files,
    settings: Settings,
    given: tuple[Policy, str] | None = None,
) -> Json:
    """`given` stands in for the settings' own `policy`. Raises InputError."""
    rules = Rules(config, settings, projects, given or _policy_file(settings, config, files))
    sound = [project for project in projects if not project.problem]
    declared = [one for one in declared_in(sound, config, files) if not _is_ignored(one, rules)]
    return {
        "policy": rules.policy.to_json(),
        "projects": sorted(rules.projects),
        "broken": sorted({project.path for project in projects if project.problem}),
        "declared": list(map(list, declared)),
        "development": settings.development,
        "observes": settings.observed,
        "plugins": sorted({one.path for one in sound if _is_pytest_plugin(one, files)}),
        "ignored": [[list(one.consumers), list(one.producers)] for one in rules.ignored],
    }


def _is_ignored(edge: Dependency, rules: Rules) -> bool:
    """`graph --fix` declares every read for the sake of --base, also one that is to be no edge."""
    bans = rules.ignored if (edge.kind, edge.file) == ("configured", CONFIG) else ()
    return any(edge.consumer in one.consumers and edge.producer in one.producers for one in bans)


def _policy_file(settings: Settings, config: Config, files: Files) -> tuple[Policy, str] | None:
    if (file := settings.policy) is None:
        return None
    keys, subject = (TABLE, "policy"), f"`{TABLE}.policy` is `{js.shown(file)}`"
    if not is_under(files.real(file), os.path.realpath(files.root)):
        raise config.error(keys, f"{subject}, which leads out of the root", "Move it inside.")
    if files.read(file, MOST_BYTES) is None:
        raise config.error(keys, f"{subject}, which is no file", "Give its path from the root.")
    return policy_from(js.loads(parse.read_text(files, file) or "", file, POLICY), file), file


def _is_pytest_plugin(project: Project, files: Files) -> bool:
    """Once it is installed, every pytest loads it."""
    markers = project.markers if project.ecosystem == "python" else ()
    return any(b"pytest11" in (files.read(join(project.path, one)) or b"") for one in markers)
