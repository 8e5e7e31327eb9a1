"""Building the viewer's scene for one label of an open case.

The routes keep every function that they are offered. None of those functions may refer to the
routes or to the builder, or a closed case would hang in a cycle and stay in memory.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import cast

from segviz.core import boxes
from segviz.core.lazy import lazy
from segviz.core.pair import RegionPair
from segviz.core.surface import TAU_SLACK
from segviz.findings.metric_disagreement import explain_disagreement
from segviz.metrics.base import Evidence, Metric
from segviz.metrics.boundary import HD95, SurfaceDice
from segviz.metrics.overlap import Dice
from segviz.metrics.tolerance import Tolerances
from segviz.metrics.topology import ClDice
from segviz.runs.open_case import OpenCase
from segviz.scoring.settings import ScoreSettings
from segviz.ui.viewer import payloads, records
from segviz.ui.viewer.all_labels import offer_labels
from segviz.ui.viewer.caption import make_file_stem, write_caption
from segviz.ui.viewer.data_routes import Packer, PayloadRoutes, fingerprint
from segviz.ui.viewer.explanation import pack_explanation
from segviz.ui.viewer.heat import offer_map
from segviz.ui.viewer.panel_metrics import PanelMetrics, follows_tau, supply_tau
from segviz.ui.viewer.panels import PanelBuilder, offer_panel
from segviz.ui.viewer.space import Space
from segviz.ui.viewer.wire import Payload, pack
from segviz.viz import backdrop, overlays
from segviz.viz.palette import BACKDROP, CATEGORIES
from segviz.viz.pictures import Picture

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

    @lazy
    def tau(self) -> float | None:
        return self.tolerances.find_tau(self.pair)

    def build(self) -> records.ViewerScene:
        pair, space = self.pair, self.space
        panels, pending_urls = self._build_panels()
        if pending_urls:
            sentence = "Measuring surfaces and skeletons…"
            pending_urls.append(self._offer_sentence())
        else:
            sentence = _compare_scores(pair, self.panel_metrics.metrics, self.tau)
        label_name = f"Label {self.label}"
        return records.ViewerScene(
            id=self.routes.token,
            label=self.label,
            is_background=pair.is_background,
            is_elongated=pair.is_elongated,
            case_name=self.open_case.name,
            label_name=f"{label_name}: {pair.name}" if pair.name else label_name,
            caption=write_caption(self.open_case, pair, self.panel_metrics),
            file_stem=make_file_stem(*self.open_case.inputs.key[::-1], pair.name or label_name),
            space=space.describe(),
            backdrop=BACKDROP,
            categories={
                code.name: records.CategoryStyle(code, each.label, each.colour, each.opacity)
                for code, each in CATEGORIES.items()
            },
            image=self._offer_image(),
            labels=offer_labels(self.open_case, self.panel_metrics.smooth, space, self.routes),
            masks=records.MaskLayers(
                self._offer("overlap", None, lambda _: payloads.pack_overlap(pair, space)),
                overlays.total_overlap(pair),
                f"{pair.grid.element}s",
            ),
            map=offer_map(pair, self.panel_metrics, space, self.routes),
            panels=panels,
            tau=records.TauSetting(self.tau, self.tolerances.is_shared, TAU_SLACK),
            sentence=sentence,
            pending_urls=pending_urls,
            explanation_url=self._offer_explanation(),
        )

    def offer_sides(self, pictures: Sequence[Picture], variant: object = None) -> records.Sides:
        """Pictures to set side by side. Other pictures of the same masks need another variant."""
        space = self.space
        return records.Sides(
            self._offer("sides", variant, lambda _: payloads.pack_pictures(pictures, space)),
            [
                records.SidePanel(each.headline, [code.name for code in each.counted], each.totals)
                for each in pictures
            ],
        )

    def _offer(self, name: str, variant: object, packer: Packer) -> str:
        """Offer a payload of these masks and this label. ``variant`` is all else it depends on."""
        prefix = self.routes.begin_edition(self.open_case.edition)
        return self.routes.offer(f"{prefix}{name}-{self.label}-{fingerprint(variant)}", packer)

    def _build_panels(self) -> tuple[list[records.MetricPanel], list[str]]:
        """On a large pair, slow panels are left waiting, and addresses give them later."""
        is_large = math.prod(boxes.shape(self.pair.box)) > _SLOW_VOXELS
        panels, sooner, later = [], [], []
        for position, metric in enumerate(self.panel_metrics.metrics):
            builder = self._offer_panel(position, metric)
            if not is_large or metric.is_measured(self.pair):
                panels.append(builder.build())
                continue
            panels.append(builder.build_waiting())
            variant = position, metric.spec, self.tau
            url = self._offer("panel", variant, partial(_pack_panel, builder, position))
            if metric.evidence == Evidence.SKELETONS:  # thinning takes longest
                later.append(url)
            else:
                sooner.append(url)
        return panels, sooner + later

    def _offer_panel(self, position: int, metric: Metric) -> PanelBuilder:
        def offer(name: str, variant: object, packer: Packer) -> str:
            # Two metrics of a user may differ in ways that their specs do not show.
            return self._offer(name, (position, variant), packer)

        tversky = self.panel_metrics.tversky
        return offer_panel(self.pair, metric, self.tau, tversky, self.space, offer)

    def _offer_sentence(self) -> str:
        pair, metrics, tau = self.pair, self.panel_metrics.metrics, self.tau
        return self._offer(
            "sentence",
            ([metric.spec for metric in metrics], tau),
            lambda _: pack({"sentence": _compare_scores(pair, metrics, tau)}),
        )

    def _offer_explanation(self) -> str | None:
        open_case, label, space = self.open_case, self.label, self.space
        if self.pair.is_background:
            return None
        metrics = [
            supply_tau(metric, self.tau)
            for metric in self.panel_metrics.metrics
            if self.tau is not None or not follows_tau(metric)
        ]
        by_spec = {metric.spec: metric for metric in [*metrics, HD95()]}
        settings = ScoreSettings.of(by_spec.values())
        branch_recall = self.panel_metrics.branch_recall
        return self._offer(
            "explanation",
            (list(by_spec), self.tau, branch_recall.spec),
            lambda piece: pack_explanation(
                open_case.explanation(label, settings), settings, branch_recall, space, piece
            ),
        )

    def _offer_image(self) -> records.ImageLayer | None:
        image = self.open_case.image
        if image is None:
            return None
        packer = partial(payloads.pack_image_slab, image, self.space)
        return records.ImageLayer(
            url=self.routes.offer(f"image-{id(image)}", packer),
            channels=3 if image.is_colour else 1,
            windows=backdrop.list_windows(image),
            opening=backdrop.choose_window(image, self.pair),
        )


def _pack_panel(builder: PanelBuilder, position: int, _piece: int) -> Payload:
    return pack({"position": position, "panel": builder.build()})


def _compare_scores(pair: RegionPair, metrics: Sequence[Metric], tau: float | None) -> str:
    """The sentence is about the default metrics, so any other panels go without one."""
    if [metric.name for metric in metrics] != [Dice.name, ClDice.name, SurfaceDice.name]:
        return ""
    dice, cldice, surface_dice = cast(
        tuple[Dice, ClDice, SurfaceDice], [supply_tau(metric, tau) for metric in metrics]
    )
    has_tau = surface_dice.tau is not None
    sentence = explain_disagreement(pair, dice, cldice, surface_dice if has_tau else None)
    return f"For the background class: {sentence}" if pair.is_background else sentence
