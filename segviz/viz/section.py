"""One slice of a metric's evidence as a picture, for figures and thumbnails."""

from dataclasses import dataclass

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Array, Mask
from segviz.core.boxes import Box
from segviz.core.case import Image
from segviz.core.pair import RegionPair
from segviz.viz import backdrop, overlays
from segviz.viz.palette import BACKDROP, CATEGORIES, Code
from segviz.viz.planes import Plane

_DIMMED = 0.7  # of the image, so that overlays stand out


@dataclass(frozen=True)
class Section:
    """The part of one slice that holds a pair, with a margin."""

    pair: RegionPair
    plane: Plane
    index: int
    box: Box

    @classmethod
    def of(cls, pair: RegionPair, plane: Plane, index: int | None = None) -> "Section":
        """At ``index``, or at the worst slice."""
        whole = boxes.whole(pair.grid.shape)
        margin = max(10, max(boxes.shape(pair.box)) // 5)
        around = boxes.intersect(boxes.grow(pair.box, margin), whole)
        box = list(whole if boxes.is_empty(pair.box) else around)
        if plane.normal is None:
            return cls(pair, plane, 0, tuple(box))
        if index is None:
            codes = overlays.encode_overlap(pair, pair.box)
            errors = overlays.count_errors_by_slice(pair, codes, pair.box)[plane.normal]
            index = overlays.find_worst_slice(pair, errors, plane.normal)
        box[plane.normal] = slice(index, index + 1)
        return cls(pair, plane, index, tuple(box))

    def overlap(self) -> dict[Code, Mask]:
        codes = self._flat(overlays.encode_overlap(self.pair, self.box))
        return {code: codes == code for code in overlays.total_overlap(self.pair)}

    def masks(self) -> dict[Code, Mask]:
        return {
            Code.REFERENCE: self._flat(self.pair.reference.mask(self.box)),
            Code.PREDICTION: self._flat(self.pair.prediction.mask(self.box)),
        }

    def bands(self, tau: float) -> dict[Code, Mask]:
        regions = {
            Code.REFERENCE_BAND: self.pair.reference,
            Code.PREDICTION_BAND: self.pair.prediction,
        }
        return {
            code: self._flat(overlays.find_tau_band(region, self.pair.grid, self.box, tau))
            for code, region in regions.items()
        }

    def backdrop(self, image: Image | None) -> Array:
        """RGB, with rows down and columns to the right, both by rising index."""
        shape = [boxes.shape(self.box)[axis] for axis in (self.plane.down, self.plane.right)]
        if image is None:
            return np.full((*shape, 3), tuple(bytes.fromhex(BACKDROP[1:])), np.uint8)
        window = backdrop.list_windows(image)[backdrop.choose_window(image, self.pair)]
        grey = _DIMMED * backdrop.apply_window(
            self._flat(backdrop.to_grey(image)[self.box]), window
        )
        return np.repeat(grey.astype(np.uint8)[..., None], 3, axis=2)

    def _flat(self, array: Array) -> Array:
        plane = self.plane
        if plane.normal is None:
            return array.transpose(plane.down, plane.right)
        return np.asarray(array.transpose(plane.normal, plane.down, plane.right)[0])


def paint_layers(under: Array, layers: dict[Code, Mask]) -> Array:
    rgb = under.astype(np.float32)
    for code in sorted(layers):
        category = CATEGORIES[code]
        rgb[layers[code]] += category.opacity * (category.rgb - rgb[layers[code]])
    return np.asarray(np.rint(rgb), np.uint8)
