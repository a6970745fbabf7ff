"""Makes the song that ships in assets/songs."""
