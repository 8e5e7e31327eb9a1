"""Fluorescent cells in clumps, each with a number of its own, and models that miscount them."""

from pathlib import Path

import numpy as np
from scipy import ndimage

from .files import Sample, write_picture
from .grid import Array, Grid

SMALL = 7.5  # px; the radius under which a cell is dim, and easily lost
PICTURES = 10


class Culture:
    """Round cells that flatten each other where they touch."""

    def __init__(self, shape: tuple[int, int], count: int, seed: int) -> None:
        self.grid = Grid(shape, (1, 1), (0, 0), seed=seed)
        self.rng = self.grid.rng
        self.grid.warp(1.3, 22)
        self.cells = np.empty((0, 3))  # row, column and radius
        while len(self.cells) < count:
            self._add_cell()
        self.reference = self.outline(self.cells)

    def _add_cell(self) -> None:
        rng, shape = self.rng, np.array(self.grid.shape)
        radius = rng.uniform(4.5, 7) if rng.random() < 0.22 else rng.uniform(10, 17)
        centre = rng.uniform(0, shape)
        if len(self.cells) and rng.random() < 0.85:
            *beside, other = rng.choice(self.cells)
            angle = rng.uniform(0, 2 * np.pi)
            centre = beside + 0.82 * (radius + other) * np.array([np.sin(angle), np.cos(angle)])
        gaps = np.hypot(*(self.cells[:, :2] - centre).T) / (self.cells[:, 2] + radius)
        is_inside = (np.minimum(centre, shape - centre) > radius + 4).all()
        if is_inside and (gaps > 0.8).all():
            self.cells = np.vstack([self.cells, [*centre, radius]])

    def outline(self, cells: Array) -> Array:
        rows, columns = self.grid.coords
        depths = np.array([r - np.hypot(rows - y, columns - x) for y, x, r in cells])
        return np.asarray((depths.argmax(axis=0) + 1) * (depths.max(axis=0) > 0))

    def expose(self) -> Array:
        glow = self.rng.uniform(130, 210, len(self.cells)) * np.where(self.is_small, 0.5, 1)
        is_core = ndimage.minimum_filter(self.reference, 3) == ndimage.maximum_filter(
            self.reference, 3
        )
        light = np.r_[0, glow][self.reference] * np.where(is_core, 1, 0.55)
        blurred = ndimage.gaussian_filter(light * (1 + 0.12 * self.grid.noise(4)), 1.1)
        # Few grey levels keep the file small.
        return np.asarray(np.round((14 + blurred) / 6) * 6)

    @property
    def is_small(self) -> Array:
        return np.asarray(self.cells[:, 2] < SMALL)

    def predict(self, *, merges: int, splits: int, lost: float, specks: int) -> Array:
        """``lost`` is the share of the small cells that the model does not see."""
        rng = self.rng
        mask = self.outline(self.cells + rng.normal(0, 0.5, self.cells.shape))
        small, large = (
            rng.permutation(np.flatnonzero(x) + 1) for x in (self.is_small, ~self.is_small)
        )
        mask[np.isin(mask, small[: round(lost * len(small))])] = 0
        untouched = large.tolist()
        for number in large:
            around = np.intersect1d(mask[ndimage.binary_dilation(mask == number)], untouched)
            if merges and number in untouched and len(around) > 1:
                joined = [number, *around[around != number][: rng.integers(1, 3)]]
                mask[np.isin(mask, joined)] = number
                untouched = [each for each in untouched if each not in joined]
                merges -= 1
        rows, columns = self.grid.coords
        for number in untouched[:splits]:
            (y, x, _), angle = self.cells[number - 1], rng.uniform(0, np.pi)
            is_beyond = (rows - y) * np.sin(angle) + (columns - x) * np.cos(angle) > 0
            mask[(mask == number) & is_beyond] = mask.max() + 1
        for _ in range(specks):
            room = ndimage.distance_transform_edt(np.pad(mask + self.reference == 0, 1))[1:-1, 1:-1]
            y, x = rng.choice(np.argwhere(room > 10))
            mask[np.hypot(rows - y, columns - x) < rng.uniform(4, 6)] = mask.max() + 1
        # A model numbers its objects without gaps, and in an order of its own.
        numbers, ranks = np.unique(mask, return_inverse=True)
        return np.asarray(
            np.r_[0, rng.permutation(len(numbers) - 1) + 1][ranks.reshape(mask.shape)]
        )


def make() -> Sample:
    culture = Culture((320, 384), 90, seed=15)
    return Sample(
        id="touching",
        title="Touching cells",
        description="Synthetic cells, each with its own number. Dice is high, yet the prediction "
        "merges, splits, misses and invents cells.",
        names=["cells"],
        label=1,
        tau="2",
        grid=culture.grid,
        reference=culture.reference,
        prediction=culture.predict(merges=9, splits=4, lost=0.3, specks=3),
        image=culture.expose(),
        reading={"instances": True},
    )


def write_cohort(root: Path) -> None:
    for number in range(1, PICTURES + 1):
        culture = Culture((192, 192), 18 + 2 * number, seed=number)
        pictures = {
            "images": culture.expose(),
            "labels": culture.reference,
            "merging": culture.predict(merges=2 + number // 2, splits=0, lost=0, specks=number % 2),
            "separating": culture.predict(
                merges=number // 8, splits=number % 3 // 2, lost=0.7, specks=0
            ),
        }
        for folder, picture in pictures.items():
            write_picture(root / "cultures" / folder / f"well_{number:02}.png", picture)
