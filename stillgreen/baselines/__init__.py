"""Make, compare and edit baselines. A run applies them through actions.baseline."""
