"""All that the viewer is told about one label. ``static/types.js`` describes the same shape."""

import math
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

from segviz.analysis.comparison import why
from segviz.analysis.inspection import Inspection
from segviz.analysis.scoring import Scoring
from segviz.core.pair import RegionPair, Status
from segviz.core.segmentation import BACKGROUND
from segviz.core.surface import TAU_SLACK
from segviz.metrics.base import Metric
from segviz.metrics.boundary import HD95, SurfaceDice
from segviz.metrics.overlap import Dice, Tversky
from segviz.metrics.tolerance import Tolerances
from segviz.metrics.topology import ClDice
from segviz.ui.viewer import faults, parts
from segviz.ui.viewer.shelf import Shelf
from segviz.ui.viewer.space import Space
from segviz.viz import backdrop, headlines, overlays
from segviz.viz.palette import BACKDROP, CATEGORIES, LABEL_COLOURS

Scene = dict[str, Any]


@dataclass(frozen=True)
class Lenses:
    """The metrics of the three panels. Tau comes with the label."""

    dice: Dice
    tversky: Tversky
    cldice: ClDice
    surface_dice: SurfaceDice

    @classmethod
    def of(cls, smooth: float = 0, alpha: float = 0.5, cldice: ClDice | None = None) -> "Lenses":
        return cls(
            Dice(smooth=smooth),
            Tversky(alpha=alpha, smooth=smooth),
            cldice or ClDice(smooth=smooth),
            SurfaceDice(smooth=smooth),
        )


def build_scene(
    inspection: Inspection, label: int, lenses: Lenses, tolerances: Tolerances, shelf: Shelf
) -> Scene:
    pair, space = inspection.pair(label), Space.of(inspection.case.grid)
    tau = tolerances.for_pair(pair)
    surface_dice = replace(lenses.surface_dice, tau=tau)
    return {
        "id": shelf.token,
        "label": label,
        "caseName": inspection.name,
        "labelName": f"Label {label}: {pair.name}".removesuffix(": "),
        "space": space.described(),
        "backdrop": BACKDROP,
        "categories": {
            code.name: {"code": code, **asdict(each)} for code, each in CATEGORIES.items()
        },
        "image": _image(inspection, pair, space, shelf),
        "labels": _labels(inspection, space, shelf),
        "overlap": {
            "url": shelf.offer(f"overlap-{label}", lambda _: parts.overlap(pair, space)),
            "headline": asdict(headlines.overlap_headline(pair, lenses.dice, lenses.tversky)),
            "totals": overlays.overlap_totals(pair),
            "unit": f"{pair.grid.element}s",
        },
        "faultsUrl": _faults(
            inspection,
            label,
            [lenses.dice, lenses.cldice, *[surface_dice] * (tau is not None)],
            space,
            shelf,
        ),
        "skeleton": _skeleton(pair, lenses.cldice, space, shelf),
        "surface": _surface(pair, surface_dice, space, shelf)
        | {"isShared": not (tolerances.by_label or tolerances.protocol)},
        "sentence": ("For the background class: " if label == BACKGROUND else "")
        + why(pair, lenses.dice, lenses.cldice, None if tau is None else surface_dice),
    }


def _faults(
    inspection: Inspection, label: int, metrics: list[Metric], space: Space, shelf: Shelf
) -> str | None:
    if label == BACKGROUND:
        return None
    scoring = Scoring.of([*metrics, HD95()])
    name = f"faults-{label}-{'-'.join(scoring.metrics)}"
    return shelf.offer(
        name,
        lambda index: faults.piece(inspection.explanation(label, scoring), scoring, space, index),
    )


def _image(inspection: Inspection, pair: RegionPair, space: Space, shelf: Shelf) -> Scene | None:
    if (image := inspection.image) is None:
        return None
    return {
        "url": shelf.offer("image", partial(parts.image_slab, image, space)),
        "channels": 3 if image.is_colour else 1,
        "windows": backdrop.windows(image),
        "opening": backdrop.opening_window(image, pair),
    }


def _labels(inspection: Inspection, space: Space, shelf: Shelf) -> Scene | None:
    case = inspection.case
    if len(case.labels) < 2:
        return None
    colours = {**case.prediction.colours, **case.reference.colours}
    masks = {"reference": case.reference, "prediction": case.prediction}
    return {
        "entries": [
            {
                "label": label,
                "name": case.name(label) or f"label {label}",
                "colour": colours.get(label, LABEL_COLOURS[place % len(LABEL_COLOURS)]),
            }
            for place, label in enumerate(case.labels)
        ],
        "urls": [
            shelf.offer(role, partial(parts.label_slab, mask, case.labels, space))
            for role, mask in masks.items()
        ],
    }


def _skeleton(pair: RegionPair, metric: ClDice, space: Space, shelf: Shelf) -> Scene:
    panel = {
        "headline": asdict(headlines.skeleton_headline(pair, metric)),
        "unit": f"{pair.grid.element}s",
        "totals": {},
        "url": None,
    }
    # Unsmoothed, a miss is scored without a skeleton, so it would hide a refusal.
    if math.isnan(replace(metric, smooth=1)(pair).value):
        return panel
    name = f"skeleton-{pair.label}-{metric.skeleton}-{metric.iterations is None}"
    return panel | {
        "url": shelf.offer(name, lambda _: parts.skeleton(pair, metric, space)),
        "totals": overlays.skeleton_totals(pair, metric),
    }


def _surface(pair: RegionPair, metric: SurfaceDice, space: Space, shelf: Shelf) -> Scene:
    panel = {
        "headline": asdict(headlines.surface_headline(pair, metric)),
        "unit": pair.grid.surface_unit,
        "tau": metric.tau,
        "slack": TAU_SLACK,
        "totals": {},
        "url": None,
        "ladderUrl": None,
    }
    if pair.grid.is_sheared or pair.status is Status.ABSENT:
        return panel
    return panel | {
        "url": shelf.offer(f"surface-{pair.label}", lambda _: parts.surface(pair, space)),
        "ladderUrl": shelf.offer(
            f"ladder-{pair.label}-{metric.smooth}", lambda _: parts.ladder(pair, metric)
        ),
        "totals": {} if metric.tau is None else overlays.surface_totals(pair, metric.tau),
    }
