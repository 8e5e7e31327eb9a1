"""Probabilities, logits and attention: one map, or one channel per class."""

from dataclasses import replace

import numpy as np

from segviz.core.arrays import Array
from segviz.core.errors import InputError, NotAMaskError
from segviz.core.probability import ProbabilityMap, Scale, softmax_maps
from segviz.core.segmentation import Coding, Segmentation
from segviz.io.options import Role

OVERSHOOT = 0.05  # of the range; resampling and scaled integers leave as much
UNSCALED = {"logits": Scale.LOGITS, "sigmoid": Scale.LOGITS, "attention": Scale.ATTENTION}


def from_map(values: Array, blank: Segmentation, scale: Scale, white: float = 1) -> Segmentation:
    storage = replace(blank.storage, coding=Coding.PROBABILITY)
    return replace(blank, storage=storage).with_maps({1: ProbabilityMap.of(values, scale, white)})


def from_channels(
    array: Array, blank: Segmentation, role: Role, meaning: str | None
) -> Segmentation:
    """One channel per class, along the last axis."""
    low, high = float(array.min()), float(array.max())
    require_finite(low, high)
    if array.dtype == bool:
        array = array.view(np.uint8)
    if meaning == "logits":
        array = np.exp(array.astype(np.float32) - array.max(axis=-1, keepdims=True))
        array /= array.sum(axis=-1, keepdims=True)
        low, high = 0, 1
    white = np.iinfo(array.dtype).max if array.dtype in (np.uint8, np.uint16) and high > 1 else 1
    scale = (
        Scale.PROBABILITY if meaning == "logits" else UNSCALED.get(meaning or "", Scale.PROBABILITY)
    )
    is_in_range = (
        low >= -OVERSHOOT and high <= white + OVERSHOOT and (white == 1 or high > white / 8)
    )
    if scale is Scale.PROBABILITY and not is_in_range:
        raise out_of_range(f"has {array.shape[-1]} channels with values", low, high, role)
    channels = np.moveaxis(array, -1, 0)
    if scale is Scale.PROBABILITY and _sum_to_one(array, white):
        mask = blank.with_maps(softmax_maps(dict(enumerate(channels)), white))
        note = "has one channel per class; the first is the background."
    else:
        maps = (ProbabilityMap.of(channel, scale, white) for channel in channels)
        mask = blank.with_maps(dict(enumerate(maps, 1)))
        note = "has one channel per class and none for the background; the first is label 1."
    if meaning not in UNSCALED and not ((array != 0) & (array != white)).any():  # one-hot
        mask = replace(mask, maps={})
    return mask.noting(note, *[("values", f"{role}=sigmoid")] * (meaning == "logits"))


def require_finite(low: float, high: float) -> None:
    if not np.isfinite([low, high]).all():
        word = "nan" if np.isnan(low) else f"{high if np.isinf(high) else low}"
        raise InputError(
            f"holds {word.replace('nan', 'NaN')}, which is no label. "
            f"To leave those voxels out, give --ignore {word}.",
            ("ignore", word),
        )


def out_of_range(start: str, low: float, high: float, role: Role) -> InputError:
    side = f"{role}=" * (role == "reference")
    return NotAMaskError(
        f"{start} from {low:.4g} to {high:.4g}, which are neither labels nor probabilities. "
        f"Declare them with --values {side}logits or --values {side}attention, or round them "
        "with --values labels. If it is the scan, give it as --image.",
        *(("values", f"{role}={meaning}") for meaning in ("logits", "attention", "labels")),
    )


def _sum_to_one(array: Array, white: float) -> bool:
    return bool((np.abs(array.sum(axis=-1, dtype=np.float32) / white - 1) <= OVERSHOOT).all())
