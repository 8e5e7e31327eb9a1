"""A small picture of a pair's worst slice."""

import base64
import io

import numpy as np
import PIL.Image

from segviz.core.arrays import Array, Mask
from segviz.core.case import Image
from segviz.core.pair import RegionPair
from segviz.viz.palette import Code
from segviz.viz.planes import list_planes
from segviz.viz.section import Section, paint_layers

_MUST_SHOW = (Code.MISSED, Code.SPURIOUS)


def draw_thumbnail(pair: RegionPair, image: Image | None, side: int = 300) -> bytes:
    """A PNG at true aspect whose longer side is ``side``."""
    section = Section.of(pair, list_planes(pair.grid)[0])
    plane = section.plane
    sizes = np.multiply(
        section.shape, [pair.grid.spacing[plane.down], pair.grid.spacing[plane.right]]
    )
    pixels = np.maximum(1, np.rint(side * sizes / sizes.max())).astype(int)
    nearest = [
        ((np.arange(count) + 0.5) * length // count).astype(int)
        for count, length in zip(pixels, section.shape, strict=True)
    ]
    rows, columns = np.ix_(*nearest)
    layers = {}
    for code, layer in section.cut_overlap().items():
        sampled = layer[rows, columns]
        layers[code] = _restore_strays(layer, sampled) if code in _MUST_SHOW else sampled
    rgb = paint_layers(section.paint_backdrop(image)[rows, columns], layers)
    if plane.flip_down:
        rgb = np.flipud(rgb)
    if plane.flip_right:
        rgb = np.fliplr(rgb)
    return encode_png(rgb)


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
