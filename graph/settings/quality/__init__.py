"""The tables below `[quality]`."""
