"""Dependency audits: what a service knows against the packages that a workspace uses."""
