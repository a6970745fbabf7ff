"""Sound devices, the playback clock, and the host's turns."""
