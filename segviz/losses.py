"""Training losses for NumPy arrays and PyTorch tensors alike. torch is never imported here."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypedDict, TypeVar, Unpack

import numpy as np
from array_api_compat import array_namespace, device, is_torch_array

from segviz.core.errors import InputError

__all__ = [
    "cross_entropy",
    "cross_entropy_dice_loss",
    "dice_loss",
    "focal_dice_loss",
    "generalised_dice_loss",
    "tversky_loss",
]

Tensor = Any
Average = Literal["macro", "micro", "none"]
_Loss = TypeVar("_Loss", bound=Callable[..., Tensor])
_NOTHING = 1e-30  # a sum below which single precision cannot divide
_TINY = 1e-12  # the least probability whose logarithm is taken


class Options(TypedDict, total=False):
    """The keywords that every loss takes. :class:`_Batch` has their defaults."""

    average: Average
    logits: bool
    multilabel: bool
    include_background: bool
    pooled: bool
    smooth: float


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
        """,
    "{returns}": """
        numpy.floating, numpy.ndarray or torch.Tensor
            The loss, or one loss per class with ``average="none"``. If `prediction` is a tensor,
            the loss is a differentiable tensor on the same device.
        """,
}


def _fill_docstring(loss: _Loss) -> _Loss:
    """Put the text that all losses share in place of a docstring's placeholders."""
    text = inspect.getdoc(loss) or ""
    for placeholder, shared in _SHARED_DOCS.items():
        text = text.replace(placeholder, inspect.cleandoc(shared))
    loss.__doc__ = text
    return loss


@_fill_docstring
def dice_loss(reference: Tensor, prediction: Tensor, **options: Unpack[Options]) -> Tensor:
    """Compute 1 − soft Dice.

    Parameters
    ----------
    {inputs}
    {options}

    Returns
    -------
    {returns}

    Examples
    --------
    >>> import segviz as sv
    >>> print(sv.losses.dice_loss([[1, 1], [0, 0]], [[1.0, 0.5], [0.5, 0.0]]))
    0.25
    """
    return focal_dice_loss(reference, prediction, gamma=1, **options)


@_fill_docstring
def focal_dice_loss(
    reference: Tensor, prediction: Tensor, *, gamma: float = 2, **options: Unpack[Options]
) -> Tensor:
    """Compute (1 − soft Dice)^gamma for each class, and average it.

    Parameters
    ----------
    {inputs}
    gamma : float, default 2
        A positive exponent. Above 1, it shifts the weight to the worst classes.
    {options}

    Returns
    -------
    {returns}

    Examples
    --------
    >>> import segviz as sv
    >>> print(sv.losses.focal_dice_loss([[1, 1], [0, 0]], [[1.0, 0.5], [0.5, 0.0]], gamma=2))
    0.0625
    """
    if not gamma > 0:
        raise InputError(f"gamma must be positive, not {gamma!r}.")
    batch = _Batch(reference, prediction, **options)
    tp, fp, fn = batch.count_overlap()
    shortfall = 1 - batch.divide(2 * tp, 2 * tp + fp + fn)
    # A root has an infinite gradient at 0, which turns into NaN even in the branch not taken.
    is_perfect = shortfall <= 0
    base = batch.xp.where(is_perfect, 1.0, shortfall)
    return batch.reduce(batch.xp.where(is_perfect, 0.0, base**gamma))


@_fill_docstring
def tversky_loss(
    reference: Tensor, prediction: Tensor, *, alpha: float = 0.5, **options: Unpack[Options]
) -> Tensor:
    """Compute 1 − TP / (TP + alpha·FN + (1 − alpha)·FP) from soft counts.

    Parameters
    ----------
    {inputs}
    alpha : float, default 0.5
        The weight of false negatives (FN), from 0 to 1, as in the Tversky metric. False
        positives (FP) weigh 1 − alpha.
    {options}

    Returns
    -------
    {returns}

    Examples
    --------
    >>> import segviz as sv
    >>> print(sv.losses.tversky_loss([[1, 1], [0, 0]], [[1.0, 0.0], [0.0, 0.0]], alpha=1))
    0.5
    """
    _require_share("alpha", alpha)
    batch = _Batch(reference, prediction, **options)
    tp, fp, fn = batch.count_overlap()
    return batch.reduce(1 - batch.divide(tp, tp + alpha * fn + (1 - alpha) * fp))


