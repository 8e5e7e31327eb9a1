"""What including the background does to a mean."""

from dataclasses import dataclass

from segviz.core.segmentation import BACKGROUND
from segviz.results.results import Results


@dataclass(frozen=True)
class BackgroundEffect:
    """A metric's mean over the labels, the background's own score, and the mean with it.

    ``labels`` are in the first mean; ``left_out`` are not, because their score is undefined.
    """

    without: float
    own: float
    included: float
    labels: int
    left_out: int


def compute_background_effect(results: Results, metric: str) -> BackgroundEffect:
    """From the results of one pair, scored with ``include_background``."""
    without, included = results.summary().to_dict("records")
    left_out = without.get(f"{metric} undefined", 0)
    (own,) = results.table.loc[results.table["label"] == BACKGROUND, metric]
    return BackgroundEffect(
        without[metric], own, included[metric], without["n"] - left_out, left_out
    )
