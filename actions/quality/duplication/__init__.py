"""Copied code, as jscpd finds it."""
