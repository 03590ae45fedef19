"""Baselines: findings that are known, and fail no check. docs/baselines.md has the rules."""
