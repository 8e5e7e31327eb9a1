"""A contrast CT of the upper abdomen with thick slices, and nine labelled structures."""

import numpy as np
from scipy import ndimage
from scipy.special import expit

from .files import Sample
from .grid import Array, Grid
from .organs import KIDNEY_CENTRES, VENA_CAVA, kidney, organ_shapes
from .shapes import Points, carve, ellipsoid, label_map, paint, tube, union
from .torso import AIR, BLOOD, Torso
from .trees import vessels_in

# fmt: off
COLON: list[Points] = [
    [(98, 6, -20, 16), (88, 32, 20, 16), (66, 50, 38, 15), (20, 62, 26, 14), (-36, 60, 30, 14),
     (-86, 42, 56, 14), (-108, 20, 78, 13), (-109, -4, 50, 11), (-104, -18, -20, 11)],
]
SMALL_BOWEL: list[Points] = [
    [(28, 42, 80, 8), (43, 22, 72, 9), (41, 13, 44, 9), (20, 14, 24, 8), (-14, 12, 28, 8),
     (-32, 12, 56, 8), (-52, 24, 58, 10), (-74, 14, 40, 10), (-52, 32, 26, 10), (-40, 12, 8, 10),
     (-72, 10, 12, 10), (-82, 34, 14, 10), (-56, 52, 0, 10), (-20, 36, 4, 10), (14, 42, -2, 10),
     (48, 28, 6, 10), (52, 44, -16, 10)],
]
NAMED_VESSELS: list[Points] = [
    [(0, 32, 0, 3.5), (2, 24, 60, 5), (8, 20, 88, 6), (30, 19, 108, 6.5), (54, 12, 120, 6)],
    [(6, 21, 84, 4), (-24, 14, 88, 4), (-54, -9, 98, 3.5), (-100, -24, 116, 3)],
    [(-9, -6, 84, 4), (-9, 12, 74, 3.5), (-10, 26, 40, 3), (-14, 28, 0, 2.5)],
    [(22, -5, 62, 4), (-8, 6, 62, 3.5), (-40, -12, 64, 4.5), (-62, -30, 64, 3)],
    [(23, -6, 54, 4), (42, -13, 54, 4), (62, -27, 54, 3)],
]
# fmt: on
ACCESSORY_SPLEEN = ((-92, -2, 84), (7, 7, 7))
GAS_LEVEL_Y = 44  # The patient lies on their back, so gas collects at the front.


def paint_gut(torso: Torso, organs: dict[str, Array]) -> None:
    grid, image = torso.grid, torso.image
    neighbours = np.minimum.reduce([*organs.values(), -torso.belly]) - 2
    mesentery = carve(np.hypot(grid.noise(13), grid.noise(13)) * 8 - 1.3, neighbours)
    paint(image, mesentery, 40)
    small_bowel = carve(tube(grid, *SMALL_BOWEL) + 0.8 * grid.noise(9), neighbours, fillet=3)
    paint(image, small_bowel, 100)
    paint(image, small_bowel + 3, 45 + 24 * grid.noise(4))
    colon = carve(tube(grid, *COLON) + 1.3 * grid.noise(10), neighbours, fillet=3)
    paint(image, colon, 65)
    paint(image, colon + 2.2, 10 + AIR * expit(3 * grid.noise(5) + 2 * grid.noise(20) - 3))
    lumen = organs["stomach"] + 5 + 1.1 * grid.noise(6)
    paint(image, organs["stomach"], 85)
    paint(image, lumen, 28 + 7 * grid.noise(7))
    paint(image, np.maximum(lumen, GAS_LEVEL_Y - grid.coords[1]), AIR)


def paint_solid_organs(torso: Torso, organs: dict[str, Array]) -> None:
    grid, image = torso.grid, torso.image
    liver = organs["liver"]
    paint(image, liver, 108 + 2 * grid.noise(12))
    for root in ((46, 15, 116), (28, 0, 168)):  # The portal vein, then the hepatic veins.
        veins = vessels_in(grid, liver < -3, root, widest=6, generations=6)
        paint(image, np.maximum(veins, liver + 2), BLOOD - 5)
    paint(image, organs["liver lesion"], 66 + 6 * grid.noise(4))
    for spleen in (organs["spleen"], ellipsoid(grid, *ACCESSORY_SPLEEN)):
        paint(image, spleen, 122 + 3 * grid.noise(10))
    for name, centre in zip(("right kidney", "left kidney"), KIDNEY_CENTRES, strict=True):
        outline, _ = kidney(grid, centre)
        pyramids = carve(outline + 5.5, -organs[name], 4 * grid.noise(8) + 1.5, fillet=2)
        paint(image, organs[name], 190)
        paint(image, pyramids, 120)
    paint(image, organs["pancreas"], 92 + 9 * grid.noise(4))
    paint(image, organs["gallbladder"], 65)
    paint(image, organs["gallbladder"] + 1.5, 10)
    paint(image, tube(grid, VENA_CAVA), 140)
    paint(image, tube(grid, *NAMED_VESSELS), BLOOD - 10)


def predict(grid: Grid, organs: dict[str, Array]) -> Array:
    x, y, _ = grid.coords
    shapes = {
        name: shape + 0.85 * grid.noise(22) + 0.3 * grid.noise(7) for name, shape in organs.items()
    }
    del shapes["liver lesion"]
    leak = ellipsoid(grid, (-52, 36, 146), (25, 19, 17)) + 1.5 * grid.noise(14)
    shapes["liver"] = union(shapes["liver"], leak, fillet=10)
    shapes["stomach"] = carve(shapes["stomach"], leak)
    shapes["spleen"] = np.minimum(shapes["spleen"], ellipsoid(grid, *ACCESSORY_SPLEEN))
    shapes["pancreas"] = carve(shapes["pancreas"], x + 58 + 0.6 * y + 2 * grid.noise(12))
    shapes["gallbladder"] += 0.8
    lowest_slice = np.flatnonzero((organs["left kidney"] < 0).any(axis=(0, 1)))[0]
    shapes["left kidney"][..., : lowest_slice + 2] = 1
    # Smoothing within each slice gives the rounded outlines of a network's output.
    return label_map([ndimage.gaussian_filter(shape, (1, 1, 0)) for shape in shapes.values()])


def make() -> Sample:
    grid = Grid((224, 160, 40), (1.5, 1.5, 5), (-167.25, -119.25, 2.5), seed=11)
    grid.warp(0.8, scale=45)
    torso = Torso(grid)
    organs = organ_shapes(torso)
    torso.paint_lung_veins(generations=7)
    paint_gut(torso, organs)
    paint_solid_organs(torso, organs)
    return Sample(
        id="abdomen",
        title="Abdominal CT",
        description=(
            "Synthetic CT with 5 mm slices: the liver leaks into the stomach, "
            "the pancreas loses its tail and a small lesion is missed."
        ),
        names=list(organs),
        label=1,
        tau="3,5=2,6=5",
        grid=grid,
        reference=label_map(list(organs.values())),
        prediction=predict(grid, organs),
        image=torso.scan(noise=10, step=8),
    )
