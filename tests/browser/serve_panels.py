"""``segviz view`` with other panels. The first argument lists their specs, with spaces between."""

import sys

import segviz as sv
from segviz.cli import main
from segviz.metrics.registry import parse_metric
from segviz.ui.viewer.panel_metrics import PanelMetrics


class MissedPixels(sv.Metric):
    title, evidence = "Missed pixels", "overlap"

    def measure(self, pair):
        return pair.counts.fn


if __name__ == "__main__":
    specs, *arguments = sys.argv[1:]
    metrics = [MissedPixels() if spec == "own" else parse_metric(spec) for spec in specs.split()]
    PanelMetrics.of = lambda *_: PanelMetrics(tuple(metrics))
    main(arguments)
