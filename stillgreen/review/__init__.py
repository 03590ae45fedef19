"""Advice for a reviewer, and a record of what they said. None of it moves a run's outcome."""
