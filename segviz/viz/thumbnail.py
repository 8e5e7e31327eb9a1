"""A small picture of a pair's worst slice."""

import base64
import io

import numpy as np

from segviz.core import boxes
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
    lengths = np.array([boxes.shape(section.box)[axis] for axis in (plane.down, plane.right)])
    sizes = lengths * [pair.grid.spacing[axis] for axis in (plane.down, plane.right)]
    pixels = np.maximum(1, np.rint(side * sizes / sizes.max())).astype(int)
    picks = np.ix_(
        *((np.arange(n) + 0.5) * length // n for n, length in zip(pixels, lengths, strict=True))
    )
    rows, columns = (each.astype(int) for each in picks)
    layers = {
        code: _restore_strays(layer, layer[rows, columns])
        if code in _MUST_SHOW
        else layer[rows, columns]
        for code, layer in section.overlap().items()
    }
    rgb = paint_layers(section.backdrop(image)[rows, columns], layers)
    return encode_png(rgb[:: -1 if plane.flip_down else 1, :: -1 if plane.flip_right else 1])


def encode_png(rgb: Array) -> bytes:
    from PIL import Image as Picture

    stream = io.BytesIO()
    Picture.fromarray(rgb).save(stream, "PNG")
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
