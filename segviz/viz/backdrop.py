"""How an image's values become grey levels."""

import math
from typing import Any

import numpy as np

from segviz.core.arrays import Array
from segviz.core.case import Image
from segviz.core.pair import RegionPair

Window = tuple[float, float]  # level, width

_CT_WINDOWS: dict[str, Window] = {
    "Soft tissue": (40, 400),
    "Lung": (-600, 1500),
    "Bone": (400, 1800),
}


def _take_sample(values: Array, most: int = 200_000) -> Array:
    step = max(1, math.ceil((values.size / most) ** (1 / values.ndim)))
    return values[(slice(None, None, step),) * values.ndim]


def list_windows(image: Image) -> dict[str, Window]:
    """Named windows that suit an image."""
    values = _take_sample(to_grey(image)).astype(float)
    values = values[np.isfinite(values)]
    if not len(values):
        return {"Full range": (0.5, 1)}
    ranges: dict[str, Any] = {
        "Auto": np.percentile(values, [0.5, 99.8]),
        "Full range": (values.min(), values.max()),
    }
    if image.values.dtype == np.uint8:
        ranges["Full range"] = (0, 255)
    found = {
        name: (float(low + high) / 2, float(high - low) or 1)
        for name, (low, high) in ranges.items()
    }
    is_ct = -3100 < values.min() <= -900 and values.max() > 100
    return _CT_WINDOWS | found if is_ct else found


def choose_window(image: Image, pair: RegionPair) -> str:
    """The window that best shows a pair's structure."""
    if "Lung" not in list_windows(image):
        return "Auto"
    region = pair.reference if pair.reference.size else pair.prediction
    inside = _take_sample(image.values[region.box])[_take_sample(region.crop) == region.value]
    typical = float(np.median(inside)) if len(inside) and not pair.is_background else 0
    if typical < -300:
        return "Lung"
    return "Bone" if typical > 300 else "Soft tissue"


def to_grey(image: Image) -> Array:
    """Green stands in for colour: it holds most of the brightness, and a fundus's vessels."""
    return image.values[..., 1] if image.is_colour else image.values


def apply_window(values: Array, window: Window) -> Array:
    level, width = window
    return np.asarray(np.clip(np.nan_to_num((values - float(level)) / width + 0.5), 0, 1) * 255)
