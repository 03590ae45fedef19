"""Architecture policy: which projects may depend on which."""
