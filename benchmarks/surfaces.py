"""segviz beside DeepMind's surface-distance on the phantom: ``python -m benchmarks.surfaces``."""

import statistics
import time
from collections.abc import Callable

import numpy as np
import surface_distance as peer

import segviz as sv
from benchmarks.phantom import SPACING, abdomen

METRICS, TAU, RUNS = ["dice", "surface_dice", "hd95"], 2, 3


def with_segviz(reference: np.ndarray, prediction: np.ndarray) -> np.ndarray:
    return (
        sv.score(reference, prediction, METRICS, tau=TAU, spacing=SPACING).table[METRICS].to_numpy()
    )


def with_peer(reference: np.ndarray, prediction: np.ndarray) -> np.ndarray:
    rows = []
    for label in range(1, reference.max() + 1):
        masks = reference == label, prediction == label
        distances = peer.compute_surface_distances(*masks, SPACING)
        surface_dice = peer.compute_surface_dice_at_tolerance(distances, TAU)
        rows.append(
            [
                peer.compute_dice_coefficient(*masks),
                surface_dice,
                peer.compute_robust_hausdorff(distances, 95),
            ]
        )
    return np.array(rows)


def timed(work: Callable[..., np.ndarray], *masks: np.ndarray) -> tuple[float, np.ndarray]:
    seconds = []
    for _ in range(RUNS):
        start = time.perf_counter()
        scores = work(*masks)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), scores


if __name__ == "__main__":
    masks = abdomen()
    (ours, scores), (theirs, expected) = timed(with_segviz, *masks), timed(with_peer, *masks)
    np.testing.assert_allclose(scores, expected, atol=1e-9)
    print(
        f"segviz {ours:.2f} s, surface-distance {theirs:.2f} s: {theirs / ours:.0f} times as fast"
    )
