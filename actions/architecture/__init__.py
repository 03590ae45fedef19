"""The architecture of a workspace, as its files declare it and as its checks showed it."""
