"""Losses that compare the two inputs voxel by voxel."""

import math
from typing import Unpack

from segviz.core.errors import InputError
from segviz.losses.batch import NOTHING, Batch, Options, Tensor, require_share
from segviz.losses.docstrings import fill_docstring


@fill_docstring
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


@fill_docstring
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
    batch = Batch(reference, prediction, **options)
    tp, fp, fn = batch.count_overlap()
    shortfall = 1 - batch.divide(2 * tp, 2 * tp + fp + fn)
    # A root has an infinite gradient at 0, which turns into NaN even in the branch not taken.
    is_perfect = shortfall <= 0
    base = batch.xp.where(is_perfect, 1.0, shortfall)
    return batch.reduce(batch.xp.where(is_perfect, 0.0, base**gamma))


@fill_docstring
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
    require_share("alpha", alpha)
    batch = Batch(reference, prediction, **options)
    tp, fp, fn = batch.count_overlap()
    return batch.reduce(1 - batch.divide(tp, tp + alpha * fn + (1 - alpha) * fp))


@fill_docstring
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
    batch = Batch(reference, prediction, **options)
    xp = batch.xp
    tp, fp, fn = batch.count_overlap(by_class=True)
    sizes = batch.sum_voxels(batch.select_classes(batch.truth), by_class=True)
    is_absent = sizes == 0
    # Weights are relative to the smallest class, since 1 / size² of a large one underflows.
    smallest = xp.min(xp.where(is_absent, math.inf, sizes), axis=1, keepdims=True)
    smallest = xp.where(xp.isinf(smallest), 1.0, smallest)
    weights = (smallest / xp.where(is_absent, smallest, sizes)) ** 2
    whole = xp.sum(weights * (2 * tp + fp + fn), axis=1, keepdims=True) + batch.smooth * smallest**2
    parts = (weights * (fp + fn) / xp.where(whole < NOTHING, 1.0, whole)).mean(0)
    return parts if batch.average == "none" else parts.sum()


@fill_docstring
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
    batch = Batch(reference, prediction, **options)
    surprises, sizes = (each.sum(0) for each in batch.sum_surprises())
    if batch.average == "micro":
        return surprises.sum() / sizes.sum().clip(NOTHING, None)  # all may be ignored
    means = surprises / batch.xp.where(sizes == 0, 1.0, sizes)
    return means if batch.average == "none" else means.sum() / (sizes > 0).sum().clip(1, None)


@fill_docstring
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
    require_share("weight", weight)
    dice = dice_loss(reference, prediction, **options)
    if options.get("average") == "none":
        entropy = cross_entropy(reference, prediction, **options)[-len(dice) :]
    else:
        options["average"] = "micro"
        entropy = cross_entropy(reference, prediction, **options)
    return (1 - weight) * entropy + weight * dice
