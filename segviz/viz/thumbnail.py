"""A small picture of a pair: a tube-like volume whole, and anything else at its worst slice."""

import base64
import io
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import PIL.Image

from segviz.core.arrays import Array, Mask
from segviz.core.case import Image
from segviz.core.errors import InputError
from segviz.core.pair import RegionPair
from segviz.core.region import Region
from segviz.metrics.base import Metric
from segviz.viz import object_pictures
from segviz.viz.overlays import encode_overlap
from segviz.viz.palette import Code
from segviz.viz.pictures import CHANGE_CODES, encode_change
from segviz.viz.planes import list_planes
from segviz.viz.projection import draw_projection
from segviz.viz.section import Section, paint_layers

_MUST_SHOW = (Code.MISSED, Code.SPURIOUS, Code.FIXED, Code.BROKEN)


def draw_thumbnail(
    pair: RegionPair, image: Image | None, side: int = 300, *, matcher: Metric | None = None
) -> bytes:
    """A PNG at true aspect whose longer side is ``side``.

    Instances are outlined, as the ``matcher`` matches them.
    """
    if matcher and pair.has_instances:
        return encode_png(object_pictures.paint_all(pair, matcher, image, side))
    if is_drawn_whole(pair):
        return encode_png(draw_projection(encode_overlap(pair, pair.box), pair.grid, side))
    section = Section.of(pair, list_planes(pair.grid)[0])
    return encode_png(paint_slice(section, section.cut_overlap(), image, side))


def draw_change_thumbnail(
    first: RegionPair,
    second: RegionPair,
    image: Image | None,
    side: int = 300,
    *,
    matcher: Metric | None = None,
) -> bytes:
    """What the second model fixed and broke, around what both found.

    The slice is the one in which the two models differ most.
    """
    if first.grid.shape != second.grid.shape:
        raise InputError("The two predictions span different grids, so they cannot be overlaid.")
    if matcher and second.has_instances:
        return encode_png(object_pictures.paint_changes(first, second, matcher, image, side))
    both = second.with_prediction(Region.union([first.prediction, second.prediction]))
    before, after = (encode_overlap(pair, both.box) for pair in (first, second))
    codes = encode_change(before, after)
    codes[(before == after) & (after == np.uint8(Code.AGREED))] = Code.AGREED
    if is_drawn_whole(second if second.reference.size else both):
        return encode_png(draw_projection(codes, second.grid, side))
    # The worst slice is the one with most missed voxels, so the changes stand in for those.
    changes = np.where(before != after, np.uint8(Code.MISSED), np.uint8(Code.NOTHING))
    section = Section.of(both, list_planes(both.grid)[0], codes=changes if changes.any() else after)
    cuts = [replace(section, pair=pair).cut_overlap() for pair in (first, second)]
    here = encode_change(*(np.select(list(cut.values()), list(cut)) for cut in cuts))
    layers = {code: here == code for code in CHANGE_CODES}
    layers[Code.AGREED] = cuts[0][Code.AGREED] & cuts[1][Code.AGREED]
    return encode_png(paint_slice(section, layers, image, side))


def draw_object_thumbnail(
    pairs: Sequence[RegionPair], matcher: Metric, key: str, image: Image | None, side: int = 300
) -> bytes:
    """One object among its neighbours, as each of these models has it, from left to right."""
    return encode_png(object_pictures.paint_one(pairs, matcher, key, image, side))


def is_drawn_whole(pair: RegionPair) -> bool:
    return pair.grid.ndim == 3 and pair.is_elongated


def paint_slice(
    section: Section,
    cut: dict[Code, Mask],
    image: Image | None,
    side: int,
    least_opacity: float = 0,
) -> Array:
    pixels, layers = section.sample(side), {}
    for code, layer in cut.items():
        sampled = layer[pixels]
        layers[code] = _restore_strays(layer, sampled) if code in _MUST_SHOW else sampled
    return section.orient(
        paint_layers(section.paint_backdrop(image)[pixels], layers, least_opacity)
    )


def encode_png(rgb: Array) -> bytes:
    stream = io.BytesIO()
    PIL.Image.fromarray(rgb).save(stream, "PNG")
    return stream.getvalue()


def encode_data_uri(content: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(content).decode()}"


def _restore_strays(full: Mask, sampled: Mask) -> Mask:
    """Put back the voxels that sampling skipped, unless a like pixel is beside them."""
    rows, columns = (np.argwhere(full) * sampled.shape // full.shape).T
    padded = np.pad(sampled, 1)
    is_alone = ~np.any([padded[rows + i, columns + j] for i, j in np.ndindex(3, 3)], axis=0)
    sampled[rows[is_alone], columns[is_alone]] = True
    return sampled
