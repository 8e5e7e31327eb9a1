"""One slice of a metric's evidence as a picture, for figures and thumbnails."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Array, Floats, Mask
from segviz.core.boxes import Box
from segviz.core.case import Image
from segviz.core.objects import Objects
from segviz.core.pair import RegionPair
from segviz.viz import backdrop, overlays
from segviz.viz.palette import BACKDROP, CATEGORIES, HEAT, Code, parse_colour
from segviz.viz.planes import Plane

_DIMMED = 0.7  # of the image, so that overlays stand out
_HEAT_OPACITY = 0.85  # at probability 1, as in the viewer


@dataclass(frozen=True)
class Section:
    """The part of one slice that holds a pair, with a margin.

    Its arrays have rows down and columns to the right, both by rising index.
    """

    pair: RegionPair
    plane: Plane
    index: int
    box: Box

    @classmethod
    def of(
        cls, pair: RegionPair, plane: Plane, index: int | None = None, codes: Array | None = None
    ) -> "Section":
        """At ``index``, or at the worst slice by ``codes``, which cover the pair's box."""
        whole = boxes.whole(pair.grid.shape)
        margin = max(10, max(boxes.shape(pair.box)) // 5)
        around = boxes.intersect(boxes.grow(pair.box, margin), whole)
        box = list(whole if boxes.is_empty(pair.box) else around)
        if plane.normal is None:
            return cls(pair, plane, 0, tuple(box))
        if index is None:
            if codes is None:
                codes = overlays.encode_overlap(pair, pair.box)
            errors = overlays.count_errors_by_slice(pair.grid, codes, pair.box)[plane.normal]
            index = overlays.find_worst_slice(errors, pair.box[plane.normal])
        box[plane.normal] = slice(index, index + 1)
        return cls(pair, plane, index, tuple(box))

    def widen(self) -> "Section":
        """Take in the whole slice."""
        box = list(boxes.whole(self.pair.grid.shape))
        if self.plane.normal is not None:
            box[self.plane.normal] = self.box[self.plane.normal]
        return replace(self, box=tuple(box))

    @property
    def shape(self) -> tuple[int, int]:
        lengths = boxes.shape(self.box)
        return lengths[self.plane.down], lengths[self.plane.right]

    def sample(self, side: int) -> tuple[Array, ...]:
        """Index the nearest voxel for each pixel of a picture whose longer side is ``side``."""
        spacing = self.pair.grid.spacing
        sizes = np.multiply(self.shape, [spacing[self.plane.down], spacing[self.plane.right]])
        pixels = np.maximum(1, np.rint(side * sizes / sizes.max())).astype(int)
        nearest = [
            ((np.arange(count) + 0.5) * length // count).astype(int)
            for count, length in zip(pixels, self.shape, strict=True)
        ]
        return np.ix_(*nearest)

    def orient(self, picture: Array) -> Array:
        """Turn a picture of this section as a screen shows it."""
        return picture[:: -1 if self.plane.flip_down else 1, :: -1 if self.plane.flip_right else 1]

    def cut_overlap(self) -> dict[Code, Mask]:
        codes = self._flatten(overlays.encode_overlap(self.pair, self.box))
        return {code: codes == code for code in overlays.total_overlap(self.pair)}

    def cut_objects(self, codes: Array, counted: Iterable[Code]) -> dict[Code, Mask]:
        """``codes`` cover the pair's box."""
        here = self.cut_values(codes)
        return {code: here == code for code in counted}

    def cut_values(self, values: Array) -> Array:
        """``values`` cover the pair's box, and are 0 beyond it."""
        here = np.zeros(boxes.shape(self.box), values.dtype)
        shared = boxes.intersect(self.box, self.pair.box)
        if not boxes.is_empty(shared):
            inside = values[boxes.relative_to(shared, self.pair.box)]
            here[boxes.relative_to(shared, self.box)] = inside
        return self._flatten(here)

    def cut_indices(self, objects: Objects) -> Array:
        """Each object's index plus 1, and 0 where there is none."""
        (lows, highs), here = objects.bounds, np.zeros(boxes.shape(self.box), np.int32)
        begins = np.array(boxes.origin(self.box))
        near = np.flatnonzero(((highs > begins) & (lows < begins + here.shape)).all(axis=1))
        if len(near):
            around = boxes.between(lows[near].min(axis=0), highs[near].max(axis=0))
            painted = objects.select(near).paint((near + 1).astype(np.int32), around)
            shared = boxes.intersect(self.box, around)
            here[boxes.relative_to(shared, self.box)] = painted[boxes.relative_to(shared, around)]
        return self._flatten(here)

    def cut_masks(self) -> dict[Code, Mask]:
        return {
            Code.REFERENCE: self._flatten(self.pair.reference.mask(self.box)),
            Code.PREDICTION: self._flatten(self.pair.prediction.mask(self.box)),
        }

    def cut_band(self, band: Code, tau: float) -> dict[Code, Mask]:
        region = self.pair.reference if band is Code.REFERENCE_BAND else self.pair.prediction
        return {band: self._flatten(overlays.find_tau_band(region, self.pair.grid, self.box, tau))}

    def cut_probabilities(self) -> Floats:
        """A mask is a map of 0 and 1. Ignored voxels are not scored, and so are left at 0."""
        pair = self.pair
        if pair.map is None:
            values = pair.prediction.mask(self.box).astype(np.float64)
        else:
            values = pair.map.to_probabilities(pair.map.values[self.box])
        return self._flatten(np.where(pair.ignored.mask(self.box), 0, values))

    def trace_reference(self) -> tuple[Floats, Floats]:
        """The x and y of the reference's outline: two ends for each voxel edge, then a NaN."""
        inside = np.pad(self.cut_masks()[Code.REFERENCE], 1)
        corner = np.array([self.box[self.plane.down].start, self.box[self.plane.right].start]) - 0.5
        edges = {
            (0, 1): inside[:-1, 1:-1] != inside[1:, 1:-1],
            (1, 0): inside[1:-1, :-1] != inside[1:-1, 1:],
        }
        lines = []
        for direction, is_edge in edges.items():
            starts = np.argwhere(is_edge) + corner
            lines.append(np.stack([starts, starts + direction, np.full_like(starts, np.nan)], 1))
        y, x = np.concatenate(lines).reshape(-1, 2).T
        return x, y

    def paint_backdrop(self, image: Image | None) -> Array:
        if image is None:
            return np.full((*self.shape, 3), parse_colour(BACKDROP), np.uint8)
        window = backdrop.list_windows(image)[backdrop.choose_window(image, self.pair)]
        values = self._flatten(backdrop.to_grey(image)[self.box])
        grey = _DIMMED * backdrop.apply_window(values, window)
        return np.repeat(grey.astype(np.uint8)[..., None], 3, axis=2)

    def _flatten(self, array: Array) -> Array:
        plane = self.plane
        if plane.normal is None:
            return array.transpose(plane.down, plane.right)
        return np.asarray(array.transpose(plane.normal, plane.down, plane.right)[0])


def paint_layers(under: Array, layers: dict[Code, Mask], least_opacity: float = 0) -> Array:
    rgb = under.astype(np.float32)
    for code in sorted(layers):
        category = CATEGORIES[code]
        opacity = max(category.opacity, least_opacity)
        rgb[layers[code]] += opacity * (category.rgb - rgb[layers[code]])
    return np.asarray(np.rint(rgb), np.uint8)


def paint_heat(under: Array, probabilities: Floats) -> Array:
    ramp = np.array([parse_colour(colour) for colour in HEAT])
    stops = np.linspace(0, 1, len(HEAT))
    heat = np.stack([np.interp(probabilities, stops, channel) for channel in ramp.T], -1)
    opacity = _HEAT_OPACITY * np.sqrt(probabilities)[..., None]
    return np.asarray(np.rint(under + opacity * (heat - under)), np.uint8)
