"""Speech recognition through faster-whisper."""
