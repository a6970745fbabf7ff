"""Local voices through Piper."""
