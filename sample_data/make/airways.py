"""A chest CT and its airway tree, in the frame of `torso`."""

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from .files import Sample
from .grid import Array, Grid
from .organs import organ_shapes
from .shapes import Points, carve, ellipsoid, label_map, paint, tube, union
from .torso import AIR, BLOOD, MUSCLE, Torso
from .trees import Tree

TRACHEA_TOP = (0, 8, 420)
CARINA = (3, -6, 302)
# Each bronchus leaves the tree at the node nearest to its first knot.
CENTRAL_AIRWAYS: list[Points] = [
    [TRACHEA_TOP, (1, 2, 360), CARINA],
    [CARINA, (14, -8, 290), (24, -9, 279), (32, -11, 256)],
    [CARINA, (-16, -8, 285), (-42, -11, 270)],
]
# The lobar bronchi, each with a point in the middle of the lobe that it supplies.
LOBES: list[tuple[Points, tuple[int, int, int]]] = [
    ([(24, -9, 279), (43, -9, 289)], (62, -5, 315)),
    ([(32, -11, 256), (52, 0, 249)], (84, 38, 236)),
    ([(32, -11, 256), (43, -23, 238)], (74, -42, 218)),
    ([(-42, -11, 270), (-52, -5, 276), (-57, -4, 289)], (-64, -4, 318)),
    ([(-52, -5, 276), (-68, 6, 266)], (-90, 34, 250)),
    ([(-42, -11, 270), (-52, -25, 248)], (-76, -44, 218)),
]
TRACHEA_RADIUS = 8.6
# The narrowest tube that stays in one piece on this grid.
THINNEST = 1.5
CUT = (-52, -25, 248)  # The prediction severs the left lower lobe bronchus here.
PULMONARY_ARTERIES: list[Points] = [
    [(-16, 46, 250, 13), (-18, 26, 286, 13), (-34, 2, 293, 10), (-50, -20, 280, 7)],
    [(-16, 22, 282, 10), (14, 12, 276, 10), (44, 6, 270, 8)],
]
SUPERIOR_VENA_CAVA: Points = [(22, 24, 370, 7), (26, 22, 310, 9), (27, 22, 245, 10)]
OESOPHAGUS: Points = [
    (-5, -11, 420, 5),
    (-7, -18, 320, 5),
    (-3, -18, 240, 5),
    (-6, -10, 190, 6),
    (-16, 8, 160, 6),
]


def grow(torso: Torso, generations: int, shift: tuple[int, int, int]) -> tuple[Tree, Array]:
    """Return a tree along the bronchi, moved by `shift`, and the radius at each node."""
    tree = Tree(np.add(TRACHEA_TOP, shift), step=3)
    tips = []
    for path in CENTRAL_AIRWAYS + [bronchus for bronchus, _ in LOBES]:
        knots = np.add(path, shift)
        tips.append(tree.extend(tree.nearest(knots[0]), knots[1:]))
    points = torso.grid.scatter(torso.lungs < -3, 24000)
    _, lobes = KDTree([middle for _, middle in LOBES]).query(points)
    for lobe, tip in enumerate(tips[len(CENTRAL_AIRWAYS) :]):
        tree.fill(tip, points[lobes == lobe], generations)
    load = tree.load()
    return tree, TRACHEA_RADIUS * (load / load[0]) ** 0.38


def paint_chest(torso: Torso, lumen: Array) -> None:
    grid, image = torso.grid, torso.image
    arteries, radii = grow(torso, generations=8, shift=(3, 4, 4))  # They run beside the bronchi.
    torso.paint_lung_vessels(arteries.draw(grid, np.maximum(0.6, radii), keep=radii < 6))
    torso.paint_lung_veins(generations=9)
    for organ in organ_shapes(torso).values():
        paint(image, carve(organ, torso.aorta - 3), 105)
    paint(image, tube(grid, *PULMONARY_ARTERIES, SUPERIOR_VENA_CAVA), BLOOD)
    paint(image, tube(grid, OESOPHAGUS), MUSCLE)
    paint(image, lumen - 1.2, np.maximum(image, np.where(torso.lungs < 0, -430, 0)))
    paint(image, lumen, AIR)


def make() -> Sample:
    grid = Grid((176, 128, 156), (1.7, 1.7, 1.7), (-148.75, -107.95, 140), seed=5)
    grid.warp(0.7, scale=30)
    torso = Torso(grid)
    tree, radii = grow(torso, generations=4, shift=(0, 0, 0))
    drawn = np.maximum(radii, THINNEST)
    # Twigs stop where they would leave the lung.
    voxels = ((np.array(tree.points) - grid.origin) / grid.spacing).T
    outside = ndimage.map_coordinates(torso.lungs, voxels, order=1, mode="nearest") > -2
    present = ~tree.downstream(outside & (radii < 2.5))
    lumen = tree.draw(grid, drawn, keep=present)
    paint_chest(torso, lumen)

    lost = tree.downstream(radii < grid.rng.normal(1.0, 0.17, len(radii)))
    found = tree.draw(grid, drawn, keep=present & ~lost)
    found += 0.14 * grid.noise(12) - 0.06
    found = carve(found, ellipsoid(grid, CUT, (11, 11, 4)), fillet=2)
    # A pocket of emphysema beside a bronchus is dark enough to draw the prediction in.
    pocket_centre = tree.points[tree.nearest((74, -6, 316))] + (3, 0, -2)
    pocket = ellipsoid(grid, pocket_centre.tolist(), (7, 5, 6)) + 1.1 * grid.noise(6)
    paint(torso.image, pocket, -965)
    return Sample(
        id="airways",
        title="Airway tree",
        description=(
            "Synthetic chest CT: the large airways keep Dice high, "
            "while missed distal branches lower clDice."
        ),
        names=["airways"],
        label=1,
        tau="2",
        grid=grid,
        reference=label_map([lumen]),
        prediction=label_map([union(found, pocket)]),
        image=torso.scan(noise=8, step=25),
    )
