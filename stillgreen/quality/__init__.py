"""Quality evidence: one run's figures as a public and a private report."""
