"""Synthetic street scenes with the 19 classes and the size of Cityscapes."""

import numpy as np
from scipy import ndimage

CLASSES = 19
_SHAPE = 1024, 2048
_ROAD, _SIDEWALK, _BUILDING, _POLE, _VEGETATION, _SKY = 0, 1, 2, 5, 8, 10


def draw_street(seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Return a reference, and a prediction with displaced borders and some wrong patches."""
    rng = np.random.default_rng(seed)
    rows, columns = np.indices(_SHAPE)

    def noise(knots: int) -> np.ndarray:
        coarse = rng.standard_normal((knots, 2 * knots)).astype(np.float32)
        return ndimage.zoom(coarse, _SHAPE[0] / knots, order=1)

    aside, below = np.abs(columns - 1024), rows - 450
    reference = np.full(_SHAPE, _BUILDING, np.uint8)
    reference[below < -0.9 * aside + 60 * noise(4)] = _SKY
    reference[noise(4) + 0.15 * noise(64) > 0.5] = _VEGETATION
    reference[below > 0.15 * aside] = _SIDEWALK
    reference[below > 0.3 * aside] = _ROAD
    for left, top in rng.integers((0, 100), (2040, 400), (15, 2)):
        reference[top:600, left : left + rng.integers(4, 14)] = _POLE
    ragged = 1 + 0.25 * noise(32)
    things = sorted(set(range(CLASSES)) - set(np.unique(reference)))
    for label in things * 3:
        (y, x), (height, width) = rng.integers((300, 0), (600, 2048)), rng.integers(12, 80, 2)
        reference[np.hypot((rows - y) / height, (columns - x) / width) < ragged] = label
    displaced = rows + 3 * noise(32), columns + 3 * noise(32)
    prediction = ndimage.map_coordinates(reference, displaced, order=0, mode="nearest")
    is_wrong = noise(16) > 1.7
    prediction[is_wrong] = np.roll(prediction, 300, axis=1)[is_wrong]
    return reference, prediction
