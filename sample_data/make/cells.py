"""A stained smear of epithelial cells. Positions are (row, column) in px."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from .files import Sample
from .grid import Array, Grid
from .shapes import carve, coverage, ellipsoid, label_map
from .trees import unit

# How strongly each stain absorbs red, green and blue.
HAEMATOXYLIN = np.array([0.72, 0.95, 0.36])
EOSIN = np.array([0.10, 0.85, 0.42])
LIGHT_GREEN = np.array([0.80, 0.36, 0.22])


@dataclass(frozen=True)
class Cell:
    centre: Array
    body: Array
    nucleus: Array
    nucleoli: Array


def oval(grid: Grid, centre: Array, radius: float, lumpiness: float) -> Array:
    """Return a randomly stretched and dented disc."""
    rows, columns = grid.coords - centre[:, None, None]
    angle = np.arctan2(rows, columns)
    edge = np.ones(grid.shape)
    for lobes in range(2, 7):
        phase = grid.rng.uniform(0, 2 * np.pi)
        edge += lumpiness * grid.rng.uniform(0.4, 1) / (lobes - 1) * np.cos(lobes * angle + phase)
    return np.asarray(np.hypot(rows, columns) - radius * edge)


def place_cells(grid: Grid) -> list[Cell]:
    rng = grid.rng
    centres: list[Array] = []
    for candidate in grid.scatter(grid.noise(130) > -1, 300):
        if all(np.linalg.norm(candidate - other) > 82 for other in centres):
            centres.append(candidate)
    cells = []
    for centre in centres:
        size = rng.uniform(0.8, 1.2)
        middle = centre + rng.normal(0, 4, 2)
        nucleus = oval(grid, middle, 16.5 * size, 0.11)
        spots = [
            oval(grid, middle + rng.uniform(-6, 6, 2), rng.uniform(2.6, 4.2), 0.12)
            for _ in range(rng.integers(1, 3))
        ]
        body = np.minimum(oval(grid, centre, 44 * size, 0.17), nucleus - 6)
        cells.append(Cell(centre, body, nucleus, np.minimum.reduce(spots)))
    return cells


def micrograph(grid: Grid, cells: list[Cell], strengths: Array, debris: Array) -> Array:
    """Stack the stains by the Beer-Lambert law, so that overlapping cells are darker."""
    granules = 1 + 0.11 * grid.noise(2.2) + 0.1 * grid.noise(9)
    folds = 0.5 * np.exp(-30 * grid.noise(34) ** 2) * grid.noise(30).clip(0)
    chromatin = 1 + 0.17 * grid.noise(2.4) + 0.08 * grid.noise(6)
    density = (0.03 + 0.012 * grid.noise(24).clip(0))[..., None] * (EOSIN + LIGHT_GREEN)
    for cell, strength in zip(cells, strengths, strict=True):
        pink = grid.rng.beta(0.5, 0.8)
        thickness = 0.3 + 0.2 * (-cell.body / 30).clip(0, 1) - 0.1 * np.exp(-(cell.nucleus**2) / 40)
        cytoplasm = strength * coverage(cell.body) * thickness * (granules + folds)
        density += cytoplasm[..., None] * (pink * EOSIN + (1 - pink) * LIGHT_GREEN)
        membrane = 0.4 * np.exp(-((cell.nucleus + 1) ** 2) / 2)
        nucleus = coverage(cell.nucleus) * (0.72 * chromatin + membrane) * np.sqrt(strength)
        density += nucleus[..., None] * HAEMATOXYLIN
        density += coverage(cell.nucleoli)[..., None] * strength * (0.7 * HAEMATOXYLIN + EOSIN / 2)
    specks = coverage(3.3 - grid.noise(4))
    density += (1.3 * coverage(debris) * chromatin + 0.5 * specks)[..., None] * HAEMATOXYLIN
    light = np.array([248, 246, 244]) * np.exp(-ndimage.gaussian_filter(density, (0.8, 0.8, 0)))
    return np.asarray(light + grid.rng.normal(0, 1.8, light.shape))


def make() -> Sample:
    grid = Grid((512, 640), (1, 1), (0, 0), seed=8)
    grid.warp(0.9, scale=18)
    cells = place_cells(grid)
    bodies = np.minimum.reduce([cell.body for cell in cells])
    nuclei = np.minimum.reduce([cell.nucleus for cell in cells])
    nucleoli = np.minimum.reduce([cell.nucleoli for cell in cells])
    # Unlabelled white blood cells: the prediction takes two of them for nuclei.
    leucocytes = [oval(grid, centre, 7, 0.3) for centre in grid.scatter(bodies > 16, 7)]

    # The model fails on the palest cells, so one strength per cell drives stain and faults.
    strengths = grid.rng.uniform(0.55, 1.25, len(cells))
    by_pallor = [cells[index] for index in np.argsort(strengths)]
    found_bodies = bodies + grid.noise(26) + 0.4 * grid.noise(7)
    for cell in by_pallor[:4]:
        edge = cell.centre + 38 * unit(grid.rng.normal(size=2))
        torn = ellipsoid(grid, edge.tolist(), (27, 30)) + 4 * grid.noise(12)
        found_bodies = carve(found_bodies, carve(torn, cell.nucleus - 3))
    # Blurring fills the narrow gaps between neighbours.
    found_bodies = ndimage.gaussian_filter(found_bodies, 3) - 0.3
    found_nuclei = np.minimum.reduce([cell.nucleus for cell in by_pallor[1:]] + leucocytes[:2])
    found_nucleoli = np.minimum.reduce([cell.nucleoli for cell in by_pallor[6:]])
    return Sample(
        id="cells",
        title="Stained cells",
        description=(
            "Synthetic smear with three classes: an error of one pixel barely moves "
            "Dice for cytoplasm but costs the tiny nucleoli a lot."
        ),
        names=["cytoplasm", "nucleus", "nucleolus"],
        label=2,
        tau="2,1=3,3=1",
        grid=grid,
        reference=label_map([bodies, nuclei, nucleoli]),
        prediction=label_map(
            [
                found_bodies,
                found_nuclei + 0.9 * grid.noise(14) - 0.3,
                found_nucleoli + 0.7 * grid.noise(8) - 0.3,
            ]
        ),
        image=micrograph(grid, cells, strengths, np.minimum.reduce(leucocytes)),
    )
