"""The body wall, skeleton, lungs and heart that both CT samples share.

Positions are RAS mm: x to the patient's right, y to the front, z up from about the L3 vertebra.
"""

import numpy as np
from scipy import ndimage

from .grid import Array, Grid
from .shapes import Points, carve, ellipsoid, loft, paint, tube, union
from .trees import vessels_in

# Hounsfield units in the portal venous phase.
AIR, LUNG, FAT, MUSCLE, BLOOD, MARROW, CORTEX = -1000, -850, -100, 52, 175, 150, 520
SPINE_Y = -38
VERTEBRA_PITCH = 28
AORTA: Points = [
    (-6, -8, -30, 9), (-9, -9, 60, 10.5), (-13, -12, 130, 11.5), (-25, -28, 200, 12),
    (-28, -34, 270, 12.5), (-27, -20, 318, 13), (-12, 18, 330, 14), (10, 40, 300, 15),
    (6, 38, 255, 15),
]  # fmt: skip


def mirrored(front: float, right_side: Points, back: float) -> Points:
    """Return a symmetric outline, given its right half and where it crosses the midline."""
    return [(0, front), *right_side, (0, back), *[(-x, y) for x, y in reversed(right_side)]]


SKIN = {
    0.0: mirrored(102, [(80, 90), (138, 40), (149, -20), (122, -80), (52, -103)], -100),
    150.0: mirrored(106, [(84, 97), (143, 48), (157, -18), (128, -83), (52, -106)], -102),
    300.0: mirrored(98, [(88, 98), (150, 54), (168, -18), (136, -86), (52, -106)], -101),
    400.0: mirrored(54, [(80, 54), (156, 34), (178, -18), (140, -74), (52, -96)], -96),
}
# The inside of the rib cage and abdominal wall.
CAVITY = {
    0.0: mirrored(80, [(66, 69), (113, 28), (122, -16), (98, -54), (48, -52)], -44),
    90.0: mirrored(83, [(70, 73), (120, 33), (130, -18), (104, -67), (50, -73)], -52),
    170.0: mirrored(82, [(72, 76), (122, 36), (133, -18), (106, -70), (48, -82)], -56),
    290.0: mirrored(68, [(62, 66), (108, 30), (118, -18), (96, -66), (46, -81)], -56),
    360.0: mirrored(36, [(42, 34), (76, 12), (86, -20), (72, -56), (40, -68)], -52),
}


