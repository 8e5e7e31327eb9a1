"""The right pixels in the wrong objects."""

import numpy as np

from segviz.findings.kinds import FindingKind
from segviz.formatting.numbers import format_count
from segviz.lessons import shapes
from segviz.lessons.controls import Choice, Slider
from segviz.lessons.lesson import Chart, Exhibit, Lesson
from segviz.lessons.scene import Scene

_ROWS, _COLUMNS, _SIDE = 4, 6, 24
_MERGED, _SPLIT = "Merged in pairs", "Split in half"
_TITLES = {"dice": "Dice", "object_f1": "Object F1", "pq": "PQ"}


def _build_scene(fault: str, rows: int) -> Scene:
    """The predicted cells are a little rounder, as no real outline is exact."""
    cell = shapes.measure_distance((_SIDE, _SIDE), ((_SIDE - 1) / 2,) * 2)
    distances = np.tile(cell, (_ROWS, _COLUMNS))
    y, x = np.indices(distances.shape)

    def number_cells(width: int) -> np.ndarray:
        return np.asarray(y // _SIDE * 2 * _COLUMNS + x // width + 1)

    cells, faulty = number_cells(_SIDE), number_cells(2 * _SIDE if fault == _MERGED else _SIDE // 2)
    prediction = np.where(y < rows * _SIDE, faulty, cells) * (distances < 12.6)
    return Scene(
        np.pad(cells * (distances < 13), 6),
        {"Prediction": np.pad(prediction, 6)},
        panels=("object_f1", "dice"),
        options={"instances": True},
    )


def _describe_fault(fault: str, cells: int) -> str:
    if not cells:
        return "Here each predicted object covers one cell, so every cell is found."
    if fault == _MERGED:
        return (
            f"Here {cells} cells are merged in pairs. Neither cell of a pair has an IoU above 0.5 "
            "with the one object that covers both. So both cells are missed, and that object is "
            "spurious."
        )
    return (
        f"Here {cells} cells are split. Neither piece covers more than half of its cell, so the "
        "cell is missed and both pieces are spurious."
    )


def build(fault: str, rows: int) -> Exhibit:
    scenes = [_build_scene(fault, count) for count in range(_ROWS + 1)]
    scene = scenes[rows]
    counts = "objects_found", "objects_missed", "objects_spurious", "merges", "splits"
    facts = {spec: scene.score(spec) for spec in (*_TITLES, *counts)}
    lines = {
        title: {float(count): each.score(spec) for count, each in enumerate(scenes)}
        for spec, title in _TITLES.items()
    }
    return Exhibit(
        scene,
        "Each of these 24 touching cells is an object with a number of its own. The prediction "
        f"marks almost the same pixels. In {rows} of the {_ROWS} rows, its cells are "
        f"{fault.lower()}.",
        "Above 0.95" if facts["dice"] > 0.95 else "Below 0.5",
        f"Dice is {facts['dice']:.3f}. It asks whether a pixel belongs to any cell, and never to "
        "which.\n\n"
        "Cells that touch need a stricter rule than lesions. A cell is *found* if its IoU with "
        "one predicted object is above 0.5. Any other cell is *missed*, and any other predicted "
        f"object is *spurious*. {_describe_fault(fault, rows * _COLUMNS)}\n\n"
        "Object F1 is Dice with objects in place of pixels. With "
        f"{format_count(int(facts['objects_found']), 'cell')} found, it is "
        f"{facts['object_f1']:.3f}. Panoptic quality (PQ) multiplies it by the mean IoU of the "
        f"found cells, and is {facts['pq']:.3f}.",
        facts,
        scene.tabulate(*_TITLES),
        Chart("Rows with the fault", "Score", lines, rows),
        view="metrics",
    )


LESSON = Lesson(
    title="Touching cells",
    prompt="What is the Dice of the prediction?",
    guesses=["Below 0.5", "About 0.75", "Above 0.95"],
    controls={
        "fault": Choice("The cells are", (_MERGED, _SPLIT)),
        "rows": Slider("Rows with the fault", 0, _ROWS, 3),
    },
    build=build,
    advice=(
        "Beside Dice, report object F1 or panoptic quality, with the numbers of merged and split "
        "cells. When you score your own files with this program, segviz, add `--instances` to "
        "the command. It says that the numbers in a mask are objects."
    ),
    claim="Dice stays near 1 when every cell is merged or split, while object F1 falls to 0.",
    holds=lambda facts: all(
        facts(fault=fault, rows=_ROWS)["dice"] > 0.95
        and facts(fault=fault, rows=_ROWS)["object_f1"] == 0
        for fault in (_MERGED, _SPLIT)
    ),
    explains=[
        FindingKind.OBJECTS_MERGED,
        FindingKind.OBJECT_SPLIT,
        FindingKind.OBJECT_SPURIOUS,
        FindingKind.POOR_OUTLINE,
    ],
)
