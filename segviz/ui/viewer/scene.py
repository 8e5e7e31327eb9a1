"""All that the viewer is told about one label. ``static/types.js`` describes the same shape."""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

from segviz.core import boxes
from segviz.core.lazy import lazy
from segviz.core.pair import RegionPair, Status
from segviz.core.segmentation import BACKGROUND
from segviz.core.surface import TAU_SLACK
from segviz.findings.metric_disagreement import explain_disagreement
from segviz.metrics.boundary import HD95, SurfaceDice
from segviz.metrics.tolerance import Tolerances
from segviz.runs.open_case import OpenCase
from segviz.scoring.settings import ScoreSettings
from segviz.ui.viewer import faults, payloads
from segviz.ui.viewer.data_routes import PayloadRoutes
from segviz.ui.viewer.heat import heat_scene
from segviz.ui.viewer.panel_metrics import PanelMetrics
from segviz.ui.viewer.space import Space
from segviz.ui.viewer.wire import Payload, pack
from segviz.viz import backdrop, headlines, overlays
from segviz.viz.palette import BACKDROP, CATEGORIES, LABEL_COLOURS
from segviz.viz.pictures import Picture

Scene = dict[str, Any]
_SLOW_VOXELS = 2_000_000  # in a pair's box; past this the picture does not wait for the scores


