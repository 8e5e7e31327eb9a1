"""One structure as the reference and as each model has it, all in the same view."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from segviz.core.arrays import Array
from segviz.core.case import Image
from segviz.core.errors import InputError
from segviz.core.pair import RegionPair
from segviz.core.region import Region
from segviz.metrics.base import Metric
from segviz.viz import object_pictures, overlays
from segviz.viz.palette import Code
from segviz.viz.planes import list_planes
from segviz.viz.projection import draw_projections
from segviz.viz.section import Section
from segviz.viz.thumbnail import is_drawn_whole, paint_slice

_REFERENCE_OPACITY = 0.75  # alone, it need not let another mask show through
_SIDES = {"SLIR": "from the front", "ALPR": "from the feet", "SPIA": "from the left"}


@dataclass(frozen=True)
class SideBySide:
    """RGB pictures of one size, the reference's first. ``place`` says which view of a volume."""

    pictures: list[Array]
    place: str
    is_slice: bool = False
    has_ignored: bool = False


def paint_side_by_side(
    pairs: Sequence[RegionPair], image: Image | None, matcher: Metric, side: int
) -> SideBySide:
    """The view does not depend on the order of the models, so it favours none."""
    first = pairs[0]
    if len({pair.grid.shape for pair in pairs}) > 1:
        raise InputError("The predictions span different grids, so they cannot share a view.")
    united = first.with_prediction(Region.union([pair.prediction for pair in pairs]))
    codes = [overlays.encode_overlap(pair, united.box) for pair in pairs]
    if first.reference.size and is_drawn_whole(first):
        reference = first.reference.mask(united.box) * np.uint8(Code.REFERENCE)
        pictures, letters = draw_projections([reference, *codes], first.grid, side)
        return SideBySide(pictures, _SIDES[letters] if first.grid.orientation else "whole volume")
    plane, index = list_planes(first.grid)[0], None
    if plane.normal is not None:
        errors = [overlays.count_errors_by_slice(first.grid, x, united.box) for x in codes]
        summed = np.sum([each[plane.normal] for each in errors], axis=0)
        index = overlays.find_worst_slice(summed, united.box[plane.normal])
    shared = Section.of(united, plane, index)
    sections = [replace(shared, pair=pair) for pair in pairs]
    place = "" if index is None else f"slice {index}"
    if first.has_instances:
        pictures = object_pictures.paint_models(sections, matcher, image, side)
        return SideBySide(pictures, place, index is not None)
    alone = {Code.REFERENCE: shared.cut_masks()[Code.REFERENCE]}
    pictures = [paint_slice(sections[0], alone, image, side, _REFERENCE_OPACITY)]
    pictures += [paint_slice(each, each.cut_overlap(), image, side) for each in sections]
    has_ignored = bool(first.ignored.mask(shared.box).any())
    return SideBySide(pictures, place, index is not None, has_ignored)
