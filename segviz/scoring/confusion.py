"""The confusion matrix of a case's labels."""

from typing import TYPE_CHECKING

import numpy as np

from segviz.core.case import Case
from segviz.core.label_overlap import count_overlaps
from segviz.core.segmentation import BACKGROUND

if TYPE_CHECKING:
    import pandas as pd


def tabulate_confusion(case: Case) -> "pd.DataFrame":
    """Where labels overlap, a voxel counts for each of them."""
    import pandas as pd

    places = {label: place for place, label in enumerate(sorted({BACKGROUND, *case.labels}))}
    counts = np.zeros((len(places),) * 2, np.int64)
    for truth, guess, shared in count_overlaps(case.reference, case.prediction, case.labels):
        counts[places[truth], places[guess]] = shared
    return pd.DataFrame(
        counts, pd.Index(places, name="reference"), pd.Index(places, name="prediction")
    )
