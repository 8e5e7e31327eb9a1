"""Training losses for NumPy arrays and PyTorch tensors alike. torch is never imported here.

``prediction`` is N×C×H×W or N×C×D×H×W; one with two or three axes is a single map. ``reference``
has the same shape, or holds class numbers without the C axis or with one of length 1.
"""

import sys
from dataclasses import dataclass
from typing import Any, Literal, TypedDict, Unpack

import numpy as np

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


def dice_loss(reference: Tensor, prediction: Tensor, **options: Unpack[Options]) -> Tensor:
    """1 − soft Dice."""
    return focal_dice_loss(reference, prediction, gamma=1, **options)


def focal_dice_loss(
    reference: Tensor, prediction: Tensor, *, gamma: float = 2, **options: Unpack[Options]
) -> Tensor:
    """(1 − soft Dice)^gamma per class. Above 1, gamma shifts the weight to the worst classes."""
    if not gamma > 0:
        raise InputError(f"gamma must be positive, not {gamma!r}.")
    batch = _Batch(reference, prediction, **options)
    tp, fp, fn = batch.counts()
    shortfall = 1 - batch.ratio(2 * tp, 2 * tp + fp + fn)
    is_perfect = shortfall <= 0  # where a root would have no gradient
    return batch.averaged((shortfall + is_perfect) ** gamma * ~is_perfect)


def tversky_loss(
    reference: Tensor, prediction: Tensor, *, alpha: float = 0.5, **options: Unpack[Options]
) -> Tensor:
    """1 − TP / (TP + alpha·FN + (1 − alpha)·FP). As in the metric, alpha weighs false negatives."""
    _require_share("alpha", alpha)
    batch = _Batch(reference, prediction, **options)
    tp, fp, fn = batch.counts()
    return batch.averaged(1 - batch.ratio(tp, tp + alpha * fn + (1 - alpha) * fp))


def generalised_dice_loss(
    reference: Tensor, prediction: Tensor, **options: Unpack[Options]
) -> Tensor:
    """Dice with each class weighted by 1 / size² (Sudre et al., 2017).

    A class that the reference lacks gets the largest weight. ``average="none"`` gives each class's
    part of the loss.
    """
    batch = _Batch(reference, prediction, **options)
    tp, fp, fn = batch.counts(by_class=True)
    sizes = batch.summed(batch.truth)
    # Relative to the smallest class, since 1 / size² of a large one underflows.
    largest = batch.xp.amax(sizes, 1)[:, None]
    smallest = batch.xp.amin(sizes + (sizes == 0) * (largest + (largest == 0)), 1)[:, None]
    weights = (smallest / (sizes + (sizes == 0) * smallest)) ** 2
    whole = (weights * (2 * tp + fp + fn)).sum(1)[:, None] + batch.smooth * smallest**2
    parts = (weights * (fp + fn) / (whole + (whole < _NOTHING))).mean(0)
    return parts if batch.average == "none" else parts.sum()


def cross_entropy(reference: Tensor, prediction: Tensor, **options: Unpack[Options]) -> Tensor:
    """The mean of −log p of the true class, the background always among them.

    By default (``micro``) every voxel weighs alike; with ``macro`` every class that is present.
    """
    options.setdefault("average", "micro")
    batch = _Batch(reference, prediction, **options)
    surprises, sizes = (each.sum(0) for each in batch.surprises())
    if batch.average == "micro":
        return surprises.sum() / sizes.sum()
    means = surprises / (sizes + (sizes == 0))
    return means if batch.average == "none" else means.sum() / (sizes > 0).sum()


