"""A fundus photograph of a right eye, with its vessels. Positions are (row, column) in px."""

import numpy as np
from scipy import ndimage
from scipy.special import expit
from skimage.morphology import remove_small_objects

from .files import Sample
from .grid import Array, Grid
from .shapes import Points, coverage, ellipsoid, glow, spline, tube
from .trees import Tree

SIZE = 768
DISC = (368, 574)
FOVEA = (392, 322)
VEINS: list[Points] = [
    [(325, 574), (262, 548), (196, 484), (160, 390), (152, 290), (182, 190), (238, 92)],
    [(412, 576), (478, 556), (552, 494), (598, 404), (612, 300), (588, 196), (540, 96)],
    [(330, 592), (272, 618), (222, 640), (166, 664)],
    [(404, 596), (458, 630), (506, 654), (556, 696)],
    [(160, 390), (208, 350), (268, 318), (322, 286)],
    [(598, 404), (556, 352), (506, 316), (462, 280)],
    [(196, 484), (150, 462), (96, 400), (62, 320)],
    [(552, 494), (612, 470), (668, 410), (704, 330)],
    [(152, 290), (120, 240), (108, 170)],
    [(612, 300), (648, 250), (664, 180)],
    [(588, 196), (534, 150), (476, 118), (430, 70)],
    [(182, 190), (250, 150), (310, 128), (360, 84)],
]
ARTERIES: list[Points] = [
    [(332, 560), (286, 520), (240, 452), (214, 366), (222, 270), (262, 180), (326, 70)],
    [(406, 562), (456, 522), (512, 458), (548, 372), (546, 276), (508, 178), (452, 62)],
    [(318, 584), (246, 580), (176, 548), (112, 500), (58, 430)],
    [(420, 590), (496, 592), (574, 560), (644, 510), (706, 440)],
    [(356, 612), (338, 668), (306, 734)],
    [(388, 612), (410, 668), (440, 736)],
    [(240, 452), (276, 410), (322, 384), (356, 356)],
    [(512, 458), (474, 410), (446, 388), (426, 358)],
    [(222, 270), (280, 240), (336, 236), (376, 262)],
    [(546, 276), (490, 240), (446, 232), (416, 256)],
    [(372, 548), (382, 500), (378, 452), (390, 404)],
]
# Where the prediction cuts through a vessel, as where a model loses a dim stretch.
CUTS = [(226, 410), (548, 330), (130, 516), (458, 630), (172, 212)]
# Choroidal streaks that the prediction takes for vessels: (row, column, radius) knots.
TWIGS: list[Points] = [
    [(158, 372, 1.7), (182, 350, 1.4), (190, 318, 1.0)],
    [(590, 424, 1.7), (566, 412, 1.4), (568, 384, 1.0)],
    [(404, 470, 1.0), (420, 452, 1.6), (424, 426, 1.0)],
    [(660, 300, 1.0), (676, 276, 1.5), (680, 250, 1.0)],
]


def grow(grid: Grid, trunks: list[Points], widest: float) -> tuple[Tree, Array]:
    """Return a vessel tree that leaves the optic disc, and the radius at each node."""
    tree = Tree(np.add(DISC, grid.rng.normal(0, 4, 2)), step=3)
    for trunk in trunks:
        knots = spline(trunk, 22)
        at_disc = np.linalg.norm(knots[0] - DISC) < 50
        knots += grid.rng.normal(0, 2.4, knots.shape)
        tree.extend(0 if at_disc else tree.nearest(knots[0]), knots[0 if at_disc else 1 :])
    supplied = (field_of_view(grid) < 0) & (ellipsoid(grid, FOVEA, (64, 70)) > 0)
    tree.sprout(grid.scatter(supplied, 2500), gap=50, rng=grid.rng)
    load = tree.load()
    calibre = np.sqrt(load / load[1:].max())
    return tree, np.interp(calibre, [0.16, 0.32, 1], [0.95, 0.72 * widest, widest])


def field_of_view(grid: Grid) -> Array:
    return ellipsoid(grid, (SIZE / 2, SIZE / 2), (372, 372))


def tint(image: Array, amount: Array, colour: tuple[int, int, int]) -> None:
    image += amount[..., None] * (np.array(colour) - image)


