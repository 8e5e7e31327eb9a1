"""A voxel grid with physical coordinates, and smooth random fields on it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

Array = NDArray[Any]


class Grid:
    """Voxel centres in mm (or px), with the random source of one sample."""

    def __init__(
        self, shape: Sequence[int], spacing: Sequence[float], origin: Sequence[float], seed: int
    ) -> None:
        self.shape = tuple(shape)
        self.spacing = np.array(spacing, dtype=float)
        self.origin = np.array(origin, dtype=float)
        self.rng = np.random.default_rng(seed)
        self.axes = [o + s * np.arange(n) for n, s, o in zip(shape, spacing, origin, strict=True)]
        self.coords = np.array(np.meshgrid(*self.axes, indexing="ij"), dtype=np.float32)

    def noise(self, scale: float) -> Array:
        """Return zero-mean, unit-variance noise with features about `scale` across."""
        # Broad noise is made on a coarse grid and enlarged, which is far quicker.
        stride = np.maximum(1, scale / self.spacing / 4)
        white = self.rng.standard_normal(np.ceil(self.shape / stride).astype(int), np.float32)
        coarse = ndimage.gaussian_filter(white, scale / self.spacing / stride / 2, mode="wrap")
        field: Array = ndimage.zoom(coarse, np.divide(self.shape, coarse.shape), order=1)
        field -= field.mean()
        field /= field.std()
        return field

    def warp(self, amount: float, scale: float) -> None:
        """Bend the coordinates, so that every shape drawn afterwards is irregular."""
        for coordinate in self.coords:
            coordinate += amount * self.noise(scale)

    def window(self, low: Array, high: Array) -> tuple[slice, ...]:
        """Return the slices that cover a physical box."""
        starts = np.maximum(0, (low - self.origin) / self.spacing)
        stops = np.maximum(0, (high - self.origin) / self.spacing + 1)
        return tuple(slice(int(a), int(b)) for a, b in zip(starts, stops, strict=True))

    def scatter(self, mask: Array, count: int) -> Array:
        """Return `count` random positions inside a mask, one per row."""
        return np.asarray(self.rng.choice(self.coords[:, mask].T, count, replace=False), float)
