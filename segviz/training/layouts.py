"""Which axes of the two arrays of an update are cases, classes and space."""

from dataclasses import replace

import numpy as np

from segviz.core.arrays import Array
from segviz.core.errors import AmbiguityError, InputError
from segviz.core.grid import format_shape
from segviz.core.messages import Message, Option
from segviz.io.decode.softmax import holds_classes
from segviz.io.options import ROLES, ReadOptions

BATCH_OF_PICTURES, VOLUME = "NCHW", "CDHW"
_MEANINGS = {
    "NHW": "a batch of pictures",
    "DHW": "one volume",
    "NCHW": "a batch of pictures with a channel per class",
    "NDHW": "a batch of volumes",
    "NCDHW": "a batch of volumes with a channel per class",
    "HW": "one picture",
    "CHW": "one picture with a channel per class",
    "CDHW": "one volume with a channel per class",
    "NHWC": "a batch of pictures with the channels last",
    "NDHWC": "a batch of volumes with the channels last",
    "HWC": "one picture with the channels last",
    "DHWC": "one volume with the channels last",
}


def choose_layout(reference: Array, prediction: Array, earlier: str, *, resample: bool) -> str:
    """Take the only layout that fits, or PyTorch's where the arrays show it. Otherwise ask.

    ``earlier`` is the layout of the update before.
    """
    arrays = reference, prediction
    fitting = [each for each in _MEANINGS if _fits(each, arrays, "NDHW")]
    if resample and not fitting:
        fitting = [each for each in _MEANINGS if _fits(each, arrays, "N")]
    shapes = (
        f"The reference is {format_shape(reference.shape)} and the prediction is "
        f"{format_shape(prediction.shape)}"
    )
    if not fitting:
        raise InputError(
            f"{shapes}, which do not fit together. Give batches such as N×H×W and N×C×H×W, or "
            "lists of masks. If the prediction has another resolution, give ",
            Option("resample", True),
            " to the Evaluator.",
        )
    layout = fitting[0] if len(fitting) == 1 else _find_plain_layout(fitting, arrays, earlier)
    if {layout, earlier} == {BATCH_OF_PICTURES, VOLUME}:
        layout, fitting = "", [BATCH_OF_PICTURES, VOLUME]
        shapes += f", but the update before was read as {_MEANINGS[earlier]}"
    if layout:
        return layout
    offers: Message = ()
    if prediction.shape[-1] >= prediction.shape[-2]:  # which is seldom a number of classes
        fitting = [each for each in fitting if not each.endswith("C")] or fitting
    for each in fitting:
        offers += " For ", _MEANINGS[each], ", give ", Option("axes", each), "."
    raise AmbiguityError(f"{shapes}, so the Evaluator needs the names of their axes.", *offers)


def get_stated_layout(options: ReadOptions, role: str) -> str:
    """Give the letters of ``axes`` for one side, or else those for the other."""
    stated = [options.get_axes(each)[0] for each in sorted(ROLES, key=lambda x: x != role)]
    return next(filter(None, stated), "").upper()


def drop_batch_axis(options: ReadOptions) -> ReadOptions:
    """Give the options under which one case of a batch is read."""
    if not any("N" in get_stated_layout(options, role) for role in ROLES):
        return options
    stated = {role: options.get_axes(role) for role in ROLES}
    letters = {
        role if is_addressed else "": own.upper().replace("N", "")
        for role, (own, is_addressed) in stated.items()
        if own
    }
    return replace(options, axes=letters[""] if list(letters) == [""] else letters)


def fit_letters(layout: str, array: Array) -> str:
    """Name an array's axes. One of the two may lack C, as the targets of a loss do."""
    letters = layout if array.ndim == len(layout) else layout.replace("C", "")
    return letters if array.ndim == len(letters) else ""


def _fits(layout: str, arrays: tuple[Array, Array], shared: str) -> bool:
    letters = [fit_letters(layout, each) for each in arrays]
    if not all(letters) or layout not in letters:
        return False
    ours, theirs = (
        dict(zip(x, y.shape, strict=True)) for x, y in zip(letters, arrays, strict=True)
    )
    return all(ours.get(letter) == theirs.get(letter) for letter in shared)


def _find_plain_layout(fitting: list[str], arrays: tuple[Array, Array], earlier: str) -> str:
    small, large = sorted(arrays, key=np.ndim)
    if "NHW" in fitting:
        return "NHW" if len(small) == len(large) == 1 else ""  # one picture, whatever the 1 is
    layout = next((each for each in fitting if each.startswith("NC")), "")
    if not layout:
        return ""
    if small.ndim < large.ndim:
        # With as many cases as classes, the first axis could hold the classes of one volume.
        if VOLUME not in fitting or len(large) != len(small) or large.shape[1] == 1:
            return layout
        if earlier in (BATCH_OF_PICTURES, VOLUME):
            return earlier
        return "" if _suits_first_axis(small, large) else layout
    if 1 in (small.shape[1], large.shape[1]):
        return layout
    if layout == "NCDHW":
        return layout if large.shape[1] < large.shape[-1] else ""
    return layout if holds_classes(arrays[0], 1) else ""


def _suits_first_axis(labels: Array, channels: Array) -> bool:
    """Whether the labels follow the largest channel far better along the first axis."""
    if channels.shape[2:] != labels.shape[1:]:
        return False
    first, second = (np.count_nonzero(channels.argmax(axis) != labels) for axis in (0, 1))
    return bool(4 * first < second)
