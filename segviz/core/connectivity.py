"""Which neighbouring voxels belong to one component."""

from enum import StrEnum, auto

import numpy as np

from segviz.core.arrays import Mask
from segviz.core.errors import InputError


class Connectivity(StrEnum):
    """The least that two voxels must share. A picture counts as one slice of voxels."""

    FACES = auto()
    EDGES = auto()
    CORNERS = auto()

    @classmethod
    def of(cls, given: object) -> "Connectivity":
        """From a name, or from the number of neighbours in 2D or 3D."""
        word = str(given).strip().lower()
        word = _BY_NEIGHBOURS.get(word, word)
        if word not in list(cls):
            raise InputError(
                "connectivity must be faces (4 or 6 neighbours), edges (18) or corners (8 or 26), "
                f"not {given!r}."
            )
        return cls(word)

    @property
    def dual(self) -> "Connectivity":
        """The background's connectivity, under which it cannot cross the foreground."""
        return Connectivity.CORNERS if self is Connectivity.FACES else Connectivity.FACES

    def make_footprint(self, ndim: int) -> Mask:
        """A voxel with its neighbours."""
        axes_moved = np.abs(np.indices((3,) * ndim) - 1).sum(axis=0)
        return np.asarray(axes_moved <= list(Connectivity).index(self) + 1)


_BY_NEIGHBOURS = {"4": "faces", "6": "faces", "18": "edges", "8": "corners", "26": "corners"}
