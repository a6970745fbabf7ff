import shutil

import numpy as np
import pytest

from vtuber import paths
from vtuber.world.messages import Cue


@pytest.fixture
def cue():
    def make(starts_at=0.0, mouth=(1.0,) * 100, caption="Hi.", index=0, speaker="Poppy", task="t", **acting):
        return Cue(task, index, speaker, caption, np.array(mouth, np.float32), starts_at, **acting)

    return make


@pytest.fixture
def own_avatar(home):
    """A copy of Poppy among the user's avatars, free to be damaged."""
    return shutil.copytree(paths.BUNDLED / "models/live2d/poppy", home / "models/live2d/小猫")
