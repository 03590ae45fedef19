"""From the settings to a policy on this workspace's projects, which it knows by their paths."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from stillgreen.cas.errors import InputError
from stillgreen.graph import globs
from stillgreen.graph.architecture.model import Ban, Policy
from stillgreen.graph.checktrail.strict_json import refusal, shown
from stillgreen.graph.config import Config
from stillgreen.graph.model import Project
from stillgreen.graph.settings.architecture import TABLE, Between, Settings
from stillgreen.graph.suggest import did_you_mean


class Rules:
    """Raises InputError. `given` is Checktrail's policy, with the name of its file."""

    def __init__(
        self,
        config: Config,
        settings: Settings,
        projects: Sequence[Project],
        given: tuple[Policy, str] | None,
    ) -> None:
        self._config = config
        self._paths = {project.path for project in projects}
        # A root that only holds its members is in the graph only if it is named outright.
        self._usual = {project.path for project in projects if not project.virtual}
        self._named: dict[str, set[str]] = {}
        for project in projects:
            if project.name:
                self._named.setdefault(project.name, set()).add(project.path)
        self._is_whole = not any(project.problem for project in projects)
        self._members: dict[str, set[str]] = {}  # of each layer
        own = self._layered(settings)
        policy = self._adopted(*given) if given else own
        self._members |= {name: set() for name in settings.layers}
        for path, layer in (own.layers or policy.layers or {}).items():
            self._members.setdefault(layer, set()).update({path} & self._paths)
        self.policy = replace(policy, bans=self._bans("forbid", settings.forbid))
        self.ignored = self._bans("ignore", settings.ignore)
        banned = (path for ban in self.policy.bans for path in (*ban.consumers, *ban.producers))
        self.projects = self._usual | self._paths.intersection([*(policy.layers or ()), *banned])

    def _adopted(self, policy: Policy, file: str) -> Policy:
        """An ID is a path, or else a name. One that is neither stays, and counts as missing."""
        layers: dict[str, str] = {}
        for index, (name, layer) in enumerate((policy.layers or {}).items()):
            field = f"`projects[{index}].id` is `{shown(name)}`"
            path, *others = [name] if name in self._paths else sorted(self._named.get(name, [name]))
            if others:
                cause = f"{field}, which both {path} and {others[0]} are called"
                raise refusal(file, cause, "Give a path instead.")
            if path in layers:
                raise refusal(file, f"{field}, but {path} is listed already", "Remove one.")
            layers[path] = layer
        return replace(policy, layers=layers)

    def _layered(self, settings: Settings) -> Policy:
        claims: dict[str, dict[bool, set[str]]] = {}  # by project, and whether it is by a glob
        allowed = set()
        for name, layer in settings.layers.items():
            keys = ("layers", name)
            field = f"layers.{name}"
            for pattern in layer.projects:
                for path in self._matching(pattern, (*keys, "projects"), f"{field}.projects"):
                    claim = claims.setdefault(path, {})
                    claim.setdefault(globs.is_glob(pattern), set()).add(name)
            for pattern in layer.uses:
                used = [n for n in settings.layers if n == pattern or fnmatchcase(n, pattern)]
                if not used:
                    where = (*keys, "uses"), f"{field}.uses"
                    raise self._unmatched(pattern, *where, "layer", settings.layers)
                allowed |= {(name, other) for other in used}
        layers = {}
        for path, claim in sorted(claims.items()):
            layers[path], *others = sorted(claim[min(claim)])
            if others:
                both = f"`{TABLE}.layers.{layers[path]}.projects` and that of `{others[0]}`"
                step = "Name it in only one; a path or a name outranks a glob."
                keys = ("layers", others[0])
                raise self._config.error((TABLE, *keys), f"{both} both match {path}", step)
        return Policy(
            layers=layers if settings.layers else None,
            allowed=frozenset(allowed),
            acyclic=settings.acyclic,
        )

    def _bans(self, key: str, rules: tuple[Between, ...]) -> tuple[Ban, ...]:
        def end(patterns: tuple[str, ...], field: str) -> tuple[str, ...]:
            found: set[str] = set()
            for one in patterns:
                layer = self._members.get(one)
                found |= self._matching(one, (key,), field) if layer is None else layer
            return tuple(sorted(found))

        return tuple(
            Ban(
                end(one.consumers, f"{key}[{index}].from"),
                end(one.producers, f"{key}[{index}].to"),
                one.transitive,
                one.reason,
            )
            for index, one in enumerate(rules)
        )

    def _matching(self, pattern: str, keys: tuple[str, ...], field: str) -> set[str]:
        if (path := os.path.normpath(pattern)) in self._paths:
            return {path}
        found = self._named.get(pattern, set())
        if globs.is_glob(pattern):
            named = (paths for name, paths in self._named.items() if globs.matches(pattern, name))
            placed = {path for path in self._usual if globs.matches(pattern, path)}
            found = self._usual & placed.union(*named)
        if not found and self._is_whole:  # else it may be the name in a broken manifest
            known = (*self._paths, *self._named, *self._members)
            raise self._unmatched(pattern, keys, field, "project", known)
        return found

    def _unmatched(
        self, pattern: str, keys: tuple[str, ...], field: str, noun: str, known: Iterable[str]
    ) -> InputError:
        cause = f"`{TABLE}.{field}` has `{shown(pattern)}`, which matches no {noun}"
        return self._config.error((TABLE, *keys, pattern), cause, did_you_mean(pattern, known))
