"""Two masks that are drawn by hand, with the way back."""

import io
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import scipy
import tifffile

from segviz.core import boxes
from segviz.core.arrays import Mask
from segviz.core.grid import Grid
from segviz.core.region import Region
from segviz.core.segmentation import BACKGROUND
from segviz.io.options import ROLES
from segviz.lessons import shapes
from segviz.lessons.scene import Scene
from segviz.viz.thumbnail import encode_png

_MOST_UNDONE = 200


def _shift(mask: Mask, other: Mask) -> Mask:
    return Region.of_mask(mask).shift(np.array([0, 1]), mask.shape).mask(boxes.whole(mask.shape))


def _cut(mask: Mask, other: Mask) -> Mask:
    """Across the longer side of the largest piece, through its middle."""
    pieces, count = scipy.ndimage.label(mask, np.ones((3, 3)))
    if not count:
        return mask
    largest = pieces == np.bincount(pieces[mask]).argmax()
    points = np.argwhere(largest)
    axis = int(np.ptp(points, axis=0).argmax())
    offsets = np.indices(mask.shape)[axis] - int(np.median(points[:, axis]))
    return np.asarray(mask & ~(largest & (np.abs(offsets) <= max(mask.shape) // 50)))


def _add_island(mask: Mask, other: Mask) -> Mask:
    """Where there is most room."""
    room = scipy.ndimage.distance_transform_edt(np.pad(~(mask | other), 1))[1:-1, 1:-1]
    row, column = np.unravel_index(room.argmax(), room.shape)
    return mask | shapes.draw_disc(
        (len(mask), mask.shape[1]), (int(row), int(column)), max(mask.shape) / 45
    )


EDITS: dict[str, Callable[[Mask, Mask], Mask]] = {
    "Shift": _shift,
    "Grow": lambda mask, _: scipy.ndimage.binary_dilation(mask),
    "Shrink": lambda mask, _: scipy.ndimage.binary_erosion(mask),
    "Cut": _cut,
    "Add island": _add_island,
    "Clear": lambda mask, _: np.zeros_like(mask),
}
"""Each takes the mask to change and the other one."""


def _encode_mask(mask: Mask, grid: Grid) -> bytes:
    """A PNG cannot hold a spacing that readers trust, and ImageJ's TIFF can."""
    values = mask.astype(np.uint8) * np.uint8(255)
    if not grid.is_physical:
        return encode_png(values)
    stream, (down, across) = io.BytesIO(), grid.spacing
    resolution, facts = (1 / across, 1 / down), {"unit": grid.unit}
    tifffile.imwrite(stream, values, imagej=True, resolution=resolution, metadata=facts)
    return stream.getvalue()


def _describe_differences(scene: Scene) -> str:
    """Say why a lesson's scene may have other scores in the sketchpad."""
    options = scene.read_options
    if scene.label == BACKGROUND:
        return "The sketchpad scores the structure, and not the background."
    if scene.subject:
        return f"These masks are of {scene.subject}."
    if options.instances:
        return (
            "A drawn mask has no numbers, so a gap now keeps the objects apart. The scores "
            "therefore differ from the lesson's."
        )
    if scene.smooth:
        return (
            "The sketchpad uses a complete skeleton and no smoothing, so its scores differ from "
            "the lesson's."
        )
    if options.values == "probability":
        return f"The map was cut at its threshold, {options.parse_threshold():g}."
    return ""


@dataclass(eq=False)
class Sketch:
    """The last of ``history`` is on show. Side 0 is the reference, and 1 the prediction.

    ``remark`` says how the first masks differ from those of the scene that they came from.
    """

    history: list[Scene]
    remark: str = ""
    tau: float = field(init=False)

    def __post_init__(self) -> None:
        self.tau = self.scene.tau

    @classmethod
    def of(cls, scene: Scene, name: str = "") -> "Sketch":
        """One of a scene's pairs, as two plain masks. Of several labels, the scene's own stays."""
        given = scene.predictions[name or next(iter(scene.predictions))]
        reference, prediction = scene.to_mask(scene.reference), scene.to_mask(given)
        if scene.subject and scene.label != BACKGROUND:
            reference, prediction = scene.reference == scene.label, given == scene.label
        options = {"spacing": scene.options.get("spacing")}
        plain = Scene(reference, {"Prediction": prediction}, scene.tau, options=options)
        return cls([plain], _describe_differences(scene))

    @property
    def scene(self) -> Scene:
        return self.history[-1]

    @property
    def masks(self) -> list[Mask]:
        return [self.scene.reference, self.scene.predictions["Prediction"]]

    def paint(self, side: int, points: list[shapes.Place], radius: float, *, erases: bool) -> None:
        mask = self.masks[side]
        stroke = shapes.draw_stroke((len(mask), mask.shape[1]), points, radius)
        self._set(side, mask & ~stroke if erases else mask | stroke)

    def edit(self, side: int, name: str) -> None:
        self._set(side, EDITS[name](self.masks[side], self.masks[1 - side]))

    def undo(self) -> None:
        if len(self.history) > 1:
            self.history.pop()

    def start_over(self) -> None:
        self.history.append(self.history[0])

    def archive(self) -> bytes:
        """Pack both masks, and the command that gives the scores on screen."""
        grid, stream = self.scene.pair().grid, io.BytesIO()
        names = [f"{role}.{'tif' if grid.is_physical else 'png'}" for role in ROLES]
        # A mask that is mostly white would otherwise be asked about.
        command = f"segviz score {' '.join(names)} --tau {self.tau:g} --background 0\n"
        with zipfile.ZipFile(stream, "w") as archive:
            for name, mask in zip(names, self.masks, strict=True):
                archive.writestr(name, _encode_mask(mask, grid))
            archive.writestr("command.txt", command)
        return stream.getvalue()

    def _set(self, side: int, mask: Mask) -> None:
        masks = self.masks
        if (masks[side] != mask).any():
            masks[side] = mask
            self.history.append(
                replace(self.scene, reference=masks[0], predictions={"Prediction": masks[1]})
            )
            del self.history[1:-_MOST_UNDONE]
