"""The picture: Live2D avatars and subtitles."""
