"""A review's outcomes as checks, and what they share with the review commands."""
