"""Quality evidence: figures about the code, with optional gates."""
