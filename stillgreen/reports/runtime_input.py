"""An inventory file that a user names."""

from stillgreen.actions.runtime.inventory import Inventory
from stillgreen.actions.runtime.shape import FILE
from stillgreen.graph.input_file import read_json


def read_inventory(root: str, name: str, label: str) -> Inventory:
    """Raises InputError, whose message starts with `label`."""
    step = "Write it with `stillgreen export-runtime`."
    return Inventory.from_json(read_json(root, name, label, FILE, if_empty=step))
