"""Live2D characters, driven by a local language model, host a live stream."""