@dataclass(frozen=True, eq=False)
class SceneBuilder:
    """One label of an open case, with the settings under which it is shown."""

    open_case: OpenCase
    label: int
    panel_metrics: PanelMetrics
    tolerances: Tolerances
    routes: PayloadRoutes

    @lazy
    def pair(self) -> RegionPair:
        return self.open_case.pair(self.label)

    @lazy
    def space(self) -> Space:
        return Space.of(self.open_case.case.grid)

    def scene(self) -> Scene:
        pair = self.pair
        return {
            "id": self.routes.token,
            "label": self.label,
            "caseName": self.open_case.name,
            "labelName": f"Label {self.label}: {pair.name}".removesuffix(": "),
            "space": self.space.described(),
            "backdrop": BACKDROP,
            "categories": {
                code.name: {"code": code, **asdict(each)} for code, each in CATEGORIES.items()
            },
            "image": self._image(),
            "labels": self._labels(),
            "map": heat_scene(pair, self.panel_metrics, self.space, self.routes),
            "overlap": self.overlap(pair, "overlap"),
            "faultsUrl": self._faults(),
            **self._slow_parts(),
        }

    def overlap(self, pair: RegionPair, name: str) -> Scene:
        panel_metrics = self.panel_metrics
        return {
            "url": self.offer(name, lambda _: payloads.overlap(pair, self.space)),
            "headline": asdict(
                headlines.describe_overlap(
                    pair.counts, pair.grid, panel_metrics.dice, panel_metrics.tversky
                )
            ),
            "totals": overlays.total_overlap(pair),
            "unit": f"{pair.grid.element}s",
        }

    def sides(self, pictures: Sequence[Picture], name: str) -> Scene:
        """Three pictures to set side by side."""
        return {
            "url": self.offer(name, lambda _: payloads.pictures(pictures, self.space)),
            "panels": [
                {
                    "headline": asdict(each.headline),
                    "counted": [code.name for code in each.counted],
                    "totals": each.totals,
                }
                for each in pictures
            ],
        }

    def offer(self, name: str, packed: Callable[[int], Payload]) -> str:
        """A part that belongs to these very masks and this label."""
        edition = self.routes.edition(self.open_case.edition)
        return self.routes.offer(f"{edition}{name}-{self.label}", packed)

    @lazy
    def _surface_dice(self) -> SurfaceDice:
        return replace(self.panel_metrics.surface_dice, tau=self.tolerances.find_tau(self.pair))

    def _slow_parts(self) -> Scene:
        """For a large pair, blanks and the addresses at which the viewer gets the rest."""
        pair, panel_metrics = self.pair, self.panel_metrics
        steps = {"surface": self._surface, "skeleton": self._skeleton, "sentence": self._sentence}
        if math.prod(boxes.shape(pair.box)) <= _SLOW_VOXELS or pair.is_measured(
            panel_metrics.cldice.method
        ):
            return {name: step() for name, step in steps.items()} | {"pendingUrls": []}

        def later(name: str) -> str:
            settings = (
                f"{panel_metrics.cldice.spec}-{self._surface_dice.spec}-{self.tolerances.is_shared}"
            )
            return self.offer(f"later-{name}-{settings}", lambda _: pack({name: steps[name]()}))

        return {
            "surface": self._blank_surface(headlines.describe_waiting(panel_metrics.surface_dice)),
            "skeleton": self._blank_skeleton(headlines.describe_waiting(panel_metrics.cldice)),
            "sentence": "Measuring surfaces and skeletons…",
            "pendingUrls": list(map(later, steps)),
        }

    def _sentence(self) -> str:
        surface_dice = None if self._surface_dice.tau is None else self._surface_dice
        start = "For the background class: " * (self.label == BACKGROUND)
        return start + explain_disagreement(
            self.pair, self.panel_metrics.dice, self.panel_metrics.cldice, surface_dice
        )

    def _faults(self) -> str | None:
        if self.label == BACKGROUND:
            return None
        with_tau = [self._surface_dice] * (self._surface_dice.tau is not None)
        score_settings = ScoreSettings.of(
            [self.panel_metrics.dice, self.panel_metrics.cldice, *with_tau, HD95()]
        )
        return self.offer(
            f"faults-{'-'.join(score_settings.metrics)}",
            lambda index: faults.piece(
                self.open_case.explanation(self.label, score_settings),
                score_settings,
                self.space,
                index,
            ),
        )

    def _image(self) -> Scene | None:
        if (image := self.open_case.image) is None:
            return None
        return {
            "url": self.routes.offer(
                f"image-{id(image)}", partial(payloads.image_slab, image, self.space)
            ),
            "channels": 3 if image.is_colour else 1,
            "windows": backdrop.list_windows(image),
            "opening": backdrop.choose_window(image, self.pair),
        }

    def _labels(self) -> Scene | None:
        case = self.open_case.case
        if len(case.labels) < 2:
            return None
        colours = {**case.prediction.colours, **case.reference.colours}
        masks = {"reference": case.reference, "prediction": case.prediction}
        edition = self.routes.edition(self.open_case.edition)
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
                self.routes.offer(
                    edition + role, partial(payloads.label_slab, mask, case.labels, self.space)
                )
                for role, mask in masks.items()
            ],
        }

    def _blank_skeleton(self, headline: headlines.Headline) -> Scene:
        unit = f"{self.pair.grid.element}s"
        return {"headline": asdict(headline), "unit": unit, "totals": {}, "url": None}

    def _skeleton(self) -> Scene:
        pair, metric = self.pair, self.panel_metrics.cldice
        panel = self._blank_skeleton(headlines.describe_skeletons(pair, metric))
        # Unsmoothed, a miss is scored without a skeleton, so it would hide a refusal.
        if math.isnan(replace(metric, smooth=1)(pair).value):
            return panel
        return panel | {
            "url": self.offer(
                f"skeleton-{metric.method}", lambda _: payloads.skeleton(pair, metric, self.space)
            ),
            "totals": overlays.total_skeletons(pair, metric),
        }

    def _blank_surface(self, headline: headlines.Headline) -> Scene:
        return {
            "headline": asdict(headline),
            "unit": self.pair.grid.surface_unit,
            "tau": self._surface_dice.tau,
            "isShared": self.tolerances.is_shared,
            "slack": TAU_SLACK,
            "totals": {},
            "url": None,
            "ladderUrl": None,
        }

    def _surface(self) -> Scene:
        pair, metric = self.pair, self._surface_dice
        panel = self._blank_surface(headlines.describe_surfaces(pair, metric))
        if pair.grid.is_sheared or pair.status is Status.ABSENT:
            return panel
        return panel | {
            "url": self.offer("surface", lambda _: payloads.surface(pair, self.space)),
            "ladderUrl": self.offer(
                f"ladder-{metric.smooth}", lambda _: payloads.ladder(pair, metric)
            ),
            "totals": {}
            if metric.tau is None
            else overlays.total_surfaces(pair.surfaces, metric.tau),
        }
