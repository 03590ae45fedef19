"""Each profile's checktrail.NAME.json, and the part of its action that follows from it."""

import os
import shlex
from typing import Any, NamedTuple

from stillgreen.actions.checks.adapter import CheckKind, Context
from stillgreen.actions.model import Action, Command
from stillgreen.actions.verdict import not_run
from stillgreen.cas.codec import Json
from stillgreen.cas.errors import InputError
from stillgreen.cas.places import join
from stillgreen.graph.checktrail import strict_json as js
from stillgreen.graph.model import Project

MOST_PROBES = 1000
MOST_LISTED_NUXT_PROBES = 16  # Checktrail's limit

_LABEL = js.text(most=256)
_MODULE = js.text(r"(?!\d)\w+(\.(?!\d)\w+)*", "a module's dotted name, such as app.main")
_EXPORT = js.text(r"(?!\d)[\w$]+", "an identifier")
_URL = js.text(r"/(?![/\\])[^\x00-\x1f\x7f]*", "a path that starts with one `/`")


def _name(value: Any, field: str) -> Any:
    return None if value is None else js.prose(least=0)(value, field)


_MATCHED = js.list_of(js.record({"path": js.prose(least=0), "name": _name}))
_PROBES = js.list_of(js.record({"path": _URL, "matched": _MATCHED}), least=1, most=MOST_PROBES)
_LABELS = {"assembly": _LABEL, "environment": _LABEL}


class Profile(NamedTuple):
    name: str  # in its file's name; also the framework's package
    shape: js.Shape


PROFILES = {
    "python.fastapi-routes": Profile(
        "fastapi", {"module": _MODULE, "attribute": _EXPORT, **_LABELS}
    ),
    "python.django-routes": Profile("django", {"settings": _MODULE, **_LABELS}),
    "javascript.vue-router": Profile(
        "vue-router",
        {"module": js.path(), "attribute": _EXPORT, **_LABELS}
        | {"strict": js.flag, "sensitive": js.flag, "probes": _PROBES},
    ),
    "javascript.nuxt-runtime": Profile(
        "nuxt", {"assembly": _LABEL, "environment": js.one_of("test"), "probes": _PROBES}
    ),
}


def configured(kind: CheckKind, project: Project, context: Context) -> Action:
    """Without a command to run, and blocked if its file is missing or faulty.

    Its scope is that file alone: which sources count is what the run is seen to read.
    """
    profile = PROFILES[kind.id]
    file = join(project.path, f"checktrail.{profile.name}.json")
    try:
        settings = js.read(context.files, file, profile.shape)
        if settings is None:
            keys = ", ".join(("schemaVersion", *profile.shape))
            raise js.refusal(file, "it is missing", f"Create it, with the keys {keys}.")
        if "probes" in settings and context.config.is_strict(project.path, kind.id):
            _hold_to_the_list(file, profile, settings)
        if profile.name == "vue-router":
            _refuse_absent_module(file, settings["module"], context)
    except InputError as error:
        blocked = not_run("unavailable", "bad-policy", str(error))
        return Action(id=kind.id, task=kind.task, scope=(file,), blocked=blocked)
    # No command of the framework's own does the same.
    native = shlex.join(["stillgreen", "run", f"{project.path}#{kind.id}", "--no-cache"])
    return Action(
        id=kind.id,
        task=kind.task,
        scope=(file,),
        command=Command(native=native),
        data={"file": file, "settings": settings, "tool": profile.name},
    )


def _hold_to_the_list(file: str, profile: Profile, settings: Json) -> None:
    """Checktrail's narrower rules, for a check that its file lists."""
    probes, is_nuxt = settings["probes"], profile.name == "nuxt"
    if len({probe["path"] for probe in probes}) < len(probes):
        cause = "`probes` has a path twice"
    elif is_nuxt and len(probes) > MOST_LISTED_NUXT_PROBES:
        cause = (
            f"`probes` has {len(probes)} entries, and may have at most {MOST_LISTED_NUXT_PROBES}"
        )
    elif is_nuxt and any("#" in probe["path"] or not probe["matched"] for probe in probes):
        cause = "each of `probes` needs a record in `matched`, and a path without `#`"
    else:
        return
    raise js.refusal(file, cause, "Correct it, or name the check in stillgreen.toml instead.")


def _refuse_absent_module(file: str, module: str, context: Context) -> None:
    if not context.files.is_file(join(os.path.dirname(file) or ".", module)):
        cause = f"`module` is `{js.shown(module)}`, which is not a file of the project"
        raise js.refusal(file, cause, "Give its path from this file's folder.")
