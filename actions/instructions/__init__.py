"""Hold what AGENTS.md and its like say about a repository against the repository."""
