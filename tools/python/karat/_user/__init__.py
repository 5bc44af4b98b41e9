"""A user's own operations (docs/own-operations.md)."""
