"""Cyclomatic complexity, as lizard counts it."""