@_fill_docstring
def generalised_dice_loss(
    reference: Tensor, prediction: Tensor, **options: Unpack[Options]
) -> Tensor:
    """Compute the Dice loss with each class weighted by 1 / size² (Sudre et al., 2017).

    A class that the reference lacks gets the largest weight. ``average="none"`` gives each class's
    part of the loss.

    Parameters
    ----------
    {inputs}
    {options}

    Returns
    -------
    {returns}

    Examples
    --------
    Class 1 has two pixels and is found. Class 2 has one pixel and is missed.

    >>> import segviz as sv
    >>> reference = [[[1, 1, 2]]]
    >>> prediction = [[[[0, 0, 1]], [[1, 1, 0]], [[0, 0, 0]]]]
    >>> print(sv.losses.generalised_dice_loss(reference, prediction))
    0.5
    """
    batch = _Batch(reference, prediction, **options)
    xp = batch.xp
    tp, fp, fn = batch.count_overlap(by_class=True)
    sizes = batch.sum_voxels(batch.truth)
    is_absent = sizes == 0
    # Weights are relative to the smallest class, since 1 / size² of a large one underflows.
    smallest = xp.min(xp.where(is_absent, math.inf, sizes), axis=1, keepdims=True)
    smallest = xp.where(xp.isinf(smallest), 1.0, smallest)
    weights = (smallest / xp.where(is_absent, smallest, sizes)) ** 2
    whole = xp.sum(weights * (2 * tp + fp + fn), axis=1, keepdims=True) + batch.smooth * smallest**2
    parts = (weights * (fp + fn) / xp.where(whole < _NOTHING, 1.0, whole)).mean(0)
    return parts if batch.average == "none" else parts.sum()


@_fill_docstring
def cross_entropy(reference: Tensor, prediction: Tensor, **options: Unpack[Options]) -> Tensor:
    """Compute the mean of −log p, where p is the probability of the true class.

    The background always counts. The default is ``average="micro"``, with which every voxel weighs
    alike. With ``"macro"``, every class that is present weighs alike.

    Parameters
    ----------
    {inputs}
    {options}

    Returns
    -------
    {returns}

    Examples
    --------
    >>> import segviz as sv
    >>> print(f"{sv.losses.cross_entropy([[1, 0]], [[0.5, 0.5]]):.3f}")
    0.693
    """
    options.setdefault("average", "micro")
    batch = _Batch(reference, prediction, **options)
    surprises, sizes = (each.sum(0) for each in batch.sum_surprises())
    if batch.average == "micro":
        return surprises.sum() / sizes.sum()
    means = surprises / batch.xp.where(sizes == 0, 1.0, sizes)
    return means if batch.average == "none" else means.sum() / (sizes > 0).sum()


@_fill_docstring
def cross_entropy_dice_loss(
    reference: Tensor, prediction: Tensor, *, weight: float = 0.5, **options: Unpack[Options]
) -> Tensor:
    """Compute (1 − weight)·cross-entropy + weight·Dice loss.

    The cross-entropy weighs every voxel alike. With ``average="none"``, both terms cover the
    classes that the Dice loss covers.

    Parameters
    ----------
    {inputs}
    weight : float, default 0.5
        The share of the Dice loss, from 0 to 1.
    {options}

    Returns
    -------
    {returns}

    Examples
    --------
    >>> import segviz as sv
    >>> print(f"{sv.losses.cross_entropy_dice_loss([[1, 0]], [[0.5, 0.5]]):.3f}")
    0.597
    """
    _require_share("weight", weight)
    dice = dice_loss(reference, prediction, **options)
    if options.get("average") == "none":
        entropy = cross_entropy(reference, prediction, **options)[-len(dice) :]
    else:
        options["average"] = "micro"
        entropy = cross_entropy(reference, prediction, **options)
    return (1 - weight) * entropy + weight * dice


