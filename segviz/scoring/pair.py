"""One label of two masks, as the API hands it out."""

from typing import Any, Self

from segviz.core.case import Case
from segviz.core.errors import InputError
from segviz.core.label_names import LabelKey, parse_label
from segviz.core.messages import Option
from segviz.core.pair import RegionPair
from segviz.io.datasets.dataset_json import add_dataset_names
from segviz.io.datasets.inputs import pair_masks
from segviz.io.loading import CaseReader
from segviz.io.match.label_selection import find_label
from segviz.io.option_help import show_read_options
from segviz.io.options import ReadOptions
from segviz.io.sources import MaskLike, make_source
from segviz.metrics.base import Metric
from segviz.metrics.custom import MetricLike
from segviz.metrics.registry import make_metric


class Pair(RegionPair):
    """One label of a reference and a prediction. Call a metric on it, or :func:`plot` it.

    Each piece of evidence is measured once, when it is first needed. A pair keeps its own copy of
    the masks, and it can be pickled.

    Attributes
    ----------
    counts
        The voxels in both masks (``tp``), in the prediction only (``fp``), in the reference only
        (``fn``) and in neither (``tn``).
    masks
        The ``reference`` and the ``prediction`` as boolean arrays.
    surfaces
        The surface elements of the ``reference`` and of the ``prediction``, each with their
        ``areas`` and their ``distances`` to the other surface.
    grid : Grid
        The shape and the spacing that both masks share.

    Examples
    --------
    >>> import segviz as sv
    >>> pair = sv.Pair([[1, 1, 2], [1, 1, 2]], [[1, 0, 2], [1, 1, 2]], label=1)
    >>> pair.counts
    Counts(tp=3, fp=0, fn=1, tn=2)
    >>> sv.Recall()(pair).value
    0.75
    """

    case: Case
    read_options: ReadOptions

    @show_read_options()
    def __init__(
        self,
        reference: MaskLike,
        prediction: MaskLike,
        label: LabelKey | None = None,
        *,
        image: MaskLike | None = None,
        **options: Any,
    ) -> None:
        """Read both masks.

        Parameters
        ----------
        reference, prediction : path, array, tensor, image or Segmentation
            The two masks.
        label : int or str, optional
            The label's number or name; 0 is the background. Leave it out if there is only one.
        image : path or array, optional
            The scan or picture whose grid contours take.
        **options
        """
        read_options = ReadOptions(**options)
        read_options.parse_threshold()  # a pair has no model that a threshold could name
        truth = make_source(reference, "the reference").copy()
        predicted = make_source(prediction, "the prediction").copy()
        (inputs,) = pair_masks(truth, predicted, image, read_options.roi)
        read_options = add_dataset_names([inputs], read_options)
        case = CaseReader(truth, inputs.roi, read_options, inputs.image).read(predicted)
        vars(self).update(vars(self.of(case, label, read_options)))

    def choose_metric(self, given: MetricLike) -> Metric:
        """Make the metric that a spec stands for under this pair's protocol."""
        protocol = self.read_options.get_protocol()
        return make_metric(given, defaults=protocol.parameters if protocol else None)[1]

    @classmethod
    def of(cls, case: Case, label: LabelKey | None, options: ReadOptions) -> Self:
        if label is None and len(case.labels) > 1:
            raise InputError(
                f"The masks hold the labels {list(case.labels)}. Choose one with ",
                Option("label"),
                ".",
            )
        key = case.labels[0] if label is None else parse_label(label)
        number = key if key in case.labels else find_label(key, case.reference, case.prediction)
        return cls.adopt(case.pair(int(number)), case, options)

    @classmethod
    def adopt(cls, measured: RegionPair, case: Case, options: ReadOptions) -> Self:
        """Take over a pair of the core, with all that has been measured on it."""
        pair = cls.__new__(cls)
        vars(pair).update(vars(measured), case=case, read_options=options)
        return pair


Metric.read_pair = Pair
