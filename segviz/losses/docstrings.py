"""The part of their docstrings that all losses share."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

_Loss = TypeVar("_Loss", bound=Callable[..., Any])
_SHARED_DOCS = {
    "{inputs}": """
        reference : array_like or torch.Tensor
            The true classes. It has the shape of `prediction`, or it holds class numbers, either
            without the C axis or with a C axis of length 1.
        prediction : array_like or torch.Tensor
            Probabilities or logits, as N×C×H×W or N×C×D×H×W. An array with two or three axes is
            a single probability map.
        """,
    "{options}": """
        **options
            The keywords that every loss takes:

            average : {"macro", "micro", "none"}
                ``"macro"`` takes the mean over classes, and is the default unless the loss says
                otherwise. ``"micro"`` adds up their counts. ``"none"`` gives one loss per class.
            logits : bool, default False
                Whether to apply a softmax first, or a sigmoid for one channel or `multilabel`.
            multilabel : bool, default False
                Whether the channels are independent, so that none is the background.
            include_background : bool, default False
                Whether channel 0 counts in the overlap.
            pooled : bool, default False
                Whether to add up the overlap's counts over the batch, instead of averaging the
                losses of its cases.
            smooth : float, default 0
                A term that is added to the overlap's numerator and denominator. Without it, a
                class that is in neither input still costs 0.
            ignore : int, optional
                A value of the reference, such as 255 or -100, whose voxels count on neither side.
        """,
    "{returns}": """
        numpy.floating, numpy.ndarray or torch.Tensor
            The loss, or one loss per class with ``average="none"``. If `prediction` is a tensor,
            the loss is a differentiable tensor on the same device.
        """,
}


def fill_docstring(loss: _Loss) -> _Loss:
    """Put the text that all losses share in place of a docstring's placeholders."""
    text = inspect.getdoc(loss) or ""
    for placeholder, shared in _SHARED_DOCS.items():
        text = text.replace(placeholder, inspect.cleandoc(shared))
    loss.__doc__ = text
    return loss
