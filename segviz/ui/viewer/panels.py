"""One panel of the viewer, built from what its metric declares."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import msgspec

from segviz.core.pair import RegionPair, Status
from segviz.metrics.base import Evidence, Metric
from segviz.metrics.overlap import Tversky
from segviz.ui.viewer import payloads
from segviz.ui.viewer.data_routes import Packer
from segviz.ui.viewer.objects import pack_objects
from segviz.ui.viewer.panel_metrics import follows_tau, supply_tau
from segviz.ui.viewer.records import MetricPanel
from segviz.ui.viewer.space import Space
from segviz.viz import headlines, legends, overlays


@dataclass(frozen=True, eq=False)
class PanelBuilder:
    """It holds addresses but not the routes, so that the routes can hold it without a cycle."""

    pair: RegionPair
    metric: Metric
    tau: float | None
    tversky: Tversky
    url: str | None
    tau_stops_url: str | None

    def build_waiting(self) -> MetricPanel:
        blank = legends.make_blank_legend(self.pair, self.metric)
        return self._assemble(headlines.describe_waiting(self.metric), blank)

    def build(self) -> MetricPanel:
        pair, metric = self.pair, supply_tau(self.metric, self.tau)
        headline = headlines.describe_metric(pair, metric)
        if metric.evidence == Evidence.OVERLAP:
            headline = headlines.add_tversky(headline, pair.counts, self.tversky)
        panel = self._assemble(headline, legends.make_legend(pair, metric))
        if not legends.can_draw(pair, metric):
            return panel
        has_stops = pair.status is not Status.ABSENT and not pair.grid.is_sheared
        return msgspec.structs.replace(
            panel, url=self.url, tau_stops_url=self.tau_stops_url if has_stops else None
        )

    def _assemble(self, headline: headlines.Headline, legend: legends.Legend) -> MetricPanel:
        metric = self.metric
        if metric.uses_tau and not follows_tau(metric):  # the slider does not show this tau
            title = f"{metric.title} at tau {metric.tau:g} {self.pair.grid.unit}"
            headline = replace(headline, title=title)
        if metric.evidence is None:
            headline = replace(headline, warning="This metric has no picture.")
        has_band = metric.uses_tau and metric.evidence == Evidence.SURFACES
        return MetricPanel(
            evidence=metric.evidence,
            headline=headline,
            totals=legend.totals,
            counted_in=legend.counted_in,
            labels=legend.labels,
            split=legend.split,
            uses_tau=metric.uses_tau,
            follows_tau=follows_tau(metric),
            band=overlays.choose_band(legend.totals).name if has_band else None,
        )


_PACKERS = {
    Evidence.SKELETONS: payloads.pack_skeletons,
    Evidence.SURFACES: payloads.pack_surfaces,
    Evidence.RIMS: payloads.pack_rims,
    Evidence.PATHS: payloads.pack_path,
    Evidence.OBJECTS: pack_objects,
}


def offer_panel(
    pair: RegionPair,
    metric: Metric,
    tau: float | None,
    tversky: Tversky,
    space: Space,
    offer: Callable[[str, object, Packer], str],
) -> PanelBuilder:
    """Offer a panel's arrays. The overlap and the probability map are the whole scene's."""
    url = tau_stops_url = None
    if metric.evidence in _PACKERS:
        pack = _PACKERS[metric.evidence]
        # Smoothing changes the score but not the evidence, which would be costly to send again.
        parameters = dict(metric.parameters)
        if metric.evidence != Evidence.OBJECTS:  # which come with their scores at each IoU
            parameters.pop("smooth", None)
        url = offer("evidence", (metric.name, parameters), lambda _: pack(pair, metric, space))
    if follows_tau(metric):
        tau_stops_url = offer(
            "tau-stops", metric.spec, lambda _: payloads.pack_tau_stops(pair, metric)
        )
    return PanelBuilder(pair, metric, tau, tversky, url, tau_stops_url)