@dataclass
class _Batch:
    """Both sides as cases × classes × voxels, in at least single precision."""

    truth: Tensor
    output: Tensor
    average: Average = "macro"
    logits: bool = False
    multilabel: bool = False
    include_background: bool = False
    pooled: bool = False
    smooth: float = 0

    def __post_init__(self) -> None:
        if self.average not in ("macro", "micro", "none"):
            raise InputError(f"average must be macro, micro or none, not {self.average!r}.")
        truth, output = self.truth, self.output
        if not is_torch_array(output):
            truth, output = np.asarray(truth), np.asarray(output)
        xp = self.xp = array_namespace(output)
        if not is_torch_array(truth):
            truth = xp.asarray(np.array(truth))  # a copy, since torch refuses a flipped view
        # Half precision cannot count past 65,504.
        dtype = xp.float64 if output.dtype == xp.float64 else xp.float32
        truth = xp.astype(truth, dtype, copy=False, device=device(output))
        output = xp.astype(output, dtype, copy=False)
        if output.ndim < 4:
            truth, output = truth[None, None], output[None, None]
        cases, classes, *space = output.shape
        self.multilabel |= classes == 1
        self.truth = self._encode_one_hot(truth, cases, classes, space)
        self.output = output.reshape(cases, classes, -1)
        if not self.logits and (self.output.min() < -1e-3 or self.output.max() > 1 + 1e-3):
            raise InputError("The prediction has values outside 0..1. For logits give logits=True.")

    def _encode_one_hot(self, truth: Tensor, cases: int, classes: int, space: list[int]) -> Tensor:
        if tuple(truth.shape) not in [(cases, *each, *space) for each in ([classes], [1], [])]:
            raise InputError(
                f"The reference is {tuple(truth.shape)}, but the prediction is "
                f"{(cases, classes, *space)}. Both start with the axes N and C."
            )
        truth = truth.reshape(cases, -1, math.prod(space))
        is_numbered = truth.shape[1] < classes
        highest = classes - 1 if is_numbered else 1
        if truth.min() < 0 or truth.max() > highest or (is_numbered and (truth % 1 != 0).any()):
            raise InputError(f"The reference must hold values from 0 to {highest}.")
        if not is_numbered:
            return truth
        channels = self.xp.concat([truth == each for each in range(classes)], axis=1)
        return self.xp.astype(channels, truth.dtype)

    def sum_voxels(self, values: Tensor) -> Tensor:
        """Per case and scored class, or over the whole batch if it is pooled."""
        sums = values.sum(2)
        if not (self.multilabel or self.include_background):
            sums = sums[:, 1:]
        return sums.sum(0)[None] if self.pooled else sums

    def count_overlap(self, *, by_class: bool = False) -> list[Tensor]:
        """Soft TP, FP and FN."""
        shares = self.output
        if self.logits:
            shares = self.xp.exp(self._compute_log_probabilities(self.output))
        parts = shares * self.truth, shares * (1 - self.truth), (1 - shares) * self.truth
        counts = [self.sum_voxels(part) for part in parts]
        is_merged = self.average == "micro" and not by_class
        return [each.sum(1)[:, None] for each in counts] if is_merged else counts

    def sum_surprises(self) -> tuple[Tensor, Tensor]:
        """Per case and class, the summed −log p and the number of voxels in that sum."""
        surprise = -self.truth * self._compute_log_probabilities(self.output)
        if not self.multilabel:
            return surprise.sum(2), self.truth.sum(2)
        opposite = -self.output if self.logits else 1 - self.output
        surprise = surprise - (1 - self.truth) * self._compute_log_probabilities(opposite)
        return surprise.sum(2), self.xp.ones_like(self.truth).sum(2)

    def divide(self, numerator: Tensor, denominator: Tensor) -> Tensor:
        """A class that is in neither side costs nothing."""
        numerator, denominator = numerator + self.smooth, denominator + self.smooth
        # Adding 1 to both, unlike a constant ratio, keeps the gradient against false positives.
        is_empty = denominator < _NOTHING
        numerator = self.xp.where(is_empty, numerator + 1, numerator)
        return numerator / self.xp.where(is_empty, denominator + 1, denominator)

    def reduce(self, losses: Tensor) -> Tensor:
        return losses.mean(0) if self.average == "none" else losses.mean()

    def _compute_log_probabilities(self, output: Tensor) -> Tensor:
        xp = self.xp
        if not self.logits:
            return xp.log(output.clip(_TINY, None))
        output = output.clip(-1 / _NOTHING, 1 / _NOTHING)  # a masked class is -inf
        if self.multilabel:
            return -xp.logaddexp(-output, xp.zeros_like(output))
        shifted = output - xp.max(output, axis=1, keepdims=True)
        return shifted - xp.log(xp.sum(xp.exp(shifted), axis=1, keepdims=True))


def _require_share(name: str, value: float) -> None:
    if not 0 <= value <= 1:
        raise InputError(f"{name} must be from 0 to 1, not {value!r}.")
