"""The shapes of the upper abdominal organs, in the frame of `torso`."""

import numpy as np

from .grid import Array, Grid
from .shapes import Points, carve, ellipsoid, loft, tube, union
from .torso import Torso

# fmt: off
LIVER: dict[float, Points] = {
    48: [(128, 0), (118, 28), (100, 36), (96, 12), (100, -22), (116, -30)],
    85: [(134, 0), (116, 48), (74, 74), (40, 72), (52, 46), (66, 14), (72, -22), (84, -58),
         (118, -50)],
    118: [(138, 0), (118, 54), (66, 82), (8, 84), (-38, 74), (-20, 50), (18, 38), (34, 22),
          (16, 8), (36, -16), (48, -56), (84, -76), (122, -48)],
    152: [(138, 0), (118, 56), (66, 84), (0, 86), (-48, 78), (-74, 54), (-36, 32), (-6, 20),
          (8, 2), (28, -26), (46, -68), (86, -80), (124, -48)],
    178: [(126, 0), (104, 56), (50, 76), (-6, 66), (-22, 38), (12, 0), (40, -52), (96, -58)],
}
SPLEEN: dict[float, Points] = {
    88: [(-128, -6), (-114, -8), (-106, -28), (-98, -52), (-110, -56), (-128, -34)],
    118: [(-130, 18), (-108, 16), (-97, -12), (-82, -30), (-62, -52), (-70, -72), (-106, -68),
          (-132, -30)],
    145: [(-122, 0), (-100, -6), (-80, -22), (-50, -36), (-46, -60), (-78, -72), (-116, -46)],
}
# Tubes are (x, y, z, radius) knots.
STOMACH: Points = [
    (-56, 6, 146, 27), (-64, 22, 124, 29), (-62, 46, 96, 24), (-34, 59, 74, 18),
    (2, 58, 70, 14), (26, 44, 80, 9),
]
PANCREAS: Points = [
    (17, 17, 48, 11), (19, 24, 66, 14), (2, 35, 84, 8.5), (-26, 27, 92, 11), (-54, 4, 98, 10.5),
    (-76, -10, 104, 9), (-92, -14, 112, 6),
]
GALLBLADDER: Points = [(44, 30, 102, 5), (54, 42, 90, 12), (66, 54, 74, 15)]
VENA_CAVA: Points = [(20, -7, -20, 10), (23, -6, 70, 11), (27, -5, 130, 11), (27, 2, 200, 12)]
# fmt: on
KIDNEY_CENTRES = ((65, -30, 54), (-66, -34, 64))  # The liver pushes the right one lower.
LESION_CENTRE = (96, 22, 135)


def kidney(grid: Grid, centre: tuple[int, int, int]) -> tuple[Array, Array]:
    """Return the outline of a kidney and the sinus that opens towards the aorta."""
    x, y, z = centre
    out = np.sign(x)
    bean = [
        (x - 10 * out, y - 8, z + 32, 17),
        (x + 1 * out, y - 4, z + 14, 23),
        (x + 5 * out, y, z - 10, 23),
        (x + 2 * out, y + 6, z - 30, 17),
    ]
    hilum = [(x + 2 * out, y - 1, z, 6), (x - 20 * out, y + 16, z, 9)]
    sinus = union(ellipsoid(grid, (x - out, y + 1, z), (9, 8, 25)), tube(grid, hilum), fillet=8)
    return tube(grid, bean), sinus + 1.3 * grid.noise(7)


def organ_shapes(torso: Torso) -> dict[str, Array]:
    """Return the labelled organs in label order, each moulded by its neighbours."""
    grid = torso.grid
    wall = -torso.belly - 1.5
    right_kidney, left_kidney = (
        carve(*kidney(grid, centre), wall, fillet=4) for centre in KIDNEY_CENTRES
    )
    gallbladder = tube(grid, GALLBLADDER)
    stomach = carve(tube(grid, STOMACH) + 0.9 * grid.noise(22), wall)
    fissure = tube(grid, [(24, 84, 100, 2), (27, 60, 108, 2), (30, 32, 112, 5), (52, 16, 112, 4)])
    liver = loft(grid, LIVER, caps=(22, 14)) + 0.9 * grid.noise(30)
    neighbours = (right_kidney - 3, gallbladder, stomach - 0.5, tube(grid, VENA_CAVA), fissure)
    spleen = loft(grid, SPLEEN, caps=(18, 20)) + 0.9 * grid.noise(22)
    pancreas = tube(grid, PANCREAS) + 0.9 * grid.noise(7)
    return {
        "liver": carve(liver, wall, *neighbours),
        "spleen": carve(spleen, wall, left_kidney - 3, stomach - 3),
        "right kidney": right_kidney,
        "left kidney": left_kidney,
        "aorta": torso.aorta,
        "stomach": stomach,
        "pancreas": carve(pancreas, stomach - 2, left_kidney - 2, fillet=3),
        "gallbladder": gallbladder,
        "liver lesion": ellipsoid(grid, LESION_CENTRE, (8, 7, 8)) + 0.6 * grid.noise(8),
    }
