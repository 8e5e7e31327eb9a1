"""Chest films with findings, and the attention maps of two explanation methods."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .files import write_picture, write_table
from .film import SIZE, Film
from .grid import Array, Grid
from .shapes import glow

CELLS = 14
Place = tuple[int, int]
# What draws attention away from a finding.
HEART, RIGHT_HILUM, LEFT_HILUM, CLAVICLE = (152, 22), (108, -22), (102, 24), (44, -52)


@dataclass(frozen=True)
class Case:
    score: float
    distraction: Place
    finding: Place | None = None
    radius: float = 0
    missed: bool = False  # Whether even the focused method prefers the distraction.


CASES = [
    Case(0.96, HEART, (138, -56), 21),
    Case(0.88, RIGHT_HILUM, (78, 52), 17),
    Case(0.07, HEART),
    Case(0.91, RIGHT_HILUM, (72, -48), 19),
    Case(0.34, CLAVICLE, (118, 64), 9, missed=True),
    Case(0.21, LEFT_HILUM),
    Case(0.82, HEART, (112, -62), 14),
    Case(0.94, LEFT_HILUM, (112, 58), 22),
    Case(0.62, RIGHT_HILUM),
    Case(0.55, HEART, (148, -64), 11, missed=True),
    Case(0.13, CLAVICLE),
    Case(0.77, LEFT_HILUM, (68, 46), 15),
]


def attention_maps(grid: Grid, case: Case) -> dict[str, Array]:
    """Return the map of each method, averaged over the cells of a network's last layer."""
    focused = (1 if case.missed else 0.3) * glow(grid, case.distraction, 16)
    diffuse = grid.rng.uniform(0.6, 1) * glow(grid, case.distraction, 42)
    diffuse += 0.3 * glow(grid, (112, 0), 95)
    if case.finding:
        row, column = case.finding + grid.rng.normal(0, 0.12 * case.radius, 2)
        focused += (0.35 if case.missed else 1) * glow(grid, (row, column), case.radius + 5)
        diffuse += (0.35 + case.radius / 50) * glow(grid, (row, column), case.radius + 22)
    maps = {
        "focused": 7.5 * (focused + 0.025 * grid.noise(24)).clip(0),
        "diffuse": 2.4 * (diffuse * (1 + 0.08 * grid.noise(30))),
    }
    strength = (0.5 + case.score / 2) * (1 if case.finding else 0.45)
    blocks = (CELLS, SIZE // CELLS) * 2
    return {
        method: (strength * heat).reshape(blocks).mean(axis=(1, 3)).astype(np.float32)
        for method, heat in maps.items()
    }


def write(root: Path) -> None:
    folder = root / "attention"
    manifest = []
    for number, case in enumerate(CASES, start=1):
        name, film = f"film_{number:02}", Film(seed=number)
        region = np.zeros(film.grid.shape, bool)
        if case.finding:
            region = film.add_opacity(case.finding, case.radius)
        image, reference = f"images/{name}.jpg", f"regions/{name}.png"
        write_picture(folder / image, film.expose())
        write_picture(folder / reference, 255 * region)
        for method, heat in attention_maps(film.grid, case).items():
            prediction = f"{method}/{name}.npy"
            (folder / method).mkdir(exist_ok=True)
            np.save(folder / prediction, heat)
            manifest.append(
                {
                    "case": name,
                    "model": method,
                    "reference": reference,
                    "prediction": prediction,
                    "image": image,
                    "label": int(region.any()),
                    "score": case.score,
                }
            )
    write_table(folder / "manifest.csv", manifest)
