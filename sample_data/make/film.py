"""A frontal chest film. Positions are (row, column) in px, with columns from the midline."""

import numpy as np
from scipy import ndimage
from scipy.special import expit

from .grid import Array, Grid
from .shapes import Points, carve, ellipsoid, tube, union
from .trees import Tree

SIZE = 224


def soft(shape: Array, edge: float = 0.6) -> Array:
    """Return 1 inside a shape and 0 outside, fading over about `edge`."""
    return np.asarray(expit(-shape / edge))


def bone(grid: Grid, knots: Points, side: int) -> Array:
    """Return the shadow of a long bone on one side. Its cortex is denser than its marrow."""
    shape = tube(grid, np.multiply(knots, (1, side, 1)).tolist())
    return np.asarray(soft(shape, 0.4) * (1 - 0.35 * soft(shape + 1.3, 0.4)))


class Film:
    """The shadows of one chest, summed along the beam. The patient's left is on the right."""

    def __init__(self, seed: int) -> None:
        self.grid = grid = Grid((SIZE, SIZE), (1, 1), (0, -SIZE / 2), seed)
        rng = grid.rng
        grid.coords *= rng.uniform(0.94, 1.06, (2, 1, 1))
        grid.coords += rng.uniform(-4, 4, (2, 1, 1))
        grid.coords[1] += rng.normal(0, 0.02) * (grid.coords[0] - SIZE / 2)
        grid.warp(0.8, scale=60)
        rows, columns = grid.coords
        self.across = np.abs(columns)
        self.width = 92 * (1 - np.exp(-(rows - 14).clip(0) / 27)) ** 0.62 + (rows - 120) / 40
        apex = 22 + ((self.across - 30) / 6.5) ** 2 * (self.across < 30) - rows
        self.cage = carve(0.8 * (self.across - self.width + 3), -apex, fillet=10)
        level = rng.uniform(159, 168) + 7 * expit(columns / 8)
        self.diaphragm = level + (np.abs(self.across - 36) / 15) ** 2.6 - rows
        size = rng.uniform(0.9, 1.15)
        heart = union(
            ellipsoid(grid, (161, 19), (37, 39 * size)),
            ellipsoid(grid, (148, 2), (40, 29 * size)),
            fillet=10,
        )
        aorta = tube(grid, [(70, 10, 10), (92, 9, 7), (140, 7, 7), (200, 4, 6)])
        trunk = ellipsoid(grid, (98, 10), (18, 13))
        middle = self.across - np.interp(rows, [20, 48, 100], [17, 13, 16])
        self.mediastinum = union(union(heart, union(middle, trunk), fillet=10), aorta)
        self.lungs = carve(self.cage, self.diaphragm, self.mediastinum, fillet=3)
        self.density = self._soft_tissue() + self._bones() + self._lung_vessels()

    def _soft_tissue(self) -> Array:
        grid = self.grid
        rows, _ = grid.coords
        shoulders = 6 + 0.27 * (self.across - 26) - rows
        flank = self.across - 105 - grid.rng.uniform(0, 6) - (95 - rows).clip(0) / 2.2
        body = union(np.maximum(shoulders, flank), self.across - 27, fillet=10)
        density = 0.3 * soft(body, 2) + 0.24 * soft(body + 11, 5)
        density -= soft(self.cage, 1.2) * (0.12 + 0.27 * soft(self.cage + 9, 6))
        belly = soft(self.diaphragm, 0.9) * (0.7 + 0.3 * soft(self.diaphragm + 12, 6))
        middle = soft(self.mediastinum, 0.9) * (0.62 + 0.3 * soft(self.mediastinum + 9, 4))
        middle *= np.interp(rows, [10, 70, 130], [0.55, 0.75, 1])
        density += (0.56 * (belly + middle) - 0.54 * belly * middle) * soft(self.cage + 2, 3)
        density += 0.12 * soft(150 - rows, 22) * soft(-self.cage - 2, 3) * soft(body + 6, 4)
        trachea = tube(
            grid,
            [(-10, 0, 4), (40, 0, 4.5), (82, -2, 4.2), (104, -16, 2.5)],
            [(82, -2, 3.5), (104, 20, 2.2)],
        )
        bubble = np.maximum(
            ellipsoid(grid, (194, 44), (10, 15)) + grid.noise(14), self.diaphragm + 4
        )
        density -= 0.11 * soft(trachea, 1) + 0.2 * soft(bubble, 2)
        return np.asarray(density + 0.012 * grid.noise(34) * soft(body))

    def _bones(self) -> Array:
        grid = self.grid
        rows, _ = grid.coords
        ribs, girdle = np.zeros((2, *grid.shape))
        for side in (-1, 1):
            for rib in range(11):
                root = 20 + 13.2 * rib + 0.33 * rib**2 + grid.rng.normal(0, 0.6)
                turn = root + 13 + 1.5 * rib
                wide = float(np.interp(turn, rows[:, SIZE // 2], self.width[:, SIZE // 2]))
                radius = min(3.6, 2.5 + 0.25 * rib)
                back = [
                    (root + 1, 9, 0.7 * radius),
                    (root - 2.5, 0.42 * wide, radius),
                    (root + 0.2 * (turn - root), 0.78 * wide, radius),
                    (turn, wide, 0.85 * radius),
                ]
                front = [
                    (turn, wide, 0.85 * radius),
                    (turn + 9, wide, 0.8 * radius),
                    (turn + 19 + rib, 0.85 * wide, radius),
                    (turn + 28 + 1.6 * rib, 0.48 * wide, 1.2 * radius),
                ]
                fade = expit((self.across - 0.58 * wide) / 6)
                ribs += np.maximum(bone(grid, back, side), 0.55 * fade * bone(grid, front, side))
            lift = grid.rng.uniform(-3, 3)
            clavicle = [(53, 11, 4.4), (48, 32, 3.2), (38 + lift, 62, 3), (32 + lift, 94, 3.4)]
            humerus = [(54, 110, 12), (68, 116, 8), (120, 132, 7)]
            scapula = [(46, 96, 5), (70, 90, 5), (96, 82, 5), (118, 78, 3)]
            for knots, strength in ((clavicle, 0.85), (humerus, 0.7), (scapula, 0.3)):
                girdle += strength * bone(grid, knots, side)
        phase = 2 * np.pi * (rows + 40) ** 0.8 / 4.2
        spine = soft(self.across - 9 - rows / 70 - 0.8 * np.cos(phase), 0.9)
        spine *= 1 - 0.4 * np.exp(4 * (np.cos(phase) - 1))
        spine += 0.3 * np.exp(-((self.across / 1.8) ** 2)) * (np.sin(phase) > 0)
        ribs *= 1 - 0.65 * soft(np.minimum(self.diaphragm, self.mediastinum), 3)
        return np.asarray(0.115 * ribs + 0.16 * girdle + 0.09 * spine)

    def _lung_vessels(self) -> Array:
        grid = self.grid
        density = 0.011 * grid.noise(3)
        for side, hilum in ((-1, (108, -21)), (1, (102, 23))):
            lung = (self.lungs < 0) & (side * grid.coords[1] > 0)
            for _ in range(2):  # Arteries and veins.
                tree = Tree(hilum + grid.rng.normal(0, 3, 2), step=4)
                tree.fill(0, grid.scatter(lung, 700), generations=6)
                load = tree.load()
                vessels = tree.draw(grid, 3.2 * (load / load[0]) ** 0.42)
                density += 0.075 * soft(vessels + 0.3, 0.75)
            density += 0.14 * soft(ellipsoid(grid, hilum, (20, 11)), 5)
        return np.asarray(density * soft(self.lungs, 1.5))

    def add_opacity(self, centre: tuple[int, int], radius: float) -> Array:
        """Add a patch of consolidation, and return the region that it covers."""
        grid = self.grid
        patch = ellipsoid(grid, centre, (radius, 1.1 * radius)) + 0.1 * radius * grid.noise(14)
        texture = 1 + 0.13 * grid.noise(5)
        self.density += 0.27 * soft(patch + 1, 0.16 * radius) * soft(self.lungs, 1) * texture
        return np.asarray(ndimage.gaussian_filter(carve(patch - 1.5, 1 - self.lungs), 1.5) < 0)

    def expose(self) -> Array:
        rng = self.grid.rng
        light = ndimage.gaussian_filter(self.density, 0.55).clip(0) ** rng.uniform(1, 1.2)
        return np.asarray(8 + 285 * np.tanh(1.08 * light) + rng.normal(0, 1.6, light.shape))
