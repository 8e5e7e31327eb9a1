"""The segments of 3D Slicer's .seg.nrrd: each is one value in one layer."""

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
    fresh = count(max((value for _, value in places), default=0) + 1)
    regions, names, colours = {}, {}, {}
    for prefix, (layer, value) in zip(listed, places, strict=True):
        label = next(fresh) if value in regions else value
        regions[label] = layers[layer].get(value) or Region.empty(raster.grid.ndim)
        names[label] = header.get(f"{prefix}Name", "")
        if colour := header.get(f"{prefix}Color"):
            colours[label] = format_colour([float(word) for word in colour.split()], 255)
    for value, region in layers[0].items():
        if (0, value) not in places:  # painted, but not listed as a segment
            regions.setdefault(value, region)
    return Segmentation(
        regions,
        raster.grid,
        names=names,
        colours=colours,
        reading_notes=raster.notes,
        storage=Storage(cropped=True),
    )
