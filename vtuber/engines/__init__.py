"""Adapters for the models, the catalogue they come from, and the supervisor they run under."""
