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
from segviz.viz import object_pictures, overlays, paths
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
    has_paths: bool = False


def paint_side_by_side(
    pairs: Sequence[RegionPair], image: Image | None, matcher: Metric, side: int
) -> SideBySide:
    """The view does not depend on the order of the models, so it favours none."""
    first, united = pairs[0], _unite_predictions(pairs)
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
    pictures = [_paint_reference(shared, image, side)]
    pictures += [paint_slice(each, each.cut_overlap(), image, side) for each in sections]
    has_ignored = bool(first.ignored.mask(shared.box).any())
    return SideBySide(pictures, place, index is not None, has_ignored)


def paint_paths_side_by_side(
    pairs: Sequence[RegionPair], image: Image | None, metric: Metric, side: int
) -> SideBySide:
    """What must be redrawn after each model, on the axial slice with most of that."""
    united, tau = _unite_predictions(pairs), metric.tau or 0
    traced = [metric.select_path(pair) for pair in pairs]
    plane = paths.choose_path_plane(united, traced[0])
    index = paths.find_path_slice(united, [paths.mark_path(x, tau) for x in traced], plane.normal)
    shared = Section.of(united, plane, index)
    pictures = [_paint_reference(shared, image, side)]
    for pair, path in zip(pairs, traced, strict=True):
        pictures.append(paths.paint_path(replace(shared, pair=pair), path, tau, image, side))
    is_slice = plane.normal is not None
    return SideBySide(pictures, f"slice {index}" if is_slice else "", is_slice, has_paths=True)


def _unite_predictions(pairs: Sequence[RegionPair]) -> RegionPair:
    if len({pair.grid.shape for pair in pairs}) > 1:
        raise InputError("The predictions span different grids, so they cannot share a view.")
    return pairs[0].with_prediction(Region.union([pair.prediction for pair in pairs]))


def _paint_reference(section: Section, image: Image | None, side: int) -> Array:
    alone = {Code.REFERENCE: section.cut_masks()[Code.REFERENCE]}
    return paint_slice(section, alone, image, side, _REFERENCE_OPACITY)
