"""The tables of stillgreen.toml that belong to one feature each.

Each has a module here, loaded only when the table is present. Its `read(config, table)` checks
the table, usually with `config.checked` and a set of rules, and returns what `Config.section`
then gives.
"""

TABLES: tuple[str, ...] = (
    # By name.
    "architecture",
    "baseline",
    "contracts",
)
