"""The confusion matrix of a case's labels."""

import numpy as np
import pandas as pd

from segviz.core.case import Case
from segviz.core.label_overlap import count_overlaps
from segviz.core.segmentation import BACKGROUND


def tabulate_confusion(case: Case, most: int | None = None) -> pd.DataFrame:
    """Where labels overlap, a voxel counts for each of them.

    With ``most``, only that many labels stand beside the background: those with most errors.
    """
    labels = list(case.labels)
    if most is not None and len(labels) > most:
        errors = {x: case.pair(x).counts.fp + case.pair(x).counts.fn for x in labels}
        labels = sorted(labels, key=lambda label: -errors[label])[:most]
    places = {label: place for place, label in enumerate(sorted({BACKGROUND, *labels}))}
    counts = np.zeros((len(places),) * 2, np.int64)
    for truth, guess, shared in count_overlaps(case.reference, case.prediction, labels):
        counts[places[truth], places[guess]] = shared
    return pd.DataFrame(
        counts, pd.Index(places, name="reference"), pd.Index(places, name="prediction")
    )
