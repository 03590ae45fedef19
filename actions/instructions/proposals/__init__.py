"""Assertions drawn, by rule, from what context files mention."""
