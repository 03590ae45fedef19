"""An inventory file that a user names."""

import hashlib
import json
from typing import NamedTuple

from stillgreen.actions.runtime.inventory import Inventory
from stillgreen.actions.runtime.shape import FILE
from stillgreen.graph.input_file import read_json


class Side(NamedTuple):
    inventory: Inventory
    fingerprint: str  # of the whole file's data, whatever its spacing and the order of its keys


def read_inventory(root: str, name: str, label: str) -> Side:
    """Raises InputError, whose message starts with `label`."""
    step = "Write it with `stillgreen export-runtime`."
    data = read_json(root, name, label, FILE, if_empty=step)
    spelled = json.dumps(data, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    digest = hashlib.sha256(spelled.encode(errors="backslashreplace")).hexdigest()
    return Side(Inventory.from_json(data), digest)
