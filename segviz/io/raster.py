"""What a reader hands over: values as stored, before anyone decides what they mean."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np

from segviz.core.arrays import Array, Floats
from segviz.core.errors import InputError
from segviz.core.grid import Grid, format_shape
from segviz.core.messages import Message
from segviz.core.notes import Note
from segviz.core.segmentation import NiftiGeometry

MAX_VOXELS = 2**30
DEFLATE_RATIO = 1040  # deflate cannot shrink anything by more

SPATIAL = "xyzd"
"""Axis letters: ``d`` is spatial but unnamed. The others are ``c`` (class), ``s`` (colour
sample) and ``n`` (batch)."""


class Medium(Enum):
    ARRAY = auto()
    PICTURE = auto()
    LOSSY_PICTURE = auto()
    SCAN = auto()


@dataclass(frozen=True, eq=False)
class Raster:
    """``axes`` is empty while unknown. ``spacing`` and ``affine`` cover the spatial axes only."""

    array: Array
    axes: str = ""
    medium: Medium = Medium.ARRAY
    source: str = ""
    spacing: tuple[float, ...] | None = None
    unit: str = "mm"
    affine: Floats | None = None
    palette: Array | None = None
    names: Mapping[int, str] = field(default_factory=dict)
    colours: Mapping[int, str] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    doubt: str = ""
    other_affine: Floats | None = None
    axes_question: Message = ()  # asked of a mask, unless the user names its axes
    nifti_geometry: NiftiGeometry = ()

    @property
    def grid(self) -> Grid:
        spatial = [axis for axis, letter in enumerate(self.axes) if letter in SPATIAL]
        shape = tuple(self.array.shape[axis] for axis in spatial)
        letters = "".join(self.axes[axis] for axis in spatial)
        axes = None if "d" in letters else letters
        if self.spacing is None:
            return Grid.of_pixels(shape, axes)
        return Grid(shape, self.spacing, self.unit, self.affine, axes, self.other_affine)


def check_size(shape: Sequence[int], itemsize: int = 0, room: float = math.inf) -> None:
    """Refuse a header's claim before memory is taken. ``room`` is the most bytes a file holds."""
    lengths = tuple(int(length) for length in shape)
    voxels = math.prod(lengths)
    if min(lengths, default=0) < 1:
        raise InputError(f"has no voxels (its shape is {lengths}).")
    if voxels > MAX_VOXELS:
        raise InputError(
            f"is {format_shape(lengths)}, which is past the limit of {MAX_VOXELS:,} voxels. "
            "Crop it, or check that the header is sound."
        )
    if voxels * itemsize > room:
        raise InputError(
            f"is cut short: too small for the {format_shape(lengths)} voxels that its header "
            "promises. Copy or export it again."
        )


def make_ras_affine(columns: Array, origin: Array, space: str = "LPS") -> Floats:
    """A 4×4 RAS+ affine from one column per axis, in a space of two or three dimensions."""
    affine = np.eye(4)
    affine[:3, :3] = 0
    affine[: columns.shape[0], : columns.shape[1]] = columns
    affine[: len(origin), 3] = origin
    if columns.shape[1] == 2:
        normal = np.cross(affine[:3, 0], affine[:3, 1])
        affine[:3, 2] = normal / (np.linalg.norm(normal) or 1)
    affine[:3] *= [[1 if letter in "RAS" else -1] for letter in space]
    if not np.isfinite(affine).all() or np.linalg.matrix_rank(affine[:3, :3]) < 3:
        raise InputError("has a header whose axes do not span a volume. Export it again.")
    return affine


def parse_length_unit(text: str) -> str | None:
    """Our name for a unit of length as headers and people write it."""
    word = text.strip().lower().removesuffix("s").replace("metre", "meter")
    spellings = {
        "m": ("m", "meter"),
        "cm": ("cm", "centimeter"),
        "mm": ("mm", "millimeter"),
        "µm": ("µm", "\u03bcm", "um", "\\u00b5m", "micron", "micrometer"),
        "nm": ("nm", "nanometer"),
    }
    return next((unit for unit, words in spellings.items() if word in words), None)


def format_colour(channels: Sequence[float], scale: float = 1) -> str:
    return "#" + "".join(f"{min(max(round(value * scale), 0), 255):02x}" for value in channels[:3])
