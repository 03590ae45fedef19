"""Contracts: the payloads that a producer gave, against the JSON Schema of a consumer."""
