"""The soft clDice loss of Shit et al. (2021), whose skeleton is made of minima and maxima."""

from numbers import Integral
from typing import Any, Unpack

from segviz.core.errors import InputError
from segviz.losses.batch import NOTHING, Batch, Options, Tensor, require_share
from segviz.losses.docstrings import fill_docstring
from segviz.losses.overlap import dice_loss


@fill_docstring
def cldice_loss(
    reference: Tensor, prediction: Tensor, *, iterations: int = 10, **options: Unpack[Options]
) -> Tensor:
    """Compute 1 − soft centreline Dice (clDice), which is high where a tube is cut or missed.

    On binary masks it is 1 minus the metric ``ClDice(iterations=...)``. It does not see how thick
    a tube is, so train with :func:`dice_cldice_loss`.

    Parameters
    ----------
    {inputs}
    iterations : int, default 10
        The number of erosions. Give at least the radius of the thickest structure in voxels,
        because a thicker one has no skeleton. Time and memory grow with it.
    {options}

    Returns
    -------
    {returns}

    Examples
    --------
    The prediction covers 3 of a line's 5 pixels, and nothing else.

    >>> import segviz as sv
    >>> reference = [[1, 1, 1, 1, 1], [0, 0, 0, 0, 0]]
    >>> prediction = [[1.0, 1.0, 1.0, 0.0, 0.0], [0.0, 0.0, 0.0, 0.0, 0.0]]
    >>> print(f"{sv.losses.cldice_loss(reference, prediction):.3f}")
    0.250
    """
    if not isinstance(iterations, Integral) or iterations < 0:
        raise InputError(f"iterations must be a whole number from 0, not {iterations!r}.")
    batch = Batch(reference, prediction, **options)
    truth, shares = (
        each.reshape(*each.shape[:2], *batch.space)
        for each in map(batch.select_classes, (batch.truth, batch.compute_probabilities()))
    )

    def measure_covered_share(own: Tensor, other: Tensor) -> Tensor:
        skeleton = _peel(own, iterations, batch.xp)
        return batch.divide(batch.sum_voxels(skeleton * other), batch.sum_voxels(skeleton))

    sensitivity = measure_covered_share(truth, shares)
    precision = measure_covered_share(shares, truth)
    total = sensitivity + precision
    total = batch.xp.where(total < NOTHING, 1.0, total)
    return batch.reduce(1 - 2 * sensitivity * precision / total)


@fill_docstring
def dice_cldice_loss(
    reference: Tensor,
    prediction: Tensor,
    *,
    weight: float = 0.5,
    iterations: int = 10,
    **options: Unpack[Options],
) -> Tensor:
    """Compute (1 − weight)·Dice loss + weight·clDice loss, as Shit et al. (2021) train.

    Parameters
    ----------
    {inputs}
    weight : float, default 0.5
        The share of the clDice loss, from 0 to 1.
    iterations : int, default 10
        As in :func:`cldice_loss`.
    {options}

    Returns
    -------
    {returns}

    Examples
    --------
    The prediction follows the middle of a thick line. Dice is 0.5, and clDice is 1.

    >>> import segviz as sv
    >>> reference = [[0, 1, 1, 1, 0]] * 4
    >>> print(sv.losses.dice_cldice_loss(reference, [[0.0, 0.0, 1.0, 0.0, 0.0]] * 4))
    0.25
    """
    require_share("weight", weight)
    centreline = cldice_loss(reference, prediction, iterations=iterations, **options)
    return (1 - weight) * dice_loss(reference, prediction, **options) + weight * centreline


def _peel(values: Tensor, iterations: int, xp: Any) -> Tensor:
    """Unite what an opening removes from the values and from each of their erosions."""
    skeleton = xp.zeros_like(values)
    for _ in range(iterations + 1):
        eroded = _erode(values, xp)
        ridge = (values - _dilate(eroded, xp)).clip(0, None)
        skeleton, values = skeleton + (1 - skeleton) * ridge, eroded
    return skeleton


def _erode(values: Tensor, xp: Any) -> Tensor:
    """Take the minimum over each voxel and those that share a face with it."""
    least = values
    for axis in range(2, values.ndim):
        least = xp.minimum(least, xp.minimum(*_shift_both_ways(values, axis, xp)))
    return least


def _dilate(values: Tensor, xp: Any) -> Tensor:
    """Take the maximum over the box around each voxel."""
    for axis in range(2, values.ndim):
        values = xp.maximum(values, xp.maximum(*_shift_both_ways(values, axis, xp)))
    return values


def _shift_both_ways(values: Tensor, axis: int, xp: Any) -> tuple[Tensor, Tensor]:
    """The outermost voxels are repeated, so that nothing erodes from the edge of the picture."""

    def cut(array: Tensor, start: int | None, stop: int | None) -> Tensor:
        return array[(slice(None),) * axis + (slice(start, stop),)]

    padded = xp.concat([cut(values, None, 1), values, cut(values, -1, None)], axis=axis)
    return cut(padded, None, -2), cut(padded, 2, None)
