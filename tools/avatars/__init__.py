"""Draws, rigs and exports the bundled Live2D avatars."""
