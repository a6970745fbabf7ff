"""The control room window."""
