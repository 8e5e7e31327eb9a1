"""Made-up masks, scored by the same core as real ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from segviz.core.arrays import Array, Mask
from segviz.core.lazy import lazy
from segviz.core.pair import RegionPair
from segviz.io.options import ReadOptions
from segviz.metrics.base import Metric
from segviz.metrics.registry import parse_metric
from segviz.runs.open_case import OpenCase
from segviz.scoring.settings import ScoreSettings
from segviz.viz.object_codes import find_borders
from segviz.viz.pictures import Picture, draw_mask, draw_overlap


@dataclass(frozen=True, eq=False)
class Scene:
    """A reference and predictions by name, with the settings under which they are shown.

    ``panels`` are the metrics that are drawn. Among several labels, ``subject`` names ``label``.
    """

    reference: Array
    predictions: Mapping[str, Array]
    tau: float = 2
    label: int = 1
    smooth: float = 0
    panels: Sequence[str] = ("dice", "cldice", "surface_dice")
    subject: str = ""
    image: Array | None = None
    options: Mapping[str, Any] = field(default_factory=dict)

    @lazy
    def read_options(self) -> ReadOptions:
        return ReadOptions(**{"values": "labels", **self.options})

    @lazy
    def open_cases(self) -> dict[str, OpenCase]:
        return {
            name: OpenCase.open(self.reference, prediction, self.image, self.read_options)
            for name, prediction in self.predictions.items()
        }

    def list_panels(self) -> tuple[Metric, ...]:
        return tuple(parse_metric(spec, self.smooth) for spec in self.panels)

    def pair(self, name: str = "", label: int | None = None) -> RegionPair:
        """By default, of the first prediction and the scene's label."""
        open_case = self.open_cases[name or next(iter(self.predictions))]
        return open_case.pair(self.label if label is None else label)

    def score(self, spec: str, name: str = "", label: int | None = None) -> float:
        settings = ScoreSettings.of(spec, self.tau)
        return settings.score(settings.metrics[spec], self.pair(name, label)).value

    def score_each(self, spec: str) -> list[float]:
        return [self.score(spec, name) for name in self.predictions]

    def tabulate(self, *specs: str) -> list[dict[str, Any]]:
        grid = self.pair().grid
        unit = grid.unit if grid.is_physical else "pixels"
        headings = {}
        for spec in specs:
            metric = parse_metric(spec)
            headings[spec] = f"{metric.title} ({unit})" if metric.is_length else metric.title
        return [
            {"": name} | {heading: self.score(spec, name) for spec, heading in headings.items()}
            for name in self.predictions
        ]

    def to_mask(self, values: Array) -> Mask:
        """All labels as one. Touching instances are kept apart by a gap."""
        mask = np.asarray(values > self.read_options.parse_threshold())
        return mask & ~find_borders(values) if self.read_options.instances else mask

    def pictures(self) -> Sequence[Picture]:
        """The reference and each prediction over it, with all labels as one."""
        reference = self.to_mask(self.reference)
        masks = {name: self.to_mask(each) for name, each in self.predictions.items()}
        # The gaps between instances are no errors, so the overlaps are drawn without them.
        truth, cut = self.reference > 0, self.read_options.parse_threshold()
        drawn = [draw_overlap(name, truth, each > cut) for name, each in self.predictions.items()]
        if len(masks) == 1:
            ((name, mask),) = masks.items()
            drawn = [
                draw_mask(name, mask, "prediction"),
                draw_overlap("Both", truth, self.predictions[name] > cut),
            ]
        return [draw_mask("Reference", reference, "reference"), *drawn][-3:]
