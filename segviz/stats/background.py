"""What including the background does to a mean."""

from dataclasses import dataclass

import pandas as pd

from segviz.core.segmentation import BACKGROUND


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

    @property
    def change(self) -> float:
        return self.included - self.without


def compute_background_effect(
    table: pd.DataFrame, summary: pd.DataFrame, metric: str
) -> BackgroundEffect:
    """Take the table and the summary of one pair, scored with ``include_background``."""
    without, included = summary.to_dict("records")
    left_out = without.get(f"{metric} undefined", 0)
    (own,) = table.loc[table["label"] == BACKGROUND, metric]
    return BackgroundEffect(
        without[metric], own, included[metric], without["n"] - left_out, left_out
    )
