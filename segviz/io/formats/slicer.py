"""The segments of 3D Slicer's .seg.nrrd: each is one value in one layer."""

import re
from itertools import count
from typing import Any

import numpy as np

from segviz.core.region import Region, split_labels
from segviz.core.segmentation import Segmentation, Storage
from segviz.io.raster import Raster, format_colour


def has_segments(header: dict[str, Any]) -> bool:
    return any(key.startswith(("Segment0_", "Segmentation_")) for key in header)


def read_segments(raster: Raster, header: dict[str, Any]) -> Segmentation:
    stack = (
        np.moveaxis(raster.array, raster.axes.index("c"), 0)
        if "c" in raster.axes
        else [raster.array]
    )
    layers = [split_labels(layer) for layer in stack]
    listed: list[str] = []
    while any(key.startswith(f"Segment{len(listed)}_") for key in header):
        listed.append(f"Segment{len(listed)}_")
    # Before Slicer 4.11 every segment had a layer to itself, and named neither.
    places = [
        (
            int(header.get(f"{prefix}Layer", min(index, len(layers) - 1))),
            int(header.get(f"{prefix}LabelValue", 1)),
        )
        for index, prefix in enumerate(listed)
    ]
    titles = [header.get(f"{prefix}Name", "") for prefix in listed]
    unlisted = {value: region for value, region in layers[0].items() if (0, value) not in places}
    labels = _number_segments([value for _, value in places], titles, set(unlisted))
    regions, colours = dict(unlisted), {}
    for prefix, label, (layer, value) in zip(listed, labels, places, strict=True):
        regions[label] = layers[layer].get(value) or Region.empty(raster.grid.ndim)
        if colour := header.get(f"{prefix}Color"):
            colours[label] = format_colour([float(word) for word in colour.split()], 255)
    return Segmentation(
        regions,
        raster.grid,
        names=dict(zip(labels, titles, strict=True)),
        colours=colours,
        reading_notes=raster.notes,
        storage=Storage(cropped=True),
    )


def _number_segments(values: list[int], names: list[str], unlisted: set[int]) -> list[int]:
    """Give each segment its value as its label, unless two layers use one value.

    Slicer gives a segment another value when an overlap moves it to a new layer. Default names
    are not matched between files, so their numbers must then stand in for the lost values.
    """
    wanted = values
    if len(set(values)) < len(values):
        defaults = [re.fullmatch(r"Segment[_ ]([1-9]\d*)", name) for name in names]
        taken = unlisted | {value for value, own in zip(values, defaults, strict=True) if not own}
        wanted = [
            int(own[1]) if own and int(own[1]) not in taken else value
            for value, own in zip(values, defaults, strict=True)
        ]
    fresh = count(max([0, *wanted, *unlisted]) + 1)
    return [next(fresh) if label in wanted[:at] else label for at, label in enumerate(wanted)]
