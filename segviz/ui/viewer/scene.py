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
from segviz.core.both import Both
from segviz.core.compiled import readiness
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
from segviz.ui.viewer.objects import ChosenObject
from segviz.ui.viewer.outlines import pack_outlines
from segviz.ui.viewer.panel_metrics import PanelMetrics, follows_tau, supply_tau
from segviz.ui.viewer.panels import PanelBuilder, offer_panel
from segviz.ui.viewer.space import Space
from segviz.ui.viewer.votes import pack_votes
from segviz.ui.viewer.wire import Payload, pack
from segviz.viz import backdrop, overlays
from segviz.viz.palette import BACKDROP, CATEGORIES
from segviz.viz.pictures import Picture

_SLOW_VOXELS = 2_000_000  # in a pair's box; past this the picture does not wait for the scores


@dataclass(frozen=True, eq=False)
class SceneBuilder:
    """One label of an open case, with the settings under which it is shown.

    ``object_key`` may name one of its objects. The scene then has the first panel of objects, and
    after it the ``panel_metrics.of_object``, which score that object alone.
    """

    open_case: OpenCase
    label: int
    panel_metrics: PanelMetrics
    tolerances: Tolerances
    routes: PayloadRoutes
    object_key: str = ""

    @lazy
    def whole(self) -> RegionPair:
        return self.open_case.pair(self.label)

    @lazy
    def chosen(self) -> ChosenObject | None:
        matcher = self.panel_metrics.find_object_metric()
        return ChosenObject.find(self.whole, matcher, self.object_key) if matcher else None

    @property
    def pair(self) -> RegionPair:
        return self.chosen.pair if self.chosen else self.whole

    @property
    def _scoring(self) -> tuple[Metric, ...]:
        """The metrics that score :attr:`pair`."""
        return self.panel_metrics.of_object if self.chosen else self.panel_metrics.metrics

    @lazy
    def _panels(self) -> list[tuple[RegionPair, Metric]]:
        panels = [(self.pair, metric) for metric in self._scoring]
        matcher = self.panel_metrics.find_object_metric()
        return [(self.whole, matcher), *panels] if self.chosen and matcher else panels

    @lazy
    def space(self) -> Space:
        return Space.of(self.open_case.case.grid)

    @lazy
    def tau(self) -> float | None:
        return self.tolerances.find_tau(self.whole)

    def build(self) -> records.ViewerScene:
        pair, space = self.pair, self.space
        panels, pending_urls = self._build_panels()
        is_elongated = None if pair.awaits_compiler else pair.is_elongated
        if pending_urls or is_elongated is None:
            sentence = "Measuring surfaces and skeletons…"
            pending_urls.append(self._offer_sentence())
        else:
            sentence = _compare_scores(pair, self._scoring, self.tau)
        label_name, chosen = f"Label {self.label}", self.chosen
        caption = write_caption(self.open_case, self.whole, self.panel_metrics)
        if chosen:
            caption.append(f"All panels but the first score one object: {chosen.title}.")
        return records.ViewerScene(
            id=self.routes.token,
            label=self.label,
            is_background=pair.is_background,
            is_elongated=is_elongated,
            case_name=self.open_case.name,
            label_name=f"{label_name}: {pair.name}" if pair.name else label_name,
            caption=caption,
            file_stem=make_file_stem(
                *self.open_case.inputs.key[::-1],
                pair.name or label_name,
                chosen.key if chosen else "",
            ),
            space=space.describe(),
            backdrop=BACKDROP,
            categories={
                code.name: records.CategoryStyle(code, each.label, each.colour, each.opacity)
                for code, each in CATEGORIES.items()
            },
            image=self._offer_image(),
            labels=offer_labels(self.open_case, self.panel_metrics.smooth, space, self.routes),
            masks=records.MaskLayers(
                self._offer_overlap(),
                overlays.total_overlap(pair),
                f"{pair.grid.element}s",
            ),
            map=offer_map(pair, self.panel_metrics, space, self.routes),
            panels=panels,
            tau=records.TauSetting(self.tau, self.tolerances.is_shared, TAU_SLACK),
            sentence=sentence,
            pending_urls=pending_urls,
            explanation_url=self._offer_explanation(),
            votes_url=self._offer_votes(),
            outlines_url=self._offer_outlines(),
            chosen_object=chosen.describe() if chosen else None,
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
        """Slow panels are left waiting, and addresses give them later."""
        panels, sooner, later = [], [], []
        for position, (pair, metric) in enumerate(self._panels):
            builder = self._offer_panel(position, pair, metric)
            if _is_quick(pair, metric):
                panels.append(builder.build())
                continue
            panels.append(builder.build_waiting())
            variant = position, metric.spec, self.tau, self.object_key
            url = self._offer("panel", variant, partial(_pack_panel, builder, position, self.pair))
            if metric.evidence == Evidence.SKELETONS:  # thinning takes longest
                later.append(url)
            else:
                sooner.append(url)
        return panels, sooner + later

    def _offer_panel(self, position: int, pair: RegionPair, metric: Metric) -> PanelBuilder:
        subject = "" if pair is self.whole else self.object_key

        def offer(name: str, variant: object, packer: Packer) -> str:
            # Two metrics of a user may differ in ways that their specs do not show.
            return self._offer(name, (position, variant, subject), packer)

        tversky = self.panel_metrics.tversky
        return offer_panel(pair, metric, self.tau, tversky, self.space, offer)

    def _offer_overlap(self) -> str:
        pair, space = self.pair, self.space
        matcher = None if self.chosen else self.panel_metrics.find_object_metric()
        variant = self.chosen.key if self.chosen else matcher and matcher.spec
        return self._offer(
            "overlap", variant, lambda _: payloads.pack_overlap(pair, space, matcher)
        )

    def _offer_sentence(self) -> str:
        pair, metrics, tau = self.pair, self._scoring, self.tau
        return self._offer(
            "sentence",
            ([metric.spec for metric in metrics], tau, self.object_key),
            lambda _: pack(
                {"sentence": _compare_scores(pair, metrics, tau), "isElongated": pair.is_elongated}
            ),
        )

    def _offer_explanation(self) -> str | None:
        open_case, label, space = self.open_case, self.label, self.space
        if self.pair.is_background:
            return None
        metrics = [
            supply_tau(metric, self.tau)
            for metric in self.panel_metrics.metrics
            if (self.tau is not None or not follows_tau(metric)) and not metric.is_size
        ]
        by_spec = {
            metric.spec: metric
            for metric in (metrics if self.whole.has_instances else [*metrics, HD95()])
        }
        settings = ScoreSettings.of(by_spec.values())
        branch_recall = self.panel_metrics.branch_recall
        return self._offer(
            "explanation",
            (list(by_spec), self.tau, branch_recall.spec),
            lambda piece: pack_explanation(
                open_case.explanation(label, settings), settings, branch_recall, space, piece
            ),
        )

    def _offer_votes(self) -> str | None:
        if self.open_case.panel is None or self.chosen:
            return None
        return self._offer(
            "votes", None, partial(pack_votes, self.open_case, self.label, self.space)
        )

    def _offer_outlines(self) -> str | None:
        masks = self.open_case.case.reference, self.open_case.case.prediction
        outlines = Both(*(mask.outlines.get(self.label, ()) for mask in masks))
        if not any(outlines):
            return None
        return self._offer("outlines", None, partial(pack_outlines, outlines, self.space))

    def _offer_image(self) -> records.ImageLayer | None:
        image = self.open_case.image
        if image is None:
            return None
        packer = partial(payloads.pack_image_slab, image, self.space)
        return records.ImageLayer(
            url=self.routes.offer(f"image-{id(image)}", packer),
            channels=3 if image.is_colour else 1,
            windows=backdrop.list_windows(image),
            opening=backdrop.choose_window(image, self.whole),
        )


def _is_quick(pair: RegionPair, metric: Metric) -> bool:
    if metric.is_measured(pair):
        return True
    must_thin = pair.grid.ndim == 3 and metric.evidence == Evidence.SKELETONS
    if pair.awaits_compiler or (must_thin and not readiness.can_thin()):
        return False
    return math.prod(boxes.shape(pair.box)) <= _SLOW_VOXELS


def _pack_panel(builder: PanelBuilder, position: int, shown: RegionPair, _piece: int) -> Payload:
    return pack({"position": position, "panel": builder.build(), "isElongated": shown.is_elongated})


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
