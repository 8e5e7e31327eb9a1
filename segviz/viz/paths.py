"""The outline that must be redrawn, as marks, lines and pictures."""

from collections.abc import Sequence

import numpy as np
import PIL.Image
import PIL.ImageDraw

from segviz.core import boxes
from segviz.core.arrays import Array, Floats, Mask
from segviz.core.boxes import Box
from segviz.core.case import Image
from segviz.core.pair import RegionPair
from segviz.core.paths import Path
from segviz.viz.overlays import Marks, find_worst_slice
from segviz.viz.palette import CATEGORIES, Code
from segviz.viz.planes import Plane, list_planes
from segviz.viz.section import Section, paint_layers

PATH_LABELS = {Code.REFERENCE_WITHIN: "Outline to keep", Code.REFERENCE_BEYOND: "Outline to redraw"}
_LINES_PER_SIDE = 110  # how many lines side by side would fill a picture


def mark_path(path: Path, tau: float) -> Marks:
    """Each piece at its voxel, weighing its length."""
    codes = np.where(path.beyond(tau), Code.REFERENCE_BEYOND, Code.REFERENCE_WITHIN)
    return Marks(path.voxels, path.voxels, codes.astype(np.uint8), path.lengths)


def total_path(path: Path, tau: float) -> dict[Code, float]:
    added = path.length_beyond(tau)
    return {Code.REFERENCE_WITHIN: path.length - added, Code.REFERENCE_BEYOND: added}


def encode_path(path: Path, tau: float, box: Box) -> Array:
    """The outline's voxels. One that has any piece to redraw takes that code."""
    codes, local = np.zeros(boxes.shape(box), np.uint8), path.voxels - boxes.origin(box)
    codes[tuple(local.T)] = Code.REFERENCE_WITHIN
    codes[tuple(local[path.beyond(tau)].T)] = Code.REFERENCE_BEYOND
    return codes


def choose_path_plane(pair: RegionPair, path: Path) -> Plane:
    return next(plane for plane in list_planes(pair.grid) if plane.normal == path.normal)


def find_path_slice(pair: RegionPair, marks: Sequence[Marks], normal: int | None) -> int:
    """The slice with most to redraw, summed over the marks of several predictions."""
    if normal is None:
        return 0
    added = np.zeros((1, pair.grid.shape[normal]))
    for each in marks:
        weights = each.weights * (each.codes == Code.REFERENCE_BEYOND)
        added += np.bincount(each.slices[:, normal], weights, added.size)
    return find_worst_slice(added, pair.reference.box[normal])


def cut_pieces(section: Section, path: Path, tau: float, code: Code) -> Floats:
    """The two ends of each piece of this code on the slice, as indices to the right and down."""
    plane = section.plane
    kept: Mask = path.beyond(tau) == (code is Code.REFERENCE_BEYOND)
    if plane.normal is not None:
        kept &= path.voxels[:, plane.normal] == section.index
    return np.asarray((path.voxels[kept, None] + path.ends[kept])[..., [plane.right, plane.down]])


def paint_path(section: Section, path: Path, tau: float, image: Image | None, side: int) -> Array:
    """The reference's outline over the predicted mask, on a slice in which it was traced."""
    pixels, plane = section.sample(side), section.plane
    under = {Code.PREDICTION: section.cut_masks()[Code.PREDICTION][pixels]}
    picture = PIL.Image.fromarray(paint_layers(section.paint_backdrop(image)[pixels], under, 0.45))
    corner = np.array([section.box[plane.right].start, section.box[plane.down].start]) - 0.5
    scale = np.divide(picture.size, section.shape[::-1])
    pen, width = PIL.ImageDraw.Draw(picture), max(2, side // _LINES_PER_SIDE)
    half = np.maximum(scale, 1) / 2
    for code in PATH_LABELS:
        colour = CATEGORIES[code].colour
        for ends in (cut_pieces(section, path, tau, code) - corner) * scale:
            if path.are_pixels:
                pen.rectangle([*(ends[0] - half), *(ends[0] + half - 1)], colour)
            else:
                pen.line(ends.ravel().tolist(), colour, width)
                for end in ends:
                    pen.circle(end.tolist(), (width - 1) / 2, colour)
    return section.orient(np.asarray(picture))
