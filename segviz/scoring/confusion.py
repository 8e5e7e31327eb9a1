"""The confusion matrix of a case's labels."""

import numpy as np
import pandas as pd

from segviz.core.case import Case
from segviz.core.label_overlap import count_overlaps
from segviz.core.segmentation import BACKGROUND


def tabulate_confusion(case: Case) -> pd.DataFrame:
    """Where labels overlap, a voxel counts for each of them."""
    places = {label: place for place, label in enumerate(sorted({BACKGROUND, *case.labels}))}
    counts = np.zeros((len(places),) * 2, np.int64)
    for truth, guess, shared in count_overlaps(case.reference, case.prediction, case.labels):
        counts[places[truth], places[guess]] = shared
    return pd.DataFrame(
        counts, pd.Index(places, name="reference"), pd.Index(places, name="prediction")
    )
