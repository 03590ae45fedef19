"""The names that a source file declares, one module for each language."""
