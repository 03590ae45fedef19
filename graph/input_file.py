"""A file that a user names: inside the root, of a bounded size, and well formed."""

import os

from stillgreen.cas.atomic import open_regular
from stillgreen.cas.codec import Json
from stillgreen.cas.errors import InputError
from stillgreen.cas.places import is_under
from stillgreen.graph.checktrail import strict_json as js

MOST_BYTES = 8 << 20


def read_text(root: str, name: str, label: str, *, if_empty: str = "Fill it in.") -> str:
    """Raises InputError, whose message starts with `label`, such as "--input"."""
    subject = f"{label}: {js.shown(name)}"
    if not name or "\0" in name:
        raise InputError(f"{label}: {name!r} is not a path. Name a file.")
    path = os.path.realpath(os.path.join(root, name))
    if not is_under(path, os.path.realpath(root)):
        raise InputError(f"{subject} leads out of the root. Move it inside, or use --root.")
    try:
        with open_regular(path) as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        step = "Give a file's path from the root."
        raise InputError(f"{subject} cannot be read ({error.strerror}). {step}") from error
    if len(data) > MOST_BYTES:
        raise InputError(f"{subject} is larger than 8 MiB. Make it smaller.")
    if not data.strip():
        raise InputError(f"{subject} is empty. {if_empty}")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{subject} is not valid UTF-8. Save it as UTF-8.") from error


def read_json(
    root: str, name: str, label: str, shape: js.Shape, *, if_empty: str = "Fill it in."
) -> Json:
    text = read_text(root, name, label, if_empty=if_empty)
    return js.loads(text, f"{label}: {js.shown(name)}", shape)