def photograph(grid: Grid, veins: Array, arteries: Array, visibility: Array) -> Array:
    image = np.full((*grid.shape, 3), (204.0, 94.0, 44.0))
    tint(image, 0.5 * glow(grid, DISC, 170), (228, 126, 66))
    tint(image, 0.5 * glow(grid, FOVEA, 74) + 0.25 * glow(grid, FOVEA, 22), (128, 44, 22))
    choroid = np.exp(-8 * grid.noise(16) ** 2) * (1 - glow(grid, FOVEA, 260))
    tint(image, 0.2 * ndimage.gaussian_filter(choroid, 2), (240, 124, 60))
    rim = ellipsoid(grid, DISC, (50, 45)) + 1.2 * grid.noise(16)
    tint(image, 0.25 * np.exp(-((rim / 6 - 0.7) ** 2)), (150, 70, 40))
    tint(image, 0.9 * expit(-rim / 3), (252, 184, 104))
    tint(image, 0.9 * glow(grid, (DISC[0], DISC[1] - 9), 22), (255, 228, 160))
    tint(image, 0.12 * ndimage.gaussian_filter(coverage(tube(grid, *TWIGS)), 1.5), (120, 40, 20))
    for vessels, absorption in ((arteries, (0.15, 0.52, 0.36)), (veins, (0.3, 0.72, 0.46))):
        # Wide vessels hold more blood, and reflect light along their crest.
        blood = coverage(vessels) * (0.42 + 0.17 * (-vessels).clip(0, 3.5))
        blood -= 0.18 * expit(3 * (-vessels - 3.9))
        image *= np.exp(-ndimage.gaussian_filter(blood * visibility, 0.9)[..., None] * absorption)
    edge = field_of_view(grid)
    light = 1 - 0.48 * (1 + edge / 372) ** 3 + 0.02 * grid.noise(110) + 0.012 * grid.noise(5)
    image = image * light[..., None] + grid.rng.normal(0, 2.2, image.shape)
    return np.asarray(image * coverage(edge)[..., None])


def retina() -> tuple[Grid, list[tuple[Tree, Array]], Array]:
    """Return the grid, the veins and arteries, and how faint the photograph is at each pixel."""
    grid = Grid((SIZE, SIZE), (1, 1), (0, 0), seed=4)
    trees = [grow(grid, VEINS, widest=6.2), grow(grid, ARTERIES, widest=5.0)]
    return grid, trees, grid.noise(44)


def make() -> Sample:
    grid, trees, faintness = retina()
    veins, arteries = (tree.draw(grid, radii) for tree, radii in trees)
    in_view = field_of_view(grid) < 0
    reference = (np.minimum(veins, arteries) < 0) & in_view

    # The model fails where the photograph is faint, so one field drives both.
    found = tube(grid, *TWIGS)
    for tree, radii in trees:
        local = ndimage.map_coordinates(faintness, np.transpose(tree.points), mode="nearest")
        lost = tree.downstream(radii < np.minimum(1.05 + 0.4 * local, 1.6))
        # Thin vessels are also found a pixel or so to one side of the reference.
        slip = ndimage.gaussian_filter1d(grid.rng.normal(0, 9, (len(radii), 2)), 6, axis=0)
        tree.points = list(tree.points + slip.clip(-1.7, 1.7) * (2.0 - radii[:, None]).clip(0, 1))
        found = np.minimum(found, tree.draw(grid, radii, keep=~lost))
    dimmed = sum(glow(grid, cut, 9) for cut in CUTS)
    found += 0.2 * grid.noise(7) + 0.12 * grid.noise(40) + 7 * dimmed - 0.05
    prediction = remove_small_objects((ndimage.gaussian_filter(found, 0.5) < 0), max_size=12)

    visibility = (0.95 - 0.12 * faintness) * (1 - 0.6 * dimmed)
    return Sample(
        id="vessels",
        title="Retinal vessels",
        description=(
            "Synthetic fundus photograph: the thick vessels are right, so Dice is high, "
            "but missed thin branches lower clDice."
        ),
        names=["vessels"],
        label=1,
        tau="2",
        grid=grid,
        reference=255 * reference,
        prediction=255 * (prediction & in_view),
        image=photograph(grid, veins, arteries, visibility),
    )
