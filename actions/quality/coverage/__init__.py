"""Coverage: measuring it or reading its reports, and the gates on it."""
