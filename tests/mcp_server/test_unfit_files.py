"""Without --detailed, the error for a file names the field, and nothing of the user's."""

import pytest

from stillgreen.cas.errors import InputError
from stillgreen.mcp.errors import unfit


@pytest.mark.parametrize(
    ("cause", "told"),
    [
        (": `contracts[0].id` is `PRIVATE`, and must be", "`contracts[0].id`"),
        (": `entries[0].attributes.PRIVATE` must be a text", "`entries[0].attributes`"),
        (': `checks["PRIVATE"].findings` is missing', "`checks`"),
        (": unknown key `PRIVATE`", "an unknown key"),
        (":3: the key `PRIVATE` is given twice", "8 MiB"),
        (": `PRIVATE.a` leads more than 32 levels deep", "8 MiB"),
        (" is larger than 8 MiB", "8 MiB"),
    ],
)
def test_the_field_is_named(cause, told):
    error = InputError(f"`input`: PRIVATE.json{cause}.")
    said = str(unfit(error, {"input": "PRIVATE.json"}, "input", "a recipe", detailed=False))
    assert told in said and "PRIVATE" not in said
