"""Live2D characters, driven by a local language model, host a live stream."""

import os

# These libraries report usage unless told not to before they load. Child processes inherit this.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
