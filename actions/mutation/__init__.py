"""Mutation experiments: run the tests on edited sources, in a private copy of the checkout."""
