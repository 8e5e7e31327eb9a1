"""The two inputs of a loss, checked and brought into one form."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, TypedDict

import numpy as np
from array_api_compat import array_namespace, device, is_torch_array

from segviz.core.errors import InputError

Tensor = Any
Average = Literal["macro", "micro", "none"]
NOTHING = 1e-30  # a sum below which single precision cannot divide
_TINY = 1e-12  # the least probability whose logarithm is taken


class Options(TypedDict, total=False):
    """The keywords that every loss takes. :class:`Batch` has their defaults."""

    average: Average
    logits: bool
    multilabel: bool
    include_background: bool
    pooled: bool
    smooth: float
    ignore: float | None


@dataclass
class Batch:
    """Both sides as cases × classes × voxels, in at least single precision."""

    truth: Tensor
    output: Tensor
    average: Average = "macro"
    logits: bool = False
    multilabel: bool = False
    include_background: bool = False
    pooled: bool = False
    smooth: float = 0
    ignore: float | None = None

    def __post_init__(self) -> None:
        if self.average not in ("macro", "micro", "none"):
            raise InputError(f"average must be macro, micro or none, not {self.average!r}.")
        if not (self.ignore is None or isinstance(self.ignore, Real)):
            raise InputError(f"ignore must be one number, such as 255, not {self.ignore!r}.")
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
        self.space = space
        self.multilabel |= classes == 1
        truth = self._flatten_truth(truth, cases, classes, space)
        self._is_ignored = None if self.ignore is None else truth == self.ignore
        self.truth = self._drop_ignored(self._encode_one_hot(self._drop_ignored(truth), classes))
        self.output = output.reshape(cases, classes, -1)
        if not self.logits and (self.output.min() < -1e-3 or self.output.max() > 1 + 1e-3):
            raise InputError("The prediction has values outside 0..1. For logits give logits=True.")

    def _flatten_truth(self, truth: Tensor, cases: int, classes: int, space: list[int]) -> Tensor:
        if tuple(truth.shape) not in [(cases, *each, *space) for each in ([classes], [1], [])]:
            raise InputError(
                f"The reference is {tuple(truth.shape)}, but the prediction is "
                f"{(cases, classes, *space)}. Both start with the axes N and C."
            )
        return truth.reshape(cases, -1, math.prod(space))

    def _drop_ignored(self, values: Tensor) -> Tensor:
        return values if self._is_ignored is None else self.xp.where(self._is_ignored, 0.0, values)

    def _encode_one_hot(self, truth: Tensor, classes: int) -> Tensor:
        is_numbered = truth.shape[1] < classes
        highest = classes - 1 if is_numbered else 1
        if truth.min() < 0 or truth.max() > highest or (is_numbered and (truth % 1 != 0).any()):
            raise InputError(
                f"The reference must hold values from 0 to {highest}. If another value marks what "
                "nobody labelled, name it, as in ignore=255."
            )
        if not is_numbered:
            return truth
        channels = self.xp.concat([truth == each for each in range(classes)], axis=1)
        return self.xp.astype(channels, truth.dtype)

    def select_classes(self, values: Tensor) -> Tensor:
        """Leave out the background, unless it is scored."""
        return values if self.multilabel or self.include_background else values[:, 1:]

    def compute_probabilities(self) -> Tensor:
        if not self.logits:
            return self._drop_ignored(self.output)
        return self._drop_ignored(self.xp.exp(self._compute_log_probabilities(self.output)))

    def sum_voxels(self, values: Tensor, *, by_class: bool = False) -> Tensor:
        """Per case and class, unless the batch is pooled or the average is micro."""
        sums = values.reshape(*values.shape[:2], -1).sum(2)
        sums = sums.sum(0)[None] if self.pooled else sums
        return sums.sum(1)[:, None] if self.average == "micro" and not by_class else sums

    def count_overlap(self, *, by_class: bool = False) -> list[Tensor]:
        """Soft TP, FP and FN."""
        truth, shares = map(self.select_classes, (self.truth, self.compute_probabilities()))
        parts = shares * truth, shares * (1 - truth), (1 - shares) * truth
        return [self.sum_voxels(part, by_class=by_class) for part in parts]

    def sum_surprises(self) -> tuple[Tensor, Tensor]:
        """Per case and class, the summed −log p and the number of voxels in that sum."""
        surprise = -self.truth * self._compute_log_probabilities(self.output)
        if not self.multilabel:
            return surprise.sum(2), self.truth.sum(2)
        opposite = -self.output if self.logits else 1 - self.output
        surprise = surprise - (1 - self.truth) * self._compute_log_probabilities(opposite)
        counted = self._drop_ignored(self.xp.ones_like(self.truth))
        return self._drop_ignored(surprise).sum(2), counted.sum(2)

    def divide(self, numerator: Tensor, denominator: Tensor) -> Tensor:
        """A class that is in neither side costs nothing."""
        numerator, denominator = numerator + self.smooth, denominator + self.smooth
        # Adding 1 to both, unlike a constant ratio, keeps the gradient against false positives.
        is_empty = denominator < NOTHING
        numerator = self.xp.where(is_empty, numerator + 1, numerator)
        return numerator / self.xp.where(is_empty, denominator + 1, denominator)

    def reduce(self, losses: Tensor) -> Tensor:
        return losses.mean(0) if self.average == "none" else losses.mean()

    def _compute_log_probabilities(self, output: Tensor) -> Tensor:
        xp = self.xp
        if not self.logits:
            return xp.log(output.clip(_TINY, None))
        output = output.clip(-1 / NOTHING, 1 / NOTHING)  # a masked class is -inf
        if self.multilabel:
            return -xp.logaddexp(-output, xp.zeros_like(output))
        shifted = output - xp.max(output, axis=1, keepdims=True)
        return shifted - xp.log(xp.sum(xp.exp(shifted), axis=1, keepdims=True))


def require_share(name: str, value: float) -> None:
    if not 0 <= value <= 1:
        raise InputError(f"{name} must be from 0 to 1, not {value!r}.")
