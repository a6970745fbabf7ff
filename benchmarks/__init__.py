"""Measurements too long for the tests. docs/performance.md has the method and the results."""