class Torso:
    """A CT image without abdominal organs, and the shapes that those must fit around."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        x, y, z = grid.coords
        self.skin = loft(grid, SKIN, caps=(400, 400)) + 0.7 * grid.noise(50)
        self.cage = loft(grid, CAVITY, caps=(400, 36)) + 0.6 * grid.noise(40)
        self.column = np.hypot(x / 1.2, y - SPINE_Y) - 16.5 + z / 110
        self.aorta = tube(grid, AORTA)
        cavity = carve(self.cage, self.column - 2, fillet=14)
        # The right dome of the diaphragm stands higher than the left.
        fall = ((y - 18) / np.where(y > 18, 13.5, 12.5)) ** 2
        right_dome = 186 - ((x - 52) / np.where(x > 52, 11, 15)) ** 2 - fall
        left_dome = 175 - ((x + 56) / np.where(x < -56, 11, 15)) ** 2 - fall
        diaphragm = 0.7 * union(z - right_dome, z - left_dome, fillet=24)
        self.belly = carve(cavity, -diaphragm - 1.5, fillet=10)
        self.heart = carve(
            union(
                ellipsoid(grid, (-30, 36, 198), (54, 39, 44)),
                ellipsoid(grid, (4, 30, 216), (42, 35, 46)),
                fillet=16,
            ),
            diaphragm - 1,
        )
        half_width = np.interp(y, [-60, -20, 25, 55, 80], [16, 20, 27, 16, 3]) + grid.noise(40)
        half_width += ((z - 345).clip(0) / 12) ** 2
        mediastinum = np.abs(x + 3) - half_width * np.interp(z, [150, 200], [1.6, 1])
        self.lungs = carve(
            cavity, diaphragm - 1, mediastinum, self.heart - 3, self.aorta - 2, fillet=14
        )

        self.image = np.full(grid.shape, AIR, np.float32)
        self._paint_wall()
        paint(self.image, np.maximum(diaphragm - 1.5, cavity), MUSCLE)
        paint(self.image, np.maximum(diaphragm + 1.5, cavity - 2), FAT)
        paint(self.image, self.lungs, LUNG - 0.35 * y + 13 * grid.noise(4))
        psoas = np.hypot(np.abs(x) - 33 + z / 12, (y + 39) / 1.2) - 14 + z / 8
        paint(self.image, psoas, MUSCLE)
        self._paint_heart()
        paint(self.image, self.aorta, BLOOD + 25)
        self._paint_spine()
        self._paint_ribs()

    def _paint_wall(self) -> None:
        grid, image = self.grid, self.image
        x, y, z = grid.coords
        fat = FAT + 5 * grid.noise(7)
        paint(image, self.skin, 20)
        paint(image, self.skin + 2, fat)
        # The wall thins at the midline and beside the rectus muscles.
        seams = np.exp(-((x / 6) ** 2)) + 0.6 * np.exp(-(((np.abs(x) - 68) / 8) ** 2))
        wall = self.cage - 13 + 10 * seams * (y > 0) + 0.8 * grid.noise(24)
        shoulders = np.maximum(self.skin + 12, self.cage - 13 - (z - 215) / 3.2)
        back = (np.hypot((np.abs(x) - 31) / 1.45, y + 73) - 20).astype(np.float32)
        muscle = carve(union(np.minimum(wall, shoulders), back, fillet=8), -self.skin - 7)
        marbling = 45 * (grid.noise(4) - 1.2).clip(0)
        paint(image, muscle, MUSCLE - marbling)
        for plane in (back, self.cage - 6.5 + 9 * (np.abs(x) < 72), self.cage - 17, self.cage - 32):
            paint(image, np.maximum(np.abs(plane + 0.5 * grid.noise(14)) - 0.6, muscle), -25)
        paint(image, self.cage, fat)

    def _paint_heart(self) -> None:
        left_ventricle = ellipsoid(self.grid, (-45, 30, 203), (35, 29, 32))
        paint(self.image, ellipsoid(self.grid, (-1, 2, 244), (36, 15, 20)), BLOOD)  # Left atrium.
        paint(self.image, self.heart, 90)
        paint(self.image, carve(self.heart + 4, left_ventricle), BLOOD - 15)
        paint(self.image, left_ventricle + 8.5 + self.grid.noise(9), BLOOD + 15)

    def _paint_bone(self, bone: Array) -> None:
        paint(self.image, bone, CORTEX)
        paint(self.image, bone + 1.7, MARROW + 28 * self.grid.noise(3))

    def _paint_spine(self) -> None:
        x, y, z = self.grid.coords
        level = np.abs(z % VERTEBRA_PITCH - VERTEBRA_PITCH / 2)
        canal = np.hypot(x / 1.15, y - SPINE_Y + 23) - 8
        body = np.maximum(self.column + 1.5 - level / 6, level - 11.3)
        arch = np.maximum(canal - 5, np.minimum(level - 8, y - SPINE_Y + 26))
        sloping_level = np.abs((z - 0.6 * y) % VERTEBRA_PITCH - VERTEBRA_PITCH / 2)
        spinous = np.maximum(np.hypot(x, (y + 80) / 4) - 3.2, sloping_level - 9)
        wings = np.maximum(np.hypot(x / 8, y + 62 + 0.25 * np.abs(x)) - 4, level - 5)
        paint(self.image, self.column, 85)
        self._paint_bone(carve(union(union(body, arch), union(spinous, wings)), canal, fillet=2))
        paint(self.image, canal, 12)
        paint(self.image, canal + 4, 38)

    def _paint_ribs(self) -> None:
        x, y, z = self.grid.coords
        # Each rib falls as it runs forward, so a slice cuts several.
        around = np.arctan2(np.abs(x), -y - 10)
        root_height = z + 46 * (around - 0.4)
        level = root_height % VERTEBRA_PITCH - VERTEBRA_PITCH / 2
        ribs = (np.hypot((self.cage - 4.6) / 4, level / 6) - 1) * 4
        front_end = np.interp(root_height, [112, 215, 320], [1.2, 2.2, 2.6])
        self._paint_bone(
            carve(ribs, root_height - 112, 40 * (front_end - around), np.abs(x) - 17, fillet=2)
        )
        blade = np.abs(self.cage - 21 - (z - 270) / 9) - 2.4
        self._paint_bone(carve(blade, z - 255, 375 - z, around - 0.8, 1.25 - around, fillet=0.1))
        sternum = np.hypot(x / 3, self.cage - 6) - 5
        self._paint_bone(carve(sternum, z - 185, 350 - z, y))

    def paint_lung_veins(self, generations: int) -> None:
        for side in (1, -1):
            lung = (self.lungs < 0) & (side * self.grid.coords[0] > 0)
            hilum = (side * 32, -4, 248)
            self.paint_lung_vessels(vessels_in(self.grid, lung, hilum, 7, generations))

    def paint_lung_vessels(self, vessels: Array) -> None:
        paint(self.image, np.maximum(vessels, self.lungs - 5), BLOOD - 70)

    def scan(self, noise: float, step: int) -> Array:
        """Return the image as a scanner would, rounded to `step` HU so that it compresses."""
        image = ndimage.gaussian_filter(self.image, (0.45, 0.45, 0))
        image += noise * self.grid.noise(1.3) * (self.skin < 0)
        return np.asarray((np.round(image / step) * step).clip(AIR), np.int16)
