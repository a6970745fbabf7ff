"""Finds Poppy's mouth on a 640x360 stage with two avatars."""

import numpy as np

POPPY_MOUTH = np.s_[194:211, 165:187]


def mouth_pixels(picture):
    red, green, _ = picture[POPPY_MOUTH].reshape(-1, 3).T
    return np.count_nonzero((red > 80) & (green < 140))
