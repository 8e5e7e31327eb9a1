"""A synthetic picture crowded with numbered cells, and a prediction with each kind of error."""

import numpy as np
import scipy

_PITCH = 4096 / 100  # pixels from one cell to the next


def draw_crowd(across: int = 100) -> tuple[np.ndarray, np.ndarray]:
    """``across``² cells, most of which touch a neighbour. The default fills 4096² pixels."""
    rng, side = np.random.default_rng(15), round(across * _PITCH)
    centres = (np.indices((across, across)).reshape(2, -1).T + 0.5) * _PITCH
    centres += rng.uniform(-8, 8, centres.shape)
    reference = _grow_cells(centres, side)
    prediction = _grow_cells(centres + rng.normal(0, 2, centres.shape).clip(-5, 5), side)
    numbers = np.arange(len(centres) + 1, dtype=np.uint16)
    merged, split, missed = np.array_split(rng.permutation(numbers[2:])[: len(centres) // 10], 3)
    is_lower_half = np.arange(side)[:, None] > np.r_[0, centres[:, 0]].astype(np.uint16)[prediction]
    prediction[is_lower_half & np.isin(prediction, split)] += len(centres)
    numbers = np.arange(2 * len(centres) + 1)
    numbers[merged], numbers[missed] = merged - 1, 0
    # A model numbers its objects without gaps, and in an order of its own.
    ranks = np.unique(numbers[prediction], return_inverse=True)[1].reshape(side, side)
    return reference, np.r_[0, rng.permutation(ranks.max()) + 1].astype(np.uint16)[ranks]


def _grow_cells(centres: np.ndarray, side: int) -> np.ndarray:
    seeds = np.zeros((side, side), np.uint16)
    seeds[tuple(centres.astype(int).T)] = np.arange(len(centres)) + 1
    distances, nearest = scipy.ndimage.distance_transform_edt(seeds == 0, return_indices=True)
    return seeds[tuple(nearest)] * (distances < 20)
