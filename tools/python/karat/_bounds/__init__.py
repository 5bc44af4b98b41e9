"""Runs a user's formula on numbers that carry a bound on their error (docs/spec/user.md)."""
