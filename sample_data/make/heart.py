"""A short-axis slice of a cine MR scan of the heart.

Positions are (row, column) in mm from the middle of the left ventricle. The front of the chest is
on the left and the diaphragm is at the bottom.
"""

import numpy as np
from scipy import ndimage

from .grid import Array, Grid
from .shapes import carve, ellipsoid, paint, tube, union

SIZE, SPACING = 176, 1.4
# Brightness in a balanced steady-state sequence, where blood and fat are bright.
AIR, LUNG, MUSCLE, LIVER, FAT, BLOOD = 2, 11, 54, 78, 188, 208


class Heart:
    """One patient's ventricles, at a `level` from 0 (near the base) to 1 (mid-ventricle)."""

    def __init__(self, patient: int, level: float) -> None:
        # Both slices of a patient start from one seed, so that they share their anatomy.
        self.grid = grid = Grid((SIZE, SIZE), (SPACING, SPACING), (-122, -136), seed=patient)
        rng = grid.rng
        turn = rng.uniform(-0.35, 0.3)
        rotation = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
        moved = grid.coords + rng.uniform(-7, 7, (2, 1, 1))
        grid.coords = np.tensordot(rotation, moved, axes=1)
        grid.warp(1.3, scale=60)
        self.radius = radius = rng.uniform(22, 31) * (1 - 0.16 * level)
        wall = rng.uniform(9.0, 10.8) + 0.55 * grid.noise(36).clip(-2, 2)
        reach = rng.uniform(25, 37) * (1 - 0.24 * level)
        self.fat, self.build = rng.uniform(2, 5), rng.uniform(6, 17)
        squash = rng.uniform(0.92, 1.06)
        grid.rng = np.random.default_rng([patient, round(100 * level)])
        grid.warp(0.4, scale=30)

        self.left = ellipsoid(grid, (0, 0), (radius, squash * radius))
        self.outer = self.left - wall
        rim = radius + wall.mean()
        body = ellipsoid(grid, (-3, -0.62 * rim), (1.08 * rim, 0.28 * rim + reach))
        margin = ellipsoid(grid, (0.45 * rim, -0.75 * rim - 0.35 * reach), (0.5 * rim, 0.8 * reach))
        self.right = carve(union(body, margin, fillet=10), self.outer + 0.6, fillet=4)
        self.outline = union(self.outer, self.right - 3, fillet=8)
        self.level = level

    def _paint_chest(self, image: Array) -> None:
        grid = self.grid
        rows, columns = grid.coords
        sac = self.outline - self.fat - 0.9 * grid.noise(26)
        front = columns[sac < 0].min()
        floor = rows[sac < 0].max()
        cage = ellipsoid(grid, (30, front + 112), (160, 116)) + 0.8 * grid.noise(50)
        cage = union(cage, sac, fillet=4)
        fat = FAT + 9 * grid.noise(6) - 45 * np.exp(-25 * grid.noise(14) ** 2)
        muscle = MUSCLE + 4 * grid.noise(5) + 25 * (grid.noise(4) - 1.2).clip(0)
        wall = cage - 17 + rows.clip(-120, 60) / 11
        paint(image, wall - self.build - 2, 70)
        paint(image, wall - self.build, fat)
        paint(image, wall, muscle)
        paint(image, np.maximum(np.abs(cage - 11 + grid.noise(25)) - 0.6, wall), 125)
        along = 140 * np.arctan2(30 - rows, columns - front - 112) + grid.rng.uniform(0, 32)
        ribs = np.hypot((along % 32 - 16) / 1.7, cage - 5.5) - 4.2
        paint(image, ribs, 20)
        paint(image, ribs + 1.5, 92)
        paint(image, cage, fat)

        dome = floor - 5 + (columns + 12) ** 2 / 380 + grid.noise(45)
        belly = carve(np.maximum(dome - rows, cage + 1), sac, fillet=10)
        lung = carve(cage + 0.5, sac, belly, columns - front - 16 - rows / 6, fillet=10)
        markings = (grid.noise(4) - 1.1).clip(0) * np.exp(-sac.clip(0) / 38)
        paint(image, lung, LUNG + 2 * grid.noise(9) + 85 * markings)
        self._paint_belly(image, belly, floor)
        paint(image, sac - 0.9, 42)
        paint(image, sac + 0.5, fat)

    def _paint_belly(self, image: Array, belly: Array, floor: float) -> None:
        grid = self.grid
        rows, _ = grid.coords
        middle = (floor + 38, grid.rng.uniform(18, 30))
        stomach = carve(ellipsoid(grid, middle, (27, 24)) + 1.6 * grid.noise(28), -belly - 5)
        liver = carve(ellipsoid(grid, (floor + 30, -58), (62, 76)), -belly - 1, stomach - 3)
        spleen = carve(ellipsoid(grid, (floor + 44, 84), (44, 27)), -belly - 3, stomach - 4)
        paint(image, np.maximum(np.abs(belly + 1) - 1.4, floor - 20 - rows), MUSCLE)
        loops = carve(3 + 4.5 * grid.noise(17), -belly - 8, liver - 3, stomach - 3, spleen - 3)
        paint(image, loops, 64)
        paint(image, loops + 2.5, 105 + 30 * grid.noise(7))
        veins = np.maximum(3.6 - 1.6 * grid.noise(7), liver + 6)
        paint(image, liver - 1, 28)
        paint(image, liver, LIVER + 3 * grid.noise(12))
        paint(image, veins, 165)
        paint(image, spleen - 1, 36)
        paint(image, spleen, 108 + 3 * grid.noise(10))
        paint(image, stomach, 62)
        lumen = stomach + 5 + grid.noise(6)
        paint(image, lumen, 150 + 18 * grid.noise(8))
        paint(image, np.maximum(lumen, grid.coords[1] + 0.4 * (rows - middle[0]) - 16), LUNG)

    def _paint_ventricles(self, image: Array) -> None:
        grid = self.grid
        muscle = MUSCLE + 6 + 3 * grid.noise(8)
        blood = BLOOD + 7 * grid.noise(16)
        paint(image, self.outline - 0.6, 34)  # Fat and water cancel where they meet.
        paint(image, self.outline + 0.6, muscle)
        paint(image, self.left + 0.35 * grid.noise(4), blood)
        paint(image, self.right + 0.45 * grid.noise(4), blood - 14)
        # By convention the labels count trabeculae and papillary muscles as blood pool.
        trabeculae = carve(1.5 - 1.3 * grid.noise(4), self.right + 6.5, self.outer - 6, fillet=1)
        paint(image, np.maximum(trabeculae, self.right), 105)
        for angle in grid.rng.normal((-0.6, 1.15), 0.14):
            heading = self.radius * np.array([np.sin(angle), np.cos(angle)])
            size = 2.6 + 2 * self.level
            papillary = tube(grid, [(*(0.66 * heading), size), (*(0.8 * heading), 0.8 * size)])
            paint(image, papillary + 0.7 * grid.noise(5), muscle + 14)

    def scan(self, noise: float) -> Array:
        """Return the slice with the shading of a surface coil and Rician noise."""
        grid = self.grid
        image = np.full(grid.shape, AIR, float)
        self._paint_chest(image)
        self._paint_ventricles(image)
        shading = 0.98 - grid.coords[1] / 480 - grid.coords[0].clip(0) / 600 + 0.03 * grid.noise(90)
        signal = ndimage.gaussian_filter(image, 0.6) * shading
        real, imaginary = grid.rng.normal(0, noise, (2, *grid.shape))
        return np.asarray(np.hypot(signal + real, imaginary))