def cross_entropy_dice_loss(
    reference: Tensor, prediction: Tensor, *, weight: float = 0.5, **options: Unpack[Options]
) -> Tensor:
    """(1 − weight)·cross-entropy + weight·Dice loss. Per class, both cover the same classes."""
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
        self.xp: Any = sys.modules["torch"] if hasattr(self.output, "detach") else np
        output: Tensor = np.asarray(self.output) if self.xp is np else self.output
        # Half precision cannot count past 65,504.
        kind = self.xp.float64 if output.dtype == self.xp.float64 else self.xp.float32
        if self.xp is np:
            truth, output = np.asarray(self.truth, kind), output.astype(kind)
        else:
            given = self.truth.copy() if isinstance(self.truth, np.ndarray) else self.truth
            truth = self.xp.as_tensor(given, device=output.device).to(kind)
            output = output.to(kind)
        if output.ndim < 4:
            truth, output = truth[None, None], output[None, None]
        cases, classes, *space = output.shape
        self.multilabel |= classes == 1
        self.truth = self._one_hot(truth, cases, classes, space)
        self.output = output.reshape(cases, classes, -1)
        if not self.logits and (self.output.min() < -1e-3 or self.output.max() > 1 + 1e-3):
            raise InputError("The prediction has values outside 0..1. For logits give logits=True.")

    def _one_hot(self, truth: Tensor, cases: int, classes: int, space: list[int]) -> Tensor:
        if tuple(truth.shape) not in [(cases, *each, *space) for each in ([classes], [1], [])]:
            raise InputError(
                f"The reference is {tuple(truth.shape)}, but the prediction is "
                f"{(cases, classes, *space)}. Both start with the axes N and C."
            )
        truth = truth.reshape(cases, -1, int(np.prod(space)))
        is_numbered = truth.shape[1] < classes
        highest = classes - 1 if is_numbered else 1
        if truth.min() < 0 or truth.max() > highest or (is_numbered and (truth % 1 != 0).any()):
            raise InputError(f"The reference must hold values from 0 to {highest}.")
        if not is_numbered:
            return truth
        return self.xp.concatenate([(truth == each) + 0 * truth for each in range(classes)], 1)

    def summed(self, values: Tensor) -> Tensor:
        """Per case and scored class, or over the whole batch if it is pooled."""
        sums = values.sum(2)[:, 0 if self.multilabel or self.include_background else 1 :]
        return sums.sum(0)[None] if self.pooled else sums

    def counts(self, *, by_class: bool = False) -> list[Tensor]:
        """Soft TP, FP and FN."""
        shares = self.xp.exp(self._log(self.output)) if self.logits else self.output
        parts = shares * self.truth, shares * (1 - self.truth), (1 - shares) * self.truth
        counts = [self.summed(part) for part in parts]
        is_merged = self.average == "micro" and not by_class
        return [each.sum(1)[:, None] for each in counts] if is_merged else counts

    def surprises(self) -> tuple[Tensor, Tensor]:
        """Per case and class, the summed −log p and the number of voxels in that sum."""
        surprise = -self.truth * self._log(self.output)
        if not self.multilabel:
            return surprise.sum(2), self.truth.sum(2)
        surprise = surprise - (1 - self.truth) * self._log(
            -self.output if self.logits else 1 - self.output
        )
        return surprise.sum(2), self.xp.ones_like(self.truth).sum(2)

    def ratio(self, numerator: Tensor, denominator: Tensor) -> Tensor:
        """A class that is in neither side costs nothing."""
        padding = denominator + self.smooth < _NOTHING
        return (numerator + self.smooth + padding) / (denominator + self.smooth + padding)

    def averaged(self, losses: Tensor) -> Tensor:
        return losses.mean(0) if self.average == "none" else losses.mean()

    def _log(self, output: Tensor) -> Tensor:
        xp = self.xp
        if not self.logits:
            return xp.log(output.clip(_TINY, None))
        output = output.clip(-1 / _NOTHING, 1 / _NOTHING)  # a masked class is -inf
        if self.multilabel:
            return -xp.logaddexp(-output, xp.zeros_like(output))
        shifted = output - xp.amax(output, 1)[:, None]
        return shifted - xp.log(xp.exp(shifted).sum(1))[:, None]


def _require_share(name: str, value: float) -> None:
    if not 0 <= value <= 1:
        raise InputError(f"{name} must be from 0 to 1, not {value!r}.")
